from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import PEOPLE, SCENES, face, gallery, middle, photo, put, scene

import eigenfaces
from eigenfaces.core.geometry import Pose

steps = st.tuples(*[st.floats(-1, 1)] * 4)


@given(steps, steps)
def test_step_to_undoes_moved(first, second):
    pose = Pose(10 + 20j, 5).moved(first)
    assert pose.step_to(pose.moved(second)) == pytest.approx(second, abs=1e-9)


def test_a_pasted_face_matches_a_gallery_of_crops(either):
    (match,) = either.identify(scene((face("s6", 1), 500, 250)))
    assert match.candidate == "s6"
    assert np.abs(middle(match.box) - (500, 258)).max() < 15


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_a_crop_matches_a_gallery_of_whole_photos_and_crops(method):
    source = {p: [scene((face(p, n), 300, 300)) for n in (1, 2)] + [face(p, 3)] for p in PEOPLE[:4]}
    mixed = eigenfaces.train(source, method=method)
    assert mixed.people == dict.fromkeys(PEOPLE[:4], 3)
    assert [mixed.identify(face(person, 1))[0].candidate for person in source] == list(source)


def test_tight_crops_keep_their_framing_and_whole_photos_are_cut_to_it(model):
    middles = model.faces.pixels[:, 12:68, 4:52].reshape(10, 8, 56, 48)
    tight = eigenfaces.train(dict(zip(PEOPLE, middles, strict=True)))
    assert tight.recipe.crop_size == (48, 56)
    scenes = [scene((face(person, 9), 300, 300)) for person in PEOPLE]
    assert [match.candidate for match in tight.identify(scenes)] == PEOPLE


@pytest.mark.parametrize(("zoom", "tilt"), [(1, 0), (1.5, 20), (1.5, -20), (4, 0)])
def test_sizes_and_tilts(zoom, tilt, model):
    (match,) = model.identify(scene((face("s5", 1), 400, 300), zoom=zoom, tilt=tilt))
    assert match.person == "s5"


def test_two_faces_in_a_large_sideways_photo(saved, run_json):
    placed = (face("s5", 9), 800, 1500), (face("s6", 9), 2300, 1400)
    exif = Image.Exif()
    exif[274] = 6
    scene(*placed, size=(4000, 3000), zoom=2.6).rotate(90, expand=True).save("a.jpg", exif=exif)
    rows = run_json("identify", "a.jpg", "--annotate", "marked")
    assert [(row["face"], row["person"]) for row in rows] == [(1, "s6"), (2, "s5")]
    marked = Image.open("marked/a.jpg")
    assert marked.size == (4000, 3000)
    assert 274 not in marked.getexif()
    for row, (_, x, y) in zip(rows, placed[::-1], strict=True):
        assert np.abs(middle(row["box"]) - (x, y)).max() < 60
        red, green, _ = marked.getpixel((row["box"][0] + 3, y))
        assert green > red + 50


def test_annotating_replaces_only_its_own_copies(saved, run):
    put("a/x.png", photo("s5", 9))
    put("b/x.png", photo("s6", 9))
    for _ in range(2):
        run("identify", "a/x.png", "b/x.png", "--annotate", "a")
    assert sorted(path.name for path in Path("a").iterdir()) == ["x (2).png", "x (3).png", "x.png"]
    assert Path("a/x.png").read_bytes() == photo("s5", 9).read_bytes()


def test_sample_pictures(model):
    names = ["chelsea.png", "coffee.png", "coins.png", "motorcycle_right.png", "astronaut.png"]
    statuses = [match.status for match in model.identify([SCENES / name for name in names])]
    assert statuses == ["no-face"] * 4 + ["unknown"]


def test_training_takes_the_named_person_from_a_pair():
    pair = scene((face("s6", 1), 400, 300), (face("s5", 4), 130, 200))
    known = eigenfaces.train({"a": [*gallery(["s5"], [1, 2])["s5"], pair]})
    assert "used the one most like a" in known.notes.notices[0]
    assert known.identify(photo("s6", 1))[0].status == "unknown"
    assert "most prominent" in eigenfaces.train({"a": pair}).notes.notices[0]


def test_detect_never_does_not_search(model):
    (match,) = model.identify(scene((face(), 500, 250)), detect="never")
    assert (match.status, match.box) == ("unknown", (0, 0, 800, 600))


def test_verify_rates():
    same = [eigenfaces.verify(photo(person, 1), photo(person, 2)).same for person in PEOPLE]
    other = [eigenfaces.verify(photo(a, 1), photo(b, 1)).same for a, b in combinations(PEOPLE, 2)]
    assert sum(same) >= 7
    assert sum(other) <= 1


def test_verify_command(saved, run, run_json):
    whole = put("whole.png", scene((face("s5", 2), 300, 300)))
    verdict = run_json("verify", photo("s5", 1), whole)
    assert verdict["same"]
    assert (
        run_json("verify", whole, photo("s5", 1), "--model", saved)["distance"]
        == verdict["distance"]
    )
    assert "different" in run("verify", photo("s5", 1), photo("s6", 1), code=4).stdout
    assert "no face" in run("verify", whole, SCENES / "brick.png", code=1).stderr
