import calendar
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import eigenfaces
from eigenfaces.inputs.numbers import parse

WORKED = "p,fund,stock\n0.2,-100,-200\n0.5,100,50\n0.3,250,350\n"
MIXED = """name,height,weight,age,team,hand
Ann,1.62,55,31,red,left
Bob,1.85,90,45,blue,right
Cy,1.71,,28,red,right
Di,1.58,52,52,red,left
Ed,1.90,95,38,blue,right
Flo,1.77,70,NA,blue,left
Gus,1.69,74,60,Red,right
"""


def table(text):
    Path("t.csv").write_bytes(text.encode())
    return "t.csv"


@pytest.mark.parametrize(
    "text",
    [
        WORKED,
        "\ufeffReturns;;\r\n;;\r\np;fund;stock\r\n0,2;-100;-200\r\n\r\n0,5;100;50\r\n0,3;250,00;350",
        "p\tfund\tstock\t\n20%\t($100.00)\t\u2212200\t\n50%\t$100\t50\t\n30%\t$250\t350\t\n",
        'sep=,\n,p,fund,stock\n0,"0,2",-100,-200\n1,"0,5",100,50\n2,"0,3",250,350\nTotal,1,250,200',
    ],
)
def test_the_worked_table(text, run_json):
    found = run_json("explain", table(text), "--weights", "p", "--scaling", "center")
    assert found["means"] == pytest.approx([105, 90])
    assert_allclose(found["covariance"], [[14725, 23300], [23300, 37900]])
    deviations = [found["summary"][name]["deviation"] for name in found["variables"]]
    assert deviations == pytest.approx([121.35, 194.68], abs=0.005)
    assert found["correlation"][0][1] == pytest.approx(0.9863, abs=5e-5)
    assert found["eigenvalues"] == pytest.approx([52334.80, 290.20], abs=0.005)
    assert found["components"][0] == pytest.approx([0.5266, 0.8501], abs=5e-5)
    assert_allclose(found["reconstruction"], [[-100, -200], [100, 50], [250, 350]])


def test_divisor_and_scaling_are_always_stated(run):
    assert "Divisor n-1. Scaling: standardize." in run("explain", table(WORKED)).stdout
    assert "probability weights" in run("explain", "t.csv", "--weights", "p").stdout


def test_standardized_weights_decompose_the_correlation_matrix():
    found = eigenfaces.explain_table(table(WORKED), weights="p")
    assert_allclose(found["eigenvalues"], np.linalg.eigvalsh(found["correlation"])[::-1])


def test_mixed_columns_and_missing_values(run, run_json):
    found = run_json("explain", table(MIXED), "--factors", 1)
    assert found["variables"] == ["height", "weight", "age"]
    assert (found["missing"], found["lines_left_out"]) == ({"weight": [4], "age": [7]}, [4, 7])
    assert (found["summary"]["height"]["n"], found["labels"][2]) == (7, "Di")
    assert found["nominal"]["team"] == {"mode": "red", "counts": {"blue": 3, "red": 4}}
    tests = {(test["x"], test["y"]): test for test in found["associations"]}
    groups = stats.mannwhitneyu([1.85, 1.9, 1.77], [1.62, 1.71, 1.58, 1.69], method="exact")
    assert tests["team", "height"]["p"] == pytest.approx(groups.pvalue)
    assert tests["team", "hand"]["table"] == [[1, 2], [2, 2]]
    text = run("explain", "t.csv", "--control", "age").stdout
    assert all(word in text for word in ("Missing values", "partial", "Cramér"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1,234;2\n5,678;3\n", "--decimal"),
        ("a,b\n1,2\n3,4\n5,l0\n", "line 4"),
        ("a,b\n1,5,2\n3,5,4\n", "more cells"),
        ("a,a\n1,2\n3,4\n", "two columns named"),
        ("a,b\n", "no table"),
        ("a,b\n1e-300,2\n0,4\n", "too small"),
        ("a,b\n1e300,2\n3,4\n", "line 2"),
    ],
)
def test_ambiguous_and_broken_tables_name_the_cause(text, cause, run):
    assert cause in run("explain", table(text), code=1).stderr


def test_options_settle_ambiguity(run_json):
    table("a;b\n1,234;2\n5,678;3\n9,012;3\n")
    assert run_json("explain", "t.csv", "--decimal", "comma")["means"][0] == pytest.approx(5.308)
    assert run_json("explain", "t.csv", "--decimal", "point", "--nominal", "b")["means"] == [5308]


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1.234,5", "comma", 1234.5),
        ("1\xa0234,5 \u20ac", "comma", 1234.5),
        ("-$1,234.50", "point", -1234.5),
        ("1'234.5", "point", 1234.5),
        ("1,5E+03", "comma", 1500),
        ("01.02.2024", "comma", None),
        ("1,5", "point", None),
    ],
)
def test_numbers(cell, decimal, value):
    assert parse(cell, decimal) == value


def test_a_constant_column_gives_null_and_no_component(run_json):
    found = run_json("explain", table("a,b\n1,0.1\n2,0.1\n4,0.1\n"))
    assert found["correlation"] == [[1, None], [None, None]]
    assert found["eigenvalues"] == pytest.approx([1])


def test_table_page(page, run):
    run("explain", table(MIXED.replace("height", "<b>$h^$")), "--output", "t.html")
    page.goto(Path("t.html").absolute().as_uri())
    assert "<b>$h^$" in page.inner_text("main")
    assert page.locator("img[alt*=biplot]").count() == 1


