"""The commands and examples of the README and the docs run, and the README's output is real."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, folders, photo, put

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
RELEASED = "tests/released_docs/0.1.0-"
NUMBER = r"\d+\.?\d*"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


def test_readme_output(run):
    shutil.copytree(SAMPLES, "sample_faces")
    for example in blocks("README.md", "console")[0].split("$ eigenfaces ")[1:]:
        line, shown = example.split("\n", 1)
        printed = run(*shlex.split(line)).stdout
        assert re.sub(NUMBER, "", printed).split() == re.sub(NUMBER, "", shown).split()
        ours, theirs = (list(map(float, re.findall(NUMBER, text))) for text in (printed, shown))
        assert ours == pytest.approx(theirs, rel=0.05)  # another processor may round differently


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", f"{RELEASED}readme.md", f"{RELEASED}api.md"]
)
def test_python_examples(page):
    shutil.copytree(SAMPLES, "sample_faces")
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert len(names["model"].people) == 10


@pytest.mark.parametrize("page", ["commands", "sorting", "evaluation", "explain"])
@pytest.mark.parametrize("manual", ["docs/", RELEASED])
def test_command_examples(manual, page, run):
    people = dict(zip(["alice", "bob", "cy", "dee"], ["s5", "s6", "s10", "s11"], strict=True))
    folders("pile", people, (5, 6, 7))
    put("photo.png", photo("s5", 2))
    Path("review.csv").write_text("file,confirmed\npile/bob/5.png,group-01\n")
    Path("attributes.csv").write_text("person,age\nalice,30\nbob,41\ncy,25\ndee,60\n")
    Path("returns.csv").write_text(blocks(f"{manual}explain.md", "csv")[0])
    if page != "sorting":
        run("train", folders("faces", people, (1, 2, 3, 4)))
    lines = "".join(blocks(f"{manual}{page}.md", "sh")).splitlines()
    assert len(lines) > 3
    for line in lines:
        run(*shlex.split(line)[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
