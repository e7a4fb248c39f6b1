"""Training learns the face that a folder means, though nobody is ever alone."""

import os
import shutil
from pathlib import Path

import numpy as np
from support import PEOPLE, face, middle, put, scene

import eigenfaces


def together(people, number):
    """Side by side and equally large, at x = 150, 450, ..."""
    placed = [(face(person, number), 150 + 300 * n, 200) for n, person in enumerate(people)]
    return scene(*placed, size=(300 * len(people), 400))


def shown(entry):
    return Path(entry.photo).stem.split("-")[1:][int(middle(entry.box)[0] // 300)]


def album(folder, companies):
    for number, people in enumerate(companies):
        put(
            Path(folder, "-".join([str(number), *people]) + ".png"),
            together(people, number % 10 + 1),
        )


def test_cluster_renaming_merging_and_training(run):
    rng = np.random.default_rng(0)
    album(
        "pile", [list(rng.choice(PEOPLE[:6], rng.integers(2, 5), replace=False)) for _ in range(10)]
    )
    run("cluster", "pile", "--sort-into", "groups")
    trial = eigenfaces.train("groups")
    for group in trial.people:
        person = shown(next(entry for entry in trial.faces.entries if entry.person == group))
        shutil.copytree(Path("groups", group), Path("faces", person), dirs_exist_ok=True)
    model = eigenfaces.train("faces")
    assert len(model.faces) >= 25
    assert all(shown(entry) == entry.person for entry in model.faces.entries)
    assert not model.notes.skipped
    for sheet in Path("faces").glob("*/_faces-*.png"):
        sheet.unlink()
    without = eigenfaces.train("faces").faces.entries
    assert sum(shown(entry) == entry.person for entry in without) >= 0.9 * len(model.faces)


def test_a_child_who_is_always_beside_a_parent():
    album("faces/child", [["s5", "s6"], ["s6", "s5"], ["s6", "s5"], ["s5", "s6"]])
    album("faces/parent", [["s10", "s6"], ["s6", "s11"], ["s6", "s12"]])
    model = eigenfaces.train("faces")
    assert {(entry.person, shown(entry)) for entry in model.faces.entries} == {
        ("child", "s5"),
        ("parent", "s6"),
    }
    assert sorted(match.person for match in model.identify(together(["s5", "s6"], 9))) == [
        "child",
        "parent",
    ]


def test_if_it_cannot_be_told_the_photos_are_skipped_and_named():
    album("faces/who", [["s5", "s6"], ["s6", "s5"], ["s6", "s5"]])
    put("faces/other/1.png", face("s10", 1))
    model = eigenfaces.train("faces")
    assert model.people == {"other": 1}
    assert sorted(Path(skip.file).name for skip in model.notes.skipped) == sorted(
        os.listdir("faces/who")
    )
    assert "cannot tell which" in model.notes.skipped[0].reason


def test_evaluate_tests_the_face_that_a_sheet_shows(run, run_json):
    album("pile", [["s5", "s6"], ["s6", "s10"], ["s10", "s5"]] * 3)
    run("cluster", "pile", "--sort-into", "groups")
    found = run_json("evaluate", "groups", "--folds", 3)
    assert found["probes"] >= 15
    assert (found["rank1"], found["misnamed"]) == (1, 0)


def test_evaluate_leaves_out_what_it_cannot_judge(run):
    for person, other in (("s5", "s6"), ("s6", "s5")):
        for number in (5, 6, 7):
            put(f"faces/{person}/alone-{number}.png", face(person, number))
        album(f"faces/{person}", [[other, person], [person, other]])
    Path("faces/s5/cut.jpg").write_text("no photo")
    result = eigenfaces.evaluate("faces", eigenfaces.Plan(folds=3))
    assert [result.summary[field] for field in ("probes", "rank1", "no_face")] == [6, 1, 0]
    assert any("several faces" in text and ": 4," in text for text in result.notes.notices)
