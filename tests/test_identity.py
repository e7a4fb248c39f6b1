"""An entry is one face of one photo, and keeps the name that it was given."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageOps
from support import PEOPLE, ROOT, SAMPLES, face, gallery, photo, put, scene

import eigenfaces
from eigenfaces.core.geometry import Detection
from eigenfaces.features.copies import copy_pairs
from eigenfaces.finding.finder import cut
from eigenfaces.inputs.photos import read
from eigenfaces.loader import load_all


@pytest.fixture
def pair():
    return put("pair.png", scene((face("s5", 9), 400, 300), (face("s6", 9), 130, 200)))


def confirm(run, *names, code=0):
    rows = [f"pair.png,{number},{name}" for number, name in enumerate(names, 1)]
    Path("rows.csv").write_text("\n".join(["file,face,confirmed", *rows]))
    return run("enroll", "--from", "rows.csv", code=code)


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_a_held_face_keeps_its_name_in_a_moved_photo(method):
    odd = photo("s6", 9)  # filed under s5, whom it is nothing like
    source = gallery(PEOPLE)
    model = eigenfaces.train(source | {"s5": [*source["s5"], odd]}, method=method)
    held, new = model.identify([put("moved.png", odd), photo("s6", 10)], false_match_rate=1e-6)
    assert (held.status, held.person, held.candidate, held.enrolled) == ("match", "s5", "s5", True)
    assert (new.candidate, new.enrolled) == ("s6", False)


def test_evaluation_never_uses_it():
    names = dict(zip(PEOPLE, np.roll(list(gallery(PEOPLE).values()), 4).tolist(), strict=True))
    both = eigenfaces.evaluate(names, probes=names, false_match_rate=1e-6, components=3).summary
    assert both["matched"] < 0.5


def test_the_other_face_of_a_photo_is_not_held(saved, pair, run, run_json):
    confirm(run, "", "s6")
    assert [row["enrolled"] for row in run_json("identify", pair)] == [False, True]


def test_two_faces_named_the_wrong_way_round_can_be_corrected(saved, pair, run, run_json):
    confirm(run, "s6", "s5")
    assert [row["person"] for row in run_json("identify", pair)] == ["s6", "s5"]
    assert "the face of s6 is now s5" in confirm(run, "s5", "s6").stderr
    assert [row["person"] for row in run_json("identify", pair)] == ["s5", "s6"]
    assert run_json("info")["photos"] == 82


def test_a_training_face_can_be_corrected_and_training_again_does_not_undo_it(saved, run):
    run("enroll", "s6", photo("s5", 1))
    assert eigenfaces.load(saved).people["s5"] == 7
    assert "enrolled faces" in run("train", SAMPLES, code=1).stderr


def test_enrolling_a_group_photo_leaves_other_peoples_faces_alone(saved, pair, run, run_json):
    run("enroll", "first", pair)
    run("enroll", "second", pair)
    assert [row["person"] for row in run_json("identify", pair)] == ["first", "second"]


def test_one_face_confirmed_under_two_names_is_refused(saved, pair, run):
    Path("rows.csv").write_text("file,face,confirmed\npair.png,1,s5\npair.png,1,s6\n")
    assert "both as s5 and as s6" in run("enroll", "--from", "rows.csv", code=1).stderr


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_faces_of_format_1_are_known_and_corrected_without_a_box(method, run, run_json):
    shutil.copy(ROOT / f"tests/models/format-1-{method}-whole.eigenfaces", "model.eigenfaces")
    put("pair.png", ROOT / "tests/models/photos/s10-s11.jpg")
    rows = run_json("identify", "pair.png")
    assert [(row["person"], row["enrolled"]) for row in rows] == [
        ("Zoë", True),
        ("Doe, Jane", True),
    ]
    assert run_json("info")["format"] == 1
    confirm(run, '"Doe, Jane"', "Zoë")
    assert [row["person"] for row in run_json("identify", "pair.png")] == ["Doe, Jane", "Zoë"]
    assert (run_json("info")["format"], run_json("info")["photos"]) == (2, 6)


def test_an_entry_can_be_cut_again(pair):
    large = put("large.jpg", scene((face("s6", 1), 900, 700), size=(2600, 2000), zoom=6))
    eigenfaces.train({"a": [pair, photo("s5", 1)], "b": large}).save("m")
    model = eigenfaces.load("m")
    for entry, pixels, _ in model.faces.items():
        again = cut(read(entry.photo), Detection(entry.box, entry.pose), model.recipe)
        assert np.array_equal(again, pixels)


def test_copies_are_told_from_other_photos_of_a_person(model):
    originals = [face(person, 1) for person in PEOPLE]
    for change in (ImageOps.mirror, lambda image: image.resize((138, 168))):
        loaded = load_all(list(map(change, originals)), model.recipe)
        copies = np.stack([one.faces[0].pixels for one in loaded])
        pairs = list(copy_pairs(copies, model.faces.pixels))
        assert len(pairs) >= 9
        assert all(model.faces.entries[b].photo == str(photo(PEOPLE[a], 1)) for a, b in pairs)
    # ORL has one shot twice, cropped differently.
    (pair,) = set(map(frozenset, copy_pairs(model.faces.pixels)))
    assert {model.faces.entries[i].photo for i in pair} == {str(photo("s27", n)) for n in (4, 8)}
