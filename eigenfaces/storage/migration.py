"""Bring the contents of a model of an older format up to the present one, in memory."""

import numpy as np

from eigenfaces.disk.container import Contents


def upgraded(contents: Contents) -> Contents:
    return _from_format_1(contents) if contents.version == 1 else contents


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
