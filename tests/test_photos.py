import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support import SCENES, face, photo, process

from eigenfaces import PhotoError
from eigenfaces.inputs.photos import read

PIXELS = np.asarray(face())
# What is stored for each EXIF orientation, so that the upright photo is the original.
STORED = dict(enumerate([None, 0, 3, 1, 5, 2, 6, 4], 1))


def error_of(source):
    return np.abs(np.asarray(read(source).gray, int) - PIXELS).mean()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("name", ["subject01.sad", "a.png", "A.JPG"])
def test_formats_are_read_by_content(form, name, model):
    face().save(name, form, **({"quality": 95} if form in ("JPEG", "WEBP", "AVIF") else {}))
    assert error_of(name) < 2
    assert model.identify(".")[0].person == "s5"


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "CMYK", "P"])
def test_color_modes(mode):
    face().convert(mode).save("a.tif")
    assert error_of("a.tif") == error_of(face().convert(mode)) == 0


def test_hidden_pixels_do_not_count():
    alpha = np.full_like(PIXELS, 255)
    alpha[:, :10] = 0
    under = [np.dstack([np.where(alpha, PIXELS, hidden)] * 3 + [alpha]) for hidden in (0, 255)]
    assert read(under[0]).gray.tobytes() == read(under[1]).gray.tobytes()


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (PIXELS.astype("u2") * 257, "a.png"),
        (PIXELS.astype("u2") * 257, "a.pgm"),
        (PIXELS.astype("u2") * 16, "a.png"),
        (PIXELS.astype(">u2") * 256, "a.tif"),
        (PIXELS.astype("i4"), "a.tif"),
        ((PIXELS / 255).astype("f4"), "a.tif"),
        (PIXELS.astype("f4"), "a.tif"),
    ],
)
def test_deep_and_float_pixels(values, name):
    Image.fromarray(values).save(name)
    assert error_of(name) == error_of(values) < 1


@pytest.mark.parametrize(
    "values", [PIXELS / 127.5 - 1, (PIXELS - PIXELS.mean()) / PIXELS.std(), PIXELS - np.int16(128)]
)
def test_centered_pixels_keep_their_dark_half(values):
    assert np.corrcoef(np.ravel(read(values).gray), PIXELS.ravel())[0, 1] > 0.999


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_exif_orientation(orientation, name):
    exif = Image.Exif()
    exif[274] = orientation
    turned = face() if orientation == 1 else face().transpose(STORED[orientation])
    turned.save(name, exif=exif, **({} if name == "a.tif" else {"quality": 95}))
    assert error_of(name) < 2
    assert read(name).full_size == (92, 112)


@pytest.mark.parametrize("size", [(920, 1120), (46, 56), (100, 112), (2760, 3360)])
def test_crops_of_any_size(size, either):
    (match,) = either.identify(face("s5", 1).resize(size))
    assert (match.person, match.box) == ("s5", (0, 0, *size))


def test_paths_images_and_arrays_agree(model):
    forms = [photo("s5", 9), str(photo("s5", 9)), face(), PIXELS, np.dstack([PIXELS] * 3) / 255]
    assert len({(m.person, m.distance) for m in model.identify(forms)}) == 1
    assert len(model.identify(np.stack([PIXELS] * 2))) == 2


def test_a_200_megapixel_photo_is_read(saved, monkeypatch):
    Image.new("L", (16320, 12240), 90).save("huge.jpg")
    assert process("identify", "huge.jpg").stdout == "huge.jpg: no-face\n"
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    picture = read("huge.jpg")
    assert picture.full_size == (16320, 12240)
    assert max(picture.gray.size) < 2000


def test_past_the_limit_is_refused_from_its_header():
    face().save("a.png")
    data = Path("a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 20000, 20000) + data[24:29]
    Path("a.png").write_bytes(
        data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    )
    with pytest.raises(PhotoError, match="250 megapixels"):
        read("a.png")


def test_heic_with_and_without_the_extra(model, monkeypatch):
    pillow_heif.from_pillow(face().convert("RGB")).save("a.heic", quality=95)
    assert model.identify("a.heic")[0].person == "s5"
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert 'pip install ".[heic]"' in model.identify("a.heic")[0].error


def test_bad_photos_in_a_batch_give_error_rows(saved, run_json):
    face().save("cut.jpg")
    Path("cut.jpg").write_bytes(Path("cut.jpg").read_bytes()[:900])
    Path("empty.png").touch()
    Path("script.jpg").write_text("%!PS-Adobe-3.0 EPSF-3.0\n")
    bad = ["cut.jpg", "empty.png", "script.jpg", "missing.png"]
    rows = run_json("identify", *bad, photo("s5", 9), code=3)
    assert [row["status"] for row in rows] == ["error"] * 4 + ["match"]
    causes = ["cut short", "empty", "not a picture", "No such file"]
    assert all(cause in row["error"] for cause, row in zip(causes, rows, strict=False))
    assert run_json("identify", "missing.png", code=1)[0]["status"] == "error"


@pytest.mark.parametrize("values", [np.zeros(5), np.zeros((0, 3)), np.array([["a"]])])
def test_arrays_that_are_no_photo(values):
    with pytest.raises(PhotoError, match="no photo"):
        read(values)


@pytest.mark.parametrize("size", [(92, 112), (400, 300), (1, 1), (3000, 2)])
def test_no_face_is_never_a_name(size, either):
    noise = np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)
    scenes = [Image.open(SCENES / name).resize(size) for name in ("rocket.jpg", "brick.png")]
    pictures = [noise, noise // 60, Image.new("L", size), Image.new("L", size, 255), *scenes]
    assert {match.status for match in either.identify(pictures)} == {"no-face"}


def test_dark_is_not_blank(model):
    assert model.identify(PIXELS // 12)[0].person == "s5"
