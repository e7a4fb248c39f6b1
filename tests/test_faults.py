"""Real processes under real faults. KILLS=200 makes the long run."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, PEOPLE, SAMPLES, STRANGERS, gallery, process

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
