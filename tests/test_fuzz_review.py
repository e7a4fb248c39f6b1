"""Fuzz the review app's requests and its index."""

import json
import sqlite3
from contextlib import closing, suppress

from fuzzing import edited, edits, ends_cleanly, fuzz
from hypothesis import strategies as st
from support import pile
from test_review_requests import HOST, INDEX, MODEL, Review

import eigenfaces
from eigenfaces.opening import take_answers

NAMES = st.sampled_from(["Ann", "ann", "Bob", " ", "\u200b", "\ud800", "\0", "x" * 201, "<b>"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | NAMES,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=5,
)
LIKELY = {
    "kind": st.sampled_from(["name", "reject", "ignore", "reset"]),
    "faces": st.lists(st.integers(-1, 7), max_size=4),
    "name": NAMES,
    "old": NAMES,
    "step": st.integers(0, 30),
    "box": st.lists(st.floats(0, 1), min_size=4, max_size=4),
    "sure": st.booleans(),
}
BODIES = st.builds(
    lambda likely, odd: likely | odd,
    st.fixed_dictionaries(LIKELY),
    st.dictionaries(st.sampled_from(list(LIKELY)), ANYTHING, max_size=1),
)
PATHS = ["api/answer"] * 3 + ["api/rename", "api/undo", "api/xmp", "api/photo/1", "api/photo/9"]
SCREENS = [
    "api/people",
    "api/groups",
    "api/others",
    "api/ignored",
    "api/person?name=Ann",
    "app.css",
]
SCREENS += ["api/group/1", "api/group/-1", "api/photo/1", "face/1", "face/-1", "photo/1"]
PIECES = ["", "/", "..", "%00", "%ff", "9" * 30, "9" * 5000, "-", "[" * 5000, '"', "\\u", "é"]
SLIPS = st.just([]) | edits(st.sampled_from(PIECES), 120, 2)


def test_requests():
    review = Review(pile("pile", ["s5", "s6"], (1, 2, 3)))

    def attempt(case):
        path, body, slips, screen, more_slips, hand_over = case
        sent = review.client.post(
            f"/KEY/{path}",
            base_url=HOST,
            data=edited(json.dumps(body), slips),
            content_type="application/json",
        )
        assert sent.status_code in (200, 400, 404)
        if hand_over:
            take_answers(MODEL)
        assert review.get(edited(screen, more_slips)).status_code in (200, 308, 400, 404, 405)

    paths, screens = st.sampled_from(PATHS), st.sampled_from(SCREENS)
    fuzz(st.tuples(paths, BODIES, SLIPS, screens, SLIPS, st.booleans()), attempt)
    take_answers(MODEL)
    saved = eigenfaces.load(MODEL).people if MODEL.exists() else {}
    assert saved == {name: len(own) for name, own in review.collection.people().items()}


def test_the_index():
    """SQLite has no checksum, so a damaged index can hold anything."""
    review = Review(pile("pile", ["s5", "s6"], (1, 2)))
    review.answer("name", review.faces("s5_1", "s6_1"), "Ann")
    take_answers(MODEL)
    review.answer("name", review.faces("s6_1"), "Bob")
    review.answer("reject", review.faces("s6_2"), "Ann")
    saved = {path: path.read_bytes() for path in (MODEL, INDEX)}
    with closing(sqlite3.connect(INDEX)) as db:
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        columns = db.execute(f"{query} WHERE t.type = 'table'").fetchall()

    def attempt(case):
        (table, column), value = case
        for path, data in saved.items():
            path.write_bytes(data)
        with closing(sqlite3.connect(INDEX)) as db, db, suppress(sqlite3.IntegrityError):
            db.execute(f"UPDATE {table} SET {column} = ?", (value,))
        with suppress(eigenfaces.EigenfacesError):
            assert Review().get("api/groups").status_code == 200
        for line in ("identify pile", "cluster pile", "forget Ann"):
            ends_cleanly(line)

    texts = [
        "",
        "x",
        "null",
        "[]",
        "{}",
        "[1, 2]",
        "[0, 0, 0, 0]",
        '["a", "b", "c", "d"]',
        "[[], {}]",
    ]
    values = st.none() | st.integers(-2, 2) | st.binary(max_size=5) | st.sampled_from(texts)
    fuzz(st.tuples(st.sampled_from(columns), values), attempt, 15)
