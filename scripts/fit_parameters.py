"""Refit the files in eigenfaces/parameters.

    python scripts/fit_parameters.py DATA [STEP...]

DATA holds the public sets, laid out as docs/benchmarks.md says. Later steps build on earlier ones.
The steps "proposer" and "second_look" need torch.
"""

import argparse
from importlib import import_module
from pathlib import Path

from fitting.background import Background

from eigenfaces import parameters
from eigenfaces.disk import container

STEPS = {  # each file, with the module and function that fit it
    "aligner": ("aligner", "fit"),
    "checks": ("checks", "fit"),
    "proposer": ("proposer", "fit"),
    "second_look": ("second_look", "fit"),
    "shape": ("shape", "fit"),
    "patterns": ("texture", "fit_patterns"),
    "prior": ("texture", "fit_prior"),
    "vagueness": ("vagueness", "fit"),
    "strangers": ("strangers", "fit"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", help=f"any of {', '.join(STEPS)}; default all")
    arguments = parser.parse_args()
    background = Background(arguments.data)
    for step in arguments.steps or STEPS:
        print("Fitting", step, flush=True)
        module, function = STEPS[step]
        arrays = getattr(import_module(f"fitting.{module}"), function)(background)
        with (parameters.FOLDER / f"{step}.bin").open("wb") as file:
            container.write(file, {}, arrays)
        parameters.shipped.cache_clear()


if __name__ == "__main__":
    main()
