"""Photos and folders as cameras, editors and file servers leave them."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import face, folders, listing, photo, put, scene

import eigenfaces

ORIENTATION_6 = struct.pack("<HHIHH", 274, 3, 1, 6, 0)
ODD_TAGS = {
    "a float Make": struct.pack("<HHIf", 271, 11, 1, 1.5),
    "a text XResolution": struct.pack("<HHI4s", 282, 2, 3, b"72"),
}


def exif(*entries):
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + b"".join(entries) + bytes(4)


def jpeg(image, **options):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
@pytest.mark.parametrize("tag", ODD_TAGS)
def test_an_odd_tag_beside_the_orientation(tag, ending, model):
    stored = face().transpose(Image.Transpose.ROTATE_90)
    stored.save(f"odd.{ending}", exif=exif(ODD_TAGS[tag], ORIENTATION_6))
    for match in model.identify([f"odd.{ending}", Image.open(f"odd.{ending}")]):
        assert (match.person, match.box) == ("s5", (0, 0, 92, 112))


@pytest.mark.parametrize("ending", ["png", "webp"])
def test_exif_that_cannot_be_read(ending, model):
    face().save(f"odd.{ending}", exif=b"Exif\0\0no TIFF header here")
    assert model.identify(f"odd.{ending}")[0].person == "s5"


def test_no_error_of_a_decoder_ends_a_batch(model, monkeypatch):
    def fail(_):
        raise AssertionError("odd")

    face().save("a.bmp")
    monkeypatch.setattr("PIL.BmpImagePlugin.BmpImageFile.load", fail)
    assert [row.status for row in model.identify(["a.bmp", photo("s5", 9)])] == ["error", "match"]


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_without_its_closing_mark(options, model):
    whole = jpeg(scene((face(), 300, 300)).convert("RGB"), **options)
    cuts = [0, 1, 2, 3, 40, 1000, len(whole) // 2, len(whole) - whole.rfind(b"\xff\xd3")]
    cuts = cuts if "restart_marker_rows" in options else cuts[:-1]
    for cut in cuts:
        Path(f"{cut}.jpg").write_bytes(whole[: len(whole) - cut])
    rows = dict(zip(cuts, model.identify([f"{cut}.jpg" for cut in cuts]), strict=True))
    assert rows[0].distance == rows[1].distance == rows[2].distance is not None
    assert {rows[cut].status for cut in cuts if cut > 3} == {"error"}


@pytest.mark.parametrize(
    "clutter",
    ["@eaDir", "#recycle", "#snapshot", "@Recycle", "$RECYCLE.BIN", "lost+found", "My.lrdata"],
)
def test_a_file_servers_folders_are_passed_over(clutter, run_json):
    folders("faces", {"ann": "s5", "@bob": "s6"})
    put(f"faces/ann/{clutter}/1.png/thumb.png", photo("s5", 5))
    put(f"faces/{clutter}/old.png", photo("s10", 1))
    assert run_json("train", "faces")["people"] == {"@bob": 3, "ann": 3}
    assert len(run_json("identify", "faces")) == 6


def raw_file(path, **options):
    """As most cameras write it: a TIFF whose first picture is a thumbnail."""
    face().save(path, "TIFF", **options)
    return path


@pytest.mark.parametrize("command", ["train", "identify", "cluster", "enroll new", "evaluate"])
def test_raw_files_and_videos_are_counted_in_one_notice(command, saved, run):
    folders("faces", {"ann": "s5", "bob": "s6"})
    for name in ("a.NEF", "b.dng"):
        raw_file(f"faces/bob/{name}")
    Path("faces/bob/c.MOV").write_bytes(b"\0\0\0\x14ftypqt  ")
    Path("faces/bob/c.THM").write_bytes(jpeg(face()))
    result = run(*command.split(), "faces")
    assert result.stderr.count("Passed over 2 raw files and 1 video") == 1
    assert not any(name in result.stdout for name in ("NEF", "dng", "THM"))


def test_a_raw_file_is_never_judged_by_its_thumbnail(model):
    rows = model.identify([raw_file("a.nef"), raw_file("renamed.tif", tiffinfo={254: 1})])
    assert all("raw file" in row.error for row in rows)


@pytest.mark.parametrize("command", ["identify", "cluster"])
def test_sorting_keeps_what_it_cannot_read(command, saved, run):
    put("pile/good.png", photo("s5", 9))
    Path("pile/bad.jpg").write_bytes(jpeg(face())[:900])
    result = run(command, "pile", "missing.png", "--sort-into", "out", code=3)
    assert listing("out/_unreadable") == {"bad.jpg": Path("pile/bad.jpg").read_bytes()}
    assert "Did not sort missing.png" in result.stderr


def test_one_unloaded_image_twice(model):
    scene((face(), 300, 300), size=(1200, 900)).save("whole.png")
    for _ in range(6):
        image = Image.open("whole.png")
        first, second = model.identify([image, image])
        assert first == second
        assert first.person == "s5"


def test_a_list_with_paths_from_the_working_folder(run_json):
    folders("data/at", {"s1": "s5", "s2": "s6"})
    put("lists/data/at/s2/1.png", photo("s10", 1))
    Path("lists/at.csv").write_text("data/at/s1/1.png;0\ndata/at/s2/1.png;1\n")
    run_json("train", "lists/at.csv")
    photos = [entry.photo for entry in eigenfaces.load("model.eigenfaces").faces.entries]
    assert list(map(Path, photos)) == [Path("data/at/s1/1.png"), Path("lists/data/at/s2/1.png")]


def test_a_crowd_past_the_limit_is_an_error_row(model, monkeypatch):
    """Release 0.1.0 had no such limit."""
    monkeypatch.setattr("eigenfaces.finding.scenes.MAX_FACES_IN_PHOTO", 5)
    crowd = Image.fromarray(np.tile(np.pad(face(), 20, "edge"), (2, 4)))
    refused, after = model.identify([crowd, photo("s5", 9)])
    assert "limit of 5 faces" in refused.error
    assert after.person == "s5"
