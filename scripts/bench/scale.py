"""Time and peak memory on large inputs, filled up with perturbed copies under new names."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from bench import tools
from bench.speed import in_turns, measure


def filled_up(
    real: Sequence[Path], count: int, people: int, folder: Path
) -> list[tuple[Path, int]]:
    """For cost only: the names say nothing of who is shown."""
    folder.mkdir()
    rng, photos = np.random.default_rng(0), list(real[:count])
    for number in range(len(photos), count):
        source = real[number % len(real)]
        with Image.open(source) as image:
            shift = tuple(rng.uniform(-3, 3, 2))
            copy = image.rotate(rng.uniform(-6, 6), Image.Resampling.BILINEAR, translate=shift)
        photos.append(folder / f"{number}{source.suffix}")
        copy.save(photos[-1])
    return [(photo, number * people // count) for number, photo in enumerate(photos)]


def run(data: Path, work: Path, repeats: int) -> None:
    orl, lfw = sorted(data.glob("orl/*/*.pgm")), sorted(data.glob("lfw/lfw/*/*.jpg"))
    command = [tools.COMMAND]

    def report(job: str, *line: object, photos: int = 0) -> None:
        cost = measure([*command, *map(str, line)])
        tools.print_row([job, cost, f"{1000 * cost.seconds / photos:.1f} ms" if photos else ""])

    def train(job: str, photos: Sequence[tuple[Path, object]], model: str) -> Path:
        listing = tools.write_list(work / "list.csv", photos)
        report(f"Train on {job}", "train", listing, "--model", work / model, photos=len(photos))
        return work / model

    tools.print_header(["Job", "Cost", "A photo"])
    small = train("400 crops", [(photo, photo.parent.name) for photo in orl], "small")
    whole = filled_up(lfw, 13_000, 5_700, work / "whole")
    train("1,300 whole photos", whole[::10], "tenth")
    large = train("13,000 whole photos of 5,700 people", whole, "large")
    lines = {str(m): [*command, "identify", str(orl[0]), "--model", str(m)] for m in (small, large)}
    for model, cost in in_turns(lines, repeats).items():
        size = Path(model).stat().st_size / 1e6
        tools.print_row([f"Identify one crop, model of {size:.0f} MB", cost, ""])
    report("Enroll one photo into the 13,000", "enroll", "new", orl[0], "--model", large)
    report("Forget that person", "forget", "new", "--model", large)

    (work / "phone").mkdir()
    for photo in sorted(data.glob("caltech/*/*.jpg"))[::3]:
        # Grain, because a smooth enlargement decodes faster than a camera's file.
        pixels = np.array(Image.open(photo).resize((4240, 2832)), np.int16)
        pixels += np.random.default_rng(0).integers(-6, 7, (2832, 4240, 1), np.int16)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            work / "phone" / photo.name, quality=90
        )
    report(
        "Identify 40 JPEGs of 12 megapixels",
        "identify",
        work / "phone",
        "--model",
        small,
        photos=40,
    )

    crops = filled_up(orl, 100_000, 20_000, work / "crops")
    train("100,000 crops of 20,000 people", crops, "huge")
    for folder, count in ((data / "orl", len(orl)), (work / "crops", len(crops) - len(orl))):
        report(f"Identify {count:,} crops", "identify", folder, "--model", small, photos=count)
    some = [photo for photo, _ in crops[:10_000]]
    report("Cluster 10,000 crops", "cluster", *some, photos=len(some))
    report("Cluster 100,000 crops", "cluster", work / "crops", data / "orl", photos=len(crops))
    listing = tools.write_list(work / "list.csv", crops[:10_000])
    report("Evaluate 10,000 crops of 2,000 people", "evaluate", listing, photos=len(some))
