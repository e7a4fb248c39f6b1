import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from eigenfaces.stats import association, by_person, describe
from eigenfaces.stats.factors import factor_analysis

seeds = st.integers(0, 9999).map(np.random.default_rng)


@given(seeds)
def test_whole_weights_equal_repeated_rows(rng):
    rows, counts = rng.integers(1, 6, (7, 3)).astype(float), rng.integers(1, 5, 7)
    found, repeated = describe.describe(rows, counts / counts.sum()), rows.repeat(counts, axis=0)
    assert_allclose(found["median"], np.median(repeated, axis=0))
    assert_allclose(found["variance"], repeated.var(axis=0))
    assert_allclose(found["coefficient_of_variation"], stats.variation(repeated), atol=1e-12)
    assert_allclose(
        describe.covariance(rows, counts / counts.sum()), np.cov(repeated.T, ddof=0), atol=1e-12
    )


@given(seeds)
def test_three_ways_to_a_correlation_agree(rng):
    rows = rng.normal(size=(9, 3)) * [1, 50, 0.01] + 7
    z = stats.zscore(rows, ddof=1)
    ours = describe.correlation(describe.covariance(rows))
    for other in (np.corrcoef(rows.T), describe.covariance(z), z.T @ z / 8):
        assert_allclose(ours, other, atol=1e-12)


@given(seeds)
def test_pearson_and_the_line_equal_scipy(rng):
    x, y = rng.normal(size=(2, 20))
    found, line = association.numeric(x, y), stats.linregress(x, y)
    assert list(found["line"].values()) == pytest.approx([line.slope, line.intercept])
    expected = [line.rvalue, line.slope / line.stderr, line.pvalue]
    assert list(found["pearson"].values()) == pytest.approx(expected)


@pytest.mark.parametrize("y", [[2, 1, 4, 3, 6, 5], [1, 1, 2, 3, 3, 2]])
def test_exact_rank_tests_equal_enumeration(y):
    x = np.array([1, 2, 2, 4, 5, 6])
    found = association.rank_correlations(x, np.array(y))
    for name, measure in (("spearman", stats.spearmanr), ("kendall", stats.kendalltau)):
        exact = stats.permutation_test(
            (y,),
            lambda order, measure=measure: abs(measure(x, order).statistic),
            permutation_type="pairings",
            alternative="greater",
        )
        assert found[name]["p"] == pytest.approx(exact.pvalue)


@given(seeds)
def test_partial_rank_equals_the_textbook_formula(rng):
    x, y, z = rng.integers(0, 9, (3, 25))
    (_, xy, xz), (_, _, yz), _ = stats.spearmanr(np.c_[x, y, z]).statistic
    rho = (xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2))
    p = 2 * stats.t.sf(abs(rho) * np.sqrt(22 / (1 - rho**2)), 22)
    found = association.partial_rank(x, y, association.design(z, False))
    assert found == pytest.approx({"rho": rho, "p": p})


def test_nominal_measures_equal_scipy():
    a, b = np.random.default_rng(0).integers(0, [[3], [4]], (2, 80))
    table = stats.contingency.crosstab(a, b).count
    found = association.nominal(association.contingency(a, b))
    assert np.array_equal(found["table"], table)
    for ours, theirs in (("cramers_v", "cramer"), ("contingency_coefficient", "pearson")):
        assert found[ours] == pytest.approx(stats.contingency.association(table, theirs))


def test_influence_equals_leaving_points_out():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    x[0] = y[0] = 25
    falls = [np.corrcoef(np.delete(x, i), np.delete(y, i))[0, 1] for i in range(30)]
    kept = np.argsort(falls)[3:]
    found = association.without_influential(x, y)
    assert found["r"] == pytest.approx(np.corrcoef(x[kept], y[kept])[0, 1])
    assert not found["survives"]


def test_binned_medians():
    x = np.arange(8.0)
    assert association.binned_medians(x, x**2) == [(1.5, 2.5), (5.5, 30.5)]


