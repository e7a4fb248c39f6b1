"""Who the unnamed faces may be, and which of them belong together, given the answers so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, packed, unpacked
from eigenfaces.core.faces import Cuts
from eigenfaces.core.options import DEFAULT_RATE
from eigenfaces.core.space import Described
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.groups import MAX_FACES, group_faces, members_of
from eigenfaces.parallel.batches import Progress
from eigenfaces.reviewing.collection import Collection
from eigenfaces.settings import Settings
from eigenfaces.storage import index
from eigenfaces.trainer import fit_matcher

_WORTH_A_LOOK = 0.05  # a false match rate for one person. A user decides here, so it can be bold
# These bound the time of a round. More faces are grouped once, beside the rounds.
_MOST_EXAMPLES, MOST_GROUPED = 1200, 3000
_BLOCK = 1000


class Suggestion(NamedTuple):
    person: str
    evidence: float
    likely: bool  # whether `identify` would name it


class Outlook(NamedTuple):
    """One round's result. It is replaced whole, and never changed."""

    changes: int = -1  # the collection's count when the round began
    suggested: dict[int, Suggestion] = {}  # noqa: RUF012
    likeness: dict[int, float] = {}  # noqa: RUF012 - of each confirmed face to its person
    groups: Sequence[list[int]] = ()  # the largest first, each with its most typical face first


def suggesting(settings: Settings) -> Settings:
    """The model's method at its defaults. The classic one is too weak, so texture stands in."""
    if isinstance(settings.describer.scoring, CosineScoring):
        return Settings(settings.method, embedding=settings.embedding)
    return Settings()


