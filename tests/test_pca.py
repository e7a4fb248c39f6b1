import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from eigenfaces.matching.distances import pairwise
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler


@st.composite
def matrices(draw):
    """Tall, wide and rank-deficient, with well separated eigenvalues."""
    rows, columns = draw(st.integers(3, 14)), draw(st.integers(2, 14))
    rank = draw(st.integers(1, min(rows - 1, columns)))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    left = rng.normal(size=(rows, rank))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    right = np.linalg.qr(rng.normal(size=(columns, rank)))[0]
    return left * 20 * 0.7 ** np.arange(rank) @ right.T + rng.normal(size=columns), rank


def centered_fit(rows, **keep):
    return fit_space(rows, fit_scaler(rows, "center"), **keep)


@given(matrices())
def test_equals_scikit_learn_signs_included(case):
    rows, rank = case
    space, signatures = centered_fit(rows)
    reference = PCA(rank, svd_solver="full").fit(rows)
    assert_allclose(space.eigenvalues, reference.explained_variance_)
    assert_allclose(space.components, reference.components_, atol=1e-7)
    assert_allclose(signatures.coordinates, reference.transform(rows), atol=1e-7)


@given(matrices())
def test_axes_are_orthonormal_scores_uncorrelated_and_the_trace_kept(case):
    rows, rank = case
    space, signatures = centered_fit(rows)
    assert_allclose(space.components @ space.components.T, np.eye(rank), atol=1e-8)
    covariance = np.atleast_2d(np.cov(signatures.coordinates.T))
    assert_allclose(covariance, np.diag(space.eigenvalues), atol=1e-8)
    assert space.eigenvalues.sum() == pytest.approx(rows.var(axis=0, ddof=1).sum())


@given(matrices(), st.integers(1, 5))
def test_error_is_the_sum_of_dropped_eigenvalues(case, count):
    rows, _ = case
    dropped = centered_fit(rows)[0].eigenvalues[count:].sum()
    residuals = centered_fit(rows, count=count)[0].project(rows).residuals
    assert (residuals**2).sum() / (len(rows) - 1) == pytest.approx(dropped, abs=1e-8)


@given(matrices())
def test_deflation_gives_the_same_axes_each_with_the_most_variance_left(case):
    rows, _ = case
    space, _ = centered_fit(rows)
    left = rows - rows.mean(axis=0)
    others = np.linalg.qr(np.random.default_rng(0).normal(size=(rows.shape[1],) * 2))[0]
    for axis, eigenvalue in zip(space.components, space.eigenvalues, strict=True):
        assert_allclose(centered_fit(left, count=1)[0].components[0], axis, atol=1e-6)
        assert (left @ others).var(axis=0, ddof=1).max() <= eigenvalue + 1e-9
        left = left - np.outer(left @ axis, axis)


@given(matrices())
def test_float32_leaves_no_false_component(case):
    rows, rank = case
    assert len(centered_fit(rows.astype(np.float32))[0].eigenvalues) == rank


@given(matrices(), st.floats(0.05, 0.99))
def test_variance_keeps_the_fewest_that_reach_it(case, share):
    shares = centered_fit(case[0], variance=share)[0].shares
    assert shares[:-1].sum() < share <= shares.sum() + 1e-12


def test_scalings_equal_scipy_and_numpy():
    rows = np.random.default_rng(0).integers(0, 256, (40, 30)).astype(np.uint8)
    assert_allclose(fit_scaler(rows, "standardize").apply(rows), stats.zscore(rows, ddof=1))
    scaled = fit_scaler(rows, "per-image").apply(rows)
    assert_allclose(scaled @ scaled.T / 29, np.corrcoef(rows), atol=1e-12)


def test_constant_variable_gives_no_nan():
    rows = np.c_[np.random.default_rng(0).normal(size=(7, 3)), np.full(7, 0.1)]
    space, _ = fit_space(rows, fit_scaler(rows, "standardize"))
    assert len(space.eigenvalues) == 3
    assert space.total_variance == pytest.approx(3)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("euclidean", "euclidean"),
        ("manhattan", "cityblock"),
        ("cosine", "cosine"),
        ("mahalanobis", "seuclidean"),
        ("mahalanobis-cosine", "cosine"),
    ],
)
def test_distances_equal_scipy(ours, theirs):
    a, b = np.random.default_rng(0).normal(size=(2, 6, 4))
    variances = np.array([9, 4, 2, 0.5])
    extra = {"mahalanobis": {"V": variances}, "mahalanobis-cosine": {"w": 1 / variances}}
    assert_allclose(pairwise(a, b, ours, variances), cdist(a, b, theirs, **extra.get(ours, {})))
