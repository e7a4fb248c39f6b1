"""Group faces by person: join the two most alike groups, while strangers would not be so alike."""

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.space import Described
from eigenfaces.matching.strangers import People, Strangers

MAX_FACES = 15_000  # all pairs are held: 2 GB at this limit
# These were chosen on the benchmark's collections.
_PLAINLY_ONE = 0.8  # a cosine: two faces of a photo that pass it are a reflection or a collage
_MUCH_LARGER = 3  # a group takes in all that are this many times smaller and like it best
_RATE = 0.03  # how often a face may be taken for any stranger
_MOST_TYPICAL = 4  # in spreads: past this, a typical cosine means that one person fills the pile
_SAMPLE, _BLOCK = 200, 500


def group_faces(faces: Described, photos: Array, strangers: Strangers) -> Array:
    """A number for each face, which the faces of one person share.

    Args:
        photos: A number for each face, which the faces of one photo share.
    """
    sums, groups = faces.rows @ faces.rows.T, np.arange(len(photos))
    apart = _pairs_in_one_photo(photos, sums)
    while len(sums) > 1:
        sizes = np.bincount(groups)
        vagueness = np.exp(np.bincount(groups, np.log(faces.vagueness)) / sizes)
        people = People(sizes, sums.diagonal() + 1e-12, vagueness)
        partners = _partners(sums, people, groups[apart], strangers)
        merged = _joined(partners, sizes, groups[apart])
        if merged.max() == len(sums) - 1:
            break
        groups, order = merged[groups], np.argsort(merged, kind="stable")
        starts = np.flatnonzero(np.diff(merged[order], prepend=-1))
        blocks = np.array_split(sums, 1 + len(sums) // _BLOCK)
        narrow = np.concatenate([np.add.reduceat(b.take(order, 1), starts, 1) for b in blocks])
        del sums, blocks
        sums = np.add.reduceat(narrow[order], starts)
    return groups


def _pairs_in_one_photo(photos: Array, cosines: Array) -> Array:
    """The pairs of faces that must be different people, both ways round: shaped (pairs, 2)."""
    pairs = [np.empty((0, 2), int)]
    for photo in np.flatnonzero(np.bincount(photos) > 1):
        own = np.flatnonzero(photos == photo)
        pairs.append(own[np.argwhere(cosines[np.ix_(own, own)] < _PLAINLY_ONE)])
    every = np.concatenate(pairs)
    result: Array = every[every[:, 0] != every[:, 1]]
    return result


def _partners(sums: Array, people: People, apart: Array, strangers: Strangers) -> Array:
    """For each group the most alike of those that may be the same person, or else itself."""
    count, lengths = len(sums), np.sqrt(people.squares).astype(np.float32)
    # The nearest groups may be the same person, so the typical one has to give the offset.
    sample = np.arange(0, count, 1 + count // _SAMPLE)
    typical = np.sort(sums[:, sample] / np.outer(lengths, lengths[sample]))[
        :, max(0, len(sample) // 2 - 1)
    ]
    offsets = typical.clip(0, _MOST_TYPICAL * strangers.spread)
    partners = np.arange(count)
    for rows in np.array_split(np.arange(count), 1 + count // _BLOCK):
        block, own = sums[rows[0] : rows[-1] + 1], People(*(part[rows] for part in people))
        excess = block - np.add.outer(offsets[rows], offsets) * np.outer(lengths[rows], lengths)
        may = strangers.same_person(
            block, own, people, count, _RATE, strangers.across_share, excess
        )
        may[np.arange(len(rows)), rows] = False
        barred = apart[(apart[:, 0] >= rows[0]) & (apart[:, 0] <= rows[-1])]
        may[barred[:, 0] - rows[0], barred[:, 1]] = False
        best = np.where(may, block / people.photos.astype(np.float32), -np.inf).argmax(axis=1)
        partners[rows] = np.where(may.any(axis=1), best, rows)
    return partners


def _joined(partners: Array, sizes: Array, apart: Array) -> Array:
    """New numbers 0, 1, ... once the groups that chose each other are one.

    Much smaller groups join such a pair at once, unless that could unite two faces of one photo.
    """
    own = np.arange(len(partners))
    mutual = (partners[partners] == own) & (partners != own)
    pairs = np.where(mutual, np.minimum(own, partners), own)
    follows = ~mutual & mutual[partners] & (sizes[partners] > _MUCH_LARGER * sizes)
    targets = np.where(follows, pairs[partners], pairs)
    clashing = apart[targets[apart[:, 0]] == targets[apart[:, 1]]].ravel()
    targets[clashing] = pairs[clashing]
    return np.unique(targets, return_inverse=True)[1]
