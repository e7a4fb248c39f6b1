"""How many faces are found in real photos, and how many boxes fit no face."""

import csv
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from fitting.marked import object_pictures
from PIL import Image

from bench import tools
from eigenfaces.core.faces import Face
from eigenfaces.core.geometry import FACE_WIDTH, Frame
from eigenfaces.core.recipe import Recipe
from eigenfaces.loader import load_all, load_batch

Mark = tuple[complex, float]  # a marked face's center and width
LFW_SUBJECT = (125 + 125j, 100)


def run(data: Path) -> None:
    tools.print_header(["Photos", "40 pixels or more", "24 to 40", "Extra boxes in 100 photos"])
    for name, folder in (("FDDB", "fddb"), ("Family groups", "wider")):
        marks = marked_faces(folder, "probe")
        widths, found, extra = [], [], 0
        for own, photo in zip(
            marks.values(), load_all([data / f for f in marks], Recipe()), strict=True
        ):
            fitting = matched(own, photo.faces)
            widths += [width for _, width in own]
            found += [number in fitting for number in range(len(own))]
            extra += len(photo.faces) - len(fitting)
        widths, found = np.array(widths), np.array(found)
        shares = (
            f"{found[among].mean():.1%} of {among.sum()}"
            for among in (widths >= 40, (widths >= 24) & (widths < 40))
        )
        tools.print_row([name, *shares, f"{100 * extra / len(marks):.1f}"])

    print()
    tools.print_header(["Figure", "Result"])
    for label, share in _other_figures(data):
        tools.print_row([label, f"{share:.1%}"])
    groups = [data / file for file in marked_faces("wider", "probe")]
    start = time.process_time()
    load_batch(groups, Recipe())
    milliseconds = 1000 * (time.process_time() - start) / len(groups)
    tools.print_row(
        ["Reading, finding and cutting a family group", f"{milliseconds:.0f} ms of a core"]
    )


def marked_faces(folder: str, role: str) -> dict[str, list[Mark]]:
    marks = defaultdict(list)
    with (tools.PROTOCOLS / "finding.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["role"] == role and row["file"].startswith(folder):
                center = complex(float(row["x"]), float(row["y"]))
                marks[row["file"]].append((center, float(row["width"])))
    return marks


def matched(marks: Sequence[Mark], faces: Sequence[Face]) -> dict[int, int]:
    """From marks to the faces that fit them: within half a width, and a factor of two in size."""
    pairs = []
    for number, (center, width) in enumerate(marks):
        for index, (x, y, wide, tall) in enumerate(face.box for face in faces):
            distance = abs(complex(x + wide / 2, y + tall / 2) - center) / width
            if distance <= 0.5 and 0.5 <= wide / width <= 2:
                pairs.append((distance, number, index))
    fitting: dict[int, int] = {}
    for _, number, index in sorted(pairs):
        if number not in fitting and index not in fitting.values():
            fitting[number] = index
    return fitting


def _other_figures(data: Path):
    background = (tools.PROTOCOLS / "background.csv").read_text("utf-8")
    lfw = [p for p in sorted(data.glob("lfw/lfw/*/*.jpg")) if f"/{p.name}" not in background]
    files = sorted(data.glob("caltech/*/*.jpg"))
    caltech = list(load_all(files, Recipe()))
    yield (
        "Caltech: the subject comes first",
        np.mean([bool(p.faces) and p.faces[0].box[2] > 150 for p in caltech]),
    )
    central = [bool(matched([LFW_SUBJECT], p.faces[:1])) for p in load_all(lfw, Recipe())]
    yield f"LFW, {len(lfw):,} photos: the subject comes first", np.mean(central)
    turned = [found for file in lfw[::30] + files[::2] for found in _found_when_turned(file)]
    yield (
        "LFW and Caltech, turned by 90, 180 and 270 degrees: found, and cut upright",
        np.mean(turned),
    )
    objects = list(load_all(object_pictures(data, held_out=True), Recipe()))
    yield (
        f"{len(objects)} pictures of things and animals: given a face",
        np.mean([bool(p.faces) for p in objects]),
    )
    heads = [
        Image.fromarray(photo.faces[0].pixels)
        for photo in load_all(files[::6], Recipe((330, 330), Frame.square(1.25)))
    ]
    for size, widths in (((1600, 1200), range(60, 151, 10)), ((4000, 3000), [120])):
        rows = [_found_in_rows(heads, size, width) for width in widths]
        label = " to ".join(map(str, sorted({widths[0], widths[-1]})))
        yield f"Twenty heads of {label} pixels in {size[0]}x{size[1]}: found", np.mean(rows)


def _found_when_turned(file: Path) -> list[bool]:
    image = Image.open(file).convert("L")
    upright, *others = load_batch([image.rotate(90 * n, expand=True) for n in range(4)], Recipe())
    return [
        bool(upright.faces and photo.faces)
        and np.corrcoef(upright.faces[0].pixels.ravel(), photo.faces[0].pixels.ravel())[0, 1] > 0.8
        for photo in others
    ]


def _found_in_rows(heads: Sequence[Image.Image], size: tuple[int, int], width: int) -> float:
    ground, side, marks = Image.new("L", size, 110), round(width * 2.5 / FACE_WIDTH), []
    for number, head in enumerate(heads):
        x, y = size[0] * (number % 5 + 0.5) / 5, size[1] * (number // 5 + 0.5) / 4
        ground.paste(head.resize((side, side)), (int(x - side / 2), int(y - side / 2)))
        marks.append((complex(x, y), width))
    return len(matched(marks, load_batch([ground], Recipe())[0].faces)) / len(heads)
