"""Models of every released format open whole. Never write the files in models/ again.

Each NAME.json has what the release that saved NAME.eigenfaces found in it and answered with it.
"""

import hashlib
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import eigenfaces

FOLDER = ROOT / "tests" / "models"
RECORDS = {
    path.stem: json.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("format-*.json"))
}
PLAIN_ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))


def opened(name):
    return eigenfaces.load(FOLDER / f"{name}.eigenfaces")


def check_contents(model, record):
    """Nothing here depends on the shipped parameters."""
    assert [list(entry[:4]) for entry in model.faces.entries] == record["faces"]
    boxes = [entry.box and list(entry.box) for entry in model.faces.entries]
    assert boxes == record.get("boxes", [None] * len(boxes))
    assert hashlib.sha256(model.faces.pixels.tobytes()).hexdigest() == record["crops_sha256"]
    for saved, ours in (("settings", asdict(model.settings)), ("recipe", model.recipe._asdict())):
        assert json.loads(json.dumps(ours)).items() >= record[saved].items()
    assert model.pixel_space.eigenvalues == pytest.approx(record["eigenvalues"], rel=1e-4)


def check_answers(model, record):
    """With any shipped parameters: the same people are named, and the distances keep in step."""
    ours, theirs = [], []
    for file, answer in record["answers"].items():
        (match,) = model.identify(ROOT / file, top=len(model.people))
        if "stranger" in file:
            assert match.person is None
        else:
            assert match.candidate == answer["candidate"]
            assert match.person == answer["person"] or answer["person"] is None
        ours += [candidate.distance for candidate in match.candidates]
        theirs += [answer["distances"][candidate.person] for candidate in match.candidates]
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95
    return ours, theirs


@pytest.mark.parametrize("name", RECORDS)
def test_it_opens_whole_and_gives_its_answers(name):
    check_contents(opened(name), RECORDS[name])
    check_answers(opened(name), RECORDS[name])


def test_classic_on_crops_never_moves():
    name = "format-1-classic-crops"
    ours, theirs = check_answers(opened(name), RECORDS[name])
    assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize("name", RECORDS)
def test_the_checks_fail_for_a_model_with_swapped_names(name):
    model = opened(name)
    swap = {"s5": "s6", "s6": "s5"}
    source = {}
    for entry in model.faces.entries:
        source.setdefault(swap.get(entry.person, entry.person), []).append(ROOT / entry.photo)
    wrong = eigenfaces.train(source, method=model.settings.method)
    for check in (check_contents, check_answers):
        with pytest.raises(AssertionError):
            check(wrong, RECORDS[name])


@pytest.mark.parametrize("name", RECORDS)
def test_loading_never_writes_and_the_next_write_keeps_everything(name, run):
    path = Path(shutil.copy(FOLDER / f"{name}.eigenfaces", "model.eigenfaces"))
    before = path.read_bytes()
    run("identify", ROOT / "sample_faces/s5/4.png")
    assert path.read_bytes() == before
    run("enroll", "passing", ROOT / "sample_faces/s12/1.png")
    run("forget", "passing")
    model = eigenfaces.load(path)
    assert not model.notes.notices
    check_contents(model, RECORDS[name])
    check_answers(model, RECORDS[name])


@pytest.mark.parametrize("name", PLAIN_ANSWERS)
def test_models_without_enrolled_faces(name):
    model = eigenfaces.load(FOLDER / name)
    assert model.people == {"s11": 2, "s5": 2, "s6": 2}
    for file, (status, candidate, distance) in PLAIN_ANSWERS[name].items():
        (match,) = model.identify(ROOT / file)
        assert match.status == status
        assert match.candidate == candidate or status == "unknown"
        if "classic" in name:
            assert match.distance == pytest.approx(distance, rel=5e-3, abs=0.02)
    eigenfaces.forget(model, "s11").save("m")
    assert np.array_equal(eigenfaces.load("m").faces.pixels, model.faces.pixels[2:])


def test_a_model_with_a_face_network_opens_without_it():
    model = opened("format-2-embedding")
    assert (model.settings.method, model.people) == ("embedding", {"s11": 2, "s5": 2, "s6": 2})
    assert np.linalg.norm(model.faces.vectors, axis=1) == pytest.approx(np.ones(6))
    assert model.compare(model.faces.items()).nearest.tolist() == [0, 0, 1, 1, 2, 2]
    assert np.array_equal(eigenfaces.forget(model, "s11").faces.vectors, model.faces.vectors[2:])
