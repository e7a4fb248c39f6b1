"""Imports run downwards only, and a way to describe faces plugs in with one line."""

import ast
import sys
from graphlib import TopologicalSorter
from types import SimpleNamespace

import numpy as np
import pytest
from support import PEOPLE, ROOT, SAMPLES, photo

import eigenfaces
from eigenfaces import features
from eigenfaces.core.faces import Cuts
from eigenfaces.features.pixels import Pixels

LAYERS = [
    {"arrays"},
    {"core"},
    {"disk"},
    {"parameters"},
    {"parallel", "inputs"},
    {"finding", "recurring", "pca", "stats", "exporter"},
    {"loader", "matching"},
    {"features"},
    {"settings", "labeling"},
    {"choosing"},
    {"storage"},
    {"scanning"},
    {"model", "recutting", "clustering"},
    {"trainer", "verifying", "inspecting"},
    {"refitting"},
    {"editing"},
    {"opening", "explaining", "evaluation", "estimator"},
    {"report"},
    {"reviewing"},
    {"cli"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "eigenfaces"
FILES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem[0] != "_"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports(path):
    own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for package, *inside in imported(path):
        assert package != "click" or own == "cli"
        if package == "eigenfaces" and inside[0] not in (own, "__version__"):
            assert LEVEL[inside[0]] < LEVEL[own]


def test_no_circle_within_a_folder_either():
    modules = {path: path.relative_to(ROOT).with_suffix("").parts for path in FILES}
    graph = {name: {tuple(used[:3]) for used in imported(path)} for path, name in modules.items()}
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


class Edges(Pixels):
    space, version, aligns_crops = "edge", "edges", True

    def row_length(self, size):
        return size[0] * (size[1] - 1)

    def describe(self, faces):
        return super().describe(Cuts(np.diff(faces.pixels.astype(np.float32), axis=1)))


def test_a_new_method_needs_one_module_and_one_line(monkeypatch, run, run_json):
    monkeypatch.setitem(sys.modules, "edges", SimpleNamespace(DESCRIBER=Edges()))
    monkeypatch.setitem(features.METHODS, "edges", "edges")
    eigenfaces.train(SAMPLES, method="edges").save("model.eigenfaces")
    run("forget", PEOPLE[0])
    assert run_json("identify", photo("s5", 9))[0]["candidate"] == "s5"
    assert run_json("info")["edge"]["components"] == 71
    assert len(run_json("signatures", "--space", "edge")) == 72
    run("show-components", "--space", "edge")
    assert eigenfaces.evaluate(SAMPLES, method="edges").summary["rank1"] > 0.7
