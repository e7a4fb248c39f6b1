"""Real processes under real faults. KILLS=200 makes the long run."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from threading import Timer
from urllib.request import ProxyHandler, Request, build_opener
from xml.etree import ElementTree

import pytest
from support import COMMAND, PEOPLE, SAMPLES, STRANGERS, gallery, listing, pile, process

import eigenfaces

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
CHANGES = [["train", SAMPLES], ["enroll", "new", STRANGERS[0]], ["forget", PEOPLE[0]]]


def hear_ctrl_c():
    """Background jobs inherit a deaf ear for it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def strays():
    return [p.name for p in Path().iterdir() if p.stat().st_size and p.name != "model.eigenfaces"]


@pytest.mark.parametrize("line", CHANGES, ids=lambda line: line[0])
def test_random_kills_lose_nothing(line):
    path, rng = Path("model.eigenfaces"), random.Random(0)
    eigenfaces.train(gallery(PEOPLE[:9])).save(path)
    old, start = path.read_bytes(), time.monotonic()
    assert process(*line).returncode == 0
    new, duration = path.read_bytes(), time.monotonic() - start
    for number in range(-(-int(os.environ.get("KILLS", 12)) // len(CHANGES))):
        path.write_bytes(old)
        running = subprocess.Popen(
            [*COMMAND, *line], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        time.sleep(duration * rng.uniform(0.3, 1.05))
        running.send_signal(signal.SIGKILL if number % 4 else signal.SIGINT)
        running.communicate(timeout=30)  # returns only once its workers are gone too
        assert path.read_bytes() in ((new,) if running.returncode == 0 else (old, new))
        # Between two system calls, the complete draft has a name. The next writer removes it.
        assert all(Path(name).read_bytes() == new for name in strays())
    Path(".model.eigenfaces.draft").write_bytes(new)
    path.write_bytes(old)
    assert process(*line).returncode == 0
    assert not strays()


def test_ctrl_c_says_so(saved):
    line = [*COMMAND, "identify", *[SAMPLES] * 100]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    running = subprocess.Popen(line, **pipes, preexec_fn=hear_ctrl_c)
    running.stdout.readline()
    running.send_signal(signal.SIGINT)
    assert (running.communicate(timeout=30)[1].strip(), running.returncode) == (b"Aborted!", 1)


@pytest.mark.parametrize("line", CHANGES, ids=lambda line: line[0])
def test_a_full_disk(line, saved):
    import resource

    before = saved.read_bytes()
    result = process(
        *line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999,) * 2)
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Cannot write")
    assert (saved.read_bytes(), strays()) == (before, [])


def test_a_folder_that_cannot_be_written(run):
    assert "Cannot write" in run("train", SAMPLES, "--model", "/proc/model", code=1).stderr


def test_a_loop_of_links_as_source_or_model(run):
    os.symlink("loop", "loop")
    assert "loop" in run("train", "loop", code=1).stderr
    assert "loop" in run("info", "--model", "loop", code=1).stderr


@pytest.mark.parametrize("line", [["identify", SAMPLES], ["signatures", "--format", "csv"]])
def test_a_closed_pipe_ends_quietly(line, saved):
    running = subprocess.Popen([*COMMAND, *line], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    running.stdout.close()
    assert b"Error" not in running.stderr.read()
    assert running.wait(30) == 1


def test_limits_are_refused_under_a_memory_cap(run):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    Path("huge.pgm").write_bytes(b"P5 20000 20000 255\n")
    for name, size in (("huge.model", 9 * 10**9), ("huge.csv", 10**9)):
        Path(name).write_bytes(b"\x89EIGENFACES\n" if name == "huge.model" else b"a;b\n")
        os.truncate(name, size)
    Path("wide.csv").write_text("\n".join([",".join(f"{p}{n}" for n in range(501)) for p in "x12"]))
    Path("long.csv").write_text("a,b\n" + "1,2\n" * 12_000_000)
    for line in (
        "verify huge.pgm huge.pgm",
        "info --model huge.model",
        "explain huge.csv",
        "explain wide.csv",
        "explain long.csv",
        "train huge.csv",
    ):
        assert "limit" in process(*line.split(), preexec_fn=cap).stderr, line


def kills():
    return int(os.environ.get("KILLS", 4))


def test_kills_while_sorting_leave_only_whole_files(saved):
    line = ["identify", "pile", "--sort-into", "out", "--xmp", "--output", "out/rows.csv"]
    for file in pile("pile", PEOPLE, (9, 10)).iterdir():
        file.write_bytes(file.read_bytes() + bytes(2_000_000))  # so that copying takes a while
    photos, start, rng = listing("pile"), time.monotonic(), random.Random(0)
    assert process(*line).returncode == 0
    duration, whole = time.monotonic() - start, {name: listing(name) for name in ("pile", "out")}
    for number in range(kills()):
        if number % 2 == 0:  # the next run goes on from what this one leaves
            shutil.rmtree("out", ignore_errors=True)
            for sidecar in Path("pile").glob("*.xmp"):
                sidecar.unlink()
        running = subprocess.Popen([*COMMAND, *line], stderr=subprocess.PIPE)
        time.sleep(duration * rng.uniform(0.5, 1))
        running.kill()
        running.communicate(timeout=30)
        assert listing("pile").items() >= photos.items()
        for folder, expected in whole.items():
            # Between two system calls, a complete draft has a name.
            for name, data in listing(folder).items():
                assert data == expected[re.sub(r"\.([^/]*)\.draft$", r"\1", name)], name
    assert process(*line).returncode == 0
    assert {name: listing(name) for name in whole} == whole


def test_kills_of_the_review_lose_no_answer():
    pile("pile", PEOPLE[:4], (1, 2, 3))
    rng, said, doubtful = random.Random(0), {}, {}

    def ask(path, body=None):
        data = body and json.dumps(body).encode()
        request = Request(f"{address}api/{path}", data, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
            return json.load(reply)

    for number in range(kills()):
        line = [*COMMAND, "review", "pile", "--no-browser"]
        running = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        address = running.stdout.readline().decode().strip()
        shown = {
            tile["id"]: name
            for name in ask("status")["names"]
            for tile in ask(f"person?name={name}")["confirmed"]
        }
        assert shown in (said, said | doubtful)  # an answer that was cut off counts wholly or not
        said = shown
        # One kill in four falls about when the model takes the answers, after two quiet seconds.
        quiet = number % 4 == 1
        killer = Timer(rng.uniform(2, 2.5) if quiet else rng.uniform(0, 0.3), running.kill)
        killer.start()
        with suppress(OSError, HTTPException):
            for _ in range(3 if quiet else 10_000):
                faces, name = rng.sample(range(1, 13), 2), rng.choice(["Ann", "Bob", "Cy"])
                doubtful = dict.fromkeys(faces, name)
                ask("answer", {"kind": "name", "faces": faces, "name": name, "sure": True})
                said, doubtful = said | doubtful, {}
                if not quiet and rng.random() < 0.3:
                    ask("xmp", {"all": True})
        killer.join()
        running.communicate(timeout=30)
        assert all(ElementTree.parse(path) is not None for path in Path("pile").glob("*.xmp"))
    people = json.loads(process("info", "--format", "json").stdout)["people"]
    assert people in (Counter(said.values()), Counter((said | doubtful).values()))
