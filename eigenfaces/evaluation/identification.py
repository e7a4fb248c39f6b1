"""The rates, tables and mistakes of scored splits."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.evaluation import rates
from eigenfaces.evaluation.runs import MISTAKES, Scored
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.sources import Labeled

_LONGEST_CMC = 50
_MOST_CONFUSED_PEOPLE = 1000


class Outcome(NamedTuple):
    """One probe in one split."""

    split: int
    file: str
    role: str  # probe or stranger
    person: str
    candidate: str | None  # None when no face was found
    named: bool
    rank: int | None  # of the right person
    distance: float | None
    false_match_rate: float | None


def file_of(photos: Sequence[Labeled], index: int) -> str:
    return path_of(photos[index].photo) or f"<image {index + 1}>"


def outcomes(photos: Sequence[Labeled], splits: Sequence[Scored], rate: float) -> list[Outcome]:
    found = []
    for number, split in enumerate(splits):
        column = {person: index for index, person in enumerate(split.people)}
        for row, (index, distances) in enumerate(zip(split.probes, split.distances, strict=True)):
            person, chance = photos[index].person, float(split.false_match_rates[row])
            head = (
                number,
                file_of(photos, index),
                "probe" if row < split.known else "stranger",
                person,
            )
            if np.isnan(chance):
                found.append(Outcome(*head, None, False, None, None, None))
                continue
            order = np.argsort(distances, kind="stable")
            rank = int((order == column[person]).argmax()) + 1 if person in column else None
            distance = round(float(distances[order[0]]), 4)
            found.append(
                Outcome(*head, split.people[order[0]], chance <= rate, rank, distance, chance)
            )
    return found


def pair_scores(photos: Sequence[Labeled], splits: Sequence[Scored]) -> list[tuple[Array, Array]]:
    """For each split, the score of every probe against every person, and which are genuine.

    A score is minus the distance. A probe without a face scores below all others.
    """
    floor = -1 - max(
        split.distances[np.isfinite(split.distances)].max(initial=0) for split in splits
    )
    return [
        (
            np.maximum(-split.distances, floor).round(6),
            np.array([photos[index].person for index in split.probes], object)[:, None]
            == np.array(split.people, object),
        )
        for split in splits
    ]


def score_rows(photos: Sequence[Labeled], splits: Sequence[Scored]) -> Iterator[list[object]]:
    for number, (split, (scores, genuine)) in enumerate(
        zip(splits, pair_scores(photos, splits), strict=True)
    ):
        for index, own, same in zip(split.probes, scores.tolist(), genuine.tolist(), strict=True):
            head = [number, file_of(photos, index), photos[index].person]
            yield from (
                [*head, *cells] for cells in zip(split.people, map(int, same), own, strict=True)
            )


def summarize(
    photos: Sequence[Labeled],
    splits: Sequence[Scored],
    found: Sequence[Outcome],
    false_accept_rates: tuple[float, ...],
    seed: int,
) -> dict[str, Any]:
    # A split file need not name its strangers; their folder is the best guess at who they are.
    ids: dict[str, int] = {}
    who = np.array([ids.setdefault(o.person or os.path.dirname(o.file), len(ids)) for o in found])
    known = np.array([outcome.role == "probe" for outcome in found])
    ranks = np.array([outcome.rank or np.inf for outcome in found])
    named = np.array([outcome.named for outcome in found])
    tested = np.concatenate([split.probes for split in splits])  # each outcome's photo
    kinds = np.array([kind for split in splits for kind in split.mistakes], object)

    def photos_among(chosen: Array) -> int:
        return len(np.unique(tested[chosen]))

    summary: dict[str, Any] = {
        "splits": len(splits),
        "probes": photos_among(known),
        "strangers": photos_among(~known),
        "no_face": photos_among(np.array([outcome.candidate is None for outcome in found])),
        "trials": int(known.sum()),
        "mistakes": {kind: photos_among(kinds == kind) for kind in MISTAKES},
    }
    for name, hits, among in (
        ("rank1", ranks == 1, known),
        ("rank5", ranks <= 5, known),
        ("matched", named & (ranks == 1), known),
        ("misnamed", named & (ranks != 1), known),
        ("strangers_named", named, ~known),
    ):
        summary[name], summary[f"{name}_interval"] = (
            rates.share(hits[among], who[among], seed, photos_among(among))
            if among.any()
            else (None, None)
        )
    longest = min(_LONGEST_CMC, max(len(split.people) for split in splits))
    summary["cmc"] = [float(np.mean(ranks[known] <= k)) for k in range(1, longest + 1)]

    scores, genuine = (
        np.concatenate([matrix.ravel() for matrix in part])
        for part in zip(*pair_scores(photos, splits), strict=True)
    )
    widths = [len(splits[outcome.split].people) for outcome in found]
    pairs = rates.verification(scores, genuine, np.repeat(who, widths), false_accept_rates, seed)
    summary |= pairs or {
        "equal_error_rate": None,
        "equal_error_rate_interval": None,
        "auc": None,
        "true_accepts": [],
        "roc": None,
    }

    chances = np.array([outcome.false_match_rate or np.inf for outcome in found])
    summary["open_set"] = (
        None
        if known.all()
        else [
            {
                "false_match_rate": rate,
                "strangers_named": float(np.mean(chances[~known] <= rate)),
                "matched": float(np.mean((chances[known] <= rate) & (ranks[known] == 1))),
            }
            for rate in (float(f"{value:.2g}") for value in np.geomspace(1e-6, 1, 61))
        ]
    )
    return summary | _by_person([outcome for outcome in found if outcome.role == "probe"])


def _by_person(found: Sequence[Outcome]) -> dict[str, Any]:
    """From the candidates of known probes. The matrix has a last column for no face."""
    people = sorted({o.person for o in found} | {o.candidate for o in found if o.candidate})
    column: dict[str | None, int] = {person: index for index, person in enumerate([*people, None])}
    truth, guess = np.array([(column[o.person], column[o.candidate]) for o in found]).T
    asked, given, right = (
        np.bincount(values, minlength=len(column)).tolist()
        for values in (truth, guess, truth[truth == guess])
    )
    photos = Counter(person for person, _ in {(o.person, o.file) for o in found})
    confusion = None
    if len(people) <= _MOST_CONFUSED_PEOPLE:
        matrix = np.zeros((len(people), len(column)), int)
        np.add.at(matrix, (truth, guess), 1)
        confusion = {"people": people, "matrix": matrix.tolist()}
    per_person = [
        {
            "person": person,
            "probes": photos[person],
            "precision": right[n] / given[n] if given[n] else None,
            "recall": right[n] / asked[n] if asked[n] else None,
        }
        for n, person in enumerate(people)
    ]
    return {"per_person": per_person, "confusion": confusion}
