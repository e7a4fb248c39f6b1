import os
import shutil
from pathlib import Path

import pytest
from PIL import Image
from support import AWKWARD_NAMES, PEOPLE, folders, photo, put

import eigenfaces
from eigenfaces.inputs.sources import gather

TWO = {"alice": "s5", "bob": "s6"}


def people_in(*files, source="faces", names=None):
    for file in files:
        put(f"faces/{file}", photo("s5", 1))
    return sorted(labeled.person for labeled in gather(source, names, 99)[0])


def test_a_folder_that_seems_sorted_is_one_person_on_request():
    assert people_in("al/1.jpg", "bo/al/1.jpg") == ["al"]
    assert people_in(names="folder") == ["al", "bo"]


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (["alice/1.jpg", "alice/old/1.jpg", "bob/x/y/1.jpg"], ["alice", "alice", "bob"]),
        (["faces/alice/1.jpg", "faces/bob/1.jpg"], ["alice", "bob"]),
        (["al/1.jpg", "bo/1.jpg", "backup/al/1.jpg", "backup/bo/1.jpg"], ["al", "bo"]),
        (["al/1.jpg", "bo/group-01/1.jpg", "bo/group-07/1.jpg"], ["al", "bo", "bo"]),
        (["al/1.jpg", "bo/2019/1.jpg", "bo/al/1.jpg"], ["al", "bo", "bo"]),
        (["al/1.jpg", "bo/1.jpg", "bo/al/1.jpg", "bo/_unknown/1.jpg"], ["al", "bo", "bo"]),
        (["alice/_DSC1.jpg", "_unknown/1.jpg", ".trash/1.jpg"], ["alice"]),
        (["alice_01.jpg", "alice-2.JPG", "bob.png"], ["alice", "alice", "bob"]),
        (["Alice Smith (2).jpg", "Alice Smith.jpg", "R2D2.jpg"], ["Alice Smith"] * 2 + ["R2D2"]),
        (["subject01.sad", "subject01.happy", "subject02.sad"], ["subject01"] * 2 + ["subject02"]),
        (["007_1.png", "007_2.png", "7_1.png"], ["007", "007", "7"]),
        (["Imogen_1.png", "Picard 2.png"], ["Imogen", "Picard"]),
    ],
)
def test_layouts(files, people):
    assert people_in(*files) == people


def test_camera_names_stand_for_themselves():
    stems = ["12", "2024-05-06 10.11.12", "DSC00012", "IMG_0001", "IMG_0002", "PXL_20240506_1011"]
    stems += ["image (3)", "photo"]
    assert people_in(*(f"{stem}.jpg" for stem in stems)) == stems
    assert "stands for itself" in gather("faces", None, 99)[1].notices[0]


@pytest.mark.parametrize(
    ("files", "choices"),
    [
        (
            ["person_1.jpg", "person_2.jpg"],
            {"file": ["person_1", "person_2"], "parent": ["faces"] * 2},
        ),
        (["train/a/1.jpg", "test/b/1.jpg"], {"folder": ["test", "train"], "parent": ["a", "b"]}),
        (["al/2020/1.jpg", "al/2021/1.jpg"], {"folder": ["al", "al"], "parent": ["2020", "2021"]}),
    ],
)
def test_ambiguous_layouts_name_the_choices(files, choices):
    with pytest.raises(eigenfaces.SourceError) as error:
        people_in(*files)
    for names, people in choices.items():
        assert f"--names {names}" in str(error.value)
        assert people_in(names=names) == people


def test_clutter_changes_nothing():
    folders("faces", TWO)
    eigenfaces.train("faces").save("clean")
    for name in (".DS_Store", "._1.jpg", "Thumbs.db", "README", "a.info", "WS_FTP.LOG"):
        Path("faces", name).write_text("BMW P5 clutter")
        Path("faces/alice", name).write_text("P1x")
    os.symlink("..", "faces/alice/up")
    os.symlink("self", "faces/bob/self")
    cluttered = eigenfaces.train("faces")
    cluttered.save("cluttered")
    assert Path("clean").read_bytes() == Path("cluttered").read_bytes()
    assert cluttered.notes == ((), ())


@pytest.mark.parametrize(
    "text",
    [
        "faces/alice/1.png;0\nfaces/bob/1.png;Doe, Jane\n",
        "\ufeffpath;label\r\nfaces\\alice\\1.png;0\r\n\r\n;\r\nfaces\\bob\\1.png;Doe, Jane\r\n",
        'My list\nName,Note,File\n0,,faces/alice/1.png\n"Doe, Jane",x,./faces/bob/1.png',
        "# comment\nfaces/alice/1.png\t0\nfaces/bob/1.png\t Doe, Jane \n",
    ],
)
def test_list_files(text):
    folders("sets/faces", TWO)
    Path("sets/list.csv").write_bytes(text.encode())
    found = [
        (labeled.person, Path(labeled.photo)) for labeled in gather("sets/list.csv", None, 99)[0]
    ]
    assert found == [
        ("0", Path("sets/faces/alice/1.png")),
        ("Doe, Jane", Path("sets/faces/bob/1.png")),
    ]


def test_list_errors_give_the_line(run):
    folders("faces", TWO)
    Path("list.csv").write_text("faces/alice/1.png;a\nfaces/bob/1.png\n")
    assert "line 2" in run("train", "list.csv", code=1).stderr
    Path("list.csv").write_text("faces/alice/1.png,a\nfaces/bob/1.png,Doe, Jane\nfaces/bob/2.png,b")
    assert "line 2" in run("train", "list.csv", code=1).stderr
    Path("list.csv").write_text("faces/alice/1.png;a\nfaces/bob/1.png;b\ngone.png;b\n")
    assert "line 3" in run("train", "list.csv", code=3).stderr


def test_awkward_names_stay_text(run, run_json):
    names = dict(zip(AWKWARD_NAMES, PEOPLE, strict=True))
    run("train", folders("faces", names))
    assert run_json("info")["people"] == dict.fromkeys(names, 3)
    probes = [photo(person, 1) for person in PEOPLE]
    assert [row["person"] for row in run_json("identify", *probes)] == AWKWARD_NAMES
    table = run("identify", *probes, "--format", "csv").stdout
    assert all(cell in table for cell in (",'=1+1,", ',"Doe, Jane",', ",007,", ",''quoted,"))


def test_a_name_that_is_not_utf8(run, run_json):
    name = os.fsdecode(b"Jos\xe9")
    try:
        folders("faces", {name: "s5", "bob": "s6"})
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only valid names")
    run("train", "faces")
    assert run_json("identify", f"faces/{name}/1.png")[0]["person"] == name
    assert "Jos\\udce9" in run("identify", "faces", "--format", "csv").stdout_bytes.decode()


def test_skipped_photos_are_named(run):
    folders("faces", TWO)
    put("faces/alice/wall.png", Image.new("L", (92, 112), 90))
    put("faces/loose.png", photo("s10", 1))
    notices = run("train", "faces").stderr
    assert "wall.png: no face" in notices
    assert "loose.png: not in a person's folder" in notices
    Path("faces/bob/broken.jpg").touch()
    assert "broken.jpg: the file is empty" in run("train", "faces", code=3).stderr


def test_the_model_alone_is_enough(run, run_json):
    run("train", folders("faces", TWO))
    shutil.rmtree("faces")
    run("show-components")
    assert run_json("identify", photo("s5", 4))[0]["person"] == "alice"


def test_missing_and_empty_sources(run):
    assert "does not exist" in run("train", "nowhere", code=1).stderr
    assert "No photos" in run("train", ".", code=1).stderr
