"""The command lines of each contender."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("eigenfaces"))
PROTOCOLS = Path(__file__).parent.parent / "protocols"
OURS = {"eigenfaces": (), "eigenfaces-classic": ("--method", "classic")}


def write_list(path: Path, photos: Iterable[tuple[object, object]]) -> Path:
    path.write_text("".join(f"{file};{label}\n" for file, label in photos), encoding="utf-8")
    return path


def train_line(tool: str, listing: Path, flags: Sequence[str] = ()) -> list[str]:
    model = str(model_path(tool, listing.parent))
    if tool in OURS:
        return [COMMAND, "train", str(listing), "--model", model, *OURS[tool]]
    return _peer_line("train", tool, model, listing, flags)


def identify_line(tool: str, listing: Path, flags: Sequence[str] = ()) -> list[str]:
    model = str(model_path(tool, listing.parent))
    if tool in OURS:
        files = [line.rsplit(";", 1)[0] for line in listing.read_text("utf-8").splitlines()]
        return [COMMAND, "identify", "--model", model, "--format", "json", *files]
    return _peer_line("identify", tool, model, listing, flags)


def model_path(tool: str, folder: Path) -> Path:
    return folder / (f"{tool}.yml" if tool.startswith("opencv") else f"{tool}.model")


def output_of(line: Sequence[str]) -> str:
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(cells: Sequence[str]) -> None:
    print_row(cells)
    print_row(["---"] * len(cells))


def _peer_line(job: str, tool: str, model: str, listing: Path, flags: Sequence[str]) -> list[str]:
    script = str(Path(__file__).with_name("peer.py"))
    return [sys.executable, script, job, tool, model, str(listing), *flags]
