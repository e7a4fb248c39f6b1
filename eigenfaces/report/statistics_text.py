"""Explanations as titled tables, for the terminal and the pages alike."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigenfaces.report import worked
from eigenfaces.report.sections import MOST_ROWS, Section, number, section

# What a distance is, for each classifier. The measure's name goes in the braces.
DISTANCES = {
    "nearest": "Here that is the {} distance to the signature of a person's nearest photo.",
    "centroid": "Here that is the {} distance to a person's mean signature.",
    "fisher": "Here that is 1 less its cosine with the person's Fisher direction.",
    "svm": "Here that comes from how far it lies on a person's side of a fitted dividing plane.",
    "network": "Here that is minus the log of the probability that a small network gives a person.",
}
_NOMINAL_FIELDS = ("chi_square", "p", "p_adjusted", "cramers_v", "contingency_coefficient")
_METHODS = (
    "An exact p tries every arrangement of the rows, a permutation p a seeded sample of them, and "
    "an approximate p uses the formula for large samples."
)


def table_sections(found: dict[str, Any]) -> Iterator[Section]:
    names = found["variables"]
    yield Section(f"{found['table']}: {found['rows']} rows", note=_conventions(found))
    if found["missing"]:
        out = _some(found["lines_left_out"]) or "none"
        yield _missing(found["missing"], f"Lines left out of the matrices and components: {out}.")
    if names:
        shown = ["n", "mean", "median", "mode", "range", "variance", "deviation"]
        rows = [
            [n, *(_mode(s) if k == "mode" else s[k] for k in [*shown, "coefficient_of_variation"])]
            for n, s in found["summary"].items()
        ]
        yield section("One variable", ["", *shown, "deviation / mean"], rows)
    for name, column in found["nominal"].items():
        yield section(f"Levels of {name}", ["", "frequency"], list(column["counts"].items()))
    if found["eigenvalues"] is not None:
        numbered = [str(n) for n in range(1, len(found["eigenvalues"]) + 1)]
        yield _matrix("Covariance", names, names, found["covariance"])
        yield _matrix("Correlation", names, names, found["correlation"])
        yield _eigenvalues(found, MOST_ROWS)
        yield _matrix("Axes, each of unit length", names, numbered, found["components"].T)
        yield _matrix("Loadings: axes times their deviation", names, numbered, found["loadings"])
    if factors := found["factors"]:
        header = [f"factor {n + 1}" for n in range(factors["loadings"].shape[1])]
        values = np.column_stack(
            [factors[k] for k in ("communalities", "specific_variances", "loadings")]
        )
        header = ["communality", "specific", *header]
        yield _matrix("Factor analysis", names, header, values, _convergence(factors))
    yield from _associations(found["associations"], found["control"])


def model_sections(found: dict[str, Any]) -> Iterator[Section]:
    photos, (width, height) = sum(found["people"].values()), found["size"]
    title = (
        f"{photos} faces of {width}x{height} pixels: a data matrix of {photos} by {width * height}"
    )
    yield Section(title, note=_conventions(found))
    yield _eigenvalues(found, 10)
    rows = [(" and ".join(pair["photos"]), pair["r"]) for pair in found["most_alike"]]
    yield section("The most alike photos", ["", "r"], rows)
    if found["boundary"]:
        yield Section("Nearest mean", note=boundary_note(found["boundary"]))
    if found["photo"]:
        yield answer_section(found["photo"])
        steps = worked.answer_steps(found["photo"]).values()
        yield Section("From there to the answer", note="\n".join(map(str, steps)))
    if found["attributes"]:
        yield from attribute_sections(found["attributes"])
    if found["factors"]:
        yield factor_section(found["factors"])


def boundary_note(boundary: dict[str, Any]) -> str:
    return (
        f"Of the {boundary['photos']} photos of {' and '.join(boundary['people'])}, "
        f"{boundary['right_side_in_two']} are nearer their own mean on two components, "
        f"and {boundary['right_side']} on all."
    )


def answer_section(photo: dict[str, Any]) -> Section:
    answer = photo["person"] if photo["status"] == "match" else "unknown"
    return section(
        f"{photo['file'] or 'The photo'}: {answer}",
        ["person", "distance", "nearest photo"],
        [list(candidate.values()) for candidate in photo["candidates"]],
        worked.answer_sentence(photo),
    )


def factor_section(factors: dict[str, Any]) -> Section:
    total = (factors["communalities"] + factors["specific_variances"]).sum()
    shares = [*(factors["loadings"] ** 2).sum(axis=0), factors["specific_variances"].sum()] / total
    names = [*(f"factor {n}" for n in range(1, len(shares))), "each pixel's own"]
    rows = [(name, f"{share:.1%}") for name, share in zip(names, shares, strict=True)]
    return section("Factor analysis", ["", "share of the variance"], rows, _convergence(factors))


def attribute_sections(found: dict[str, Any]) -> Iterator[Section]:
    if found["missing"]:
        yield _missing(found["missing"], "Each test uses the photos that have its attribute.")
    closest = {(test["attribute"], test["component"]) for test in found["strongest"]}
    shown = [
        t for t in found["tests"] if t["flagged"] or (t["attribute"], t["component"]) in closest
    ]
    shown.sort(key=lambda test: (test["attribute"], -abs(test["effect"])))
    yield section(
        "Attributes and components"
        + (f", with {found['control']} held fixed" if found["control"] else ""),
        ["attribute", "component", "test", "counting", "effect", "adjusted p", "finding"],
        [
            [
                t["attribute"],
                t["component"],
                t["test"],
                f"{t['n']} by {t['unit']}",
                t["effect"],
                t["p_adjusted"],
                _yes(t["flagged"]),
            ]
            for t in shown
        ],
        f"Each attribute's closest component, and all findings at 5% after Holm's correction for "
        f"{len(found['tests'])} tests. An effect is a rank correlation. --format json has all.",
    )
    closest_numeric = [test for test in found["strongest"] if "line" in test]
    yield from _cautions(
        [t | {"x": t["attribute"], "y": f"component {t['component']}"} for t in closest_numeric]
    )
    yield from _associations(found["between"], found["control"])


def _conventions(found: dict[str, Any]) -> str:
    return f"Divisor {found['divisor']}. Scaling: {found['scaling']}."


def _convergence(factors: dict[str, Any]) -> str:
    return (
        ""
        if factors["converged"]
        else "The fit had not settled; fewer factors may suit these data."
    )


def _some(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines[:10])) + f" and {len(lines) - 10} more" * (len(lines) > 10)


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _missing(missing: dict[str, list[int]], note: str) -> Section:
    rows = [(name, len(lines), _some(lines)) for name, lines in missing.items()]
    return section("Missing values", ["column", "count", "lines"], rows, note)


def _matrix(
    title: str, rows: Sequence[str], columns: Sequence[str], values: Any, note: str = ""
) -> Section:
    cells = [[name, *row] for name, row in zip(rows, values, strict=True)]
    return section(title, ["", *columns], cells, note)


def _mode(summary: dict[str, Any]) -> str:
    modes = summary["modes"]
    if len(modes) > 3:
        return f"{len(modes)} values tie"
    return " and ".join(map(number, modes)) or "none"


def _eigenvalues(found: dict[str, Any], most: int) -> Section:
    columns = zip(
        found["eigenvalues"][:most], found["shares"], found["shares"].cumsum(), strict=False
    )
    rows = [
        (n, value, f"{share:.2%}", f"{sum_:.2%}")
        for n, (value, share, sum_) in enumerate(columns, 1)
    ]
    note = f"The total variance is {number(found['total_variance'])}."
    note += f" These are the first {most} of {len(found['shares'])}." * (
        most < len(found["shares"])
    )
    return section(
        "Principal components", ["component", "eigenvalue", "share", "cumulative"], rows, note
    )


def _pair(test: dict[str, Any]) -> str:
    return f"{test['x']}, {test['y']}"


def _associations(tests: list[dict[str, Any]], control: str | None) -> Iterator[Section]:
    """`control` is held fixed in the partial correlations and between groups, and nowhere else."""
    tests = sorted(tests, key=lambda test: test["p"] or 0)
    numeric, groups, nominal = (
        [t for t in tests if t["kind"] == k] for k in ("numeric", "groups", "nominal")
    )
    held, plain = (f", with {what} held fixed" if control else "" for what in (control, "nothing"))
    holm = f"Adjusted p is by Holm's method, over every tested pair ({len(tests)})."
    if numeric and control:
        rows = [[_pair(t), t["n"], *t["partial"].values(), t["p_adjusted"]] for t in numeric]
        header = ["x, y", "n", "partial Spearman", "p", "adjusted p"]
        note = f"{holm} Rows that lack {control} are left out of every test."
        yield section(f"Rank correlations{held}", header, rows, note)
    if numeric:
        yield from _correlations(numeric, plain, None if control else holm)
    if groups:
        fields = "n", "h", "share", "p", "p_adjusted", "method"
        yield section(
            f"Numbers by group (Kruskal-Wallis){held}",
            ["group, value", "n", "H", "share", "p", "adjusted p", "p is"],
            [[_pair(t), *(t[name] for name in fields)] for t in groups],
            f"The share is that of the ranks' variance that the groups explain. {_METHODS}",
        )
    for test in nominal:
        title, (down, across) = f"{test['x']} by {test['y']}{plain}", test["levels"]
        yield _matrix(title, down, across, test["table"], _nominal_note(test))


def _correlations(tests: list[dict[str, Any]], plain: str, holm: str | None) -> Iterator[Section]:
    """`holm` is the note on adjusted p, if that belongs to Pearson's r."""
    adjusted = ["p_adjusted"] if holm else []
    rows = [
        [_pair(t), t["n"], *t["pearson"].values(), *map(t.get, adjusted), *t["line"].values()]
        for t in tests
    ]
    header = ["x, y", "n", "r", "t", "p", *["adjusted p"] * len(adjusted), "slope", "intercept"]
    title = f"Pearson's r and the least-squares line{plain}"
    if tests[0]["p"] is None:
        note = "Probability weights describe a distribution, not a sample, so there are no tests."
        yield section(title, header, rows, note)
        return
    yield section(title, header, rows, f"Its t test assumes normal data. {holm or ''}")
    rows = [
        [_pair(t), ranks["rho"], ranks["p"], *t["kendall"].values(), ranks["method"]]
        for t in tests
        for ranks in [t["spearman"]]
    ]
    header = ["x, y", "Spearman", "p", "Kendall", "p", "p is"]
    yield section(f"Rank correlations{plain}", header, rows, _METHODS)
    yield from _cautions(tests)


def _nominal_note(test: dict[str, Any]) -> str:
    chi, p, adjusted, v, c = (number(test[name]) for name in _NOMINAL_FIELDS)
    strength = f"Cramér's V is {v}, and the contingency coefficient {c}."
    if test["p"] is None:
        return strength
    rare = test["smallest_expected"] < 5 and "shuffled" not in test.get("unit", "")
    return (
        f"Chi-square is {chi} on {test['freedom']} degrees of freedom, with p {p} "
        f"(adjusted {adjusted}). {strength}"
        + (f" Counted by {test['unit']}." if "unit" in test else "")
        + " Some expected counts are under 5, so p is rough." * bool(rare)
    )


def _cautions(tests: list[dict[str, Any]]) -> Iterator[Section]:
    rows = [
        [_pair(t), t["pearson"]["r"], rest["dropped"], rest["r"], _yes(rest["survives"])]
        for t in tests
        for rest in [t["without_influential"]]
    ]
    if rows:
        header = ["x, y", "r", "points dropped", "r without them", "survives"]
        yield section(
            "Without the most influential tenth", header, rows, "It survives if half of r is left."
        )
