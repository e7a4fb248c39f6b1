"""Group faces by person: join the two most alike groups, while strangers would not be so alike.

All pairs of a few thousand groups fit in memory. A larger collection is cut into blocks that keep
each group with its nearest neighbors. Each block is joined on its own, and then cut anew.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, group_sums, unit, unpacked
from eigenfaces.core.space import Described
from eigenfaces.matching.neighbors import linked_parts, nearest_rows
from eigenfaces.matching.strangers import People, Strangers
from eigenfaces.parallel.batches import Progress, in_batches
from eigenfaces.parallel.cores import blas_on_all_cores

MAX_FACES = 200_000
MOST_AT_ONCE, BLOCK_GROUPS = 6000, 1500  # groups: in a collection that needs no blocks; in a block

# These were chosen on the benchmark's collections.
_PLAINLY_ONE = 0.8  # a cosine: two faces of a photo that pass it are a reflection or a collage
_MUCH_LARGER = 3  # a group takes in all that are this many times smaller and like it best
_RATE = 0.03  # how often a face may be taken for any stranger
_MOST_TYPICAL = 4  # in spreads: past this, a typical cosine means that one person fills the pile
_LEAST_LIKENESS = 0.16  # or a group of look-alikes would ask ever less of the next one
_NEIGHBORS, _SEARCH_LENGTH, _MOST_PASSES = 8, 512, 6
_SAMPLE, _BLOCK = 200, 500


class _Pile(NamedTuple):
    faces: Described  # with packed rows
    apart: Array  # the pairs (pairs, 2) of faces that must be different people, both ways round
    strangers: Strangers


def group_faces(
    faces: Described, photos: Array, strangers: Strangers, progress: Progress | None = None
) -> Array:
    """A number for each face, which the faces of one person share.

    Args:
        faces: With `arrays.packed` rows.
        photos: A number for each face, which the faces of one photo share.
    """
    pile = _Pile(faces, _pairs_in_one_photo(photos, faces.rows), strangers)
    groups = changed = np.arange(len(photos))
    short = _shortened(faces.rows, progress) if len(photos) > MOST_AT_ONCE else None
    for _ in range(_MOST_PASSES):
        count = int(groups.max()) + 1
        if short is None or count <= MOST_AT_ONCE:
            with blas_on_all_cores():
                return _join(pile, groups, np.arange(count))[groups]
        blocks = _blocks(unit(group_sums(short, groups)), changed, progress)
        firsts = np.arange(count)  # for each group, the first of those that it is joined with
        for block, joined in zip(blocks, _join_each(pile, groups, blocks, progress), strict=True):
            firsts[block] = block[np.unique(joined, return_index=True)[1][joined]]
        _, numbers, parts = np.unique(firsts, return_inverse=True, return_counts=True)
        groups, changed = numbers[groups], np.flatnonzero(parts > 1)
        if not len(changed):
            break
    return groups


def _shortened(rows: Array, progress: Progress | None) -> Array:
    """A seeded random projection, which keeps the cosines well enough to find neighbors."""
    if rows.shape[1] <= _SEARCH_LENGTH:
        return unpacked(rows)
    axes = np.random.default_rng(0).standard_normal((rows.shape[1], _SEARCH_LENGTH), np.float32)
    parts = in_batches(lambda some: unpacked(some) @ axes, rows, _BLOCK, progress)
    return np.concatenate(list(parts))


def _blocks(directions: Array, changed: Array, progress: Progress | None) -> list[Array]:
    """Blocks that keep each with its nearest among the `changed` ones, as far as they can."""
    neighbors, cosines = nearest_rows(directions, directions[changed], _NEIGHBORS + 1, progress)
    links = np.column_stack([np.indices(neighbors.shape)[0].ravel(), changed[neighbors.ravel()]])
    strongest_first = links[np.argsort(-cosines.ravel(), kind="stable")]
    parts = linked_parts(len(directions), strongest_first.tolist(), BLOCK_GROUPS)
    blocks: list[list[int]] = [[]]
    for part in members_of(parts):
        if len(blocks[-1]) + len(part) > BLOCK_GROUPS:
            blocks.append([])
        blocks[-1] += part.tolist()
    return [np.sort(block) for block in blocks if block]


def members_of(numbers: Array) -> list[Array]:
    """The indices that have each number, for the numbers that several have."""
    order = np.argsort(numbers, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
    return [run for run in runs if len(run) > 1]


def _join_each(
    pile: _Pile, groups: Array, blocks: Sequence[Array], progress: Progress | None
) -> list[Array]:
    return list(in_batches(lambda one: _join(pile, groups, one[0]), blocks, 1, progress))


def _join(pile: _Pile, groups: Array, block: Array) -> Array:
    """New numbers 0, 1, ... for the groups in `block`, shared by those that are one person."""
    count = int(groups.max()) + 1
    places = np.full(count, -1)
    places[block] = np.arange(len(block))
    own = places[groups]  # each face's group in the block, or -1
    faces, apart = np.flatnonzero(own >= 0), own[pile.apart]
    faces, apart = faces[np.argsort(own[faces], kind="stable")], apart[(apart >= 0).all(axis=1)]

    totals = np.zeros((len(block), pile.faces.rows.shape[1]), np.float32)
    for some in np.array_split(faces, 1 + len(faces) // _BLOCK):
        first, last = own[some[[0, -1]]]
        totals[first : last + 1] += group_sums(unpacked(pile.faces.rows[some]), own[some] - first)
    sums, joined = totals @ totals.T, np.arange(len(block))
    del totals
    while len(sums) > 1:
        sizes = np.bincount(now := joined[own[faces]])
        vagueness = np.exp(np.bincount(now, np.log(pile.faces.vagueness[faces])) / sizes)
        people = People(sizes, sums.diagonal() + 1e-12, vagueness)
        everyone = count - len(block) + len(sums)
        partners = _partners(sums, people, everyone, joined[apart], pile.strangers)
        merged = _joined(partners, sizes, joined[apart])
        if merged.max() == len(sums) - 1:
            break
        joined, sums = merged[joined], group_sums(group_sums(sums, merged).T.copy(), merged)
    return joined


def _pairs_in_one_photo(photos: Array, rows: Array) -> Array:
    pairs = [np.empty((0, 2), int)]
    for own in members_of(photos):
        faces = unpacked(rows[own])
        pairs.append(own[np.argwhere(faces @ faces.T < _PLAINLY_ONE)])
    every = np.concatenate(pairs)
    result: Array = every[every[:, 0] != every[:, 1]]
    return result


def _partners(
    sums: Array, people: People, everyone: int, apart: Array, strangers: Strangers
) -> Array:
    """For each group the most alike of those that may be the same person, or else itself.

    `everyone` is the number of groups in all blocks: the chances that a stranger has.
    """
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
            block, own, people, everyone, _RATE, strangers.across_share, excess, _LEAST_LIKENESS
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
