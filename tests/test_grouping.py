"""Grouping in blocks of nearest neighbors, against all pairs and against scipy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score
from support import pile
from test_review_requests import Review

from eigenfaces.arrays import group_sums, packed, unit, unpacked
from eigenfaces.core.space import Described
from eigenfaces.matching import groups
from eigenfaces.matching.neighbors import linked_parts, nearest_rows
from eigenfaces.matching.strangers import Strangers
from eigenfaces.reviewing import background, suggestions

STRANGERS = Strangers(1 / 32, 0.01)


def faces_of(people, likeness, rng, common=0):
    """Unit rows whose cosine is about `likeness` within a person, and `common` across."""
    parts = (unit(rng.normal(size=(count, 1024))) for count in (1, people.max() + 1, len(people)))
    everyone, each, noise = parts
    shares = np.sqrt([common, likeness - common, 1 - likeness])
    return shares[0] * everyone + shares[1] * each[people] + shares[2] * noise


def grouped(rows, photos=None):
    photos = np.arange(len(rows)) if photos is None else photos
    return groups.group_faces(Described(packed(rows), np.ones(len(rows))), photos, STRANGERS)


@pytest.mark.parametrize("count", [7, 900, 9001])
def test_nearest_rows_equal_a_tree_search(count):
    rows = unit(np.random.default_rng(0).normal(size=(count, 8)).astype(np.float32))
    found, products = nearest_rows(rows[:300], rows, 5)
    expected = KDTree(rows).query(rows[:300], 5)[1]
    shared = np.mean([np.isin(a, b) for a, b in zip(expected, found, strict=True)])
    assert shared == 1 or (count > 4000 and shared > 0.99)
    assert products == pytest.approx(np.einsum("qd,qnd->qn", rows[:300], rows[found]), abs=1e-5)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1))
def test_linked_parts_equal_scipys_components(links):
    graph = coo_array((np.ones(len(links)), np.transpose(links)), (12, 12))
    expected = connected_components(graph, directed=False)[1]
    assert adjusted_rand_score(linked_parts(12, links), expected) == 1
    assert np.bincount(linked_parts(12, links, 3)).max() <= 3


def test_packed_rows_keep_their_cosines_and_sums():
    rng = np.random.default_rng(0)
    rows, labels = unit(rng.normal(size=(60, 4000))), rng.permutation(60) % 7
    back = unpacked(packed(rows))
    assert back @ back.T == pytest.approx(rows @ rows.T, abs=1e-3)
    assert group_sums(rows, labels) == pytest.approx(np.eye(7)[labels].T @ rows)


def test_blocks_find_what_all_pairs_find(monkeypatch):
    rng = np.random.default_rng(0)
    people = rng.permutation(np.repeat(range(461), [400, *[10] * 60, *[1] * 400]))
    rows, photos = faces_of(people, 0.3, rng), np.arange(len(people))
    twins = np.flatnonzero(people == 1)[:2]
    photos[twins] = twins[0]
    whole = grouped(rows, photos)
    monkeypatch.setattr(groups, "MOST_AT_ONCE", 100)
    monkeypatch.setattr(groups, "BLOCK_GROUPS", 250)  # fewer than the largest person has
    in_blocks = grouped(rows, photos)
    assert adjusted_rand_score(people, whole) > 0.98
    assert adjusted_rand_score(whole, in_blocks) > 0.98
    assert in_blocks[twins[0]] != in_blocks[twins[1]]


def test_look_alikes_do_not_snowball():
    rng = np.random.default_rng(0)
    alike = faces_of(np.repeat(range(40), 12), 0.16, rng, common=0.055)
    numbers = grouped(np.r_[alike, faces_of(np.arange(900), 0.2, rng)])
    assert np.bincount(numbers).max() < 30


def test_the_review_groups_more_faces_than_a_round_can(monkeypatch):
    for module in (suggestions, background):
        monkeypatch.setattr(module, "MOST_GROUPED", 4)
    review = Review(pile("pile", ["s5", "s6", "s10"], range(1, 6)))

    def sizes():
        return [group["size"] for group in review.get("api/groups").json["groups"]]

    assert sum(sizes()) <= 4
    review.work.group_all()
    assert sizes() == [5, 5, 5]
    review.answer("ignore", review.faces("s5_1"))
    assert sizes() == [5, 5, 4]
