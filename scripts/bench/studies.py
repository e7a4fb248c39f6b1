"""The figures that have no peer: classifiers, pairs, clusters, finding faces, the two solvers."""

import cmath
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from sklearn.metrics import pair_confusion_matrix

import eigenfaces
from bench import tools
from eigenfaces import trainer
from eigenfaces.core.recipe import Recipe
from eigenfaces.loader import load_all

PROTOCOLS = Path(__file__).parent.parent / "protocols"
CLASSIFIERS = ["nearest", "centroid", "fisher", "svm", "network"]


def classifiers(data: Path) -> None:
    names = ["orl-1", "orl-2", "orl-5", "yaleb-light", "lfw-seven", "lfw-5"]
    sweep = {"method": ["robust", "classic"], "classifier": CLASSIFIERS}
    sweeps = [_evaluate(data, name, sweep=sweep)["sweep"] for name in names]
    tools.print_header(["Method", "Classifier", *names])
    for rows in zip(*sweeps, strict=True):
        tools.print_row([rows[0]["method"], rows[0]["classifier"], *map(_wrong, rows)])


def solvers(data: Path) -> None:
    tools.print_header(["Protocol", "Texture components", "Exact", "Streamed"])
    for name in ("lfw-5", "lfw-seven"):
        sweep = {"components": [1000, 300, 100]}
        exact = _evaluate(data, name, sweep=sweep)["sweep"]
        with mock.patch.object(trainer, "MOST_EXACT_FACES", 0):
            streamed = _evaluate(data, name, sweep=sweep)["sweep"]
        for a, b in zip(exact, streamed, strict=True):
            tools.print_row([name, a["components"], _wrong(a), _wrong(b)])


def pairs(data: Path) -> None:
    tools.print_header(["Figure", "Result"])
    for method in ("classic", "robust"):
        summary = eigenfaces.evaluate_pairs(data / "lfw/pairsDevTest.txt", method=method).summary
        tools.print_row([f"LFW pairs judged rightly, {method}", f"{summary['accuracy']:.1%}"])
    _print_accepted("LFW", *summary["verify"].values())
    rng = np.random.default_rng(0)
    for name, pattern in (("ORL", "orl/*/*.pgm"), ("Caltech", "caltech/*/*.jpg")):
        files = sorted(data.glob(pattern))
        people = np.array([file.parent.name for file in files])
        every = np.transpose(np.triu_indices(len(files), 1))
        same = people[every[:, 0]] == people[every[:, 1]]
        drawn = (rng.permutation(every[same])[:500], rng.permutation(every[~same])[:2000])
        verdicts = ([eigenfaces.verify(files[a], files[b]).same for a, b in some] for some in drawn)
        _print_accepted(name, *map(np.mean, verdicts))
        firsts = [row for row in eigenfaces.cluster(files) if row.face in (1, None)]
        groups = [row.group or -index for index, row in enumerate(firsts)]
        (_, wrong), (missed, right) = pair_confusion_matrix(people, groups)
        tools.print_row(
            [f"`cluster` on {name}, pairwise F1", f"{2 * right / (2 * right + wrong + missed):.2f}"]
        )


def finding(data: Path) -> None:
    background = (PROTOCOLS / "background.csv").read_text("utf-8")
    lfw = [
        path for path in sorted(data.glob("lfw/lfw/*/*.jpg")) if f"/{path.name}" not in background
    ]
    tools.print_header(["Faces", "Found"])
    caltech = list(load_all(sorted(data.glob("caltech/*/*.jpg")), Recipe()))
    large = [bool(photo.faces) and photo.faces[0].box[2] > 150 for photo in caltech]
    tools.print_row(["Caltech: the subject comes first", f"{np.mean(large):.1%}"])
    extra = np.mean([len(photo.faces) > 1 for photo in caltech])
    tools.print_row(["Caltech: a second face, which would be false", f"{extra:.1%}"])
    central = [_covers(photo.faces[:1], 125 + 125j, 35) for photo in load_all(lfw, Recipe())]
    tools.print_row(
        [f"LFW, {len(lfw):,} photos: the subject comes first", f"{np.mean(central):.1%}"]
    )
    for side, share, tilt, faces in (
        (1000, 0.1, 0, 4),
        (1000, 0.15, 20, 4),
        (1000, 0.15, 20, 1),
        (1000, 0.15, 30, 1),
        (1000, 0.05, 0, 1),
        (3000, 0.05, 0, 4),
        (3000, 0.035, 0, 4),
    ):
        found = np.mean(_pasted(lfw[::17][:200], side, share, tilt, faces))
        label = f"{faces} in {side}x{side * 3 // 4} pixels, size {share:g}, tilt {tilt}°"
        tools.print_row([label, f"{found:.0%}"])


def _pasted(files: Sequence[Path], side: int, share: float, tilt: float, faces: int) -> list[bool]:
    """LFW photos, whose faces are about 100 of their 250 pixels wide, on a gray ground."""
    middle = complex(side, side * 0.75) / 2
    places = [middle + cmath.rect(0.27 * side, turn) for turn in (0.7, 2.44, 3.84, 5.58)][:faces]
    width, found = round(2.5 * share * side), []
    for start in range(0, len(files), faces):
        ground = Image.new("L", (side, side * 3 // 4), 110)
        for number, (file, place) in enumerate(zip(files[start:], places, strict=False), start):
            tile = Image.open(file).rotate(tilt * (-1) ** number, Image.Resampling.BILINEAR)
            ground.paste(
                tile.resize((width, width)),
                (int(place.real) - width // 2, int(place.imag) - width // 2),
            )
        (photo,) = load_all([ground], Recipe())
        found += [_covers(photo.faces, place, 0.35 * share * side) for place in places]
    return found


def _covers(faces: Sequence, place: complex, tolerance: float) -> bool:
    middles = (complex(x + w / 2, y + h / 2) for x, y, w, h in (face.box for face in faces))
    return any(abs(middle - place) < tolerance for middle in middles)


def _print_accepted(name: str, same: float, others: float) -> None:
    tools.print_row(
        [f"`verify` on {name}: same / other pairs accepted", f"{same:.1%} / {others:.1%}"]
    )


def _evaluate(data: Path, protocol: str, **options: object) -> dict:
    return eigenfaces.evaluate(data, splits=PROTOCOLS / f"{protocol}.csv", **options).summary


def _wrong(summary: dict) -> str:
    return f"{100 - 100 * summary['rank1']:.1f}"
