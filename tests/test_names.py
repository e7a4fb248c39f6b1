"""Names as people type them and as spreadsheets save them."""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, STRANGERS, folders, photo, put

import eigenfaces

SPELLINGS = {
    "Zo\xeb": ["Zoe\u0308", "\u202aZo\xeb"],
    "Jane Doe": ["Jane  Doe", "Jane\xa0Doe", "Jane Doe "],
}
PAIRS = [(name, other) for name, others in SPELLINGS.items() for other in others]


def confirm(run, photos, answers, name="results.csv"):
    rows = list(csv.reader(run("identify", *photos, "--format", "csv").stdout.splitlines()))
    for row, answer in zip(rows[1:], answers, strict=True):
        row[rows[0].index("confirmed")] = answer
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


@pytest.mark.parametrize(("name", "other"), PAIRS)
def test_two_spellings_are_one_person_on_every_way_in(name, other, run, run_json):
    folders("faces", {name: "s5", "bob": "s6"}, (1, 2))
    folders("more", {other: "s5"}, (3,))
    Path("list.csv").write_text(f'"{photo("s5", 4)}";"{other}"\n', "utf-8")
    assert run_json("train", "faces", "more", "list.csv")["people"] == {name: 4, "bob": 2}
    assert run_json("enroll", other, photo("s5", 5))["added"] == {name: 1}
    results = confirm(run, [photo("s5", 6)], [other])
    assert run_json("enroll", "--from", results)["added"] == {name: 1}
    assert run_json("identify", photo("s5", 9), "--person", other)[0]["person"] == name
    assert run_json("forget", other)["forgotten"] == {name: 6}


def test_a_saved_model_with_two_spellings_opens_merged():
    """Release 0.1.0 made this one from Zoë composed, Zoë decomposed and Zof, who sorts between."""
    model = eigenfaces.load(ROOT / "tests/models/format-1-two-spellings.eigenfaces")
    assert model.people == {"Zof": 2, "Zo\xeb": 4}
    assert [model.identify(photo(p, 1))[0].person for p in ("s5", "s6")] == ["Zo\xeb", "Zof"]
    assert model.identify(photo("s5", 9))[0].candidate == "Zo\xeb"


def test_a_name_in_another_case_is_refused(saved, run):
    run("enroll", "allen", STRANGERS[0])
    before = saved.read_bytes()
    assert "'allen'" in run("enroll", "Allen", STRANGERS[1], code=2).stderr
    assert "'allen'" in run("rename", "s5", "ALLEN", code=2).stderr
    assert "It has 'allen'" in run("forget", "Allen", code=1).stderr
    assert saved.read_bytes() == before
    run("rename", "allen", "Allen")


def test_folders_that_differ_only_in_case_are_told_of(run):
    result = run("train", folders("a", {"Bob": "s5"}), folders("b", {"bob": "s6"}))
    assert "Bob and bob count as different people" in result.stderr


@pytest.mark.parametrize("answer", ["not sure", "Yes.", "2", "VERDADERO", "Ann"])
def test_nobody_is_made_a_person_without_new(answer, saved, run, run_json):
    results, before = confirm(run, STRANGERS[:2], ["s5", answer]), saved.read_bytes()
    assert f"'{answer}' (line 3)" in run("enroll", "--from", results, code=1).stderr
    assert saved.read_bytes() == before
    assert run_json("enroll", "--from", results, "--new")["added"] == {"s5": 1, answer: 1}


def test_excel_reads_our_csv_rightly(run, run_json):
    run("train", folders("faces", {"José": "s5", "bob": "s6"}))
    assert not run("identify", photo("s5", 9), "--output", "results.csv").stdout
    data = Path("results.csv").read_bytes()
    as_excel = data.decode("utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "cp1252")
    (row,) = csv.DictReader(as_excel.splitlines())
    row["confirmed"] = "yes"
    with open("saved.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([row.keys(), row.values()])
    assert run_json("enroll", "--from", "saved.csv")["added"] == {"José": 1}


def test_the_digest_finds_the_confirmed_photo_from_another_folder(saved, run, monkeypatch):
    put("pile/1.png", photo("s5", 9))
    results = Path(confirm(run, ["pile"], ["yes"])).resolve()
    put("elsewhere/pile/1.png", STRANGERS[0])
    monkeypatch.chdir("elsewhere")
    run("enroll", "--from", results, "--model", saved)
    known, stranger = eigenfaces.load(saved).identify([photo("s5", 9), STRANGERS[0]])
    assert (known.status, stranger.status) == ("match", "unknown")
    results.write_text("file,confirmed\npile/1.png,s5\n")
    assert "line 2" in run("enroll", "--from", results, "--model", saved, code=1).stderr


def test_a_photo_that_was_replaced_is_refused(saved, run):
    results, before = confirm(run, [put("1.png", photo("s5", 9))], ["yes"]), saved.read_bytes()
    put("1.png", STRANGERS[0])
    assert "line 2" in run("enroll", "--from", results, code=1).stderr
    assert saved.read_bytes() == before


def test_a_missing_results_file_is_named(saved, run):
    assert "typo.csv does not exist" in run("enroll", "--from", "typo.csv", code=1).stderr


def test_forget_leaves_others_alone_and_lists_what_still_names_them(run):
    folders("faces", {"Jane Doe": "s5", "Jane Doe Smith": "s6", "Bob": "s10"})
    named = put("faces/Bob/with jane_doe.png", photo("s10", 4))
    run("train", "faces")
    before = eigenfaces.load("model.eigenfaces").faces.entries
    notices = run("forget", "Jane Doe").stderr
    after = eigenfaces.load("model.eigenfaces").faces.entries
    assert after == tuple(entry for entry in before if entry.person != "Jane Doe")
    assert notices.count("seems to name Jane Doe") == 1
    assert str(named) in notices


def in_a_terminal(shell, start, typed):
    """Type a line into a real shell. Returns the arguments that `eigenfaces` would get."""
    import pty

    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    line = next(
        row.split("`")[1]
        for row in (ROOT / "docs/commands.md").read_text("utf-8").splitlines()
        if row.startswith(f"| {shell} |")
    )
    ours, theirs = pty.openpty()
    running = subprocess.Popen(
        [shell, *start, "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={"PATH": path, "HOME": os.getcwd(), "TERM": "xterm", "PYTHONPATH": str(ROOT)},
        start_new_session=True,
    )
    os.set_blocking(ours, False)
    # After the completion, the line is made to print its arguments in place of running.
    os.write(ours, f"{line}\n{typed}\t\x01printf '%s\\n' \x05 >part; mv part words\n".encode())
    try:
        for _ in range(600):
            if Path("words").exists():
                break
            time.sleep(0.05)
    finally:
        running.kill()
        running.wait()
        os.close(ours)
        os.close(theirs)
    return Path("words").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("shell", "typed", "name"),
    [
        ("bash", "Jane\\ D", "Jane Doe"),
        ("bash", '"Jane D', "Jane Doe"),
        ("bash", "O", "O'Neil $(x) *"),
        ("zsh", "Jane\\ D", "Jane Doe"),
    ],
)
def test_a_completed_name_is_one_argument(shell, typed, name, run):
    if sys.platform != "linux" or not shutil.which(shell):
        pytest.skip(f"needs {shell} on Linux")
    run("train", folders("faces", {"Jane Doe": "s5", "O'Neil $(x) *": "s6"}))
    start = ["--norc"] if shell == "bash" else ["-f"]
    words = in_a_terminal(shell, start, f"eigenfaces forget {typed}")
    assert words == ["eigenfaces", "forget", name]
