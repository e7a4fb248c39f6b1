"""Fuzz what comes with a user's photos: their tags, their sidecars, sheets and a face network."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from fuzzing import edited, edits, ends_cleanly, fuzz
from hypothesis import strategies as st
from networks import build
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from support import face, folders, photo, put
from test_xmp import AS_MICROSOFT, as_adobe

import eigenfaces
from eigenfaces.inputs import xmp
from eigenfaces.inputs.sheets import SHEET_KEY

VALUES = ["", " ", "0", "1", "-1", "nan", "inf", "1e-320", "1e999", "0.5, 0.5", "9" * 400, "s5"]
VALUES += ["&#10;", "&#0;", "&amp;", "\u200b", "é", "null", "[[]]", "{}", "Face", "../x"]
VALUES += [
    '{"regions": [["s5", 0.5, 0.5, 1, 1]], "fields": [[], "dc:subject"], "dc:subject": [{}]}'
]
VALUES += [
    '{"regions": [["s5", 1e999, NaN, 1, 1]]}',
    '{"regions": [["s5", 1%s, 0, 1, 1]]}' % ("0" * 400),
]
MARKUP = ["<", ">", "<!--x-->", "<![CDATA[x]]>", "<?x y?>", "<!DOCTYPE x>", "<x/>", "\0"]


def as_tree(text, changes):
    """Well-formed still: elements are dropped, copied or moved, and values are replaced."""
    document = xmp.parse(text.encode(), "").ownerDocument
    for kind, first, second, value in changes:
        nodes = list(document.getElementsByTagName("*"))
        node, other = nodes[first % len(nodes)], nodes[second % len(nodes)]
        names = [name for name, _ in node.attributes.items() if not name.startswith("xmlns")]
        if kind == "copy":
            other.appendChild(node.cloneNode(True))
        elif kind == "attribute" and names:
            node.setAttribute(names[second % len(names)], value)
        elif kind == "text":
            node.childNodes[:] = [document.createTextNode(value)]
        elif node is not document.documentElement:
            node.parentNode.removeChild(node)
    return document.toxml()


def test_xmp():
    eigenfaces.train(folders("faces", {"s5": "s5", "s6": "s6"})).save("model.eigenfaces")
    sidecar = Path(f"{put('pile/a.png', photo('s5', 9))}.xmp")
    ends_cleanly("identify pile --xmp")
    samples = [sidecar.read_text("utf-8"), AS_MICROSOFT, as_adobe(("Ann", 0.5, 0.5), ("", 0, 0))]
    kinds, place = st.sampled_from(["copy", "attribute", "text", "drop"]), st.integers(0, 99)

    def attempt(case):
        sample, moves, changes = case
        sidecar.write_text(edited(as_tree(sample, moves), changes[:1]), "utf-8")
        for line in ("train pile --names tags --model out --force", *["identify pile --xmp"] * 2):
            ends_cleanly(line)

    moves = st.lists(st.tuples(kinds, place, place, st.sampled_from(VALUES)), max_size=5)
    changes = st.just([]) | edits(st.sampled_from(VALUES + MARKUP), 3000, 3)
    fuzz(st.tuples(st.sampled_from(samples), moves, changes), attempt, 25)


def test_xmp_with_too_many_faces_is_refused(run):
    sidecar = Path(f"{put('pile/a.png', photo('s5', 9))}.xmp")
    sidecar.write_text(as_adobe(*[("Ann", 0.5, 0.5)] * 1001))
    assert "limit of 1,000 faces" in run("train", "pile", "--names", "tags", code=1).stderr


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_photo_headers(model):
    tags, samples = Image.Exif(), []
    tags.update({274: 6, 271: "Make", 282: 72})
    for ending in ("jpg", "png", "webp", "tif", "gif", "bmp", "pgm"):
        face().save(f"a.{ending}", exif=tags)
        samples.append(Path(f"a.{ending}").read_bytes())

    def attempt(case):
        sample, changes, cut = case
        same_length = [(place, len(piece), piece) for place, _, piece in changes]
        Path("photo").write_bytes(edited(sample, same_length)[: len(sample) - cut])
        assert model.identify(["photo", photo("s5", 9)])[-1].person == "s5"

    changes = edits(st.binary(min_size=1, max_size=2), 300)
    fuzz(st.tuples(st.sampled_from(samples), changes, st.integers(0, 3)), attempt, 25)


def test_sheets():
    put("faces/a/1.png", photo("s5", 1))
    (row,) = eigenfaces.cluster("faces/a")

    def attempt(changes):
        note = PngInfo()
        note.add_text(SHEET_KEY, edited(f'[["{row.digest}", [0, 0, 92, 112]]]', changes))
        Image.new("L", (1, 1)).save("faces/a/_faces-01234567.png", pnginfo=note)
        ends_cleanly("train faces --force")

    pieces = ["", "1e999", "NaN", "9" * 400, "-", "[" * 2000, "{}", "null", ",", '"', "[]", ".5"]
    fuzz(edits(st.sampled_from(pieces), 60, 2), attempt, 25)


def test_network_files():
    sample = Path(build("sample.onnx", side=32)).read_bytes()
    for name in "ab":
        shutil.copy(photo("s5", 1), f"{name}.png")
    # The graph's structure is at both ends of the file, and the weights are between.
    places = st.integers(0, 600) | st.integers(len(sample) - 400, len(sample) - 1)
    pieces = st.binary(min_size=1, max_size=2) | st.sampled_from(
        [np.float32(v).tobytes() for v in ("nan", "inf", 3e38)]
    )

    def attempt(changes):
        Path("n.onnx").write_bytes(edited(sample, [(at, len(new), new) for at, new in changes]))
        ends_cleanly("verify a.png b.png --embedding n.onnx")

    fuzz(st.lists(st.tuples(places | st.integers(0, len(sample)), pieces), max_size=2), attempt, 15)
