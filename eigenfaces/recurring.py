"""Tell who a folder of group photos is about: the face that recurs, and is no other folder's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, unit

# The first three are cosines.
_RECURS = 0.2  # with the mean of the other photos' faces, from which a face counts fully
_CLEAR_LEAD = 0.05  # for one face to be preferred to the others of its photo
_ONE_PERSON = 0.5  # between the mean faces of two folders
_CLOSE_RIVAL = 0.85  # of the best candidate's strength
_SEEDS, _ROUNDS = 3, 2


class Choice(NamedTuple):
    """The faces of one photo that may be meant."""

    rows: Array  # (faces, variables), of unit length, the most prominent first
    has_subject: bool = True  # whether the first stands out


class _Candidate(NamedTuple):
    picks: tuple[int, ...]  # a face of each photo
    total: Array  # the sum of their rows
    strength: float  # about the share of the photos that show this person


def meant_faces(folders: Mapping[str, Sequence[Choice]]) -> dict[str, list[int | None]]:
    """For each photo of each person, the index of their face, or None if it cannot be told."""
    rivals = {person: _candidates(photos) for person, photos in folders.items()}
    while True:  # each folder that is settled can settle others
        settled = [unit(own[0].total) for own in rivals.values() if len(own) == 1]
        left = {
            person: [
                one
                for one in own
                if not any(unit(one.total) @ other > _ONE_PERSON for other in settled)
            ]
            for person, own in rivals.items()
            if len(own) > 1
        }
        if not (fewer := {p: own for p, own in left.items() if 0 < len(own) < len(rivals[p])}):
            break
        rivals |= fewer
    return {person: _picks(folders[person], own) for person, own in rivals.items()}


def _candidates(photos: Sequence[Choice]) -> list[_Candidate]:
    """The different people who recur about equally often, the strongest first."""
    plainest = sorted(photos, key=lambda photo: len(photo.rows))[:_SEEDS]
    seeds = [row for photo in plainest for row in photo.rows]
    alone = [photo.rows[0] for photo in photos if len(photo.rows) == 1]
    seeds = [np.sum(alone, axis=0)] if alone else [sum(photo.rows[0] for photo in photos), *seeds]
    found = sorted((_followed(photos, seed) for seed in seeds), key=lambda one: -one.strength)
    distinct: list[_Candidate] = []
    for one in found:
        new = all(np.mean(np.equal(one.picks, other.picks)) <= 0.5 for other in distinct)
        if new and one.strength >= _CLOSE_RIVAL * found[0].strength:
            distinct.append(one)
    return distinct


def _followed(photos: Sequence[Choice], seed: Array) -> _Candidate:
    """Take the face most like the seed from each photo, and then that most like the others'."""
    picks = [int((photo.rows @ seed).argmax()) for photo in photos]
    total = np.sum([photo.rows[pick] for photo, pick in zip(photos, picks, strict=True)], axis=0)
    for _ in range(_ROUNDS):
        best = []
        for number, photo in enumerate(photos):
            rest = total - photo.rows[picks[number]]
            cosines = photo.rows @ unit(rest)
            picks[number] = int(cosines.argmax()) if len(photos) > 1 else picks[number]
            total = rest + photo.rows[picks[number]]
            best.append(cosines.max())
    return _Candidate(tuple(picks), total, float(np.clip(np.array(best) / _RECURS, 0, 1).mean()))


def _picks(photos: Sequence[Choice], rivals: list[_Candidate]) -> list[int | None]:
    """Where likeness does not tell, a face that stands out is taken to be the subject."""
    subjects: list[int | None] = [
        0 if photo.has_subject or len(photo.rows) == 1 else None for photo in photos
    ]
    if len(rivals) > 1:
        rivals = [
            one
            for one in rivals
            if np.mean([a == b for a, b in zip(one.picks, subjects, strict=True)]) > 0.5
        ]
    if len(rivals) != 1 or len(photos) == 1:
        return subjects if len(photos) == 1 else [0 if len(p.rows) == 1 else None for p in photos]
    picks = []
    for photo, pick, subject in zip(photos, rivals[0].picks, subjects, strict=True):
        cosines = photo.rows @ unit(rivals[0].total - photo.rows[pick])
        lead = cosines[pick] - np.delete(cosines, pick).max(initial=-1)
        # To overrule a subject takes twice the lead.
        picks.append(pick if lead > _CLEAR_LEAD * (1 if subject is None else 2) else subject)
    return picks
