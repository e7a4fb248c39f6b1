"""How often strangers are named when all photos share a flaw, in the smallest galleries."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import eigenfaces
from bench import tools
from eigenfaces.core.geometry import Frame
from eigenfaces.core.recipe import Recipe
from eigenfaces.loader import load_all

PORTRAIT = Recipe((150, 150), Frame.square(1.2))  # the face is about 88 pixels wide
GALLERIES = ((1, 1), (1, 5), (5, 5))  # people, and photos of each


def _circle(image: Image.Image) -> Image.Image:
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).ellipse((13, 13, 137, 137), fill=255)
    return Image.composite(image, Image.new("L", image.size, 255), mask)


def _sunglasses(image: Image.Image) -> Image.Image:
    image = image.copy()
    for left in (43, 80):
        ImageDraw.Draw(image).rectangle((left, 52, left + 27, 71), fill=15)
    return image


def _bands(period: int, image: Image.Image) -> Image.Image:
    waves = 8 * np.sin(2 * np.pi * np.arange(image.height) / period)[:, None]
    return Image.fromarray((np.asarray(image) + waves).clip(0, 255).astype(np.uint8))


FLAWS = {
    "None": lambda image: image,
    "A face 16 pixels wide": lambda image: image.resize((28, 28)),
    "Blur of 1.5 pixels": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "Blur of 3 pixels": lambda image: image.filter(ImageFilter.GaussianBlur(3)),
    "Overexposed": lambda image: image.point(lambda value: min(255, 1.3 * value)),
    "Cropped inside the outline": lambda image: image.crop((35, 25, 115, 128)),
    "Cut to a circle": _circle,
    "Painted sunglasses": _sunglasses,
    "Faint bands, 6 pixels apart": partial(_bands, 6),
    "Faint bands, 16 pixels apart": partial(_bands, 16),
}


def run(data: Path) -> None:
    sets = portraits(data)
    tools.print_header(["Flaw", *(f"{name} {n}x{k}" for name in sets for n, k in GALLERIES)])
    for flaw in FLAWS:
        cells = [cell(people, flaw, *gallery) for people in sets.values() for gallery in GALLERIES]
        tools.print_row([flaw, *cells])


def portraits(data: Path) -> dict[str, dict[str, list[Image.Image]]]:
    sets = {}
    for name, pattern in (("ORL", "orl/*/*.pgm"), ("Caltech", "caltech/*/*.jpg")):
        files = sorted(data.glob(pattern))
        sets[name] = people = {}
        for file, photo in zip(files, load_all(files, PORTRAIT), strict=True):
            people.setdefault(file.parent.name, []).append(Image.fromarray(photo.faces[0].pixels))
    return sets


def cell(people: dict[str, list[Image.Image]], flaw: str, known: int, photos: int) -> str:
    """Per cent of known probes missed and of strangers named, with this flaw on every photo."""
    source = {person: list(map(FLAWS[flaw], images)) for person, images in people.items()}
    plan = eigenfaces.Plan(photos, strangers=1 - known / len(people), repeats=40)
    summary = eigenfaces.evaluate(source, plan).summary
    return f"{100 - 100 * summary['matched']:.0f} / {100 * summary['strangers_named']:.1f}"
