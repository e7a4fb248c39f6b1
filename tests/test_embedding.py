import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from networks import build
from numpy.testing import assert_allclose
from PIL import ImageFilter
from support import (
    PEOPLE,
    ROOT,
    SAMPLES,
    STRANGERS,
    TRY,
    face,
    folders,
    gallery,
    photo,
    process,
    put,
    scene,
)

import eigenfaces

FORMS = {
    "usual": {},
    "channels last": {"last": True},
    "one at a time": {"batch": 1},
    "a fixed batch": {"batch": 4, "length": 512},
    "0 to 255": {"pixels": (0, 255)},
    "0 to 1": {"pixels": (0, 1)},
    "another size": {"side": 96},
    "a common offset": {"offset": 3},
}


@pytest.fixture
def trained(run):
    run("train", SAMPLES, "--embedding", build("net.onnx"))
    return Path("model.eigenfaces")


@pytest.mark.parametrize("form", FORMS)
def test_the_usual_networks_work_as_they_are(form):
    eigenfaces.train(gallery(PEOPLE[:6]), embedding=build("net.onnx", **FORMS[form])).save("m")
    model = eigenfaces.load("m")
    assert model.settings.embedding.pixels == (form if " to " in form else "-1 to 1")
    people = [match.person for match in model.identify([photo(person, 9) for person in PEOPLE])]
    assert people == [*PEOPLE[:6], *[None] * 4]


def test_the_space_is_the_principal_components_of_the_vectors(trained, run_json):
    model = eigenfaces.load(trained)
    expected = np.linalg.svd(model.faces.vectors.astype(float), compute_uv=False) ** 2 / 79
    info = run_json("info")
    assert (info["method"], info["space"], info["components"]) == ("embedding", "embedding", 79)
    assert_allclose(info["embedding"]["eigenvalues"][:9], expected[:9], rtol=1e-4)
    held = run_json("signatures", "--space", "embedding")[0]
    (again,) = run_json("signatures", held["file"], "--space", "embedding")
    assert_allclose(again["signature"], held["signature"], atol=1e-4)


def test_every_command_works_with_it(trained, run, run_json):
    run("enroll", "new", STRANGERS[0])
    pair = put("pair.png", scene((face("s5", 9), 400, 300), (face("s6", 9), 130, 200)))
    assert [row["candidate"] for row in run_json("identify", pair)] == ["s5", "s6"]
    run("show-components", "--space", "embedding")
    run("explain", "--photo", photo("s5", 9), "--output", "lesson.html")
    network = ("--embedding", "net.onnx")
    run("verify", photo("s5", 1), photo("s5", 9), *network)
    run("verify", photo("s5", 1), photo("s6", 9), "--model", trained, code=4)
    rows = run_json("cluster", SAMPLES / "s5", SAMPLES / "s6", *network)
    grouped = [(row["group"], Path(row["file"]).parent.name) for row in rows if row["group"]]
    assert len(set(grouped)) == len(dict(grouped)) == 2
    assert len(grouped) > len(rows) / 2
    sweep = run_json("evaluate", SAMPLES, *network, "--sweep", "method=classic,embedding")["sweep"]
    assert sweep[0]["matched"] < sweep[1]["matched"] == 1


def test_without_the_network_a_model_still_forgets_and_shows(trained, run):
    eigenfaces.train(gallery(PEOPLE[1:]), embedding="net.onnx").save("never")
    os.remove("net.onnx")
    for line in (
        ["forget", PEOPLE[0]],
        ["info"],
        ["reconstruct", photo("s5", 9)],
        ["signatures", TRY],
    ):
        run(*line)
    assert trained.read_bytes() == Path("never").read_bytes()
    result = process("identify", TRY, "--format", "json")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "--embedding" in result.stderr


def test_a_changed_network_never_answers(trained, run):
    build("net.onnx", length=63)
    for more in ([], ["--embedding", "net.onnx"]):
        result = process("identify", photo("s5", 9), *more)
        assert (result.returncode, result.stdout) == (1, "")
        assert "not the network that the model was trained with" in result.stderr


def test_a_moved_network_is_found(trained, run):
    os.mkdir("moved")
    shutil.move("net.onnx", "moved")
    assert ": s5 " in run("identify", photo("s5", 9), "--embedding", "moved/net.onnx").stdout
    shutil.move(trained, "moved")
    assert ": s5 " in run("identify", photo("s5", 9), "--model", "moved/model.eigenfaces").stdout


