"""Explanations as titled tables, for the terminal and the pages alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

_MOST_COLUMNS = 12
_MOST_ROWS = 40
_NOMINAL_FIELDS = ("chi_square", "p", "p_adjusted", "cramers_v", "contingency_coefficient")


class Section(NamedTuple):
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""


def number(value: object) -> str:
    if not isinstance(value, float | np.floating):
        return "-" if value is None else str(value)
    size = abs(float(value))
    if 10 <= size < 1e12:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value:.4g}" if np.isfinite(value) else "-"


def section(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> Section:
    cells = [[number(value) for value in row[:_MOST_COLUMNS]] for row in rows]
    if len(cells) > _MOST_ROWS or len(header) > _MOST_COLUMNS:
        note = f"{note} Cut short; the JSON has all of it.".strip()
    return Section(title, header[:_MOST_COLUMNS], cells[:_MOST_ROWS], note)


def table_sections(found: dict[str, Any]) -> Iterator[Section]:
    names = found["variables"]
    yield Section(f"{found['table']}: {found['rows']} rows", note=_conventions(found))
    if found["missing"]:
        out = _some(found["lines_left_out"]) or "none"
        yield _missing(found["missing"], f"Lines left out of the matrices and components: {out}.")
    if names:
        shown = ["n", "mean", "median", "mode", "range", "variance", "deviation"]
        rows = [
            [n, *(s[k] for k in [*shown, "coefficient_of_variation"])]
            for n, s in found["summary"].items()
        ]
        yield section("One variable", ["", *shown, "deviation / mean"], rows)
    for name, column in found["nominal"].items():
        yield section(f"Levels of {name}", ["", "frequency"], list(column["counts"].items()))
    if found["eigenvalues"] is not None:
        numbered = [str(n) for n in range(1, len(found["eigenvalues"]) + 1)]
        yield _matrix("Covariance", names, names, found["covariance"])
        yield _matrix("Correlation", names, names, found["correlation"])
        yield _eigenvalues(found, _MOST_ROWS)
        yield _matrix("Axes, each of unit length", names, numbered, found["components"].T)
        yield _matrix("Loadings: axes times their deviation", names, numbered, found["loadings"])
    if factors := found["factors"]:
        header = [f"factor {n + 1}" for n in range(factors["loadings"].shape[1])]
        values = np.column_stack(
            [factors[k] for k in ("communalities", "specific_variances", "loadings")]
        )
        factor_table = _matrix(
            "Factor analysis", names, ["communality", "specific", *header], values
        )
        yield factor_table._replace(note=factor_table.note or _convergence(factors))
    yield from _associations(found["associations"])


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
        f"Ranked by the {photo['classifier']} classifier in the {photo['space']} space; "
        f"{photo['residual_share']:.0%} of the face's squared length lies outside it. The evidence "
        f"for the first is {photo['evidence']:.3f}, and a name takes {number(photo['threshold'])}: "
        f"a false match rate of {photo['false_match_rate']:g}, where "
        f"{photo['allowed_rate']:g} is allowed.",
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
        f"{len(found['tests'])} tests. An effect is a rank correlation.",
    )
    closest_numeric = [test for test in found["strongest"] if "line" in test]
    yield from _cautions(
        [t | {"x": t["attribute"], "y": f"component {t['component']}"} for t in closest_numeric]
    )
    yield from _associations(found["between"])


def _conventions(found: dict[str, Any]) -> str:
    return f"Divisor {found['divisor']}. Scaling: {found['scaling']}."


def _convergence(factors: dict[str, Any]) -> str:
    return (
        ""
        if factors["converged"]
        else "The fit had not settled; fewer factors may suit these data."
    )


def _some(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines[:10])) + (", ..." if len(lines) > 10 else "")


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _missing(missing: dict[str, list[int]], note: str) -> Section:
    rows = [(name, len(lines), _some(lines)) for name, lines in missing.items()]
    return section("Missing values", ["column", "count", "lines"], rows, note)


def _matrix(title: str, rows: Sequence[str], columns: Sequence[str], values: Any) -> Section:
    return section(
        title, ["", *columns], [[name, *row] for name, row in zip(rows, values, strict=True)]
    )


def _eigenvalues(found: dict[str, Any], most: int) -> Section:
    columns = zip(
        found["eigenvalues"][:most], found["shares"], found["shares"].cumsum(), strict=False
    )
    rows = [
        (n, value, f"{share:.2%}", f"{sum_:.2%}")
        for n, (value, share, sum_) in enumerate(columns, 1)
    ]
    note = f"The total variance is {number(found['total_variance'])}."
    return section(
        "Principal components", ["component", "eigenvalue", "share", "cumulative"], rows, note
    )


def _pair(test: dict[str, Any]) -> str:
    return f"{test['x']}, {test['y']}"


def _associations(tests: list[dict[str, Any]]) -> Iterator[Section]:
    tests = sorted(tests, key=lambda test: test["p"] or 0)
    numeric, groups, nominal = (
        [t for t in tests if t["kind"] == k] for k in ("numeric", "groups", "nominal")
    )
    note = "Adjusted p is by Holm's method, over all pairs."
    if numeric:
        rows = [
            [_pair(t), t["n"], *t["pearson"].values(), t["p_adjusted"], *t["line"].values()]
            for t in numeric
        ]
        if numeric[0]["p"] is None:
            note = (
                "Probability weights describe a distribution, not a sample, so there are no tests."
            )
        elif numeric[0]["partial"]:
            note += " It is that of the partial correlation."
        yield section(
            "Pearson's r and the least-squares line",
            ["x, y", "n", "r", "t", "p", "adjusted p", "slope", "intercept"],
            rows,
            note,
        )
    if ranked := [t for t in numeric if "spearman" in t]:
        header = ["x, y", "Spearman", "p", "Kendall", "p"] + ["partial", "p"] * bool(
            ranked[0]["partial"]
        )
        rows = [
            [
                _pair(t),
                t["spearman"]["rho"],
                t["spearman"]["p"],
                *t["kendall"].values(),
                *(t["partial"] or {}).values(),
            ]
            for t in ranked
        ]
        yield section("Rank correlations", header, rows, "p is exact for up to 8 rows.")
        yield from _cautions(ranked)
    if groups:
        rows = [[_pair(t), t["n"], t["h"], t["share"], t["p"], t["p_adjusted"]] for t in groups]
        yield section(
            "Numbers by group (Kruskal-Wallis)",
            ["group, value", "n", "H", "share", "p", "adjusted p"],
            rows,
        )
    for t in nominal[:10]:
        rare = (t["smallest_expected"] or 5) < 5 and "shuffled" not in t.get("unit", "")
        chi, p, adjusted, v, c = (number(t[name]) for name in _NOMINAL_FIELDS)
        note = (
            f"Chi-square {chi} on {t['freedom']} degrees of freedom, p {p} (adjusted {adjusted}). "
            f"Cramér's V {v}, contingency coefficient {c}."
            + (f" Counted by {t['unit']}." if "unit" in t else "")
            + (" Some expected counts are under 5, so p is rough." if rare else "")
        )
        down, across = t["levels"]
        yield _matrix(f"{t['x']} by {t['y']}", down, across, t["table"])._replace(note=note)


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
