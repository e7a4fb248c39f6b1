"""An evaluation's figures in words and rows, for the terminal, the CSV and the page alike."""

from typing import Any

from eigenfaces.evaluation.sweeps import BEST

_SHARES = {
    "rank1": "Right person nearest (rank 1)",
    "rank5": "Right person in the nearest 5",
    "matched": "Known faces named rightly",
    "misnamed": "Known faces named wrongly",
    "strangers_named": "Strangers named",
    "accuracy": "Pairs judged rightly",
    "equal_error_rate": "Equal error rate",
}
_SWEEP_TITLES = {
    "matched": "named rightly",
    "misnamed": "wrongly",
    "strangers_named": "strangers",
    "rank1": "rank 1",
    "equal_error_rate": "equal error",
}
BEST_MARK = f"* {BEST} It was chosen on the test data, so its figures are a little too good."
MISTAKES = {
    "stranger_named": "Photos of strangers that got a name",
    "misnamed": "Photos of known people that got a wrong name",
    "left_unknown": "Photos of known people that were left unknown",
    "no_face": "Photos of known people in which no face was found",
    "split": "Pairs of one person that were taken for two",
    "joined": "Pairs of two people that were taken for one",
    "pair_without_face": "Pairs with a photo in which no face was found",
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def extent(summary: dict[str, Any]) -> str:
    """Each person and photo counts once, however often it was tested."""
    if "pairs" in summary:
        return (
            f"{summary['pairs']} pairs of {summary['photos']} photos. Pairs that lack a face, and "
            f"so count as wrong: {summary['no_face']}."
        )
    tested = f"{summary['probes']} photos as probes of known people"
    tested += f" and {summary['strangers']} as strangers" * bool(summary["strangers"])
    splits = f", in {summary['splits']} splits" * (summary["splits"] > 1)
    return (
        f"{summary['photos']} photos of {summary['people']} people. Tested: {tested}{splits}."
        + f" Without a face, and so without a name: {summary['no_face']}."
        * bool(summary["no_face"])
    )


def headline(summary: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Rows of a name, a value and a 95% interval."""
    rows = [
        (label, summary[name], summary[f"{name}_interval"])
        for name, label in _SHARES.items()
        if summary.get(name) is not None
    ]
    for point in summary["true_accepts"]:
        label = f"True accepts at {100 * point['false_accept_rate']:g}% false"
        rows.append((label, point["true_accept_rate"], point["interval"]))
    for name, share in (summary.get("verify") or {}).items():
        rows.append((f"verify: {name.replace('_', ' ')}", share, ()))
    return [(label, percent(value), _interval(ends)) for label, value, ends in rows]


def swept(sweep: list[dict[str, Any]]) -> list[str]:
    """The names of the options that a sweep varied."""
    return list(sweep[0])[: list(sweep[0]).index("rank1")]


def sweep_table(sweep: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    options = swept(sweep)
    rates = [name for name in _SWEEP_TITLES if sweep[0][name] is not None]
    header = [*(name.replace("_", "-") for name in options), *map(_SWEEP_TITLES.__getitem__, rates)]
    return [*header, "best"], [
        [
            *(str(row[name]) for name in options),
            *(percent(row[name]) for name in rates),
            "*" * row["best_on_test_data"],
        ]
        for row in sweep
    ]


def csv_table(summary: dict[str, Any]) -> tuple[list[str], list[list[object]]]:
    """A row for each combination of a sweep, or else one. Each share has its interval's ends."""
    rows = summary.get("sweep") or [summary]
    options = swept(rows) if summary.get("sweep") else []
    shares = [name for name in _SHARES if f"{name}_interval" in rows[0]]
    last = [
        name for name in ("probes", "strangers", "pairs", "best_on_test_data") if name in rows[0]
    ]
    header = [*options, *(name + end for name in shares for end in ("", "_low", "_high")), *last]

    def cells(row: dict[str, Any]) -> list[object]:
        ends = ((row[name], *(row[f"{name}_interval"] or (None, None))) for name in shares)
        values = [*(row[name] for name in options), *sum(ends, ()), *(row[name] for name in last)]
        return [str(value).lower() if isinstance(value, bool) else value for value in values]

    return header, list(map(cells, rows))


def _interval(ends: tuple[float, ...]) -> str:
    """Resampling cannot show an error that never happened."""
    return "too few errors" if len(set(ends)) == 1 else " to ".join(map(percent, ends))
