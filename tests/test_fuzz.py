"""Whatever a file holds, a reader gives a result or an error of ours: no traceback, no hang."""

import copy
import json
import tracemalloc
import zlib
from pathlib import Path

import pytest
from fuzzing import edited, edits, ends_cleanly, fuzz
from hypothesis import strategies as st
from support import folders

import eigenfaces

PIECES = [*',;\t|"\n\r \0#-.%()', "0", "1", "7", "1e308", "1e-300", "9" * 30, "nan", "NA", "1,5"]
PIECES += ["\ufeff", "é", "\u0663", "\u00b2", "'=", "\\udce9", "..", "/", "x" * 300, "yes", "Total"]
PIECES += ["a", "b", "a/1.png", "file", "person", "train", "probe", "stranger"]
READERS = {
    "list": ("path;label\na/1.png;a\na/2.png;a\nb/1.png;b\n", "train f.csv --model out --force"),
    "pairs": ("2\na 1 2\nb 1 2\na 1 b 2\na 3 b 1\nb 2 3\n", "evaluate . --pairs f.csv"),
    "splits": (
        "split,role,person,file\n0,train,a,a/1.png\n0,probe,a,a/2.png\n0,stranger,,b/1.png\n",
        "evaluate . --splits f.csv",
    ),
    "results": (
        "file,face,box,person,candidate,confirmed\na/3.png,1,0 0 92 112,,a,yes\nb/3.png,1,,,b,c\n",
        "enroll --from f.csv --new",
    ),
    "table": (
        "p,x,y,g,h\n1,2,3,a,u\n2,1,5,b,v\n1,7,4,a,v\n3,5,9,b,u\n",
        "explain f.csv --format json",
    ),
    "weighted table": ("p;x;y;g\n0,2;2;3;a\n0,5;1;5;b\n0,3;7;4;a\n", "explain f.csv --weights p"),
    "attributes": (
        "file,x,g\na/1.png,1,u\na/2.png,3,u\nb/1.png,2,u\nb/2.png,5,v\n",
        "explain --attributes f.csv --control brightness",
    ),
}
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.sampled_from([0, 1, 8, 10**12, "<f8", "|O"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


def resealed(data, change):
    """A model with a changed header and a right checksum, as a forger would make it."""
    end = 24 + int.from_bytes(data[16:24], "little")
    header = json.loads(data[24:end])
    change(header)
    text = json.dumps(header).encode()
    start = data[:16] + len(text).to_bytes(8, "little") + text
    body = start + bytes(-len(start) % 64) + data[end + -end % 64 : -4]
    return body + zlib.crc32(body).to_bytes(4, "little")


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@pytest.fixture
def small():
    folders(".", {"a": "s5", "b": "s6"})
    eigenfaces.train(
        {"a": ["a/1.png", "a/2.png"], "b": ["b/1.png", "b/2.png"]}, size=(16, 20)
    ).save("m")
    return Path("m").read_bytes()


@pytest.mark.parametrize("reader", READERS)
def test_text_readers(reader, small):
    sample, line = READERS[reader]

    def attempt(changes):
        Path("f.csv").write_bytes(edited(sample, changes).encode())
        Path("model.eigenfaces").write_bytes(small)
        ends_cleanly(line)

    fuzz(edits(st.sampled_from(["", *PIECES])), attempt)


def test_model_reader(small):
    def attempt(changes):
        def change(header):
            for place, value in changes:
                spots = list(places(header))
                node, key = spots[place % len(spots)]
                node[key] = (
                    value if value != "" else copy.deepcopy(spots[place % 97 % len(spots)][0])
                )

        Path("model.eigenfaces").write_bytes(resealed(small, change))
        for line in ("info", "identify a/3.png --format json"):
            ends_cleanly(line)

    fuzz(st.lists(st.tuples(st.integers(0, 999), values), min_size=1, max_size=2), attempt)


def test_a_model_that_claims_huge_arrays_allocates_nothing(small):
    def claim(header):
        header["arrays"]["crops"][1] = [10**6, 512, 512]

    Path("m").write_bytes(resealed(small, claim))
    tracemalloc.start()
    with pytest.raises(eigenfaces.ModelError, match="damaged"):
        eigenfaces.load("m")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(small) + 100_000
