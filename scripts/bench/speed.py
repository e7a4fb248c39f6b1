"""Time whole processes, start-up and model file included, in turns with the peers."""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bench import tools

FAST_PEERS = ("opencv-eigen", "sklearn-svm")


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


# A child's peak memory starts at its parent's size, so a small process has to start it.
STOPWATCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1000)
sys.exit(status != 0)
"""


def measure(line: Sequence[str]) -> Cost:
    """Wall time, and the peak memory of the command's largest process. For Linux."""
    return Cost(*map(float, tools.output_of([sys.executable, "-Sc", STOPWATCH, *line]).split()))


def in_turns(lines: dict[str, Sequence[str]], repeats: int) -> dict[str, Cost]:
    """The median of each command, after one round that warms the caches."""
    rounds = [[measure(line) for line in lines.values()] for _ in range(repeats + 1)][1:]
    return {
        name: Cost(*map(statistics.median, zip(*costs, strict=True)))
        for name, costs in zip(lines, zip(*rounds, strict=True), strict=True)
    }


def photos_by_person(folder: Path, pattern: str) -> list[list[Path]]:
    people = [sorted(person.glob(pattern)) for person in sorted(folder.glob("*/"))]
    return [photos for photos in people if photos]


def run(data: Path, work: Path, repeats: int) -> None:
    orl = photos_by_person(data / "orl", "*.pgm")
    caltech = photos_by_person(data / "caltech", "*.jpg")
    yale = photos_by_person(data / "yaleb", "*P00A*.pgm")
    jobs = {
        "ORL": (orl, slice(9), slice(None), []),
        "Caltech": (caltech, slice(6), slice(6, None), ["--detect"]),
        "Yale B": (yale, slice(0, None, 2), slice(1, None, 2), []),
    }
    contenders = [*tools.OURS, *FAST_PEERS]
    tools.print_header(["Job", *contenders])
    for name, (people, training, probing, flags) in jobs.items():
        gallery, probes = (
            [(file, label) for label, own in enumerate(people) for file in own[part]]
            for part in (training, probing)
        )
        steps = (
            ("train", tools.train_line, gallery),
            ("identify", tools.identify_line, probes[-1:]),
            ("identify", tools.identify_line, probes),
        )
        for step, line, photos in steps:
            listing = tools.write_list(work / "list.csv", photos)
            costs = in_turns({tool: line(tool, listing, flags) for tool in contenders}, repeats)
            best = min(costs[peer].seconds for peer in FAST_PEERS)
            cells = [
                f"{cost} (**{best / cost.seconds:.1f}x**)" if tool in tools.OURS else cost
                for tool, cost in costs.items()
            ]
            tools.print_row([f"{name}: {step} {len(photos)}", *cells])
        sizes = (tools.model_path(tool, work).stat().st_size / 1e6 for tool in contenders)
        tools.print_row([f"{name}: model file", *(f"{size:.1f} MB" for size in sizes)])
