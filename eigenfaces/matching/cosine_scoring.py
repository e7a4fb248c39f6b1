"""Scoring by cosine, with a level for each person from the model of strangers."""

from collections.abc import Iterator

import numpy as np

from eigenfaces.arrays import Array, group_sums, squared_lengths
from eigenfaces.core.options import DEFAULT_RATE
from eigenfaces.core.space import Described, Signatures
from eigenfaces.matching import fisher
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scoring import Doubts, Scoring
from eigenfaces.matching.strangers import People, Strangers

# Each person is compared with at most so many others, which bounds the time.
_MOST_NEIGHBORS, _MOST_NAMESAKES = 2000, 20_000
_BLOCK = 500
_TWO_NAMES = 0.75  # of their own likeness, two people must share to look like one
_ODD_FACE = 0.3  # of their person's usual likeness, a face that has less looks like somebody else


class CosineScoring(Scoring):
    classifier = "fisher"
    centered = False

    def __init__(self, strangers: Strangers, ridges: float = 1) -> None:
        """`ridges` is a factor on the ridge of Fisher's discriminant."""
        self.strangers, self.ridges = strangers, ridges

    def weights(self, gallery: Gallery) -> dict[str, Array]:
        sums, people = _people(gallery)
        widths, nearest = self.strangers.widths(people, gallery.people), []
        for _, cosines, one_person in self._among(sums, people, _MOST_NEIGHBORS):
            cosines[one_person] = 0  # a second name of theirs says nothing about strangers
            count = min(2, max(1, cosines.shape[1] - 1))
            nearest.append(np.partition(cosines, -count)[:, -count:].mean(axis=1))
        # The ridge grows with the scatter, or more photos of a person would lower their cosines.
        each = len(gallery.labels) / gallery.people
        others = min(gallery.people, _MOST_NEIGHBORS) - 1
        return {
            "directions": fisher.directions(
                gallery.known, gallery.labels, self.ridges * max(1, each / 5)
            ),
            "offsets": self.strangers.offsets(people, np.concatenate(nearest), others),
            # The other root of the vagueness is the probe's.
            "widths": widths / np.sqrt(people.vagueness),
        }

    def weight_shapes(self, gallery: Gallery) -> dict[str, tuple[int, ...]]:
        rows = gallery.people, gallery.known.coordinates.shape[1]
        return {"directions": rows, "offsets": rows[:1], "widths": rows[:1]}

    def evidence(self, gallery: Gallery, probes: Signatures, vagueness: Array) -> Array:
        probes = probes.without_first(gallery.ranking.drop_first)
        cosines = fisher.cosines(probes, gallery.weights["directions"])
        return self.from_cosines(gallery, cosines, vagueness)

    def from_cosines(self, gallery: Gallery, cosines: Array, vagueness: Array) -> Array:
        """The evidence of probes with these cosines (probes, people) to the people's directions."""
        weights = gallery.weights
        excess = cosines - weights["offsets"]
        result: Array = excess / np.outer(np.sqrt(vagueness), weights["widths"]).clip(1e-6)
        return result

    def terms(
        self, gallery: Gallery, probe: Signatures, vagueness: float, person: int
    ) -> dict[str, float]:
        probe, weights = probe.without_first(gallery.ranking.drop_first), gallery.weights
        return {
            "product": float(probe.coordinates[0] @ weights["directions"][person]),
            "length": float(probe.lengths[0]),
            "cosine": float(fisher.cosines(probe, weights["directions"])[0, person]),
            "offset": float(weights["offsets"][person]),
            "width": float(weights["widths"][person] * vagueness**0.5),
        }

    def calibrate(self, gallery: Gallery, near_copies: Array) -> Calibration:
        return self.strangers.calibration(gallery.people)

    def pair_evidence(self, first: Described, second: Described) -> Array:
        """Of each row of `first` with that row of `second`: a gallery of one photo, and a probe."""
        people = People.of_single_faces(np.sqrt(first.vagueness * second.vagueness))
        result: Array = np.einsum("ij,ij->i", first.rows, second.rows) / self.strangers.widths(
            people, 1
        )
        return result

    def doubts(self, gallery: Gallery) -> Doubts:
        sums, people = _people(gallery)
        pairs: list[tuple[int, int]] = []
        for (rows, columns), _, one_person in self._among(sums, people, _MOST_NAMESAKES):
            one_person &= rows[:, None] < columns
            # The next of a person's names is enough, as that one tells of the one after it.
            found = np.column_stack([rows, columns[one_person.argmax(axis=1)]])
            pairs += [(person, other) for person, other in found[one_person.any(axis=1)].tolist()]
        return Doubts(pairs, self._odd_faces(gallery, sums, people))

    def _among(
        self, sums: Array, people: People, most: int
    ) -> Iterator[tuple[tuple[Array, Array], Array, Array]]:
        """Blocks of people against the others: who they are, their cosines, and which are one."""
        count = len(sums)
        columns = np.arange(min(count, most)) * count // min(count, most)
        others, other_sums = People(*(part[columns] for part in people)), sums[columns].T
        for rows in np.array_split(np.arange(count), 1 + count // _BLOCK):
            own, products = People(*(part[rows] for part in people)), sums[rows] @ other_sums
            rate = DEFAULT_RATE / count  # so that it holds for the gallery as a whole
            one_person = self.strangers.same_person(products, own, others, count, rate, _TWO_NAMES)
            cosines = products / np.outer(*(np.sqrt(p.squares, dtype="f4") for p in (own, others)))
            yield (rows, columns), cosines, one_person | (rows[:, None] == columns)

    def _odd_faces(self, gallery: Gallery, sums: Array, people: People) -> list[int]:
        """The faces that the rest of their person's would not name, though those agree."""
        known, labels, lengths = gallery.known, gallery.labels, gallery.known.lengths
        inside = squared_lengths(known.coordinates) / (lengths**2 + 1e-12)
        level = self.strangers.calibration(1).threshold(DEFAULT_RATE)
        levels = level * self.strangers.widths(people, gallery.people)
        odd = []
        for person in np.flatnonzero(people.photos > 3):
            own = slice(*np.searchsorted(labels, [person, person + 1]))
            with_rest = known.coordinates[own] @ sums[person] / (lengths[own] + 1e-12) - inside[own]
            cosines = with_rest / np.sqrt(
                np.maximum(people.squares[person] - 2 * with_rest - 1, 1e-12)
            )
            usual = np.sort(cosines)[len(cosines) // 2]
            if usual > 2 * levels[person]:
                odd += list(
                    own.start + np.flatnonzero(cosines < min(levels[person], _ODD_FACE * usual))
                )
        return list(map(int, odd))


def _people(gallery: Gallery) -> tuple[Array, People]:
    """The sum (people, components) of each person's unit rows, and what that says of them."""
    known, labels = gallery.known, gallery.labels
    photos, lengths = np.bincount(labels), known.lengths + 1e-12
    sums = group_sums(known.coordinates / lengths[:, None], labels)
    # What lies outside the space is taken to differ from photo to photo.
    squares = squared_lengths(sums) + np.bincount(labels, (known.residuals / lengths) ** 2) + 1e-12
    vagueness = np.exp(np.bincount(labels, np.log(gallery.vagueness)) / photos)
    return sums, People(photos, squares, vagueness)
