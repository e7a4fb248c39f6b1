"""Run protocol files through `eigenfaces evaluate` and through the peers."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench import tools
from bench.peer import PEERS
from eigenfaces.evaluation.splits import read_splits

# The peers must be told which photos need a detector.
WHOLE_PHOTOS = ("lfw", "caltech", "mixed", "children", "families", "sunglasses")


def run(data: Path, work: Path, protocols: Sequence[Path], peers: bool) -> None:
    others = PEERS if peers else ()
    tools.print_header(["Protocol", *tools.OURS, *others])
    for protocol in protocols:
        cells = [_text(_ours(data, protocol, options)) for options in tools.OURS.values()]
        detect = ["--detect"] if protocol.stem.startswith(WHOLE_PHOTOS) else []
        for peer in others:
            try:
                ways = (detect, [*detect, "--equalize"])
                cells.append(_text(min(_peer(peer, data, protocol, work, way) for way in ways)))
            except subprocess.CalledProcessError:
                cells.append("fails")  # Fisherfaces and the SVM need two people
        tools.print_row([protocol.stem, *cells])


def _ours(data: Path, protocol: Path, options: Sequence[str]) -> list[float]:
    line = [tools.COMMAND, "evaluate", str(data), "--splits", str(protocol), "--format", "json"]
    summary = json.loads(tools.output_of([*line, *options]))
    if summary["strangers"]:
        return [1 - summary["matched"], summary["strangers_named"]]
    return [1 - summary["rank1"]]


def _peer(peer: str, data: Path, protocol: Path, work: Path, flags: list[str]) -> list[float]:
    photos, splits = read_splits(protocol, data)
    labels = np.unique([photo.person for photo in photos], return_inverse=True)[1]
    wrong, named = [], []
    for train, probe, stranger in splits:
        for line, chosen in ((tools.train_line, train), (tools.identify_line, probe + stranger)):
            listing = tools.write_list(
                work / "list.csv", ((photos[i].photo, labels[i]) for i in chosen)
            )
            answers = tools.output_of(line(peer, listing, flags)).splitlines()
        wrong += [answer != str(labels[i]) for i, answer in zip(probe, answers, strict=False)]
        named += map(bool, answers[len(probe) :])
    return [float(np.mean(outcomes)) for outcomes in (wrong, named) if outcomes]


def _text(rates: list[float]) -> str:
    return " / ".join(f"{100 * rate:.1f}" for rate in rates)
