import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial.distance import cdist
from support import PEOPLE, SAMPLES, TRY, photo

import eigenfaces

FILES = [photo(person, number) for person in PEOPLE for number in range(1, 9)]
PROBES = sorted(TRY.glob("*.png"))


def pixels(files):
    return np.array([np.asarray(Image.open(file)) for file in files])


@pytest.mark.parametrize(
    ("options", "metric"),
    [
        ({}, "euclidean"),
        ({"components": 20, "drop_first": 3}, "euclidean"),
        ({"components": 30, "distance": "manhattan"}, "cityblock"),
        ({"components": 30, "distance": "cosine"}, "cosine"),
        ({"components": 30, "distance": "mahalanobis"}, "seuclidean"),
    ],
)
def test_equals_a_plain_svd(options, metric):
    model = eigenfaces.train(SAMPLES, method="classic", **options)
    rows, probes = (
        pixels(files).reshape(len(files), -1).astype(float) for files in (FILES, PROBES)
    )
    mean, deviation = rows.mean(axis=0), rows.std(axis=0, ddof=1)
    _, singular, axes = np.linalg.svd((rows - mean) / deviation, full_matrices=False)
    kept, first = options.get("components", 79), options.get("drop_first", 0)
    eigenvalues = singular[:kept] ** 2 / 79
    assert_allclose(model.pixel_space.eigenvalues, eigenvalues, rtol=1e-9)
    assert_allclose(abs((model.pixel_space.components * axes[:kept]).sum(axis=1)), 1, atol=1e-5)

    known, new = ((x - mean) / deviation @ axes[first:kept].T for x in (rows, probes))
    distances = cdist(new, known, metric, **({"V": eigenvalues} if metric == "seuclidean" else {}))
    matches = model.identify(PROBES)
    assert [m.nearest_photo for m in matches] == [str(FILES[i]) for i in distances.argmin(axis=1)]
    assert_allclose([m.distance for m in matches], distances.min(axis=1), atol=2e-3)


def test_centered_equals_opencv():
    theirs = cv2.face.EigenFaceRecognizer_create(40)
    theirs.train(list(pixels(FILES)), np.repeat(range(10), 8))
    labels, distances = zip(*map(theirs.predict, pixels(PROBES)), strict=True)
    ours = eigenfaces.train(SAMPLES, method="classic", scaling="center", components=40)
    matches = ours.identify(PROBES)
    assert [match.candidate for match in matches] == [PEOPLE[label] for label in labels]
    assert_allclose([match.distance for match in matches], distances, rtol=1e-5)


def test_crops_are_kept_as_they_are(classic):
    for entry, stored, _ in classic.faces.items():
        assert np.array_equal(stored, Image.open(entry.photo))


def test_more_components_than_the_rank_gives_the_rank():
    model = eigenfaces.train(SAMPLES, method="classic", components=500)
    assert len(model.pixel_space.eigenvalues) == 79
    assert "rank 79" in model.notes.notices[0]


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("scaling", ["standardize", "center", "per-image"])
def test_one_photo_has_no_variance(copies, scaling):
    with pytest.raises(eigenfaces.SourceError, match="no variance"):
        eigenfaces.train({"a": [FILES[0]] * copies}, method="classic", scaling=scaling)
