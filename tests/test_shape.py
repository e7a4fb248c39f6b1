import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image
from scipy.ndimage import map_coordinates

from eigenfaces.core.faces import Cuts
from eigenfaces.core.geometry import STANDARD_FRAME, STANDARD_SIZE, Frame
from eigenfaces.features.shape import Sampler, shipped_shapes
from eigenfaces.features.texture import INNER_FACE, shape_free

SHAPES = shipped_shapes()


@given(st.lists(st.floats(-3, 3), min_size=20, max_size=20))
def test_the_warp_equals_scipys_interpolation(model, coordinates):
    face, grid = model.faces.pixels[0], SHAPES.grid(INNER_FACE, (20, 24))
    x, y = np.tensordot([*coordinates, 1], grid, 1)
    rows = (y - STANDARD_FRAME.top) / STANDARD_FRAME.height * 72 - 0.5
    columns = (x - STANDARD_FRAME.left) / STANDARD_FRAME.width * 56 - 0.5
    expected = map_coordinates(face.astype(float), [rows, columns], order=1, mode="nearest")
    warped = Sampler(face[None], STANDARD_FRAME).warped(grid, np.float32([coordinates]))
    assert_allclose(warped[0], expected, atol=0.3)


def test_the_modes_are_principal_components():
    flat = SHAPES.modes.reshape(len(SHAPES.modes), -1)
    assert_allclose(flat @ flat.T, np.diag(SHAPES.eigenvalues), atol=1e-5)
    assert np.all(np.diff(SHAPES.eigenvalues) < 0)
    assert 0.95 < SHAPES.eigenvalues.sum() / SHAPES.total_variance <= 1


def test_the_warp_moves_each_landmark_with_its_mode():
    for point, move in zip(SHAPES.mean, SHAPES.modes[0], strict=True):
        around = Frame(*(point - 0.01), *(point + 0.01))
        assert_allclose(SHAPES.grid(around, (1, 1))[0].ravel(), move, atol=0.04)


def test_a_change_of_shape_is_mostly_taken_away(model):
    faces = model.faces.pixels[::8]
    change = np.tile(np.float32([0.8, -0.8, *[0] * 18]), (len(faces), 1))
    grid = SHAPES.grid(STANDARD_FRAME, STANDARD_SIZE)
    changed = Sampler(faces, STANDARD_FRAME).warped(grid, change).round().astype(np.uint8)
    inner = np.s_[:, 10:66, 6:50]
    before = np.abs(changed[inner].astype(int) - faces[inner]).mean()
    assert np.abs(shape_free(Cuts(changed)) - shape_free(Cuts(faces))).mean() < 0.5 * before


def test_show_components_draws_the_modes(saved, run_json):
    rows = run_json("show-components", "--space", "shape", "--count", 3, "--output", "modes")
    assert [row["eigenvalue"] for row in rows] == SHAPES.eigenvalues[:3].tolist()
    one, other = np.hsplit(np.asarray(Image.open("modes/shape-01.png"), int), 2)
    assert np.abs(one - other).mean() > 3
