"""Faces in scenes that are harder than a crop on a plain ground."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from scipy.signal import correlate
from support import PEOPLE, SCENES, face, middle, photo, put

import eigenfaces
from eigenfaces.core.recipe import Recipe
from eigenfaces.finding import crops, network, proposals
from eigenfaces.finding.checks import CropGuess, filling_pose
from eigenfaces.finding.pyramid import Pyramid
from eigenfaces.loader import load_batch

BUSY = ["motorcycle_left.png", "rocket.jpg", "gravel.png", "chelsea.png"]


@cache
def ground(size, number=0):
    return Image.open(SCENES / BUSY[number]).convert("L").resize(size)


def group(size, placed, number=0):
    """Heads blended into a busy picture, each as (crop, x, y, width, tilt)."""
    picture = ground(size, number).copy()
    for crop, x, y, width, tilt in placed:
        mask = Image.new("L", crop.size)
        ImageDraw.Draw(mask).ellipse((1, -6, 90, 114), 255)
        head = Image.merge("LA", [crop, mask.filter(ImageFilter.GaussianBlur(2))])
        head = head.resize((width, round(width * 112 / 92)), Image.Resampling.LANCZOS)
        head = head.rotate(tilt, Image.Resampling.BICUBIC, expand=True)
        picture.paste(head, (x - head.width // 2, y - head.height // 2), head)
    return picture


def rows_of(size, width):
    crops_ = [face(person, number) for number in (1, 9) for person in PEOPLE]
    places = [
        (size[0] * (2 * (n % 5) + 1) // 10, size[1] * (2 * (n // 5) + 1) // 8) for n in range(20)
    ]
    return [(crop, *place, width, 0) for crop, place in zip(crops_, places, strict=True)]


def found(picture, **recipe):
    return load_batch([picture], Recipe(**recipe))[0].faces


def hits(faces, placed):
    """How many of the placed heads have a box, and how many boxes fit none."""
    near = [
        [np.abs(middle(one.box) - (x, y)).max() < width / 2 for one in faces]
        for _, x, y, width, _ in placed
    ]
    return np.any(near, axis=1).sum(), len(faces) - np.any(near, axis=0).sum()


@pytest.mark.parametrize(
    ("size", "width"),
    [
        ((1600, 1200), 60),
        ((1600, 1200), 85),
        ((1600, 1200), 150),
        ((4000, 3000), 120),
        ((1000, 750), 40),
    ],
)
def test_twenty_heads_in_rows(size, width):
    placed = rows_of(size, width)
    right, extra = hits(found(group(size, placed, width % 4)), placed)
    assert right == 20
    assert extra <= 1


def painted(gray, *boxes):
    def paint(crop):
        crop = crop.copy()
        for box in boxes:
            ImageDraw.Draw(crop).rounded_rectangle(box, 6, gray)
        return crop

    return paint


HARDSHIPS = {
    "blur": lambda crop: crop.filter(ImageFilter.GaussianBlur(3.5)),
    "backlight": lambda crop: ImageEnhance.Brightness(crop).enhance(0.2),
    "sunglasses": painted(15, (17, 44, 42, 60), (50, 44, 75, 60)),
    "covered mouth": painted(215, (22, 72, 70, 104)),
}


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_hard_faces(hardship):
    placed = [(HARDSHIPS[hardship](crop), *rest) for crop, *rest in rows_of((1000, 750), 80)]
    right, extra = hits(found(group((1000, 750), placed)), placed)
    assert right >= 17
    assert extra == 0


@given(st.integers(24, 150), st.integers(-30, 30), st.integers(100, 400), st.sampled_from(PEOPLE))
def test_any_size_and_tilt_in_a_small_photo(width, tilt, x, person):
    placed = [(face(person, 1), x, 190, width, tilt)]
    assert hits(found(group((500, 380), placed)), placed) == (1, 0)


def test_a_face_is_found_alike_whatever_else_is_in_the_picture():
    small, large = (face("s6", 1), 900, 650, 48, 10), (face("s5", 1), 300, 300, 330, 0)
    (alone,) = found(group((1000, 750), [small]))
    _, beside = found(group((1000, 750), [small, large]))
    assert alone.box == beside.box
    assert np.abs(alone.pixels.astype(int) - beside.pixels).max() <= 1


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("width", [100, 400])
def test_a_scan_on_its_side_is_recognized_in_its_own_coordinates(angle, width, model):
    scan = group((1000, 750), [(face("s6", 9), 300, 300, width, 0)]).rotate(angle, expand=True)
    (match,) = model.identify(scan)
    x, y = {90: (300, 700), 180: (700, 450), 270: (450, 300)}[angle]
    assert match.person == "s6"
    assert np.abs(middle(match.box) - (x, y)).max() < width / 4


def test_min_face_goes_smaller_and_its_rows_can_be_enrolled(saved, run, run_json):
    placed = [(face("s5", 9), 3300, 2500, 36, 0)]
    put("wide.jpg", group((4000, 3000), placed, 1))
    assert run_json("identify", "wide.jpg")[0]["status"] == "no-face"
    row = run_json("identify", "wide.jpg", "--min-face", 30)[0]
    assert np.abs(middle(row["box"]) - (3300, 2500)).max() < 10
    assert row["candidate"] == "s5"
    with open("rows.csv", "w") as file:
        file.write(f"file,box,confirmed\nwide.jpg,{' '.join(map(str, row['box']))},s5\n")
    assert run_json("enroll", "--from", "rows.csv")["added"] == {"s5": 1}
    assert "at least 12" in run("identify", "wide.jpg", "--min-face", 3, code=2).stderr


def test_a_small_face_of_a_large_photo_is_cut_from_its_full_pixels():
    put("large.png", group((4000, 3000), [(face("s5", 1), 2000, 1500, 110, 0)], 1))
    (cut,), (crop,) = found("large.png"), found(photo("s5", 1))
    assert eigenfaces.verify("large.png", photo("s5", 1)).same
    detail = [np.abs(np.diff(one.pixels.astype(int))).mean() for one in (cut, crop)]
    assert detail[0] > 0.8 * detail[1]


def test_tiles_change_nothing(monkeypatch):
    pyramid = Pyramid(group((1000, 750), rows_of((1000, 750), 40)))
    whole = proposals.propose(pyramid, 20, 0)
    monkeypatch.setattr(proposals, "_TILE", 7)
    tiled = proposals.propose(pyramid, 20, 0)
    assert len(whole) >= 20
    assert np.allclose([pose for _, pose in whole], [pose for _, pose in tiled], atol=0.01)


def test_a_scene_that_looks_like_a_crop_does_not_hide_its_face(monkeypatch):
    def fooled(grays):
        return [CropGuess(50, filling_pose(gray.size)) for gray in grays]

    monkeypatch.setattr(crops, "guess_crops", fooled)
    placed = [(face("s5", 1), 90, 90, 70, 0)]
    for recipe in ({}, {"size": (92, 112), "crop_size": (92, 112)}):
        assert hits(found(group((500, 600), placed, 3), **recipe), placed) == (1, 0)


def test_a_layer_equals_scipys_correlation():
    rng = np.random.default_rng(0)
    layers = [network.Layer(4, 2, 1, 3), network.Layer(3, 1, 1, 2)]
    weights = {"0": rng.normal(size=(17, 3)), "1": rng.normal(size=(28, 2))}
    weights = {name: matrix.astype(np.float32) for name, matrix in weights.items()}
    gray = rng.integers(0, 256, (10, 14), np.uint8)

    def layer(values, matrix, side):
        padded = np.pad(values, [(1, 1), (1, 1), (0, 0)])
        kernels = matrix[:-1].T.reshape(-1, side, side, values.shape[2])
        return np.concatenate([correlate(padded, kernel, "valid") for kernel in kernels], axis=2)

    first = layer(network.TONE[gray][..., None], weights["0"], 4)[::2, ::2]
    first /= np.sqrt((first**2).mean(axis=2, keepdims=True) + network.QUIET)
    expected = layer(np.maximum(first + weights["0"][-1], 0), weights["1"], 3) + weights["1"][-1]
    _, (beside_others,) = network.run(layers, weights, [np.stack([gray.T] * 2), gray[None]])
    assert np.allclose(beside_others, expected, atol=1e-3)