class Adviser:
    """It holds each face's row in 8 bits, which is plenty for a suggestion."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._settings = suggesting(collection.settings)
        scoring = self._settings.describer.scoring
        assert isinstance(scoring, CosineScoring)
        self._scoring = scoring
        self._rows: dict[int, tuple[Array, float]] = {}
        self.all_groups: list[list[int]] | None = None  # of a large collection, once they are known

    def group_all(self, progress: Progress) -> None:
        """Group every unnamed face. For many faces that takes minutes, so it is done once."""
        with self._collection.lock:
            spots, state = self._collection.spots, self._collection.state
            digests = {n: spot.digest for n, spot in spots.items() if not state(n).person}
        self._load(list(digests))
        faces = self._having(list(digests))[:MAX_FACES]
        self.all_groups = self._groups(faces, [digests[face] for face in faces], progress)

    def outlook(self, most: int | None = None) -> Outlook:
        """`most` limits the faces that are looked at, for a quick first round."""
        collection = self._collection
        with collection.lock:
            changes, spots, states = (
                collection.changes,
                dict(collection.spots),
                dict(collection.states),
            )
            people = collection.people()
        unnamed = [
            n for n in spots if n not in states or not (states[n].person or states[n].mark.ignored)
        ][:most]
        each = max(3, (most or _MOST_EXAMPLES * 4) // 4 // max(1, len(people)))
        examples = {name: own[:: -(-len(own) // each)] for name, own in sorted(people.items())}
        confirmed = [n for own in (examples if most else people).values() for n in own]
        self._load([*unnamed, *confirmed])
        examples = {name: kept for name, own in examples.items() if (kept := self._having(own))}
        unnamed, confirmed = self._having(unnamed), self._having(confirmed)

        suggested, likeness = {}, {}
        if examples:
            names, calibration = list(examples), self._scoring.strangers.calibration(len(examples))
            column = {name: number for number, name in enumerate(names)}
            present: dict[str, set[str]] = {}  # nobody is twice in one photo
            for name, own in people.items():
                for face in own:
                    present.setdefault(spots[face].digest, set()).add(name)
            least = self._scoring.strangers.calibration(1).threshold(_WORTH_A_LOOK)
            likely = calibration.threshold(DEFAULT_RATE)
            for face, evidence in self._evidence(list(examples.values()), [*unnamed, *confirmed]):
                state = states.get(face)
                if state and state.person:
                    likeness[face] = float(evidence[column.get(state.person, 0)])
                    continue
                barred = present.get(spots[face].digest, set()) | (
                    state.mark.rejected if state else set()
                )
                evidence[[column[name] for name in barred if name in column]] = -np.inf
                if (value := float(evidence.max())) > least:
                    suggested[face] = Suggestion(names[evidence.argmax()], value, value > likely)
        loose = [face for face in unnamed if not (face in suggested and suggested[face].likely)]
        if len(loose) > MOST_GROUPED and self.all_groups is not None:
            still = set(loose)
            groups = [[face for face in group if face in still] for group in self.all_groups]
            groups = sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
        else:
            loose = loose[:MOST_GROUPED]
            groups = self._groups(loose, [spots[face].digest for face in loose])
        for group in groups:  # a weak suggestion for a few faces of a group is a look-alike's
            votes = Counter(suggested[face].person for face in group if face in suggested)
            for face in group:
                if face in suggested and 2 * votes[suggested[face].person] < len(group):
                    del suggested[face]
        return Outlook(changes, suggested, likeness, groups)

    def _evidence(self, people: list[list[int]], faces: list[int]) -> Iterator[tuple[int, Array]]:
        """Each face with its evidence for each person."""
        labels = np.repeat(np.arange(len(people)), list(map(len, people)))
        known = self._described([face for own in people for face in own])
        matcher = fit_matcher(known, labels, np.arange(len(labels)), self._settings)
        # In the rows' own space, so that no face has to be projected on every component.
        directions = (matcher.gallery.weights["directions"] @ matcher.space.components).T
        for start in range(0, len(faces), _BLOCK):
            rows, vagueness = self._described(some := faces[start : start + _BLOCK])
            yield from zip(
                some,
                self._scoring.from_cosines(matcher.gallery, rows @ directions, vagueness),
                strict=True,
            )

    def _groups(
        self, faces: list[int], digests: list[str], progress: Progress | None = None
    ) -> list[list[int]]:
        if len(faces) < 2:
            return []
        described, photos = self._packed(faces), np.unique(digests, return_inverse=True)[1]
        groups = []
        for members in members_of(
            group_faces(described, photos, self._scoring.strangers, progress)
        ):
            blocks = np.array_split(members, 1 + len(members) // _BLOCK)
            total = sum(unpacked(described.rows[block]).sum(axis=0) for block in blocks)
            likeness = np.concatenate([unpacked(described.rows[block]) @ total for block in blocks])
            groups.append([faces[member] for member in members[np.argsort(-likeness)]])
        return sorted(groups, key=len, reverse=True)

    def _packed(self, faces: list[int]) -> Described:
        rows, vagueness = zip(*map(self._rows.__getitem__, faces), strict=True)
        return Described(np.array(rows), np.array(vagueness, np.float32))

    def _described(self, faces: list[int]) -> Described:
        rows, vagueness = self._packed(faces)
        return Described(unpacked(rows), vagueness)

    def _having(self, faces: list[int]) -> list[int]:
        """Without those that another command has just erased from the index."""
        return [face for face in faces if face in self._rows]

    def _load(self, faces: list[int]) -> None:
        collection, new = self._collection, [face for face in faces if face not in self._rows]
        length = collection.describer.row_length(collection.recipe.size)
        for start in range(0, len(new), 500):  # short reads, as an answer has to wait for them
            some = new[start : start + 500]
            with index.opened(collection.index) as stored:
                self._rows |= stored.rows(some, length)
            if held := {
                face: one for face in some if face < 0 and (one := collection.held.get(face))
            }:
                rows, values = self._settings.describer.describe(
                    Cuts.of(list(held.values()), collection.recipe.frame)
                )
                self._rows.update(
                    zip(held, zip(packed(rows), values.tolist(), strict=True), strict=True)
                )
