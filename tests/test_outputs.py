"""Every output is whole, private, and never in the place of a file of the user's."""

import errno
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import ROOT, SAMPLES, folders, gallery, listing, photo, process, put

import eigenfaces

PHOTO = photo("s5", 9)
# Each command, and a file that it writes.
OUTPUTS = [
    (["show-components", "--output", "out.png"], "out.png"),
    (["show-components", "--output", "out.jpg"], "out.jpg"),
    (["show-components", "--output", "out"], "out/mean.png"),
    (["reconstruct", PHOTO, "--output", "out.png"], "out.png"),
    (["signatures", "--output", "out.csv"], "out.csv"),
    (["signatures", "--output", "out.json"], "out.json"),
    (["signatures", "--output", "out.npy"], "out.npy"),
    (["identify", PHOTO, "--output", "out.csv"], "out.csv"),
    (["identify", PHOTO, "--output", "out.json"], "out.json"),
    (["identify", PHOTO, "--output", "out.txt"], "out.txt"),
    (["identify", PHOTO, "--report", "out.html"], "out.html"),
    (["explain", "--output", "out.html"], "out.html"),
    (["evaluate", SAMPLES, "--method", "classic", "--output", "out"], "out/summary.json"),
]
each_output = pytest.mark.parametrize(
    ("line", "file"), OUTPUTS, ids=[f"{line[0]} {file}" for line, file in OUTPUTS]
)
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs modes and limits")


def users_own(file):
    path = Path(file)
    path.parent.mkdir(exist_ok=True)
    if path.suffix in (".png", ".jpg"):
        Image.open(PHOTO).save(path)
    elif path.suffix == ".npy":
        np.save(path, np.ones((3, 4), np.float32))
    else:
        texts = {".json": '{"eigenfaces": 0.9}', ".html": "<!doctype html><p>Mine"}
        path.write_text(texts.get(path.suffix, "file,person\na.png,ann\n"))
    return path.read_bytes()


@each_output
def test_only_its_own_output_is_replaced_and_that_is_private(line, file, saved, run):
    mine = users_own(file)
    assert "--force" in run(*line, code=1).stderr
    assert Path(file).read_bytes() == mine
    run(*line, "--force")
    assert Path(file).read_bytes() != mine
    Path(file).chmod(0o644)
    run(*line)
    assert os.name == "nt" or Path(file).stat().st_mode & 0o777 == 0o600


@posix_only
def test_an_annotated_copy_is_private(saved, run):
    run("identify", PHOTO, "--annotate", "marked")
    assert Path("marked", PHOTO.name).stat().st_mode & 0o777 == 0o600


def test_the_outputs_of_the_first_release_are_ours(run):
    shutil.copytree(ROOT / "tests/released_outputs", "old")
    shutil.copy(ROOT / "tests/models/format-1-classic.eigenfaces", "model.eigenfaces")
    before = listing("old")
    for line in (
        "show-components --output old/components.png",
        "show-components --output old/components",
        "signatures --output old/signatures.csv",
        "signatures --output old/signatures.npy",
        f"identify {PHOTO} --report old/page.html",
        f"identify {PHOTO} --output old/results.csv",
    ):
        run(*line.split(" "))
    assert listing("old")["page.html"] != before["page.html"]


@pytest.mark.parametrize("edit", [(",,false", ",yes,false"), ("digest", "digest,my notes")])
def test_a_table_that_the_user_filled_in_is_theirs(edit, saved, run):
    run("identify", PHOTO, "--output", "results.csv")
    path = Path("results.csv")
    path.write_text(edited := path.read_text("utf-8").replace(*edit), "utf-8")
    assert "--force" in run("identify", PHOTO, "--output", "results.csv", code=1).stderr
    assert path.read_text("utf-8") == edited


@posix_only
def test_a_link_is_written_through_and_a_pipe_is_never_replaced(saved, run):
    os.symlink("real.csv", "link.csv")
    run("identify", PHOTO, "--output", "link.csv")
    assert Path("link.csv").is_symlink()
    assert "s5" in Path("real.csv").read_text("utf-8")
    os.mkfifo("pipe.csv")
    run("identify", PHOTO, "--output", "pipe.csv", "--force", code=1)
    assert Path("pipe.csv").is_fifo()


