"""Strangers whose photos share a flaw are still strangers."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from support import PEOPLE, face

import eigenfaces
from eigenfaces.core.faces import Cuts
from eigenfaces.features.texture import DESCRIBER as TEXTURE


def circle(image):
    """As a profile picture."""
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).ellipse((2, 16, 90, 106), fill=255)
    return Image.composite(image, Image.new("L", image.size, 255), mask)


def bands(period, axis):
    def banded(image):
        waves = 8 * np.sin(2 * np.pi * np.indices(image.size[::-1])[axis] / period)
        return Image.fromarray((image + waves).clip(0, 255).astype(np.uint8))

    return banded


FLAWS = {
    "bands": bands(12, 0),
    "fine bands": bands(5, 0),
    "upright bands": bands(8, 1),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(3)),
    "small": lambda image: image.resize((18, 22)),
    "overexposed": lambda image: image.point(lambda value: min(255, 1.6 * value)),
    "circle": circle,
    "tight": lambda image: image.crop((10, 26, 82, 104)),
}


@cache
def flawed(name, number):
    return [FLAWS[name](face(person, number)) for person in PEOPLE]


@pytest.mark.parametrize("name", FLAWS)
def test_a_gallery_of_one_names_few_of_them(name):
    named = []
    for own in flawed(name, 1):
        single = eigenfaces.train({"a": own}, detect="never")
        assert single.identify(own)[0].false_match_rate <= 0.01
        named.append([match.person == "a" for match in single.identify(flawed(name, 2))])
    assert np.sum(named) - np.trace(named) <= 2
    assert np.trace(named) >= 3  # so it is not that nobody is named


@pytest.mark.parametrize("name", FLAWS)
def test_verify_tells_them_apart(name):
    pairs = combinations(flawed(name, 1), 2)
    assert sum(eigenfaces.verify(a, b, detect="never").same for a, b in pairs) <= 1
    own = zip(flawed(name, 1), flawed(name, 2), strict=True)
    assert sum(eigenfaces.verify(a, b, detect="never").same for a, b in own) >= 3


@pytest.mark.parametrize("name", FLAWS)
def test_one_flawed_person_among_sound_ones_does_not_collect_them(name):
    sound = {person: face(person, 1) for person in PEOPLE[1:4]}
    eigenfaces.train(sound | {"flawed": flawed(name, 1)[0]}).save("m")
    strangers = [image for number in (2, 3, 4) for image in flawed(name, number)[4:]]
    assert "flawed" not in [match.person for match in eigenfaces.load("m").identify(strangers)]
    own = [flawed(name, number)[0] for number in range(2, 11)]
    assert "flawed" in [match.person for match in eigenfaces.load("m").identify(own)]


def test_cluster_does_not_gather_the_blurred():
    sharp = [face(person, number) for person in PEOPLE[:4] for number in range(1, 6)]
    groups = [row.group for row in eigenfaces.cluster(sharp + flawed("blurred", 1)[4:])]
    assert groups[len(sharp) :] == [None] * 6


def test_vagueness_grows_with_blur(model):
    medians = []
    for radius in (0, 1.5, 3):
        blur = ImageFilter.GaussianBlur(radius)
        faces = np.stack([Image.fromarray(crop).filter(blur) for crop in model.faces.pixels])
        medians.append(np.median(TEXTURE.describe(Cuts(faces)).vagueness))
    assert medians[0] < 0.9 * medians[1] < 0.8 * medians[2]
