"""Measure eigenfaces beside OpenCV and scikit-learn, and print Markdown tables.

DATA is a folder with the public sets, laid out as docs/benchmarks.md says. Run it with the Python
that has eigenfaces and its dev extra installed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import (
    accuracy,
    commands,
    finding,
    flaws,
    groups,
    network,
    review,
    scale,
    speed,
    studies,
    unknown,
)

PROTOCOLS = sorted(
    path
    for path in Path(__file__).with_name("protocols").glob("*.csv")
    if path.stem not in ("background", "background-landmarks", "finding")
)


TIMED = {"speed": speed.run, "scale": scale.run}
STUDIES = {
    "classifiers": studies.classifiers,
    "pairs": studies.pairs,
    "unknown": unknown.run,
    "ablations": unknown.ablations,
    "flaws": flaws.run,
    "finding": finding.run,
    "groups": groups.run,
    "solvers": studies.solvers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part",
        choices=[
            "accuracy",
            *STUDIES,
            *TIMED,
            "commands",
            "embedding",
            "dlib",
            "yunet",
            "clicks",
            "index",
        ],
    )
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("protocols", type=Path, nargs="*", default=PROTOCOLS, help="for accuracy")
    parser.add_argument("--no-peers", action="store_true", help="accuracy of eigenfaces only")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each job")
    parser.add_argument(
        "--network", type=Path, help="the ONNX file of a face network, or YuNet for yunet"
    )
    parser.add_argument("--dlib-python", default=sys.executable, help="has face_recognition")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part in TIMED:
            TIMED[arguments.part](data, Path(folder), arguments.repeats)
        elif arguments.part in STUDIES:
            STUDIES[arguments.part](data)
        elif arguments.part == "commands":
            commands.run(data, Path(folder), arguments.repeats, arguments.network)
        elif arguments.part == "embedding":
            network.accuracy(data, arguments.network)
        elif arguments.part == "dlib":
            network.against_dlib(data, arguments.network, Path(folder), arguments.dlib_python)
        elif arguments.part == "yunet":
            network.against_yunet(data, arguments.network)
        elif arguments.part == "clicks":
            review.clicks(data, Path(folder), arguments.network)
        elif arguments.part == "index":
            review.large(data, Path(folder))
        else:
            accuracy.run(data, Path(folder), arguments.protocols, not arguments.no_peers)


if __name__ == "__main__":
    main()
