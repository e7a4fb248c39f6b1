import csv
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestCentroid
from support import PEOPLE, SAMPLES, STRANGERS, face, photo, put

import eigenfaces


def test_reconstruction_equals_scikit_learn():
    model = eigenfaces.train(SAMPLES, method="classic", scaling="center")
    probe = np.reshape(face(), (1, -1))
    for step in eigenfaces.reconstruct(model, face(), [1, 30]):
        pca = PCA(step.components, svd_solver="full").fit(model.faces.pixels.reshape(80, -1))
        expected = pca.inverse_transform(pca.transform(probe))
        assert_allclose(step.rebuilt.reshape(1, -1), expected, atol=0.01)
        assert step.error == pytest.approx(np.sqrt(np.mean((expected - probe) ** 2)), abs=1e-3)
        assert step.psnr == pytest.approx(
            peak_signal_noise_ratio(probe * 1.0, expected, data_range=255), 1e-4
        )
        assert 0.2 < step.ssim < 0.9
        assert step.compression_ratio == probe.size / step.components


@pytest.mark.parametrize("scaling", ["standardize", "center", "per-image"])
def test_a_training_face_is_rebuilt_whole(scaling, run, run_json):
    run("train", SAMPLES, "--scaling", scaling)
    rows = run_json("reconstruct", photo("s5", 1))
    assert rows[0]["error"] > 10 > 0.01 > rows[-1]["error"]
    assert rows[-1]["ssim"] == pytest.approx(1)
    assert Image.open("reconstruction.png").width > 100 * len(rows)


def test_signatures_in_every_form(saved, model, run, run_json):
    rows = run_json("signatures")
    matrix = np.array([row["signature"] for row in rows])
    assert_allclose(matrix.var(axis=0, ddof=1), model.pixel_space.eigenvalues, rtol=1e-3)
    blank = put("wall.png", Image.new("L", (50, 50)))
    run("signatures", rows[3]["file"], blank, "--output", "z.npy")
    assert_allclose(np.load("z.npy"), [matrix[3], np.full(79, np.nan)], atol=1e-3)
    lines = list(
        csv.reader(io.StringIO(run("signatures", "--space", "texture", "--format", "csv").stdout))
    )
    assert_allclose(
        [list(map(float, line[3:])) for line in lines[1:]],
        model.matcher.gallery.signatures.coordinates,
    )


def test_explain_a_model(classic, run_json):
    classic.save("model.eigenfaces")
    found = run_json("explain", "--between", "s5", "s6")
    faces, names = classic.faces.pixels, np.repeat(classic.faces.people, 8)
    assert_allclose(np.linalg.eigvalsh(found["covariance"])[:0:-1], found["eigenvalues"], rtol=1e-4)
    assert_allclose(found["correlation"], np.corrcoef(faces.reshape(80, -1)))
    assert_allclose(found["faces"]["median"], np.median(faces, axis=0))
    assert_allclose(found["faces"]["deviation"], faces.std(axis=0, ddof=1))
    two = np.isin(names, ["s5", "s6"])
    points = np.array(found["map"])[two]
    score = NearestCentroid().fit(points, names[two]).score(points, names[two])
    assert found["boundary"]["right_side_in_two"] == 16 * score


@pytest.mark.parametrize("probe", [photo("s5", 1), STRANGERS[0]])
def test_a_followed_photo_gets_the_answer_of_identify(probe, either):
    followed, (match,) = eigenfaces.explain(either, photo=probe)["photo"], either.identify(probe)
    assert (followed["person"], followed["candidates"][0]["distance"]) == (
        match.person,
        match.distance,
    )
    assert (followed["evidence"] > followed["threshold"]) == (match.status == "match")


def test_attributes_find_the_component_that_follows_the_light(run, run_json):
    lines = ["file;light;side;team"]
    for index, person in enumerate(PEOPLE):
        for number, light in enumerate(np.random.default_rng(index).uniform(-1, 1, 6), 1):
            lit = np.asarray(face(person, number)) * (1 + light * np.linspace(-0.9, 0.9, 92)) / 2
            put(f"faces/{person}/{number}.png", Image.fromarray(lit.astype("u1")))
            cells = f"{light:.2f}".replace(".", ","), "lr"[int(light > 0)], "ab"[index % 2]
            lines.append(";".join([f"{person}/{number}.png", *cells]))
    Path("a.csv").write_text("\n".join([*lines[:-1], "other/1.png;0;l;a"]))
    run("train", "faces", "--method", "classic", "--scaling", "center")
    options = ["explain", "--attributes", "a.csv", "--control", "brightness"]
    found = run_json(*options)["attributes"]
    light, side, team = found["strongest"]
    assert (light["component"], light["flagged"], side["component"]) == (1, True, 1)
    assert abs(light["effect"]) > 0.9
    assert (team["unit"], team["n"], team["flagged"]) == ("person", 10, False)
    assert [notice.split(":")[1][:3] for notice in found["notices"]] == [" 1 ", " 1 "]
    assert "side by team" in run(*options, "--output", "a.html").stdout


def test_factors_of_faces_share_out_the_variance(model):
    found = eigenfaces.explain(model, factors=3)["factors"]
    assert found["loadings"].shape == (56 * 72, 3)
    assert_allclose(found["communalities"] + found["specific_variances"], 1, atol=5e-3)


@pytest.mark.parametrize(
    "options",
    ["--weights p", "--control age", "--between s5 s5", "t.csv --photo x", "--output x.txt"],
)
def test_usage_errors(options, saved, run):
    assert "Error" in run("explain", *options.split(), code=2).stderr
