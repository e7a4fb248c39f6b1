"""Every page on paper, on a phone and in the dark, and charts with many names."""

import calendar
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.text import Text
from support import PEOPLE, SAMPLES, TRY, folders, photo

from eigenfaces.report import evaluation_charts, statistics_charts

A4_TEXT_WIDTH = 680  # CSS pixels between the margins
CUT_OFF = """width => [...document.querySelectorAll('main *')]
    .filter(e => e.getBoundingClientRect().right > width + 1).map(e => e.outerHTML.slice(0, 80))"""


def wide_table(run):
    rng, months = np.random.default_rng(0), list(calendar.month_name)[1:]
    header = [*(f"measurement of a long name {n}" for n in range(14)), "region", "month"]
    rows = [
        [*map(str, rng.normal(0, 1e5, 14).round(2)), "ab"[n % 5 // 3], months[n % 12]]
        for n in range(48)
    ]
    Path("t.csv").write_text("\n".join(map(",".join, [header, *rows])))
    run("explain", "t.csv", "--output", "page.html")
    return "page.html"


def lesson(run):
    Path("a.csv").write_text(
        "person,age\n" + "".join(f"{p},{n * 7 % 10}\n" for n, p in enumerate(PEOPLE))
    )
    run("explain", "--photo", photo("s5", 9), "--attributes", "a.csv", "--output", "page.html")
    return "page.html"


def evaluation(run):
    folders("faces", {f"A person with a very long name, {p}" * 2: p for p in PEOPLE}, range(1, 6))
    sweeps = ["train-per-person=1,2", "components=3", "distance=mahalanobis-cosine", "size=23x28"]
    options = [part for sweep in sweeps for part in ("--sweep", sweep)]
    run("evaluate", "faces", "--method", "classic", "--strangers", 0.2, *options, "--output", "out")
    return "out/report.html"


def names(run):
    run("identify", TRY, SAMPLES / "s5", "--report", "page.html")
    return "page.html"


@pytest.mark.parametrize("make", [wide_table, lesson, evaluation, names])
def test_on_paper_on_a_phone_and_in_the_dark(make, saved, page, run):
    def paper_color():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page.goto(Path(make(run)).absolute().as_uri())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(color_scheme="dark")
    assert paper_color() == "rgb(20, 24, 31)"
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert paper_color() == "rgb(255, 255, 255)"
    assert page.evaluate(CUT_OFF, A4_TEXT_WIDTH) == []
    assert page.locator("details").count() == 0
    assert all(table.is_visible() for table in page.locator("table").all())


def texts_of(axes):
    """The boxes of all that is written on a chart."""
    axes.figure.canvas.draw()
    written = [*axes.texts, *axes.figure.texts, *axes.get_xticklabels(), *axes.get_yticklabels()]
    own = written if axes.images else written[: len(axes.texts) + len(axes.figure.texts)]
    return [(text.get_text(), Text.get_window_extent(text)) for text in own if text.get_text()]


@pytest.mark.parametrize("count", [10, 40, 100])
@pytest.mark.parametrize("chart", ["map", "biplot", "confusion"])
def test_labels_never_overprint(chart, count, monkeypatch):
    for module in (statistics_charts, evaluation_charts):
        monkeypatch.setattr(module, "finished", lambda axes, *caption: (axes, " ".join(caption)))
    rng, people = np.random.default_rng(count), [f"Person number {n}" for n in range(count)]
    points = rng.standard_t(3, (count, 2))  # crowded in the middle
    if chart == "map":
        axes, caption = statistics_charts.face_map(points, np.arange(count), people, points[0])
    elif chart == "biplot":
        arrows = 1 + rng.normal(0, 0.02, (8, 2))  # all but parallel
        axes, caption = statistics_charts.biplot(points, arrows, people, list("abcdefgh"))
    else:
        matrix = 120 * np.eye(count, count + 1, dtype=int) + rng.poisson(0.02, (count, count + 1))
        summary = {"confusion": {"people": people, "matrix": matrix}, "trials": 1, "probes": 1}
        axes, caption = evaluation_charts.charts_of(summary | {"roc": None})["confusion"]
    texts = texts_of(axes)
    assert not [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)]
    named = sum(any(text.endswith(person) for text, _ in texts) for person in people)
    assert named == count or f"shows {named} of the {count} people" in caption
