"""Face tags to and from photo managers, with ExifTool as the outside reader and writer."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import STRANGERS, face, middle, photo, put, scene
from test_review_requests import Review, people

import eigenfaces
from eigenfaces.inputs.photos import Header
from eigenfaces.inputs.tags import Region, tags_of

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool on PATH")
FLIP = Image.Transpose
# What turns an upright picture into the stored one, for each EXIF orientation.
STORING = [None, FLIP.FLIP_LEFT_RIGHT, FLIP.ROTATE_180, FLIP.FLIP_TOP_BOTTOM, FLIP.TRANSPOSE]
STORING += [FLIP.ROTATE_90, FLIP.TRANSVERSE, FLIP.ROTATE_270]
MWG = 'xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#"'


def packet(body):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"{body}</r:RDF></x:xmpmeta>"
    )


def as_adobe(*regions):
    """In attribute form, with unusual prefixes, a line break in an attribute, and a keyword."""
    items = "".join(
        f'<r:li><r:Description m:Name="{name}" m:Type="Face">'
        f'<m:Area a:x="{x}" a:y="{y}" a:w="0.13" a:h="0.2"/>'
        "</r:Description></r:li>"
        for name, x, y in regions
    )
    return packet(
        f'<r:Description r:about="" {MWG} xmlns:p="http://ns.adobe.com/photoshop/1.0/" '
        'xmlns:d="http://purl.org/dc/elements/1.1/" p:Headline="two&#xA;lines" '
        'p:DateCreated="2020-01-02T03:04:05+01:00">'
        "<d:subject><r:Bag><r:li>s5</r:li></r:Bag></d:subject>"
        f'<m:Regions r:parseType="Resource"><m:RegionList>'
        f"<r:Bag>{items}</r:Bag></m:RegionList></m:Regions>"
        "</r:Description>"
    )


AS_MICROSOFT = packet(
    '<r:Description xmlns:MP="http://ns.microsoft.com/photo/1.2/" '
    'xmlns:I="http://ns.microsoft.com/photo/1.2/t/RegionInfo#" xmlns:R="http://ns.microsoft.com/photo/1.2/t/Region#">'
    '<MP:RegionInfo r:parseType="Resource"><I:Regions><r:Bag>'
    '<r:li R:PersonDisplayName="Zoë" R:Rectangle="0.18, 0.25, 0.14, 0.2"/>'
    "</r:Bag></I:Regions></MP:RegionInfo></r:Description>"
)


def pair(path="pile/pair.jpg", **options):
    """s5 at (200, 200) and s6 at (600, 400), in 800 x 600."""
    Path(path).parent.mkdir(exist_ok=True)
    scene((face("s5", 9), 200, 200), (face("s6", 9), 600, 400)).save(path, **options)
    return path


def exiftool(file):
    line = ["exiftool", "-json", "-struct", "-n", "-XMP:all", str(file)]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)[0]


def named(file):
    return {tag.name: tuple(np.round(middle(tag.box) / 200)) for tag in tags_of(file)}


@needs_exiftool
@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("ending", ["jpg", "tif"])
def test_exiftool_finds_our_region_on_the_stored_face(orientation, ending, saved, run):
    upright, spot = scene((face("s5", 9), 200, 150)), Image.new("L", (800, 600))
    spot.putpixel((200, 160), 255)
    turn, exif = STORING[orientation - 1], Image.Exif()
    stored, spot = (image if turn is None else image.transpose(turn) for image in (upright, spot))
    exif[274] = orientation
    stored.save(file := f"a.{ending}", exif=exif)
    before = Path(file).read_bytes()
    run("identify", file, "--xmp")
    read = exiftool(f"{file}.xmp")
    (region,) = read["RegionInfo"]["RegionList"]
    size = [read["RegionInfo"]["AppliedToDimensions"][side] for side in "WH"]
    assert (region["Name"], read["PersonInImage"], read["Subject"]) == ("s5", ["s5"], ["s5"])
    assert size == list(stored.size)
    assert np.multiply([region["Area"][side] for side in "XY"], size) == pytest.approx(
        spot.getbbox()[:2], abs=15
    )
    assert (named(file), Path(file).read_bytes()) == ({"s5": (1, 1)}, before)


@given(st.integers(1, 8), *[st.integers(1, 290)] * 4)
def test_a_box_comes_back_from_its_region(orientation, x, y, width, height):
    header = Header((800, 600), orientation)
    assert Region.around("a", (x, y, width, height), header).box(header) == (x, y, width, height)


@needs_exiftool
def test_a_sidecar_keeps_what_it_had_and_gets_back_to_it(saved, run):
    sidecar = Path(pair() + ".xmp")
    sidecar.write_text(as_adobe(("", 0.5, 0.1), ("Theirs", 0.25, 0.34)))
    sidecar.chmod(0o664)
    before = exiftool(sidecar)
    run("identify", "pile", "--xmp")
    after, written = exiftool(sidecar), sidecar.read_bytes()
    assert [region["Name"] for region in after["RegionInfo"]["RegionList"]] == ["s6", "", "Theirs"]
    assert (after["Subject"], after["Headline"], after["DateCreated"]) == (
        ["s5", "s6"],
        "two\nlines",
        before["DateCreated"],
    )
    assert "Changed 0 sidecars" in run("identify", "pile", "--xmp").stderr
    assert (sidecar.read_bytes(), sidecar.stat().st_mode & 0o777) == (written, 0o664)
    run("forget", "s6")
    run("identify", "pile", "--xmp")
    back = exiftool(sidecar)
    del back["RegionInfo"]["AppliedToDimensions"]
    assert back == before


def test_a_correction_takes_back_only_ours_and_unknown_faces_get_nothing(saved, run):
    put("pile/who.png", STRANGERS[0])
    file = pair()
    run("identify", "pile", "--xmp")
    run("rename", "s5", "<Ann & Co>")
    assert eigenfaces.write_xmp(eigenfaces.load(saved).identify("pile")) == [
        os.path.join("pile", "pair.jpg")
    ]
    assert named(file) == {"<Ann & Co>": (1, 1), "s6": (3, 2)}
    assert b"s5" not in Path(f"{file}.xmp").read_bytes()
    run("forget", "<Ann & Co>", "s6")
    run("identify", "pile", "--xmp")
    assert sorted(os.listdir("pile")) == ["pair.jpg", "who.png"]


def test_a_new_sidecar_starts_from_the_photos_own_tags(saved, run):
    file = pair(xmp=AS_MICROSOFT.encode())
    assert named(file) == {"Zoë": (1, 1)}
    for _ in range(2):
        run("identify", file, "--xmp")
        assert named(file) == {"Zoë": (1, 1), "s6": (3, 2)}


@pytest.mark.parametrize(
    "text",
    [
        as_adobe()[:-20],
        '<!DOCTYPE x [<!ENTITY a "b">]>' + as_adobe(),
        as_adobe() + " " * 5_000_000,
        packet("<a>" * 5000 + "</a>" * 5000),
        "<notes/>",
        "",
    ],
    ids=["cut", "entities", "oversized", "deep", "other", "empty"],
)
def test_a_bad_sidecar_is_named_and_left_alone(text, saved, run):
    sidecar = Path(pair() + ".xmp")
    sidecar.write_text(text)
    assert "pair.jpg.xmp" in run("identify", "pile", "--xmp", code=3).stderr
    assert "pair.jpg.xmp" in run("train", "pile", "--names", "tags", code=1).stderr
    assert sidecar.read_text() == text


def test_writing_and_then_training_gives_the_same_people_and_faces(saved, run, run_json):
    pair()
    put("pile/crop.png", photo("s10", 9))
    rows = run_json("identify", "pile", "--xmp")
    run("train", "pile", "--names", "tags", "--model", "again")
    learned = {
        (entry.person, entry.photo, entry.box) for entry in eigenfaces.load("again").faces.entries
    }
    assert learned == {(row["person"], row["file"], tuple(row["box"])) for row in rows}


def test_in_a_folder_a_tag_picks_the_face_and_unused_tags_are_told_of(run_json):
    os.mkdir("faces")
    pair("faces/bob/a.jpg")
    Path("faces/bob/a.xmp").write_text(as_adobe(("Ann", 0.25, 0.34), ("Bob", 0.75, 0.68)))
    put("faces/cy/1.png", photo("s10", 1))
    Path("faces/cy/1.png.xmp").write_text(as_adobe(("Cyrus", 0.5, 0.5)))
    (notice,) = run_json("train", "faces")["notices"]
    assert "--names tags" in notice
    bob = eigenfaces.load("model.eigenfaces").faces.entries[0]
    assert middle(bob.box) == pytest.approx((600, 400), abs=40)


def test_a_tagged_face_that_the_search_misses_is_learned():
    Path(pair() + ".xmp").write_text(as_adobe(("Ann", 0.25, 0.34), ("Cup", 0.6, 0.2)))
    model = eigenfaces.train("pile", names="tags", min_face=400)
    assert model.identify(photo("s5", 1))[0].person == "Ann"
    assert (model.people, len(model.notes.skipped)) == ({"Ann": 1}, 1)


def test_the_review_starts_from_tags_once_and_writes_its_own():
    file = pair(xmp=as_adobe(("Ann", 0.25, 0.34)).encode())
    review = Review()
    assert people() == {"Ann": 1}
    review.answer(
        "name", [n for n in review.faces("pair") if not review.collection.state(n).person], "Bob"
    )
    assert review.post("xmp").json["changed"] == 1
    assert named(file) == {"Ann": (1, 1), "Bob": (3, 2)}
    review.answer("reject", review.collection.people()["Ann"], "Ann")
    assert Review().collection.people().keys() == {"Bob"}


@pytest.mark.parametrize("link", [[], ["--link"]])
def test_sorting_carries_the_sidecar_and_can_link(link, saved, run):
    file = pair()
    for _ in range(2):
        run("identify", "pile", "--xmp", "--sort-into", "sorted", *link)
    assert sorted(os.listdir("sorted/s5")) == ["pair.jpg", "pair.jpg.xmp"]
    assert os.path.samefile(file, "sorted/s6/pair.jpg") == bool(link)
    assert named("sorted/s6/pair.jpg") == named(file)


def test_across_disks_a_link_is_symbolic(saved, run, monkeypatch):
    def elsewhere(*_):
        raise OSError(18, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", elsewhere)
    run("identify", pair(), "--sort-into", "sorted", "--link")
    assert Path("sorted/s5/pair.jpg").readlink() == Path("pile/pair.jpg").resolve()
