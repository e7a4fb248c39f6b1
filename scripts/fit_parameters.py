"""Refit everything in eigenfaces/parameters from the background photos.

    python scripts/fit_parameters.py DATA [STEP...]

DATA holds the LFW photos that protocols/background.csv lists. Later steps build on earlier ones.
"""

import argparse
from pathlib import Path

from fitting import aligner, checks, strangers, texture, vagueness
from fitting.background import Background

from eigenfaces import parameters
from eigenfaces.disk import container

STEPS = {
    "aligner": aligner.fit,
    "checks": checks.fit,
    "patterns": texture.fit_patterns,
    "prior": texture.fit_prior,
    "vagueness": vagueness.fit,
    "strangers": strangers.fit,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", help=f"any of {', '.join(STEPS)}; default all")
    arguments = parser.parse_args()
    background = Background(arguments.data)
    for step in arguments.steps or STEPS:
        print("Fitting", step, flush=True)
        arrays = STEPS[step](background)
        with (parameters.FOLDER / f"{step}.bin").open("wb") as file:
            container.write(file, {}, arrays)
        parameters.shipped.cache_clear()


if __name__ == "__main__":
    main()