def test_a_label_that_repeats_is_no_total(run_json):
    rows = [f"{grade},{n}" for n, grade in enumerate(["Good", "Poor"] * 5 + ["Average"] * 10)]
    found = run_json("explain", table("\n".join(["grade,score", *rows, "Total,190"])))
    assert found["nominal"]["grade"]["counts"] == {"Average": 10, "Good": 5, "Poor": 5}


@pytest.mark.parametrize("scale", [1, 700])
def test_years_are_a_header(scale, run_json):
    values = scale * np.array([[1, 5, 2], [2, 3, 4], [4, 4, 1], [3, 1, 6]])
    rows = [",".join([name, *map(str, row)]) for name, row in zip("abcd", values, strict=True)]
    found = run_json("explain", table("\n".join(["country,2019,2020,2021", *rows])))
    assert found["variables"] == ["2019", "2020", "2021"]
    assert_allclose(found["correlation"], np.corrcoef(values.T))


def test_an_unclear_first_row_takes_an_option(run, run_json):
    table("10,20,30\n12,19,41\n9,25,33\n14,22,28\n")
    assert "--no-header" in run("explain", "t.csv", code=1).stderr
    assert run_json("explain", "t.csv", "--header")["variables"] == ["10", "20", "30"]
    assert run_json("explain", "t.csv", "--no-header")["rows"] == 4
    assert run_json("explain", table("5.1,3.5\n4.9,3.0\n4.7,3.2\n6.4,3.1\n"))["rows"] == 4


@pytest.mark.parametrize(
    "text",
    [
        "dose,10,20,40\nA,1,2,4\nB,2,1,3\nC,5,3,3\nD,3,7,1\n",
        "day,1,2,5\nA,0.5,2.1,4.4\nB,1.2,1.9,5.3\nC,1.1,2.3,3.9\n",
    ],
)
def test_rising_whole_numbers_unlike_the_rest_may_be_a_header(text, run):
    assert "--no-header" in run("explain", table(text), code=1).stderr


def test_every_month_and_every_pair_of_categories_is_shown(run):
    months, rng = list(calendar.month_name)[1:], np.random.default_rng(0)
    rows = [[*rng.choice(["x", "y", "z"], 5), months[n % 12]] for n in range(120)]
    table("\n".join(map(",".join, [[*"abcde", "month"], *rows])))
    text = run("explain", "t.csv", "--output", "t.html").stdout
    for shown in (text, Path("t.html").read_text("utf-8")):
        assert shown.count("Chi-square") == 15
        assert [shown.count(month) for month in months] == [6] * 12


def test_what_is_too_large_to_show_is_told_of(run):
    values = np.random.default_rng(0).integers(0, 99, (70, 62)).astype(str)
    table("\n".join(map(",".join, [[f"v{n}" for n in range(62)], *values])))
    result = run("explain", "t.csv")
    assert "The last 2 of the 62 columns are left out, from v60 on" in result.stdout
    assert "first 300 of 1891 pairs" in result.stderr


def test_a_plot_of_many_rows_is_a_named_sample_with_both_groups(run, run_json):
    table("x,y\n" + "".join(f"{n % 2 * 100 + n % 7},{n % 11}\n" for n in range(2400)))
    (test,) = run_json("explain", "t.csv", "--output", "t.html")["associations"]
    assert np.mean(np.array(test["points"])[:, 0] >= 100) == pytest.approx(0.5, abs=0.05)
    page = Path("t.html").read_text("utf-8")
    assert "random sample of 1,000 of the 2,400 rows" in page
    assert "random sample of 2,000 of the 2,400 rows" in page


def test_small_and_tied_samples_get_exact_p_values(run_json):
    (test,) = run_json("explain", table("g,y\na,1\na,2\na,3\nb,4\nb,5\nb,6\n"))["associations"]
    assert (test["p"], test["method"]) == (pytest.approx(0.1), "exact")
    (test,) = run_json("explain", table("x,y\n" + "0,0\n" * 8 + "1,1\n"))["associations"]
    fisher = stats.fisher_exact([[8, 0], [0, 1]]).pvalue
    assert [test["spearman"]["p"], test["kendall"]["p"]] == pytest.approx([fisher] * 2)


def test_equal_columns_no_mode_and_a_region_named_na(run):
    table("a,b,region\n0.1,0.1,NA\n0.7,0.7,EU\n0.3,0.3,NA\n1.9,1.9,AS\n")
    found = eigenfaces.explain_table("t.csv")
    assert found["associations"][0]["pearson"]["t"] == np.inf
    assert found["summary"]["a"]["mode"] is None
    assert (found["nominal"]["region"]["counts"]["NA"], found["missing"]) == (2, {})
    assert "infinite" in run("explain", "t.csv").stdout
    as_r_writes = table("mass,sex\n1,male\nNA,NA\n3,female\n4,male\n")
    assert eigenfaces.explain_table(as_r_writes)["missing"] == {"mass": [3], "sex": [3]}


def test_headings_say_what_was_held_fixed(run):
    text = run("explain", table(MIXED), "--control", "team").stdout
    assert "Rank correlations, with team held fixed" in text
    assert "(Kruskal-Wallis), with team held fixed" in text
    assert "least-squares line, with nothing held fixed" in text
    assert "held fixed" not in run("explain", "t.csv").stdout
