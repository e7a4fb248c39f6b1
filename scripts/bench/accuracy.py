"""Run protocol files through each contender's command line."""

import csv
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench import tools
from bench.peer import PEERS

# The peers must be told which photos need a detector.
WHOLE_PHOTOS = ("lfw", "caltech")


def run(data: Path, work: Path, protocols: Sequence[Path], peers: bool) -> None:
    contenders = [*tools.OURS, *(PEERS if peers else ())]
    print("Per cent wrong; with strangers: known faces not named / strangers named.")
    print("Each peer shows its better result, with or without histogram equalization.\n")
    tools.print_header(["Protocol", *contenders])
    for protocol in protocols:
        with protocol.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        detect = ["--detect"] if rows[0]["file"].startswith(WHOLE_PHOTOS) else []
        cells = []
        for tool in contenders:
            ways = [detect] if tool in tools.OURS else [detect, [*detect, "--equalize"]]
            try:
                rates = min(_rates(tool, rows, data, work, flags) for flags in ways)
                cells.append(" / ".join(f"{100 * rate:.1f}" for rate in rates))
            except subprocess.CalledProcessError:
                if tool in tools.OURS:
                    raise
                cells.append("fails")  # Fisherfaces and the SVM need two people
        tools.print_row([protocol.stem, *cells])


def _rates(tool: str, rows: list[dict], data: Path, work: Path, flags: list[str]) -> list[float]:
    open_set = any(row["role"] == "stranger" for row in rows)
    number = {person: str(n) for n, person in enumerate(sorted({row["person"] for row in rows}))}
    wrong, named = [], []
    for split in sorted({row["split"] for row in rows}):
        gallery = [row for row in rows if row["split"] == split and row["role"] == "train"]
        probes = [row for row in rows if row["split"] == split and row["role"] != "train"]
        for line, chosen in ((tools.train_line, gallery), (tools.identify_line, probes)):
            photos = ((data / row["file"], number[row["person"]]) for row in chosen)
            printed = tools.output_of(
                line(tool, tools.write_list(work / "list.csv", photos), flags)
            )
        if tool in tools.OURS:
            firsts = [row for row in json.loads(printed) if row["face"] in (1, None)]
            answers = [row["person" if open_set else "candidate"] for row in firsts]
        else:
            answers = printed.splitlines()
        for row, answer in zip(probes, answers, strict=True):
            if row["role"] == "stranger":
                named.append(bool(answer))
            else:
                wrong.append(answer != number[row["person"]])
    return [float(np.mean(outcomes)) for outcomes in (wrong, named) if outcomes]
