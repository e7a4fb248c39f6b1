"""Measure eigenfaces beside OpenCV and scikit-learn, and print Markdown tables.

DATA is a folder with the public sets, laid out as docs/benchmarks.md says. Run it with the Python
that has eigenfaces and its dev extra installed.
"""

import argparse
import tempfile
from pathlib import Path

from bench import accuracy, speed

PROTOCOLS = sorted(
    path
    for path in Path(__file__).with_name("protocols").glob("*.csv")
    if path.stem != "background"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["accuracy", "speed"])
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("protocols", type=Path, nargs="*", default=PROTOCOLS)
    parser.add_argument("--no-peers", action="store_true", help="accuracy of eigenfaces only")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each job")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        parts = {
            "accuracy": lambda: accuracy.run(
                data, work, arguments.protocols, not arguments.no_peers
            ),
            "speed": lambda: speed.run(data, work, arguments.repeats),
        }
        parts[arguments.part]()


if __name__ == "__main__":
    main()
