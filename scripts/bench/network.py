"""A real face network beside face_recognition, and our finder beside OpenCV's YuNet."""

import json
import shutil
import time
from pathlib import Path

import numpy as np

from bench import finding, speed, studies, tools, unknown
from eigenfaces.core.recipe import Recipe
from eigenfaces.evaluation.splits import read_splits
from eigenfaces.loader import load_batch

DLIB_PROTOCOLS = ("orl-1", "orl-strangers", "orl-few-strangers", "mixed", "children", "sunglasses")


def accuracy(data: Path, network: Path) -> None:
    tools.print_header(["Protocol", "Per cent wrong"])
    for name in ("orl-1", "caltech-1", "lfw-5"):
        tools.print_row([name, studies.wrong(studies.evaluated(data, name, embedding=network))])
    print()
    unknown.rates(data, embedding=network)
    print()
    studies.pairs(data, embedding=network)


def against_dlib(data: Path, network: Path, work: Path, python: str) -> None:
    """`python` has face_recognition installed."""
    for number, own in enumerate(speed.photos_by_person(data / "caltech", "*.jpg")):
        for index, file in enumerate(own):
            folder = work / ("known" if index < 6 else "probes")
            folder.mkdir(exist_ok=True)
            shutil.copy(file, folder / f"person{number}_{index}.jpg")
    known, probes, model = (str(work / name) for name in ("known", "probes", "model"))
    lines = {
        "train": [tools.COMMAND, "train", known, "--embedding", str(network), "--model", model],
        "identify": [tools.COMMAND, "identify", probes, "--model", model],
    }
    ours = sum(cost.seconds for cost in speed.in_turns(lines, 3).values())
    theirs = speed.measure(
        [str(Path(python).with_name("face_recognition")), "--cpus", "2", known, probes]
    )
    tools.print_header(["Job", "eigenfaces", "face_recognition --cpus 2", "Factor"])
    tools.print_row(
        [
            "Caltech: 60 known, 60 new",
            f"{ours:.1f} s",
            f"{theirs.seconds:.1f} s",
            f"{theirs.seconds / ours:.1f}x",
        ]
    )

    print()
    tools.print_header(["Protocol", "face_recognition"])
    vectors: dict[str, list[float] | None] = {}
    for name in DLIB_PROTOCOLS:
        photos, splits = read_splits(tools.PROTOCOLS / f"{name}.csv", data)
        new = sorted({str(photo.photo) for photo in photos} - vectors.keys())
        script = str(Path(__file__).with_name("dlib_peer.py"))
        vectors |= json.loads(tools.output_of([python, script, *new]))
        tools.print_row([name, _nearest_within_tolerance(photos, splits, vectors)])


def _nearest_within_tolerance(photos: list, splits: list, vectors: dict) -> str:
    wrong, missed, named = [], [], []
    for train, probes, strangers in splits:
        known = [photos[index] for index in train if vectors[photos[index].photo]]
        rows = np.array([vectors[photo.photo] for photo in known])
        for index in probes + strangers:
            distances = np.linalg.norm(rows - (vectors[photos[index].photo] or np.inf), axis=1)
            right = (
                np.isfinite(distances.min())
                and known[distances.argmin()].person == photos[index].person
            )
            if index in strangers:
                named.append(distances.min() <= 0.6)  # its default
            else:
                wrong.append(not right)
                missed.append(not right or distances.min() > 0.6)
    shares = (missed, named) if named else (wrong,)
    return " / ".join(f"{100 * np.mean(share):.1f}" for share in shares)


def against_yunet(data: Path, yunet: Path) -> None:
    """Reading and finding the family groups, on one core each."""
    import cv2

    cv2.setNumThreads(1)
    files = [str(data / file) for file in finding.marked_faces("wider", "probe")]
    detector = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.8)

    def theirs(file: str) -> None:
        image = cv2.imread(file)
        detector.setInputSize(image.shape[1::-1])
        detector.detect(image)

    seconds = np.zeros(2)
    for file in files:
        for column, find in enumerate((lambda file: load_batch([file], Recipe()), theirs)):
            start = time.process_time()
            find(file)
            seconds[column] += time.process_time() - start
    tools.print_header(["Job", "eigenfaces", "YuNet", "Factor"])
    cells = (f"{1000 * total / len(files):.0f} ms" for total in seconds)
    tools.print_row(["A family group", *cells, f"{seconds[1] / seconds[0]:.1f}x"])
