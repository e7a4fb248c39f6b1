import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from distributed import Client
from networks import build
from numpy.testing import assert_allclose
from support import PEOPLE, SAMPLES, STRANGERS, TRY, gallery, photo

import eigenfaces
from eigenfaces import refitting, trainer
from eigenfaces.parallel import batches, remote
from eigenfaces.pca import streamed
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler


@pytest.fixture
def streaming(monkeypatch):
    """Treat a few faces as many, in several blocks."""
    monkeypatch.setattr(trainer, "MOST_EXACT_FACES", 5)
    monkeypatch.setattr(streamed, "_BLOCK_VALUES", 60_000)


@pytest.mark.parametrize("scaling", ["standardize", "center", "per-image"])
@pytest.mark.parametrize("shape", [(2500, 120), (150, 900), (400, 8)])
def test_streamed_equals_exact(scaling, shape, streaming):
    rng = np.random.default_rng(0)
    rows = (
        rng.normal(size=(shape[0], 100)) * 0.9 ** np.arange(100) @ rng.normal(size=(100, shape[1]))
    )
    exact, expected = fit_space(rows + 3, fit_scaler(rows + 3, scaling), 6)
    space, found = streamed.fit_streamed(rows + 3, None, scaling, 6)
    assert_allclose(space.eigenvalues, exact.eigenvalues, rtol=1e-4)
    assert_allclose(space.components, exact.components, atol=1e-3)
    assert_allclose(found.coordinates, expected.coordinates, atol=0.02)
    assert_allclose(found.residuals, expected.residuals, atol=0.02)
    assert space.total_variance == pytest.approx(exact.total_variance, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"scaling": "center"}, {"method": "classic"}])
def test_a_streamed_model_gives_the_exact_answers(options, request, run_json):
    exact = eigenfaces.train(SAMPLES, **options)
    request.getfixturevalue("streaming")
    eigenfaces.train(SAMPLES, **options).save("model.eigenfaces")
    assert run_json("info")["solver"] == "streamed" != exact.pixel_space.solver
    for row, match in zip(run_json("identify", TRY), exact.identify(TRY), strict=True):
        assert row["person"] == match.person
        assert row["distance"] == pytest.approx(match.distance, rel=1e-3)


def test_forget_still_erases(streaming):
    eigenfaces.forget(eigenfaces.train(gallery(PEOPLE[:4])), PEOPLE[0]).save("forgot")
    eigenfaces.train(gallery(PEOPLE[1:4])).save("never")
    assert Path("forgot").read_bytes() == Path("never").read_bytes()


@pytest.mark.parametrize("method", ["robust", "classic"])
def test_a_large_model_keeps_its_components_until_it_loses_a_face(method, monkeypatch, run):
    def saved():
        return eigenfaces.load("model.eigenfaces")

    monkeypatch.setattr(refitting, "LARGE", 50)
    run("train", SAMPLES, "--method", method)
    never, first = Path("model.eigenfaces").read_bytes(), saved()
    run("enroll", "Ann", STRANGERS[0])
    run("rename", "Ann", "zoe")
    grown = saved()
    assert np.array_equal(grown.matcher.space.components, first.matcher.space.components)
    gallery_rows = [
        row.signature for row in eigenfaces.signatures(grown, space=first.settings.describer.space)
    ]
    projected = grown.project(grown.faces.cuts(grown.recipe.frame), first.settings.describer.space)
    assert_allclose(gallery_rows, projected.coordinates, atol=2e-3)
    assert grown.identify(photo("s5", 9))[0].candidate == "s5"
    run("forget", "zoe")
    assert Path("model.eigenfaces").read_bytes() == never
    for number in range(5):  # the fifth is over a twentieth of the faces
        run("enroll", PEOPLE[number], photo(PEOPLE[number], 9))
    assert saved().added_since_fit == 0
    assert len(saved().matcher.space.eigenvalues) > len(first.matcher.space.eigenvalues)


def test_batches_are_started_only_a_few_ahead():
    started = []
    results = batches.in_batches(lambda batch: started.append(batch) or batch, range(10_000), 1)
    assert next(results) == range(1)
    results.close()
    assert len(started) < 30


