import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import pair_confusion_matrix
from support import PEOPLE, SAMPLES, STRANGERS, face, gallery, listing, photo, put, scene

import eigenfaces
from eigenfaces.inputs.folder_names import folder_names, person_of


def test_sort_into(saved, run):
    put("pile/a/x.png", photo("s5", 9))
    put("pile/b/x.png", photo("s5", 2))
    put("pile/pair.png", scene((face("s5", 1), 200, 300), (face("s6", 1), 600, 300)))
    put("pile/who.png", STRANGERS[0])
    put("pile/wall.png", Image.new("L", (50, 50)))
    put("pile/out/s5/x.png", photo("s10", 1))
    before = listing("pile")
    run("identify", "pile", "--sort-into", "pile/out")
    after = listing("pile")
    assert after.items() >= before.items()
    assert sorted(after.keys() - before.keys()) == [
        "out/_no-face/wall.png",
        "out/_unknown/who.png",
        "out/s10/x.png",
        "out/s5/pair.png",
        "out/s5/x (2).png",
        "out/s5/x (3).png",
        "out/s6/pair.png",
    ]
    run("identify", "pile", "--sort-into", "pile/out")
    assert listing("pile") == after


def test_no_name_leads_outside(run):
    names = ["../up", "..", "/abs", "_unknown", "<b>x", "x" * 400]
    eigenfaces.train(dict(zip(names, gallery(PEOPLE[:6]).values(), strict=True))).save(
        "model.eigenfaces"
    )
    run("identify", *(photo(person, 1) for person in PEOPLE[:6]), "--sort-into", "deep/out")
    assert os.listdir("deep") == ["out"]
    made = os.listdir("deep/out")
    assert len(made) == len(listing("deep/out")) == 6
    assert "_unknown" not in made


@given(st.lists(st.text("./\\_%2EFaA?\0", min_size=1, max_size=4), unique=True, min_size=20))
def test_folder_names_are_single_visible_and_distinct(names):
    made = list(folder_names(names).values())
    assert len(set(map(str.lower, made))) == len(names)
    assert all(Path(name).name == name and name[0] not in "._" for name in made)
    assert list(map(person_of, made)) == names


@pytest.mark.parametrize("folder", ["a%20b", "100%", "Ann~1", "Ann~0000abcd", "%41", "Who?%3F"])
def test_a_folder_that_sorting_did_not_name_keeps_its_name(folder):
    assert person_of(folder) == folder


@pytest.mark.parametrize("options", [[], ["--names", "parent"]])
def test_training_on_sorted_folders_gives_the_names_back(options, run, run_json):
    names = ["John Jr.", 'Jo "JJ" Doe', "AC/DC", "Bob", "bob", "_x", "Con"]
    source = dict(zip(names, gallery(PEOPLE[:7]).values(), strict=True))
    eigenfaces.train(source).save("model.eigenfaces")
    run("identify", *(photo(person, 1) for person in PEOPLE[:7]), "--sort-into", "sorted")
    assert run_json("train", "sorted", *options)["people"] == dict.fromkeys(names, 1)


def test_cluster_finds_the_people_in_any_order():
    files = [photo(person, number) for person in PEOPLE for number in range(1, 11)]
    groups = [row.group for row in eigenfaces.cluster(files)]
    labels = [group or -index for index, group in enumerate(groups)]
    (_, wrong), (missed, right) = pair_confusion_matrix(np.repeat(range(10), 10), labels)
    assert 2 * right / (2 * right + wrong + missed) > 0.85
    assert [row.group for row in eigenfaces.cluster(files[::-1])] == groups[::-1]


def test_cluster_of_one_person_and_of_strangers():
    assert {row.group for row in eigenfaces.cluster(SAMPLES / "s5")} == {1}
    assert {row.group for row in eigenfaces.cluster(STRANGERS)} == {None}
    assert eigenfaces.cluster(STRANGERS[0])[0].status == "alone"


def test_renamed_clusters_are_a_training_folder(run, run_json):
    blank = put("wall.png", Image.new("L", (50, 50)))
    pile = [SAMPLES / "s5", *(photo("s6", n) for n in (1, 2, 3)), STRANGERS[0], blank]
    rows = run_json("cluster", *pile, "--sort-into", "faces")
    assert [row["group"] for row in rows] == [1] * 8 + [2] * 3 + [None] * 2
    os.rename("faces/group-01", "faces/alice")
    os.rename("faces/group-02", "faces/bob")
    assert run_json("train", "faces")["people"] == {"alice": 8, "bob": 3}
