"""Imports run downwards, and the folders of one layer do not import each other."""

import ast

import pytest
from support import ROOT

LAYERS = [
    {"core"},
    {"imaging", "pca", "matching", "stats"},
    {"calibration"},
    {"model", "recognizer"},
    {"schema", "trainer", "comparing", "inspecting"},
    {"store", "editing", "explaining"},
    {"evaluation", "estimator", "distributed"},
    {"report"},
    {"cli"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
UPWARDS = {("model", "store")}  # Model.save, inside the method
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
            assert LEVEL[inside[0]] < LEVEL[own] or (own, inside[0]) in UPWARDS
