"""Photos for tests, all made from sample_faces and scikit-image's pictures."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_faces"
TRY = SAMPLES / "_try"
PEOPLE = sorted(folder.name for folder in SAMPLES.glob("s*"))
STRANGERS = sorted(TRY.glob("stranger*"))
SCENES = Path(skimage.data.lbp_frontal_face_cascade_filename()).parent
COMMAND = [sys.executable, "-m", "eigenfaces"]
AWKWARD_NAMES = ["José", "김민준", "Doe, Jane", "007", "7", "123456789012345678"]
AWKWARD_NAMES += ["unknown", "=1+1", "<b>x", "'quoted"]


def photo(person, number):
    if number <= 8:
        return SAMPLES / person / f"{number}.png"
    return TRY / f"{person}_{number}.png"


def face(person="s5", number=9):
    with Image.open(photo(person, number)) as image:
        return image.copy()


def gallery(people, numbers=range(1, 9)):
    return {person: [photo(person, number) for number in numbers] for person in people}


def put(path, source):
    """Copy a file or save an image, making its folder."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, Image.Image):
        source.save(path)
    else:
        shutil.copy(source, path)
    return path


def folders(root, people, numbers=(1, 2, 3)):
    """Person folders. `people` maps each new name to a person of sample_faces."""
    for name, person in people.items():
        for number in numbers:
            put(Path(root, name, f"{number}.png"), photo(person, number))
    return Path(root)


def scene(*placed, size=(800, 600), zoom=1.5, tilt=0):
    """A whole photo with crops pasted in, each given as (image, x, y) of its middle."""
    canvas = Image.open(SCENES / "coffee.png").convert("L").resize(size)
    for image, x, y in placed:
        large = image.resize([round(side * zoom) for side in image.size]).convert("LA")
        large = large.rotate(tilt, Image.Resampling.BICUBIC, expand=True)
        canvas.paste(large, (x - large.width // 2, y - large.height // 2), large)
    return canvas


def middle(box):
    return np.array([box[0] + box[2] / 2, box[1] + box[3] / 2])


def process(*arguments, **keywords):
    """Run the command in a process of its own."""
    line = [*COMMAND, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120, **keywords)


def pile(root, people, numbers):
    """One folder of loose photos, named like s5_1.png."""
    for person in people:
        for number in numbers:
            put(Path(root, f"{person}_{number}.png"), photo(person, number))
    return Path(root)


def listing(folder):
    """The bytes of every file below a folder."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
