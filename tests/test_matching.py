import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image, ImageOps
from scipy import stats
from sklearn.linear_model import Ridge
from support import PEOPLE, SAMPLES, STRANGERS, face, gallery, photo

import eigenfaces
from eigenfaces.core.space import Signatures
from eigenfaces.features.patterns import Pooling, pooled_patterns
from eigenfaces.matching import fisher
from eigenfaces.matching.calibration import Calibration, fit_tail


def test_names_new_photos_and_no_strangers(model):
    truth = [person for person in PEOPLE for _ in range(2)]
    matches = model.identify([photo(person, number) for person in PEOPLE for number in (9, 10)])
    assert [match.candidate for match in matches] == truth
    assert sum(match.status == "match" for match in matches) >= 18
    assert [match.status for match in model.identify(STRANGERS)] == ["unknown"] * 3


@pytest.mark.parametrize("method", ["robust", "classic"])
@pytest.mark.parametrize("counts", [(5,), (2,), (1, 1), (2, 1, 1), (1, 1, 1, 1, 1, 1)])
def test_small_galleries_still_say_unknown(method, counts):
    source = {p: [photo(p, n + 1) for n in range(k)] for p, k in zip(PEOPLE, counts, strict=False)}
    small = eigenfaces.train(source, method=method)
    strangers = [photo(person, number) for person in PEOPLE[6:] for number in range(1, 11)]
    assert sum(match.status == "match" for match in small.identify(strangers + STRANGERS)) <= 1
    assert small.identify(photo(PEOPLE[0], 1))[0].false_match_rate <= 0.01


def test_one_photo_is_enough_for_the_default():
    single = eigenfaces.train({"a": photo("s5", 1)})
    assert [match.person for match in single.identify([photo("s5", 2), *STRANGERS])] == [
        "a",
        None,
        None,
        None,
    ]
    assert single.estimate is None


def test_classic_says_when_its_threshold_is_a_cautious_one():
    small = eigenfaces.train(gallery(PEOPLE[:2]), method="classic")
    assert "spread within each person" in small.notes.notices[0]


def test_copies_and_mirrors_are_never_their_own_test():
    source = {p: [face(p, 1), face(p, 1), ImageOps.mirror(face(p, 1))] for p in PEOPLE[:4]}
    for method in ("robust", "classic"):
        assert eigenfaces.train(source, method=method).estimate is None


def test_estimate_falls_to_chance_for_shuffled_names(model):
    files = [file for own in gallery(PEOPLE).values() for file in own]
    order = np.random.default_rng(0).permutation(80).reshape(10, 8)
    shuffled = eigenfaces.train({str(n): [files[i] for i in own] for n, own in enumerate(order)})
    assert shuffled.estimate.rank1 < 0.25 < 0.9 < model.estimate.rank1
    assert shuffled.estimate.rank1_interval[0] <= 0.1


def test_one_photo_under_two_names_is_named(model):
    twice = eigenfaces.train(gallery(PEOPLE[:3]) | {"copy": photo(PEOPLE[0], 1)})
    assert "as copy" in twice.notes.notices[0]
    assert np.isfinite(twice.space("texture").components).all()
    assert len(twice.space("texture").eigenvalues) == 24


@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "nearest"},
        {"classifier": "centroid", "distance": "euclidean"},
        {"distance": "mahalanobis-cosine", "components": 20},
        {"scaling": "center"},
        {"scaling": "per-image"},
        {"variance": 0.8, "drop_first": 1},
        {"size": (40, 40)},
        {"method": "classic", "classifier": "fisher"},
        {"method": "classic", "classifier": "centroid", "scaling": "per-image", "size": (23, 28)},
    ],
)
def test_other_settings_recognize_reject_and_survive_saving(options):
    eigenfaces.train(SAMPLES, **options).save("m")
    other = eigenfaces.load("m")
    right = [other.identify(photo(person, 9))[0].candidate == person for person in PEOPLE]
    assert sum(right) >= 8
    assert [match.status for match in other.identify(STRANGERS)] == ["unknown"] * 3


def test_order_and_batching_change_nothing(model):
    backwards = {p: own[::-1] for p, own in reversed(gallery(PEOPLE).items())}
    probes = [photo(person, 9) for person in PEOPLE]
    together = eigenfaces.train(backwards).identify(probes)
    assert together == [model.identify(probe)[0] for probe in probes]


def test_pictures_that_are_no_faces_train_with_detect_never():
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 200, (6, 20, 20))
    source = {str(n): kind + rng.integers(0, 30, (4, 20, 20)) for n, kind in enumerate(kinds)}
    with pytest.raises(eigenfaces.SourceError, match="--detect never"):
        eigenfaces.train(source)
    patterns = eigenfaces.train(source, method="classic", detect="never")
    assert patterns.identify(kinds[3] + 15)[0].person == "3"
    assert patterns.identify(Image.new("L", (20, 20)))[0].status == "no-face"


def test_fisher_with_one_photo_each_is_ridge_regression():
    rows = np.random.default_rng(0).normal(size=(6, 9))
    ridge = Ridge(0.4 * (rows**2).sum(axis=1).mean(), fit_intercept=False).fit(rows, np.eye(6))
    expected = ridge.coef_ / np.linalg.norm(ridge.coef_, axis=1, keepdims=True)
    assert_allclose(fisher.directions(Signatures(rows, np.zeros(6)), np.arange(6)), expected)


def test_a_mirror_negates_the_asymmetric_half_only(model):
    faces, pooling = model.faces.pixels[:3], Pooling(9, 6, 2, 2, 0.2)
    expected = pooled_patterns(faces, pooling) * np.array([1, -1])[:, None, None]
    assert_allclose(pooled_patterns(faces[..., ::-1], pooling), expected, atol=1e-3)


@given(st.floats(-0.3, 0.6), st.integers(1, 500))
def test_false_match_rate_equals_scipy(evidence, people):
    one = stats.lognorm(0.2, 0.01 - 0.05 / 0.2, 0.05 / 0.2).cdf(evidence)
    rate = Calibration(0.01, 0.05, 0.2, people, "shipped prior").false_match_rate(evidence)
    assert rate == pytest.approx(max(1 - one**people, 1e-6), rel=6e-3)


def test_tail_fit_recovers_its_parameters():
    sample = stats.lognorm(0.2, 0.01 - 0.25, 0.25).rvs(200_000, random_state=0)
    assert fit_tail(sample, 1e-3, 0.2) == pytest.approx((0.01, 0.05), abs=1e-3)
