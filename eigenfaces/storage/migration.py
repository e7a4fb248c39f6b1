"""Bring the contents of a model of an older format up to the present one, in memory."""

import numpy as np

from eigenfaces.core.names import as_name
from eigenfaces.disk.container import Contents


def upgraded(contents: Contents) -> Contents:
    return _in_one_spelling(_from_format_1(contents) if contents.version == 1 else contents)


def _from_format_1(contents: Contents) -> Contents:
    """It had one checksum for all shipped parameters, and no place for a face in its photo."""
    fields = dict(contents.fields)
    checksums = fields.pop("parameters")  # the finder's two files, then the texture's four
    descriptions = {"classic": "pixels", "robust": checksums[16:]}
    fields["versions"] = {
        "finder": checksums[:16],
        "frame": 1,
        "description": descriptions[fields["settings"]["method"]],
    }
    fields["faces"] = [[*entry, None, None] for entry in fields["faces"]]
    # Right for the classic method. The texture has changed, so the robust one is refitted.
    vagueness = np.ones(len(fields["faces"]), np.float32)
    return Contents(fields, contents.arrays | {"vagueness": vagueness}, 2)


def _in_one_spelling(contents: Contents) -> Contents:
    """An older model may have one person under two spellings. They open as one."""
    fields, arrays = contents.fields, contents.arrays
    names = {person: as_name(person) for person in dict.fromkeys(e[0] for e in fields["faces"])}
    if list(names) == list(names.values()):
        return contents
    faces = [[names[person], *rest] for person, *rest in fields["faces"]]
    if list(names.values()) != sorted(set(names.values())):  # the people's numbers change
        order = sorted(range(len(faces)), key=lambda index: faces[index][0])
        faces = [faces[index] for index in order]
        arrays = {name: arrays[name][order] for name in ("crops", "vectors") if name in arrays}
        fields = fields | {"versions": fields["versions"] | {"description": None}}  # to be refitted
    return Contents(fields | {"faces": faces}, arrays, contents.version)
