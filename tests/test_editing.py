import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import PEOPLE, SAMPLES, STRANGERS, TRY, face, gallery, photo, put, scene

import eigenfaces


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_enrolling_equals_training(method):
    grown = eigenfaces.train(gallery(PEOPLE[:4]), method=method)
    for person, photos in gallery(PEOPLE[4:6]).items():
        grown = eigenfaces.enroll(grown, person, photos)
    whole = eigenfaces.train(gallery(PEOPLE[:6]), method=method)
    assert grown.identify(TRY) == whole.identify(TRY)


def test_forgetting_gives_the_model_that_never_saw_them(saved, run):
    run("forget", "s16")
    eigenfaces.train(gallery(set(PEOPLE) - {"s16"})).save("never")
    assert saved.read_bytes() == Path("never").read_bytes()


def test_forget_refuses_and_changes_nothing(saved, run):
    before = saved.read_bytes()
    assert "nobody named 'S6'" in run("forget", "s5", "S6", code=1).stderr
    assert "delete the model" in run("forget", *PEOPLE, code=1).stderr
    assert saved.read_bytes() == before


def test_enrolling_twice_changes_nothing(saved, run):
    assert "1 face of new (new)" in run("enroll", "new", STRANGERS[0], STRANGERS[0]).stdout
    before = saved.read_bytes()
    assert "Nothing changed" in run("enroll", "new", put("renamed.png", STRANGERS[0])).stdout
    assert saved.read_bytes() == before


def test_enroll_says_who_a_face_already_matches(saved, run):
    assert "already matches s5" in run("enroll", "new", photo("s5", 9)).stderr


@pytest.mark.parametrize(
    "arguments", [[], ["a"], ["a", "b.png", "--from", "c.csv"], [" ", "b.png"]]
)
def test_enroll_usage(arguments, saved, run):
    assert "Error" in run("enroll", *arguments, code=2).stderr


def filled_in(run, photos, answers, **dialect):
    rows = list(csv.reader(io.StringIO(run("identify", *photos, "--format", "csv").stdout)))
    for row, answer in zip(rows[1:], answers, strict=True):
        row[rows[0].index("confirmed")] = answer
    with open("results.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows([["My results"], [], *rows, [""] * 12])
    return "results.csv"


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_enroll_from_a_spreadsheet(delimiter, saved, run, run_json):
    photos = [photo("s5", 9), photo("s6", 9), photo("s10", 9), *STRANGERS]
    answers = ["Yes", "", "no", "Doe, Jane", "'=1+1", "<b>x"]
    added = run_json(
        "enroll", "--new", "--from", filled_in(run, photos, answers, delimiter=delimiter)
    )["added"]
    assert added == {"s5": 1, "Doe, Jane": 1, "=1+1": 1, "<b>x": 1}


def test_enroll_from_takes_the_face_of_the_row(saved, run):
    pair = put("pair.png", scene((face("s5", 9), 400, 300), (face("s6", 9), 130, 200)))
    run("enroll", "--new", "--from", filled_in(run, [pair], ["", "second"]))
    after = eigenfaces.load(saved)
    stored = after.faces.pixels[after.faces.labels == after.faces.people.index("second")]
    assert eigenfaces.verify(np.squeeze(stored), photo("s6", 9)).same


def test_a_later_review_overrules_an_earlier_one(saved, run, run_json):
    run("enroll", "--new", "--from", filled_in(run, STRANGERS[:1], ["Tipo"]))
    people = run_json("enroll", "--new", "--from", filled_in(run, STRANGERS[:1], ["Typo"]))[
        "people"
    ]
    assert set(people) - set(PEOPLE) == {"Typo"}


@pytest.mark.parametrize(
    ("name", "retyped"), [("007", "7"), ("123456789012345678", "1.23457E+17"), ("Ann", "ann")]
)
def test_a_name_that_a_spreadsheet_changed_is_refused(name, retyped, saved, run):
    run("enroll", name, STRANGERS[0])
    message = run("enroll", "--from", filled_in(run, STRANGERS[1:2], [retyped]), code=1).stderr
    assert "line 4" in message
    assert f"'{name}'" in message


def test_nothing_confirmed(saved, run):
    results = filled_in(run, STRANGERS[:1], [""])
    assert "Nothing is confirmed" in run("enroll", "--from", results, code=1).stderr


def test_rename_gives_the_model_of_that_name_and_merges(saved, run, run_json):
    run("rename", "s5", "Ann")
    direct = eigenfaces.train({"Ann" if p == "s5" else p: of for p, of in gallery(PEOPLE).items()})
    renamed = eigenfaces.load(saved)
    assert (renamed.people, renamed.estimate) == (direct.people, direct.estimate)
    assert list(renamed.identify(TRY)) == list(direct.identify(TRY))
    merged = run_json("rename", "s6", "Ann")
    assert (merged["merged"], merged["people"]["Ann"]) == (True, 16)
    assert "nobody named 's6'" in run("rename", "s6", "x", code=1).stderr


def test_forget_takes_single_faces(saved, run, run_json):
    pair = put("pair.png", scene((face("s5", 9), 400, 300), (face("s6", 9), 130, 200)))
    both = filled_in(run, [pair], ["yes", "yes"])
    for narrowing, gone in (([], ["s5", "s6"]), (["--face", 2], ["s6"]), (["s5"], ["s5"])):
        run("enroll", "--from", both)
        assert list(run_json("forget", "--photo", pair, *narrowing)["forgotten"]) == gone
    assert "no such face" in run("forget", "--photo", pair, "--face", 1, code=1).stderr
    pair.unlink()
    assert run_json("forget", "--photo", pair)["forgotten"] == {"s6": 1}
    run("forget", "s5", "--face", 1, code=2)


def test_identify_lists_only_the_photos_of_these_people(saved, model, run, run_json):
    pair = put("pair.png", scene((face("s5", 9), 400, 300), (face("s6", 9), 130, 200)))
    rows = run_json("identify", TRY, pair, "--person", "s5")
    assert [Path(row["file"]).name for row in rows] == ["s5_9.png", "s5_10.png", *["pair.png"] * 2]
    assert {match.file for match in model.identify([TRY, pair], person=["s5", "s6"])} == {
        "pair.png"
    }
    nowhere = run("identify", pair, "--person", "s5", "--person", "s10")
    assert (nowhere.stdout, nowhere.stderr) == ("", "Found s10 with s5 in 0 of 1 photo\n")
    assert "nobody named" in run("identify", pair, "--person", "S5", code=1).stderr


def test_enroll_without_a_name_changes_nothing(saved, run):
    before = saved.read_bytes()
    assert "is a photo" in run("enroll", photo("s6", 1), photo("s6", 2), code=2).stderr
    assert saved.read_bytes() == before


def test_training_again_does_not_undo_a_rename(saved, run, run_json):
    run("rename", "s5", "Sam")
    assert "(Sam)" in run("train", SAMPLES, code=1).stderr
    shutil.copytree(SAMPLES, "faces")
    Path("faces/s5").rename("faces/Sam")
    assert run_json("train", "faces")["people"]["Sam"] == 8
