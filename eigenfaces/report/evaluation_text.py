"""An evaluation's figures in words, for the terminal and the page alike."""

from typing import Any

_SHARES = {
    "rank1": "Right person nearest (rank 1)",
    "rank5": "Right person in the nearest 5",
    "matched": "Known faces named rightly",
    "misnamed": "Known faces named wrongly",
    "strangers_named": "Strangers named",
    "accuracy": "Pairs judged rightly",
    "equal_error_rate": "Equal error rate",
}
BEST_MARK = "* best, chosen on the test data, so its figures are a little too good"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def extent(summary: dict[str, Any]) -> str:
    counts = ("people", "photos", "splits", "probes", "strangers", "pairs")
    parts = [f"{name} {summary[name]}" for name in counts if summary.get(name)]
    return ", ".join(
        [*parts, f"without a face {summary['no_face']} (counted as misses)"]
    ).capitalize()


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
    return [(label, percent(value), " to ".join(map(percent, ends))) for label, value, ends in rows]


def sweep_table(sweep: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    swept = list(sweep[0])[: list(sweep[0]).index("rank1")]
    header = [*swept, "rank 1", "95% interval", "matched", "strangers named", "equal error", ""]
    return header, [
        [
            *(str(row[name]) for name in swept),
            percent(row["rank1"]),
            " to ".join(map(percent, row["rank1_interval"])),
            *(percent(row[name]) for name in ("matched", "strangers_named", "equal_error_rate")),
            "*" * row["best_on_test_data"],
        ]
        for row in sweep
    ]
