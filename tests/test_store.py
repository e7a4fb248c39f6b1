import errno
import os
import pickle
import subprocess
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, PEOPLE, SAMPLES, TRY, folders, gallery, photo

import eigenfaces
from eigenfaces.disk import container
from eigenfaces.features.texture import Texture
from eigenfaces.finding import finder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiny") / "tiny"
    eigenfaces.train(gallery(PEOPLE[:2], [1, 2]), method="classic", size=(8, 8)).save(path)
    return path.read_bytes()


def test_a_saved_model_gives_the_same_answers(either):
    either.save("m")
    assert eigenfaces.load("m").identify(TRY, top=3) == either.identify(TRY, top=3)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_only_its_owner_can_read_it(saved):
    assert saved.stat().st_mode & 0o777 == 0o600


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_any_flipped_bit_or_cut_is_noticed(tiny, where, bit):
    data, position = bytearray(tiny), int(where * len(tiny))
    data[position] ^= 1 << bit
    for damaged in (data, tiny[:position]):
        Path("m").write_bytes(damaged)
        with pytest.raises(eigenfaces.ModelError):
            eigenfaces.load("m")


def test_a_pickle_is_never_opened(run):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("opened",)

    Path("model.eigenfaces").write_bytes(pickle.dumps(Trap()))
    assert "not an eigenfaces model" in run("info", code=1).stderr
    assert not Path("opened").exists()


def test_a_newer_format(tiny, run):
    body = tiny[:12] + (3).to_bytes(4, "little") + tiny[16:-4]
    Path("model.eigenfaces").write_bytes(body + zlib.crc32(body).to_bytes(4, "little"))
    assert "format 3" in run("info", code=1).stderr
    assert "--force" in run("train", SAMPLES, code=1).stderr


def test_other_shipped_parameters_never_change_answers_silently(saved, run, monkeypatch):
    monkeypatch.setattr(Texture, "version", "later")
    result = run("identify", photo("s5", 9))
    assert "refitted" in result.stderr
    assert ": s5 " in result.stdout


def test_another_finder_refits_nothing(saved, run, monkeypatch):
    monkeypatch.setattr(finder, "version", lambda: "later")
    assert not run("identify", photo("s5", 9)).stderr


def test_train_does_not_replace_other_files(run):
    Path("notes.txt").write_text("mine")
    assert "--force" in run("train", SAMPLES, "--model", "notes.txt", code=1).stderr
    assert Path("notes.txt").read_text() == "mine"
    run("train", SAMPLES, "--model", "notes.txt", "--force")
    assert len(eigenfaces.load("notes.txt").people) == 10


def test_train_does_not_drop_enrolled_faces(run, run_json):
    run("train", folders("faces", {"a": "s5", "b": "s6"}))
    run("enroll", "c", photo("s10", 1))
    assert "enrolled faces" in run("train", "faces", code=1).stderr
    assert "c" in run_json("info")["people"]
    run("train", folders("faces", {"c": "s10"}))
    assert (
        "3 faces that this one lacks (a)"
        in run("train", "faces/b", "faces/c", "--names", "parent").stderr
    )


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_model_and_no_draft(fault, saved, run, monkeypatch):
    def fail(file, *_):
        file.write(b"face data")
        raise fault

    before = saved.read_bytes()
    monkeypatch.setattr(container, "write", fail)
    run("forget", "s5", code=1)
    assert saved.read_bytes() == before
    assert [path for path in Path().iterdir() if path.stat().st_size] == [Path(saved.name)]


def test_writers_at_once_lose_nothing():
    eigenfaces.train(gallery(PEOPLE[:3], [1, 2])).save("model.eigenfaces")
    lines = [["enroll", person, photo(person, 1)] for person in PEOPLE[3:8]]
    running = [subprocess.Popen([*COMMAND, *line]) for line in [*lines, ["forget", PEOPLE[0]]]]
    assert [process.wait(60) for process in running] == [0] * 6
    assert list(eigenfaces.load("model.eigenfaces").people) == PEOPLE[1:8]


def test_a_link_to_a_model_stays_a_link(saved, run):
    os.symlink(saved, "link")
    run("forget", "s5", "--model", "link")
    assert Path("link").is_symlink()
    assert "s5" not in eigenfaces.load(saved).people
