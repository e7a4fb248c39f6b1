"""Time and peak memory of every command, and of the Python API, on a small and a larger set."""

import sys
from pathlib import Path

import numpy as np

from bench import tools
from bench.speed import in_turns

API_TRAIN = "import eigenfaces, sys; eigenfaces.train(sys.argv[1]).save(sys.argv[2])"
API_IDENTIFY = "import eigenfaces, sys; eigenfaces.load(sys.argv[2]).identify(sys.argv[1])"


def run(data: Path, work: Path, repeats: int) -> None:
    sets = {"ORL, 400 crops": data / "orl", "Yale B, 1,235 crops": data / "yaleb"}
    sets["Caltech, 120 whole photos"] = data / "caltech"
    columns = []
    for folder in sets.values():
        model = str(work / folder.name)
        one, other = sorted(folder.glob("*/*[0-9].[pj][gp][mg]"))[:2]
        enroll, forget = ["enroll", "new", one], ["forget", "new"]
        commands = {
            "train": ["train", folder],
            "identify": ["identify", folder],
            "identify --sort-into --report": [
                *("identify", folder, "--sort-into", work / "sorted", "--report", work / "r.html")
            ],
            "info": ["info"],
            "show-components": ["show-components", "--output", work / "c.png"],
            "verify": ["verify", one, one],
            "enroll": enroll,
            "forget": forget,
            "reconstruct": ["reconstruct", other, "--output", work / "r.png"],
            "signatures": ["signatures", folder, "--format", "csv"],
            "explain --output": ["explain", "--output", work / "l.html"],
        }
        lines = {job: [tools.COMMAND, *line, "--model", model] for job, line in commands.items()}
        lines |= {
            "cluster": [tools.COMMAND, "cluster", folder],
            "evaluate": [tools.COMMAND, "evaluate", folder],
            "evaluate --repeats 10": [tools.COMMAND, "evaluate", folder, "--repeats", 10],
            "Python: train and save": [sys.executable, "-c", API_TRAIN, folder, model],
            "Python: load and identify": [sys.executable, "-c", API_IDENTIFY, folder, model],
        }
        columns.append(
            in_turns({job: list(map(str, line)) for job, line in lines.items()}, repeats)
        )
    tools.print_header(["Command", *sets])
    for job in columns[0]:
        tools.print_row([f"`{job}`", *(column[job] for column in columns)])

    print()
    tools.print_header(["Table", "`explain`"])
    for rows, width in ((100, 5), (50_000, 20)):
        values = np.random.default_rng(0).normal(size=(rows, width))
        header = ",".join(f"x{n}" for n in range(width))
        np.savetxt(work / "t.csv", values, "%.4f", ",", header=header, comments="")
        cost = in_turns({"": [tools.COMMAND, "explain", str(work / "t.csv")]}, repeats)[""]
        tools.print_row([f"{rows:,} rows of {width} numbers", cost])
