"""What the fuzz tests share. FUZZ_SECONDS=600 runs each for that long, on new random inputs."""

import os
import time

from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenfaces.cli.main import main

SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
HANG = 60  # seconds for one input


def fuzz(strategy, attempt, examples=40):
    tried = []

    def timed(value):
        start = time.monotonic()
        attempt(value)
        tried.append(time.monotonic() - start)

    end = time.monotonic() + SECONDS
    once = settings(max_examples=100 if SECONDS else examples, derandomize=not SECONDS)(
        given(strategy)(timed)
    )
    once()
    while time.monotonic() < end:
        once()
    if SECONDS:
        print(f"{len(tried)} inputs, of which the slowest took {max(tried):.1f} s")
        assert max(tried) < HANG


def edits(pieces, reach=200, longest=12):
    """Lists of a place, a length to take out there, and a piece to put in."""
    return st.lists(st.tuples(st.integers(0, reach), st.integers(0, longest), pieces), max_size=6)


def edited(sample, changes):
    for position, length, piece in changes:
        start = position % (len(sample) + 1)
        sample = sample[:start] + piece + sample[start + length :]
    return sample


def ends_cleanly(line):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code in (0, 3, 4) or "Error: " in result.stderr