@pytest.mark.parametrize("option", ["--sort-into", "--annotate"])
@pytest.mark.parametrize("folder", ["pile/2024", "pile"])
def test_the_users_photos_in_an_output_folder_are_read(option, folder, saved, run_json):
    own = ["pile/a.png", "pile/2024/b.png", "pile/2024/trip/c.png"]
    for path, person in zip(own, ["s5", "s6", "s10"], strict=True):
        put(path, photo(person, 9))
    states = []
    for _ in range(2):
        rows = run_json("identify", "pile", option, folder)
        assert sorted(row["person"] for row in rows) == ["s10", "s5", "s6"]
        states.append(listing("pile"))
    assert states[0] == states[1]
    assert len(states[0]) == 6


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        ["identify", PHOTO, "--sort-into", "out"],
        ["identify", PHOTO, "--annotate", "out"],
        ["identify", PHOTO, "--report", "out/page.html"],
        ["show-components", "--output", "out/sheet.jpg"],
        ["signatures", "--output", "out/rows.csv"],
    ],
    ids=lambda line: line[-1] + line[-2],
)
def test_a_full_disk_leaves_no_cut_file_and_keeps_the_earlier_one(line, saved, run):
    import resource

    if "--sort-into" not in line:
        run(*line)
    before = listing("out")
    result = process(
        *line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000,) * 2)
    )
    assert re.search(r"Error: .*out/.*: File too large.\n\Z", result.stderr)
    assert "Traceback" not in result.stderr
    assert listing("out") == before


@posix_only
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOLCK])
def test_a_disk_without_modes_locks_or_links(code, saved, run, monkeypatch):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    for name in ("os.chmod", "os.fchmod", "os.link", "os.symlink", "os.utime", "fcntl.flock"):
        monkeypatch.setattr(name, refuse)
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    put_there = Path("a.png").write_bytes(PHOTO.read_bytes())
    run("identify", "a.png", "--sort-into", "out", "--xmp")
    assert len(listing("out")["s5/a.png"]) == put_there
    for person in ("s5", "s6"):
        run("forget", person)
    assert len(eigenfaces.load(saved).people) == 8
    assert "without --link" in run("identify", "a.png", "--sort-into", "b", "--link", code=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other disks cannot hold such a photo")
def test_sorted_names_suit_every_disk(run):
    names = ["Who?", "CONIN$", "Bob", "bob", "Doe Jr.", "#recycle"]
    people = gallery(["s5", "s6", "s10", "s11", "s12", "s16"], (1, 2))
    eigenfaces.train(dict(zip(names, people.values(), strict=True))).save("model.eigenfaces")
    for person in people:
        put(f"pile/12:30 {person}.png", photo(person, 1))
    run("identify", "pile", "--sort-into", "out")
    made = os.listdir("out")
    assert len({name.lower() for name in made}) == 6
    assert not re.search(r'[<>:"|?*]|\./|^CONIN\$/', "\n".join(listing("out")), re.M)
    assert len(eigenfaces.train("out").people) == 6


@posix_only
@pytest.mark.parametrize("line", [["info"], ["identify", PHOTO], ["--version"]])
def test_closed_or_full_standard_streams(line, saved):
    closed = process(*line, preexec_fn=lambda: os.close(1))
    assert (closed.returncode, closed.stderr.count("\n")) == (1, 1)
    assert "closed" in closed.stderr
    assert process(*line, preexec_fn=lambda: os.close(2)).stdout == process(*line).stdout
    if os.path.exists("/dev/full"):
        full = process(*line, preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
        assert (full.returncode, full.stderr) == (1, "Error: No space left on device.\n")


def test_evaluation_is_written_beside_hidden_files(run):
    Path("out").mkdir()
    Path("out/.DS_Store").write_text("x")
    run("evaluate", folders("faces", {"a": "s5", "b": "s6"}), "--output", "out")
    assert Path("out/report.html").is_file()


def test_our_figures_among_the_photos_are_not_trained_on(run, run_json):
    for person in ("s5", "s6"):
        shutil.copytree(SAMPLES / person, person)
    run("train", ".")
    run("evaluate", ".", "--train-per-person", 1, "--output", "results")
    run("show-components", "--output", "tiles")
    run("reconstruct", PHOTO, "--output", "s5/rebuilt.png")
    again = run_json("train", ".")
    assert (again["people"], again["skipped"]) == ({"s5": 8, "s6": 8}, [])


@pytest.mark.parametrize(
    "command",
    [
        ["identify", "faces", "--annotate", "faces/out"],
        ["identify", "faces", "--sort-into", "faces/out"],
        ["identify", SAMPLES / "_try", "--sort-into", "faces/out"],
        ["cluster", SAMPLES / "_try", "--sort-into", "faces/out"],
    ],
)
def test_our_copies_beside_the_people_do_not_become_a_person(command, run, run_json):
    for person in ("s5", "s6"):
        shutil.copytree(SAMPLES / person, f"faces/{person}")
    run("train", "faces")
    run(*command)
    assert run_json("train", "faces")["people"] == {"s5": 8, "s6": 8}
    assert os.path.join("faces", "out") in run("train", "faces").stderr


def test_a_dash_is_the_standard_output(saved, run):
    assert run("identify", PHOTO, "--output", "-").stdout == run("identify", PHOTO).stdout


def test_rows_are_not_written_under_a_workbooks_name(saved, run):
    assert ".csv" in run("identify", PHOTO, "--output", "rows.xlsx", code=2).stderr
    assert not Path("rows.xlsx").exists()
