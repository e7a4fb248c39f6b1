"""One model of how strangers score, behind `identify`, `verify` and `cluster` alike.

A stranger's cosine with a person is `offset + width * T`. T has one skewed distribution, that of
strangers in ordinary photos. The offset and the width are that person's own level.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.matching.calibration import Calibration


class People(NamedTuple):
    """What is known of each person, or of each group of faces. All are shaped (people,)."""

    photos: Array
    squares: Array  # the squared length of the sum of their unit rows
    vagueness: Array  # the geometric mean of their faces'

    @classmethod
    def of_single_faces(cls, vagueness: Array) -> "People":
        return cls(np.ones(len(vagueness)), np.ones(len(vagueness)), vagueness)


@dataclass(frozen=True)
class Strangers:
    """`spread` and `skew` are fitted. The benchmark's `ablations` part supports the others."""

    spread: float  # of T
    skew: float

    # Photos of one person that are very alike were taken alike, and then strangers' are too.
    ordinary_likeness = 0.18  # the mean cosine of a person's photos, up to which they are varied
    likeness_slope = 3.6  # how the width grows above that
    most_likeness = 0.31  # where it stops growing
    assumed_likeness = 0.14  # as in the news. It counts as two more photos of each person
    # A person whom others in the gallery resemble, such as a child, draws strangers too.
    neighbor_share = 0.9  # of their excess likeness, which becomes the offset
    few_people_margin = 1.0  # over the number of people: then no neighbors can warn us
    across_share = 0.5  # of the likeness within two groups, that across them must reach to join

    def calibration(self, chances: int) -> Calibration:
        """Of T, for a stranger who is compared with this many people."""
        return Calibration(0.0, self.spread, self.skew, chances, "shipped prior")

    def own_likeness(self, people: People) -> Array:
        """The mean cosine among each person's photos, drawn towards the assumed one."""
        photos, squares, _ = people
        result: Array = (squares / photos - 1 + 2 * self.assumed_likeness) / (photos + 1)
        return result

    def widths(self, people: People, count: int) -> Array:
        """Each person's width against strangers like them, among `count` people."""
        likeness = self.own_likeness(people).clip(self.ordinary_likeness, self.most_likeness)
        setting = 1 + self.likeness_slope * (likeness - self.ordinary_likeness)
        result: Array = people.vagueness * setting * (1 + self.few_people_margin / count)
        return result

    def offsets(self, people: People, nearest: Array, others: int) -> Array:
        """From the cosine of each person's mean with the two nearest of so many other means."""
        by_chance = self.calibration(1).threshold(min(0.5, 1.5 / (others + 1)))
        excess = np.maximum(nearest - by_chance * self.widths(people, len(nearest)), 0)
        # A stranger's single photo is only this much like the mean of many.
        result: Array = self.neighbor_share * excess * np.sqrt(people.squares) / people.photos
        return result

    def same_person(
        self,
        sums: Array,
        first: People,
        second: People,
        count: int,
        rate: float,
        share: float,
        excess: Array | None = None,
        least_likeness: float = 0,
    ) -> Array:
        """Which of `first` are which of `second`, shaped (first, second).

        They must be more alike than strangers are, and their photos nearly as alike across as
        within. Without that, the mean of a few look-alikes would draw in ever more of them.

        Args:
            sums: The cosines of their photos, summed over all pairs.
            count: How many people there are in all.
            rate: How often one of them may be taken for any other.
            share: Of the likeness within, that the likeness across must reach.
            excess: What is left of `sums` above the offset of strangers, if they have one.
            least_likeness: The likeness within counts as at least this.
        """
        level = self.calibration(count).threshold(rate)
        apart, own = [], []
        for people in (first, second):
            apart.append(np.sqrt(level * people.squares * self.widths(people, count)))
            likeness = self.own_likeness(people).clip(least_likeness, self.most_likeness)
            own.append(people.photos * np.sqrt(share * likeness))
        strange, loose = (np.outer(*(v.astype(sums.dtype) for v in both)) for both in (apart, own))
        result: Array = ((sums if excess is None else excess) > strange) & (sums > loose)
        return result
