"""Each person has a level of their own, so a mistake in the gallery stays local."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps
from scipy import stats
from support import PEOPLE, SAMPLES, STRANGERS, face, folders, gallery, photo, put, scene

import eigenfaces
from eigenfaces.arrays import packed, unit
from eigenfaces.core.options import Ranking
from eigenfaces.core.space import Described, Signatures
from eigenfaces.matching.cosine_scoring import CosineScoring
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.groups import group_faces
from eigenfaces.matching.strangers import People, Strangers


def named(model, people, numbers=(9, 10)):
    return sum(model.identify(photo(p, n))[0].person == p for p in people for n in numbers)


def test_people_under_two_names_harm_nobody_else_and_are_told_of(model):
    halves = {f"{person} again": own for person, own in gallery(PEOPLE[:5], range(5, 9)).items()}
    split = eigenfaces.train(gallery(PEOPLE) | gallery(PEOPLE[:5], range(1, 5)) | halves)
    assert named(split, PEOPLE[5:]) == named(model, PEOPLE[5:]) >= 9
    told = [notice.split(" look")[0] for notice in split.notes.notices if "one person" in notice]
    assert told == [f"{person} and {person} again" for person in PEOPLE[:5]]
    assert not model.notes.notices


def test_train_and_enroll_name_a_photo_that_is_unlike_its_person(saved, run):
    assert (
        f"{STRANGERS[0]} looks unlike the other photos of s5"
        in run("enroll", "s5", STRANGERS[0]).stderr
    )
    wrong = eigenfaces.train(gallery(PEOPLE[:3]) | {"s5": [*gallery(["s5"])["s5"], photo("s6", 1)]})
    (notice,) = wrong.notes.notices
    assert notice.startswith(str(photo("s6", 1)))
    assert named(wrong, ["s5"]) == 2


def test_more_photos_never_name_fewer():
    counts = [
        named(eigenfaces.train(gallery(PEOPLE, range(1, n + 1))), PEOPLE) for n in (1, 2, 4, 8)
    ]
    assert counts == sorted(counts)
    assert counts[-1] >= 19


def simulated(rng, people, photos, shared=0):
    """Unit rows: a person's own direction, noise, and a direction that some may share."""
    own = np.repeat(unit(rng.normal(size=(people, 900))), photos, axis=0)
    rows = 0.4 * own + unit(rng.normal(size=own.shape))
    rows[:, 0] += shared
    return unit(rows).astype(np.float32)


def false_match_rates(known, photos, probes):
    scoring, labels = CosineScoring(Strangers(1 / 30, 0.01)), np.arange(len(known)) // photos
    signatures, ones = Signatures(known, np.zeros(len(known))), np.ones(len(known))
    fitted = scoring.fitted(Gallery(Ranking("fisher"), signatures, ones, labels, np.ones(900), {}))
    each = np.ones(len(probes))
    evidence = scoring.evidence(fitted, Signatures(probes, 0 * each), each).max(axis=1)
    return np.array(list(map(scoring.calibrate(fitted, labels).false_match_rate, evidence)))


@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_the_rate_is_the_share_of_simulated_strangers(rate):
    rng = np.random.default_rng(0)
    rates = false_match_rates(simulated(rng, 60, 4), 4, simulated(rng, 8000, 1))
    assert 0.5 * rate < np.mean(rates <= rate) < 1.3 * rate


def test_it_holds_for_a_minority_who_look_alike():
    rng = np.random.default_rng(0)
    known = np.concatenate([simulated(rng, 30, 5), simulated(rng, 3, 5, shared=0.3)])
    assert np.mean(false_match_rates(known, 5, simulated(rng, 2000, 1, shared=0.3)) <= 0.01) < 0.02


@given(st.floats(0.5, 3), st.floats(1e-5, 0.5))
def test_a_level_is_scipys_quantile_times_the_width(vagueness, rate):
    strangers = Strangers(0.02, 0.25)
    (width,) = strangers.widths(People.of_single_faces(np.array([vagueness])), 1)
    expected = stats.lognorm(0.25, -0.08, 0.08).isf(rate)
    assert strangers.calibration(1).threshold(rate) == pytest.approx(expected, abs=1e-9)
    assert width == pytest.approx(2 * vagueness)


def test_cluster_holds_its_error_for_each_face():
    rows = simulated(np.random.default_rng(0), 1500, 1)
    groups = group_faces(
        Described(packed(rows), np.ones(1500)), np.arange(1500), Strangers(1 / 30, 0.01)
    )
    assert np.mean(np.bincount(groups)[groups] > 1) < 0.05


def test_copies_count_once():
    copies = [face("s6", 1), face("s6", 1), ImageOps.mirror(face("s6", 1))]
    assert {row.group for row in eigenfaces.cluster([*copies, *STRANGERS])} == {None}
    assert {row.group for row in eigenfaces.cluster([*copies, face("s6", 2)])} == {1}


def test_two_faces_of_a_photo_are_two_people_unless_plainly_the_same():
    def groups(number):
        both = scene((face("s5", 1), 200, 300), (face("s5", number), 600, 300))
        return [row.group for row in eigenfaces.cluster([both, photo("s5", 3), photo("s5", 4)])][:2]

    assert len(set(groups(9))) == 2
    assert groups(1) == [1, 1]


def test_sorting_again_never_mixes_groups(run):
    def sorted_names():
        return {
            folder.name: sorted(file.name for file in folder.glob("[!_]*"))
            for folder in Path("faces").iterdir()
        }

    for number in (1, 2, 3):
        put(f"pile/a{number}.png", photo("s5", number))
    run("cluster", "pile", "--sort-into", "faces")
    for number in (1, 2, 3, 4, 5):
        put(f"pile/b{number}.png", photo("s6", number))
    put("pile/a4.png", photo("s5", 4))
    for _ in range(2):
        run("cluster", "pile", "--sort-into", "faces")
        assert [{f[0] for f in own} for _, own in sorted(sorted_names().items())] == [{"a"}, {"b"}]
    run("cluster", folders("other", {"c": "s10"}), SAMPLES / "s11", "--sort-into", "faces")
    assert sorted(map(len, sorted_names().values())) == [3, 4, 5, 8]
