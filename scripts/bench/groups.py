"""Whether training learns the intended face from group photos in which nobody is ever alone."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

import eigenfaces
from bench import tools
from eigenfaces.core.faces import Entry
from eigenfaces.evaluation.splits import read_splits

CELL, PICTURES, PEOPLE = 250, 36, 10


def run(data: Path) -> None:
    tools.print_header(["Faces from", "Folders", "Photos", "Right face", "Wrong face", "Skipped"])
    labeled, _ = read_splits(tools.PROTOCOLS / "lfw-5.csv", data)
    sets = {
        "ORL": [(file.parent.name, file) for file in sorted(data.glob("orl/*/*.pgm"))],
        "LFW": [(photo.person, Path(photo.photo)) for photo in labeled],
    }
    for name, photos in sets.items():
        own: dict[str, list[Path]] = {}
        for person, file in photos:
            own.setdefault(person, []).append(file)
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            _paste([files for files in own.values() if len(files) >= 10][:PEOPLE], work / "pile")
            _cluster_and_rename(work)
            tools.print_row([name, "With their sheets", *_learned(work / "faces")])
            for sheet in work.glob("faces/*/_faces-*.png"):
                sheet.unlink()
            tools.print_row([name, "Without", *_learned(work / "faces")])


def _paste(people: list[list[Path]], pile: Path) -> None:
    """Two to four people side by side. A file's name lists them, and no portrait is used twice."""
    pile.mkdir()
    rng = np.random.default_rng(0)
    for number in range(PICTURES):
        left = [person for person, files in enumerate(people) if files]
        if len(left) < 2:
            break
        company = rng.permutation(left)[: rng.integers(2, 5)]
        ground = Image.new("L", (CELL * len(company), CELL + 100), 110)
        for place, person in enumerate(company):
            portrait = Image.open(people[person].pop())
            left_edge = CELL * place + (CELL - portrait.width) // 2
            ground.paste(portrait, (left_edge, (ground.height - portrait.height) // 2))
        ground.save(pile / ("-".join(map(str, [number, *company])) + ".png"))


def _shown(entry: Entry) -> str:
    return Path(entry.photo).stem.split("-")[1 + (entry.box[0] + entry.box[2] // 2) // CELL]


def _cluster_and_rename(work: Path) -> None:
    """Each group takes the name of most of its faces. Groups of one name are merged."""
    line = [tools.COMMAND, "cluster", str(work / "pile"), "--sort-into", str(work / "groups")]
    tools.output_of(line)
    entries = eigenfaces.train(work / "groups").faces.entries
    for group in {entry.person for entry in entries}:
        ((person, _),) = Counter(_shown(e) for e in entries if e.person == group).most_common(1)
        shutil.copytree(work / "groups" / group, work / "faces" / person, dirs_exist_ok=True)


def _learned(faces: Path) -> list[object]:
    count = len(list(faces.glob("*/[0-9]*.png")))
    entries = eigenfaces.train(faces).faces.entries
    right = sum(_shown(entry) == entry.person for entry in entries)
    return [
        count,
        *(f"{n / count:.1%}" for n in (right, len(entries) - right, count - len(entries))),
    ]
