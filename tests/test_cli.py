import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import SAMPLES, TRY, photo, process

from eigenfaces.cli.main import COMMANDS

FIELDS = "file face box status person candidate distance false_match_rate nearest_photo"
FIELDS = [*FIELDS.split(), "candidates", "error"]


def test_train_says_what_it_found(run):
    text = run("train", SAMPLES).stdout
    assert "10 people, 80 photos" in text
    assert "does the matching" in next(line for line in text.splitlines() if "Texture" in line)
    assert "held out" in text


def test_rows_in_each_format(saved, run, run_json):
    (row,) = run_json("identify", photo("s5", 9), "--top", 3)
    assert list(row) == [*FIELDS, "enrolled", "digest"]
    assert (row["face"], row["box"], row["person"], row["error"]) == (
        1,
        [0, 0, 92, 112],
        "s5",
        None,
    )
    distances = [candidate["distance"] for candidate in row["candidates"]]
    assert len(distances) == 3
    assert sorted(distances) == distances
    (line,) = csv.DictReader(io.StringIO(run("identify", photo("s5", 9), "--format", "csv").stdout))
    assert list(line) == [*FIELDS, "confirmed", "enrolled", "digest"]
    assert float(line["distance"]) == row["distance"] == distances[0]


def test_false_match_rate_moves_the_threshold(saved, run_json):
    for rate in (1e-5, 0.01, 1):
        rows = run_json("identify", TRY, "--false-match-rate", rate)
        assert all((row["status"] == "match") == (row["false_match_rate"] <= rate) for row in rows)
    assert {row["status"] for row in rows} == {"match"}


def test_model_path_from_the_environment(run, run_json, monkeypatch):
    assert "eigenfaces train" in run("info", code=1).stderr
    monkeypatch.setenv("EIGENFACES_MODEL", "other")
    run("train", SAMPLES, "--method", "classic", "--components", 5)
    info = run_json("info")
    assert (info["model"], info["method"], len(info["eigenvalues"])) == ("other", "classic", 5)


@pytest.mark.parametrize(
    "options",
    [
        "--components 0",
        "--components 5 --variance 0.9",
        "--variance nan",
        "--variance 95",
        "--components 3 --drop-first 3",
        "--drop-first 500",
        "--classifier fisher --distance cosine",
        "--size 92",
        "--size 9000x9000",
        "--false-match-rate nan",
        "--false-match-rate 0",
    ],
)
def test_senseless_options_are_usage_errors(options, run):
    run("train", SAMPLES, *options.split(), code=2)
    assert not Path("model.eigenfaces").exists()


def test_components_as_files_are_the_components(classic, run, run_json):
    classic.save("model.eigenfaces")
    rows = run_json("show-components", "--count", 2, "--output", "parts")
    assert [row["eigenvalue"] for row in rows] == classic.pixel_space.eigenvalues[:2].tolist()
    assert len(list(Path("parts").iterdir())) == 3
    drawn = np.ravel(Image.open("parts/component-002.png"))
    assert np.corrcoef(drawn, classic.pixel_space.components[1])[0, 1] > 0.999
    assert np.abs(Image.open("parts/mean.png") - classic.faces.pixels.mean(axis=0)).max() <= 0.5
    assert "no texture space" in run("show-components", "--space", "texture", code=2).stderr


def test_component_sheets(saved, run):
    run("show-components")
    run("show-components", "--space", "texture", "--output", "texture.png")
    assert Image.open("texture.png").height > Image.open("components.png").height > 300
    run("show-components", "--output", saved, code=2)


def test_the_forking_command_agrees_with_the_library(saved, model):
    rows = json.loads(process("identify", TRY, "--format", "json").stdout)
    assert [row["distance"] for row in rows] == [match.distance for match in model.identify(TRY)]


def test_identifying_a_crop_imports_nothing_heavy(saved):
    line = [sys.executable, "-X", "importtime", "-m", "eigenfaces", "identify", photo("s5", 9)]
    imported = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert not [
        name for name in ("scipy", "skimage", "matplotlib", "filelock", "onnx") if name in imported
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, run):
    assert f"  eigenfaces {command}" in run(command, "--help").stdout


def test_completion_offers_names(saved, monkeypatch):
    monkeypatch.setenv("_EIGENFACES_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "eigenfaces forget s2")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert process().stdout.split() == ["plain,s22", "plain,s26", "plain,s27"]