def test_holm_on_a_worked_example():
    tests = [{"p": p} for p in (0.01, 0.04, 0.03, 0.005, None)]
    association.add_holm(tests)
    assert [test["p_adjusted"] for test in tests[:4]] == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert [test["flagged"] for test in tests] == [True, False, False, True, False]


@pytest.mark.parametrize("kind", ["personal number", "personal group", "number", "group"])
def test_random_attributes_are_rarely_flagged(kind):
    rng, people = np.random.default_rng(0), np.repeat(range(20), 8)
    flagged = 0
    for _ in range(150):
        scores = 3 * rng.normal(size=(20, 3))[people] + rng.normal(size=(160, 3))
        values = rng.normal(size=20)[people] + ("personal" not in kind) * rng.normal(size=160)
        values = np.digitize(values, [-0.4, 0.4]) if "group" in kind else values
        tests = by_person.score_tests(scores, values, "group" in kind, people, None)
        association.add_holm(tests)
        flagged += any(test["flagged"] for test in tests)
    assert flagged <= 13


def test_holding_the_cause_fixed_removes_a_finding():
    rng, people = np.random.default_rng(0), np.repeat(range(12), 10)
    cause = rng.normal(size=120)
    scores, values = (cause + rng.normal(0, 0.6, 120))[:, None], cause + rng.normal(0, 0.6, 120)
    assert by_person.score_tests(scores, values, False, people, None)[0]["p"] < 0.001
    fixed = association.design(cause, False)
    assert by_person.score_tests(scores, values, False, people, fixed)[0]["p"] > 0.05


def test_personal_attributes_count_people_in_a_contingency_table():
    people = np.repeat(range(8), 10)
    a, b = np.array([[0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]])[:, people]
    assert by_person.nominal_test(a, b, people)["table"].tolist() == [[3, 1], [1, 3]]
    b[0] = 1  # no longer personal, but still no more evidence than eight people give
    assert by_person.nominal_test(a, b, people)["p"] > 0.1


def test_one_factor_of_three_variables_has_a_closed_form():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 1)) * [2, 1, 1.5] + rng.normal(size=(60, 3))
    c = np.cov(rows.T)
    found = factor_analysis(rows - rows.mean(axis=0), 1)
    assert found["communalities"][0] == pytest.approx(c[0, 1] * c[0, 2] / c[1, 2], rel=5e-3)
    rebuilt = found["loadings"] @ found["loadings"].T + np.diag(found["specific_variances"])
    assert_allclose(rebuilt, c, rtol=5e-3)


def kruskal_by_scipy(*samples):
    def h(*samples, axis):
        return stats.kruskal(*samples, axis=axis).statistic

    return stats.permutation_test(samples, h, alternative="greater", n_resamples=np.inf).pvalue


@pytest.mark.parametrize(
    "values", [[3, 1, 4, 1.5, 5, 9, 2], [0, 0, 0, 0, 0, 1, 1], [1, 1, 2, 2, 3, 3, 3]]
)
def test_exact_kruskal_wallis_equals_scipys_enumeration(values):
    values, groups = np.array(values), np.array([0, 0, 1, 1, 1, 2, 2])
    expected = kruskal_by_scipy(*(values[groups == group] for group in range(3)))
    assert association.between_groups(values, groups)["p"] == pytest.approx(expected)


def test_sampled_permutations_come_near_the_exact_answer():
    x, y = np.arange(12), np.array([2, 0, 5, 1, 9, 3, 11, 4, 6, 10, 7, 8])
    found = association.rank_correlations(x, y)
    assert found["spearman"]["method"] == "permutation"
    exact = stats.kendalltau(x, y, method="exact").pvalue
    assert found["kendall"]["p"] == pytest.approx(exact, abs=0.006)


def test_rare_events_in_a_large_sample():
    x, y = np.zeros((2, 3000))
    x[:15] = y[14:29] = 1
    expected = stats.hypergeom.sf(0, 3000, 15, 15)  # the usual formula gives 0.0007
    assert association.rank_correlations(x, y)["spearman"]["p"] == pytest.approx(expected, abs=0.02)