def test_limits_are_refused_before_any_photo_is_read(run, monkeypatch):
    monkeypatch.setattr(trainer, "load_labeled", None)
    Path("list.csv").write_text("".join(f"{n}.png;{n}\n" for n in range(40_000)))
    assert "limit of 2000" in run("train", "list.csv", "--components", 2001, code=2).stderr
    assert "8 GB" in run("train", "list.csv", "--size", "512x512", code=1).stderr
    assert "limit of 1000" in run("train", "list.csv", "--classifier", "svm", code=1).stderr
    Path("list.csv").write_text("".join(f"{n}.png;{n % 9}\n" for n in range(20_001)))
    assert "limit of 20,000" in run("evaluate", "list.csv", code=1).stderr
    with pytest.raises(eigenfaces.SourceError, match="limit"):
        eigenfaces.cluster(["a.png"] * 200_001)


def unused_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes on loopback, in a folder of their own."""
    address, folder = unused_address(), tmp_path / "elsewhere"
    folder.mkdir()
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    lines = [["scheduler", "--port", address.split(":")[-1], *quiet]]
    lines += [["worker", address, "--nthreads", "1", "--no-nanny", *quiet]] * 2
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *line], cwd=folder, stderr=subprocess.DEVNULL
        )
        for line in lines
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_distributed_equals_local_even_if_a_worker_dies(cluster, streaming, run, monkeypatch):
    address, (scheduler, first, second) = cluster
    monkeypatch.chdir(SAMPLES.parent)
    local = eigenfaces.train("sample_faces")

    def killing(process):
        return lambda done, total: done > total / 2 and process.kill()

    for progress in (None, killing(first)):
        model = eigenfaces.train("sample_faces", scheduler=address, progress=progress)
        assert model.faces.entries == local.faces.entries
        for ours, theirs in zip(model.identify(TRY), local.identify(TRY), strict=True):
            assert (ours.person, ours.distance) == (
                theirs.person,
                pytest.approx(theirs.distance, abs=2e-4),
            )
    assert first.poll() is not None

    monkeypatch.setattr(remote, "PATIENCE", 1)
    with pytest.raises(eigenfaces.EigenfacesError, match="no workers"):
        eigenfaces.train("sample_faces", scheduler=address, progress=killing(second))
    with pytest.raises(eigenfaces.EigenfacesError, match="failed"), remote.on_scheduler(address):
        scheduler.kill()
        list(batches.in_batches(len, range(9), 1))


def test_every_method_trains_on_a_scheduler(cluster, streaming):
    source = gallery(PEOPLE[:4])
    for options in ({"method": "classic"}, {"classifier": "svm"}, {"embedding": build("n.onnx")}):
        local, remote_ = (
            eigenfaces.train(source, **options, scheduler=s) for s in (None, cluster[0])
        )
        assert_allclose(remote_.matcher.space.eigenvalues, local.matcher.space.eigenvalues, 1e-3)
        assert [m.person for m in remote_.identify(TRY)] == [m.person for m in local.identify(TRY)]


def client_threads():
    return {thread for thread in threading.enumerate() if thread.name == "IO loop"}


def test_an_unreachable_scheduler_leaves_the_old_model(saved, run, monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE", 0.5)
    before, threads = saved.read_bytes(), client_threads()
    assert "Cannot reach" in run("train", SAMPLES, "--scheduler", unused_address(), code=1).stderr
    assert saved.read_bytes() == before
    assert client_threads() <= threads


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals")
@pytest.mark.parametrize("when", ["before", "during"])
def test_a_frozen_scheduler_ends_the_training(when, cluster, monkeypatch):
    address, (scheduler, *_) = cluster

    def freeze(*_):
        scheduler.send_signal(signal.SIGSTOP)

    monkeypatch.setattr(remote, "PATIENCE", 1)
    if when == "before":
        freeze()
    threads = client_threads()
    with pytest.raises(eigenfaces.EigenfacesError, match="scheduler"):
        eigenfaces.train(SAMPLES, scheduler=address, progress=freeze)
    assert client_threads() <= threads
