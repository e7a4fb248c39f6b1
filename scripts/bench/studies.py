"""The figures that have no peer: classifiers, pairs, clusters, the two solvers."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.metrics import pair_confusion_matrix

import eigenfaces
from bench import flaws, tools
from eigenfaces import trainer
from eigenfaces.evaluation.splits import read_splits

CLASSIFIERS = ["nearest", "centroid", "fisher", "svm", "network"]
SHARED_FLAWS = {"faint bands": "Faint bands, 16 pixels apart", "blur": "Blur of 3 pixels"}


def classifiers(data: Path) -> None:
    names = ["orl-1", "orl-2", "orl-5", "yaleb-light", "lfw-seven", "lfw-5"]
    sweep = {"method": ["robust", "classic"], "classifier": CLASSIFIERS}
    sweeps = [evaluated(data, name, sweep=sweep)["sweep"] for name in names]
    tools.print_header(["Method", "Classifier", *names])
    for rows in zip(*sweeps, strict=True):
        tools.print_row([rows[0]["method"], rows[0]["classifier"], *map(wrong, rows)])


def solvers(data: Path) -> None:
    tools.print_header(["Protocol", "Texture components", "Exact", "Streamed"])
    for name in ("lfw-5", "lfw-seven"):
        sweep = {"components": [1000, 300, 100]}
        exact = evaluated(data, name, sweep=sweep)["sweep"]
        with mock.patch.object(trainer, "MOST_EXACT_FACES", 0):
            streamed = evaluated(data, name, sweep=sweep)["sweep"]
        for a, b in zip(exact, streamed, strict=True):
            tools.print_row([name, a["components"], wrong(a), wrong(b)])


def pairs(data: Path, **options: object) -> None:
    tools.print_header(["Figure", "Result"])
    listed = data / "lfw/pairsDevTest.txt"
    for label, chosen in (("classic", {"method": "classic"}), ("as `verify` scores them", options)):
        summary = eigenfaces.evaluate_pairs(listed, **chosen).summary
        tools.print_row([f"LFW pairs judged rightly, {label}", f"{summary['accuracy']:.1%}"])
    _print_accepted("LFW", *summary["verify"].values())
    sets = {
        name: _by_folder(data.glob(f"{name.lower()}/*/*.[pj][gp][mg]"))
        for name in ("ORL", "Caltech")
    }
    flawed = {
        f"{name} with {label}": [
            (person, flaws.FLAWS[flaw](image))
            for person, images in people.items()
            for image in images
        ]
        for name, people in flaws.portraits(data).items()
        for label, flaw in SHARED_FLAWS.items()
    }
    for name, photos in (sets | flawed).items():
        _print_accepted(name, *_accepted(photos, options))
    for name in ("lfw-5", "lfw-seven", "children"):
        labeled, _ = read_splits(tools.PROTOCOLS / f"{name}.csv", data)
        sets[f"the photos of {name}"] = list(
            {p.photo: (p.person, p.photo) for p in labeled}.values()
        )
    sets["all 5,742 photos of LFW"] = _by_folder(data.glob("lfw/lfw/*/*.jpg"))
    for name, photos in sets.items():
        groups = _groups([photo for _, photo in photos], options)
        (_, mixed), (missed, right) = pair_confusion_matrix([p for p, _ in photos], groups)
        result = "no groups"
        if right + mixed:
            f1 = 2 * right / (2 * right + mixed + missed)
            result = f"{f1:.2f}, {right / (right + mixed):.0%}, {groups.max()}"
        tools.print_row([f"`cluster` on {name}: F1, pairs that are right, groups", result])
    background = (tools.PROTOCOLS / "background.csv").read_text("utf-8")
    lfw = [
        file
        for file in sorted(data.glob("lfw/lfw/*/*_0001.jpg"))
        if f"/{file.name}" not in background
    ]
    for name, files in (("LFW", lfw[::3][:300]), ("ORL", sorted(data.glob("orl/*/1.pgm")))):
        label = f"`cluster` on {len(files)} people of {name}, one photo each: put in a group"
        tools.print_row([label, f"{np.mean(_groups(files, options) > 0):.1%}"])


def _by_folder(files: Iterable[Path]) -> list[tuple[str, Path]]:
    return [(file.parent.name, file) for file in sorted(files)]


def _accepted(photos: list[tuple[str, object]], options: dict) -> list[float]:
    """Of 500 random pairs of one person, and 1,000 of two."""
    people, rng = np.array([person for person, _ in photos]), np.random.default_rng(0)
    every = np.transpose(np.triu_indices(len(photos), 1))
    same = people[every[:, 0]] == people[every[:, 1]]

    def accepts(a: int, b: int) -> bool:
        with suppress(eigenfaces.PhotoError):
            return eigenfaces.verify(photos[a][1], photos[b][1], **options).same
        return False

    drawn = rng.permutation(every[same])[:500], rng.permutation(every[~same])[:1000]
    return [np.mean([accepts(a, b) for a, b in some]) for some in drawn]


def _groups(files: list, options: dict) -> np.ndarray:
    """The group of each photo's first face. One in none gets a negative number of its own."""
    firsts = [row for row in eigenfaces.cluster(files, **options) if row.face in (1, None)]
    return np.array([row.group or -index for index, row in enumerate(firsts, 1)])


def _print_accepted(name: str, same: float, others: float) -> None:
    tools.print_row(
        [f"`verify` on {name}: same / other pairs accepted", f"{same:.1%} / {others:.1%}"]
    )


def evaluated(data: Path, protocol: str, **options: object) -> dict:
    return eigenfaces.evaluate(data, splits=tools.PROTOCOLS / f"{protocol}.csv", **options).summary


def wrong(summary: dict) -> str:
    return f"{100 - 100 * summary['rank1']:.1f}"
