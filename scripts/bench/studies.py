"""The figures that have no peer: classifiers, pairs, clusters, the two solvers."""

from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.metrics import pair_confusion_matrix

import eigenfaces
from bench import tools
from eigenfaces import trainer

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


def _print_accepted(name: str, same: float, others: float) -> None:
    tools.print_row(
        [f"`verify` on {name}: same / other pairs accepted", f"{same:.1%} / {others:.1%}"]
    )


def _evaluate(data: Path, protocol: str, **options: object) -> dict:
    return eigenfaces.evaluate(data, splits=PROTOCOLS / f"{protocol}.csv", **options).summary


def _wrong(summary: dict) -> str:
    return f"{100 - 100 * summary['rank1']:.1f}"
