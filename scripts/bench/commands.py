"""Time and peak memory of every command and of its Python function, on three kinds of photos."""

import shutil
import sys
from pathlib import Path

import numpy as np

from bench import tools
from bench.speed import in_turns

PYTHON_START = (
    "import eigenfaces as e, sys; folder, path, one, other = sys.argv[1:]; m = lambda: e.load(path)"
)
PYTHON = {
    "train": "e.train(folder).save(path)",
    "identify": "m().identify(folder)",
    "verify": "e.verify(one, one)",
    "enroll": "e.enroll(m(), 'other', other)",
    "signatures": "e.signatures(m(), folder)",
    "cluster": "e.cluster(folder)",
    "evaluate": "e.evaluate(folder)",
}


def run(data: Path, work: Path, repeats: int, network: Path | None = None) -> None:
    sets = {"ORL, 400 crops": "orl", "Yale B, 1,235 crops": "yaleb"}
    sets["Caltech, 120 whole photos"] = "caltech"
    columns = []
    for name in sets.values():
        folder = shutil.copytree(data / name, work / name / "photos")  # it gets sidecars
        columns.append(in_turns(_lines(folder, work / name, network), repeats))
    tools.print_header(["Command", *sets])
    for job in columns[0]:
        tools.print_row([job, *(column[job] for column in columns)])

    print()
    tools.print_header(["Table", "`explain`", "With `--output`"])
    for rows, width in ((12, 5), (100, 5), (50_000, 20)):
        values = np.random.default_rng(0).normal(size=(rows, width))
        header = ",".join(f"x{n}" for n in range(width))
        np.savetxt(work / "t.csv", values, "%.4f", ",", header=header, comments="")
        plain = [tools.COMMAND, "explain", str(work / "t.csv")]
        costs = in_turns({"": plain, "page": [*plain, "--output", str(work / "t.html")]}, repeats)
        tools.print_row([f"{rows:,} rows of {width} numbers", *costs.values()])


def _lines(folder: Path, work: Path, network: Path | None) -> dict[str, list[str]]:
    """In an order that leaves the model as it was. Outputs are those of a second run."""
    model, spare = work / "model", ["--model", work / "spare", "--force"]
    one, other = sorted(folder.glob("*/*[0-9].[pj][gp][mg]"))[:2]
    (work / "rows.csv").write_text(f"file,confirmed\n{other},third\n", "utf-8")
    with_model = {
        "train": ["train", folder],
        "identify": ["identify", folder],
        "identify --output --person": [
            *("identify", folder, "--output", work / "o.csv", "--person", one.parent.name)
        ],
        "identify --sort-into --report": [
            *("identify", folder, "--sort-into", work / "sorted", "--report", work / "r.html")
        ],
        "identify --annotate": ["identify", folder, "--annotate", work / "marked"],
        "identify --min-face 24": ["identify", folder, "--min-face", 24],
        "info": ["info"],
        "show-components": ["show-components", "--output", work / "c.png"],
        "verify": ["verify", one, one],
        "enroll": ["enroll", "new", one],
        "enroll --from": ["enroll", "--from", work / "rows.csv", "--new"],
        "rename": ["rename", "third", "new"],
        "forget": ["forget", "new"],
        "reconstruct": ["reconstruct", other, "--output", work / "r.png"],
        "signatures": ["signatures", folder, "--format", "csv"],
        "explain --photo --output": ["explain", "--photo", other, "--output", work / "slides"],
    }
    tagged = shutil.copytree(folder, work / "tagged")
    commands = {job: [*line, "--model", model] for job, line in with_model.items()} | {
        "identify --xmp": ["identify", tagged, "--xmp", "--model", model],
        "train --names tags": ["train", tagged, "--names", "tags", *spare],
        "train MODEL": ["train", model, *spare],
        **(
            {"train --embedding": ["train", folder, "--embedding", network, *spare]}
            if network
            else {}
        ),
        "cluster": ["cluster", folder],
        "evaluate": ["evaluate", folder],
        "evaluate --repeats 10": ["evaluate", folder, "--repeats", 10],
        "evaluate --sweep train-per-person=1,2,5 --output": [
            *("evaluate", folder, "--sweep", "train-per-person=1,2,5", "--output", work / "curve")
        ],
    }
    lines = {f"`{job}`": [tools.COMMAND, *line] for job, line in commands.items()}
    for job, code in PYTHON.items():
        arguments = [f"{PYTHON_START}; {code}", folder, model, one, other]
        lines[f"Python: `{job}`"] = [sys.executable, "-c", *arguments]
    return {job: list(map(str, line)) for job, line in lines.items()}