def test_files_that_are_no_face_network_are_refused(run):
    random = np.random.default_rng(0).normal(size=(784, 64)).astype(np.float32)
    files = {
        "cannot load": put("photo.onnx", photo("s5", 1)),
        "cannot tell the people": build("random.onnx", layer=(random, 0 * random[0])),
        "gives 1 values": build("score.onnx", layer=(random[:, :1], random[0, :1])),
        "No face network": "missing.onnx",
    }
    for cause, file in files.items():
        assert cause in run("train", SAMPLES, "--embedding", file, code=1).stderr
    assert not Path("model.eigenfaces").exists()


def test_options_that_do_not_fit(saved, run):
    run("train", SAMPLES, "--method", "classic", "--embedding", build("net.onnx"), code=2)
    run("train", SAMPLES, "--method", "embedding", code=2)
    assert "uses no face network" in run("identify", TRY, "--embedding", "net.onnx", code=2).stderr


def test_without_the_extra_the_option_names_it_and_forget_works(trained):
    start = "import sys; sys.modules['onnxruntime'] = None; from eigenfaces.cli import run; run()"

    def without(*arguments):
        line = [sys.executable, "-c", start, *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True)

    assert '".[onnx]"' in without("train", SAMPLES, "--embedding", "net.onnx").stderr
    assert without("forget", "s5").returncode == 0


def test_a_models_people_carry_over(run, run_json):
    run("train", folders("faces", {"a": "s5", "b": "s6"}))
    pair = put("pair.png", scene((face("s10", 1), 400, 300), (face("s11", 1), 130, 200)))
    run("enroll", "c", pair)
    run("enroll", "d", pair)
    before = eigenfaces.load("model.eigenfaces").faces.entries
    run("train", "model.eigenfaces", "--embedding", build("net.onnx"))
    assert eigenfaces.load("model.eigenfaces").faces.entries == before
    assert [row["person"] for row in run_json("identify", photo("s11", 9), photo("s5", 9))] == [
        "d",
        "a",
    ]
    assert run_json("train", "model.eigenfaces", "--method", "classic")["size"] == [92, 112]


def test_faces_whose_photos_are_gone_are_named_and_not_lost(run, run_json):
    run("train", folders("faces", {"a": "s5", "b": "s6"}))
    os.remove("faces/a/1.png")
    put("faces/b/1.png", photo("s10", 1))
    kept = run_json("train", "model.eigenfaces", "--components", 4)
    assert kept["photos"] == 6
    assert ["gone" in kept["notices"][0], "changed" in kept["notices"][1]] == [True, True]
    line = ["train", "model.eigenfaces", "--embedding", build("net.onnx")]
    assert os.path.join("faces", "a", "1.png") in run(*line, code=1).stderr
    assert run_json("info")["photos"] == 6
    assert len(run_json(*line, "--model", "other", code=3)["skipped"]) == 2


@pytest.mark.parametrize("name", ["robust-whole", "classic-whole", "classic-crops"])
def test_a_model_of_format_1_carries_over(name, tmp_path, monkeypatch):
    old = ROOT / f"tests/models/format-1-{name}.eigenfaces"
    monkeypatch.chdir(ROOT)
    new = eigenfaces.train(old, embedding=build(tmp_path / "net.onnx"))
    assert new.people == eigenfaces.load(old).people
    assert [m.candidate for m in new.identify([photo("s10", 9), photo("s11", 9)])] == [
        "Zoë",
        "Doe, Jane",
    ]


def test_blurred_faces_need_more_likeness():
    network, pair = build("net.onnx"), (face("s5", 1), face("s5", 9))
    describer = eigenfaces.train({"a": pair}, embedding=network).settings.describer
    blurred = [image.filter(ImageFilter.GaussianBlur(3)) for image in pair]
    for images, (low, high) in ((pair, (1, 1.2)), (blurred, (1.3, 5))):
        model = eigenfaces.train({"a": images}, embedding=network)
        vagueness = describer.describe(model.faces.cuts(model.recipe.frame)).vagueness
        assert low <= vagueness.min() <= vagueness.max() <= high
