"""The lesson's formulas against its own numbers, and its sliders in a browser."""

import html
import math
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats
from support import ROOT, SAMPLES, STRANGERS, face, photo

import eigenfaces
from eigenfaces.report import lesson

AS_PYTHON = str.maketrans({"\u2212": "-", "\xd7": "*", "^": "**", "²": "**2", "√": "sqrt"})
CALCULATOR = {"sqrt": math.sqrt, "ln": math.log, "Q": stats.norm.sf}
WORKED = r'<span class="name">(.*?)</span>.*?<span class="numbers">(.*?)</span> = <b>(.*?)</b>'


def written(run, *options):
    run("explain", *options, "--output", "lesson.html")
    return html.unescape(Path("lesson.html").read_text("utf-8"))


def worked_values(page):
    """Each worked line's value, after doing its sum as a student would."""
    values = {}
    for name, numbers, value in re.findall(WORKED, page):
        values[name] = float(value.translate(AS_PYTHON))
        by_hand = eval(numbers.translate(AS_PYTHON), dict(CALCULATOR))
        assert by_hand == pytest.approx(values[name], rel=2e-3, abs=1e-12), name
    return values


@pytest.mark.parametrize("scaling", ["standardize", "center", "per-image"])
def test_the_numbers_of_each_step_equal_an_svd(scaling, run):
    model = eigenfaces.train(
        SAMPLES, method="classic", scaling=scaling, components=20, size=(23, 28)
    )
    model.save("model.eigenfaces")
    page = written(run)
    X = model.faces.pixels.reshape(80, -1).astype(float)
    Y = (
        X - X.mean(axis=0)
        if scaling == "center"
        else stats.zscore(X, int(scaling == "per-image"), 1)
    )
    left, singular, components = np.linalg.svd(Y, full_matrices=False)
    G = Y @ Y.T / 79
    expected = {
        "y₁": Y[0, 0],
        "G₁₂": G[0, 1],
        "share": singular[0] ** 2 / (singular**2).sum(),
        "‖Y\u2032v₁‖": np.linalg.norm(Y.T @ left[:, 0]),
        "r²": ((components[20:] @ Y[0]) ** 2).sum(),
    }
    assert worked_values(page) == pytest.approx(expected, rel=1e-3)
    assert "G = YY\u2032 / (n \u2212 1)" in page
    assert_allclose(eigenfaces.explain(model)["covariance"], G, rtol=1e-3, atol=1e-2)  # as drawn
    assert_allclose(G @ left[:, :20], left[:, :20] * model.pixel_space.eigenvalues, atol=1e-2)


@pytest.mark.parametrize("probe", [photo("s5", 9), photo("s10", 10), photo("s5", 1), STRANGERS[0]])
def test_a_student_can_work_out_the_answer(probe, either, run):
    either.save("model.eigenfaces")
    page, (match,) = written(run, "--photo", probe), either.identify(probe)
    values = worked_values(page)
    assert max(values["false match rate"], 1e-6) == pytest.approx(match.false_match_rate, rel=6e-3)
    assert f"The answer is {match.person or 'unknown'}" in page
    assert str(ROOT) not in page
    assert "sample_faces" not in page


def test_each_term_is_defined_before_its_use(saved, run):
    page = written(run, "--photo", photo("s5", 9))
    page = re.sub(r"<(img|h2|h1)[^>]*>([^<]*</h\d>)?", "", page[page.index("<main>") :]).lower()
    terms = re.findall(r"<dfn>(.*?)</dfn>", page)
    assert {"eigenvalue", "shape modes", "evidence", "false match rate"} <= set(terms)
    early = [t for t in terms if re.search(rf"\b{t}\b", page[: page.index(f"<dfn>{t}<")])]
    assert not early


def test_a_folder_gets_each_figure_as_a_file(saved, run):
    for _ in range(2):
        run("explain", "--photo", photo("s5", 9), "--output", "slides")
    figures = {path.stem: Image.open(path) for path in Path("slides").glob("*.png")}
    assert {"gram", "scree", "map", "mean", "component-001", "shape-01"} <= figures.keys()
    assert min(max(figure.size) for figure in figures.values()) > 400
    shown = set(re.findall(r'src="(.*?)"', Path("slides/lesson.html").read_text("utf-8")))
    assert len(shown) == len(figures)


@pytest.mark.parametrize(("scaling", "width"), [("standardize", 1200), ("per-image", 360)])
def test_the_lesson_sliders_rebuild_as_the_library_does(scaling, width, page, run):
    run("train", SAMPLES, "--scaling", scaling)
    run("explain", "--photo", photo("s5", 9), "--factors", 2, "--output", "lesson.html")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(Path("lesson.html").absolute().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    read = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"
    for step in eigenfaces.reconstruct(eigenfaces.load("model.eigenfaces"), face(), [0, 7, 79]):
        page.locator("#count").fill(str(step.components))
        assert float(page.inner_text("#error")) == pytest.approx(step.error, abs=0.06)
        drawn = page.locator("#rebuilt").evaluate(read)[::4]
        assert_allclose(drawn, step.rebuilt.clip(0, 255).ravel(), atol=0.6)
    page.locator("#coordinates input").first.fill("4")
    assert float(page.inner_text("#error")) > step.error + 5
    page.click("#reset")
    assert float(page.inner_text("#error")) == pytest.approx(step.error, abs=0.06)


def test_a_slider_that_stops_early_says_so(saved, run, monkeypatch):
    assert "slider stops" not in written(run)
    monkeypatch.setattr(lesson, "_SLIDER_VALUES", 30 * 56 * 72)
    assert "slider stops at 30 of the model's 79 components" in written(run)


def test_after_back_the_controls_and_the_picture_agree(saved, model, page, run):
    written(run)
    Path("other.html").write_text("<p>Elsewhere")
    page.goto(Path("lesson.html").absolute().as_uri())
    page.locator("#face").select_option(index=3)
    page.locator("#count").fill("33")
    page.goto(Path("other.html").absolute().as_uri())
    page.go_back()
    page.wait_for_timeout(100)
    count, person = int(page.input_value("#count")), page.input_value("#face")
    (first, *_) = (entry.photo for entry in model.faces.entries if entry.person == person)
    (step,) = eigenfaces.reconstruct(model, first, [count])
    assert page.inner_text("#used") == str(count)
    assert float(page.inner_text("#error")) == pytest.approx(step.error, abs=0.06)
