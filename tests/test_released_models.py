"""Models of every released format open whole. Never regenerate the files in models/."""

import json

import numpy as np
import pytest
from support import ROOT

import eigenfaces

FOLDER = ROOT / "tests" / "models"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_it_gives_its_answers(name):
    model = eigenfaces.load(FOLDER / name)
    assert model.people == {"s11": 2, "s5": 2, "s6": 2}
    for file, (status, candidate, distance) in ANSWERS[name].items():
        (match,) = model.identify(ROOT / file)
        assert match.status == status
        assert match.candidate == candidate or status == "unknown"
        # Distances may move only when the model says that it was refitted.
        assert model.notes.notices or match.distance == pytest.approx(distance, rel=5e-3, abs=0.02)


@pytest.mark.parametrize("name", ANSWERS)
def test_it_can_be_changed_and_saved(name):
    model = eigenfaces.load(FOLDER / name)
    eigenfaces.forget(model, "s11").save("m")
    assert np.array_equal(eigenfaces.load("m").faces.pixels, model.faces.pixels[2:])
