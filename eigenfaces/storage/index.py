"""The index beside a model: the faces of a collection, and what a user said about them.

It is an SQLite file, as private as the model. docs/model-format.md describes its tables.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import ModelError
from eigenfaces.core.faces import Entry, Face, LabeledFace
from eigenfaces.core.geometry import Box
from eigenfaces.core.recipe import Recipe
from eigenfaces.settings import Settings
from eigenfaces.storage import schema

_APPLICATION, _VERSION = 0x45494746, 1  # "EIGF"
_PATIENCE = 20  # seconds to wait for another writer
_TABLES = """
CREATE TABLE IF NOT EXISTS photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp TEXT, content TEXT, digest TEXT,
    tags TEXT);
CREATE INDEX IF NOT EXISTS photos_by_content ON photos (content);
CREATE TABLE IF NOT EXISTS scans (digest TEXT PRIMARY KEY, method TEXT);
CREATE TABLE IF NOT EXISTS faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT, box TEXT, pose TEXT, drawn INTEGER);
CREATE INDEX IF NOT EXISTS faces_by_digest ON faces (digest);
CREATE TABLE IF NOT EXISTS cuts (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    vagueness REAL, row BLOB, pixels BLOB, vector BLOB);
CREATE TABLE IF NOT EXISTS thumbnails (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, jpeg BLOB);
CREATE TABLE IF NOT EXISTS marks (
    digest TEXT, box TEXT, ignored INTEGER, rejected TEXT, PRIMARY KEY (digest, box));
CREATE TABLE IF NOT EXISTS waiting (
    id INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT, source TEXT, pixels BLOB, vector BLOB);
"""


class Mark(NamedTuple):
    """What is said of a face besides its name."""

    ignored: bool = False
    rejected: frozenset[str] = frozenset()  # the people whom it is not


class Waiting(NamedTuple):
    """A name that the model has yet to take. An empty one takes the face out of the model."""

    number: int
    face: LabeledFace
    settings: (
        Settings  # with the recipe: how the face was cut, and the model to make if none exists
    )
    recipe: Recipe


@contextmanager
def opened(path: Path) -> Iterator["Index"]:
    """One transaction: all of it is on the disk when the block ends, or none of it."""
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE)) as db:
            if _identity(db) != (_APPLICATION, _VERSION):
                raise sqlite3.DatabaseError("it is no index of this release")
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten
            with db:
                yield Index(db)
    except sqlite3.OperationalError as error:
        raise ModelError(f"Cannot use the index {path}: {error}.") from error
    except (sqlite3.Error, *schema.MISFITS) as error:
        cause = error if isinstance(error, sqlite3.Error) else "it is damaged"
        raise ModelError(
            f"Cannot use the index {path}: {cause}. Move it away; the model keeps every name."
        ) from error


def create(path: Path) -> None:
    """Make an empty index, unless there is one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    if not path.stat().st_size:
        with closing(sqlite3.connect(path, timeout=_PATIENCE)) as db:
            marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {_VERSION};"
            db.executescript(f"BEGIN IMMEDIATE; {_TABLES} {marks} COMMIT;")


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def add_face(
        self, digest: str, face: Face, row: Array, vagueness: float, drawn: bool = False
    ) -> int:
        """`row` is the face's description in 8 bits."""
        place = json.dumps(face.box), json.dumps(schema.pose_numbers(face.pose))
        number = self.db.execute(
            "INSERT INTO faces VALUES (NULL, ?, ?, ?, ?)", (digest, *place, drawn)
        ).lastrowid
        cut = number, vagueness, row.tobytes(), face.pixels.tobytes(), _bytes(face.vector)
        self.db.execute("INSERT INTO cuts VALUES (?, ?, ?, ?, ?)", cut)
        return number or 0

    def faces(self, where: str, value: object, recipe: Recipe) -> list[Face]:
        """The faces that a condition with one parameter selects, in the order of finding."""
        rows = self.db.execute(
            "SELECT box, pose, pixels, vector FROM faces JOIN cuts ON face = id "
            f"WHERE {where} ORDER BY id",
            (value,),
        ).fetchall()
        return [
            Face(
                _pixels(pixels, recipe),
                box_of(box),
                schema.pose_of(json.loads(pose)),
                _vector(vector, recipe.measurer is not None),
            )
            for box, pose, pixels, vector in rows
        ]

    def rows(self, faces: Sequence[int], length: int) -> dict[int, tuple[Array, float]]:
        """The 8-bit row of this length and the vagueness, for each of these faces that it has."""
        slots = ", ".join("?" * len(faces))
        query = f"SELECT face, row, vagueness FROM cuts WHERE face IN ({slots}) AND vagueness > 0"
        return {
            face: (np.frombuffer(row, np.int8).reshape(length), float(vagueness))
            for face, row, vagueness in self.db.execute(query, faces).fetchall()
        }

    def places(self) -> list[tuple[int, str, Box]]:
        """Each face's number, digest and box."""
        rows = self.db.execute("SELECT id, digest, box FROM faces").fetchall()
        return [(number, digest, box_of(box)) for number, digest, box in rows]

    def marks(self) -> Iterator[tuple[str, Box, Mark]]:
        for digest, box, ignored, rejected in self.db.execute("SELECT * FROM marks").fetchall():
            yield (
                digest,
                box_of(box),
                Mark(bool(ignored), frozenset(map(str, json.loads(rejected)))),
            )

    def set_mark(self, digest: str, box: Box, mark: Mark) -> None:
        values = digest, json.dumps(box), mark.ignored, json.dumps(sorted(mark.rejected))
        self.db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?)", values)

    def add_waiting(self, faces: Iterable[LabeledFace], settings: Settings, recipe: Recipe) -> None:
        source = json.dumps(
            [vars(settings), recipe._replace(min_face=None, measurer=None)._asdict()]
        )
        self.db.executemany(
            "INSERT INTO waiting VALUES (NULL, ?, ?, ?, ?)",
            (
                (_entry_text(entry), source, pixels.tobytes(), _bytes(vector))
                for entry, pixels, vector in faces
            ),
        )

    def waiting(self) -> list[Waiting]:
        """In the order in which they were given."""
        found, sources = [], {}
        rows = self.db.execute("SELECT * FROM waiting ORDER BY id").fetchall()
        for number, entry, source, pixels, vector in rows:
            if source not in sources:
                settings, recipe = json.loads(source)
                sources[source] = schema.settings_of(settings), schema.recipe_of(recipe)
            face = LabeledFace(
                schema.entry_of(json.loads(entry)),
                _pixels(pixels, sources[source][1]),
                _vector(vector, sources[source][0].embedding is not None),
            )
            found.append(Waiting(number, face, *sources[source]))
        return found

    def taken(self, answers: Sequence[Waiting]) -> None:
        self.db.execute("DELETE FROM waiting WHERE id <= ?", (answers[-1].number,))

    def rename(self, names: Mapping[str, str | None]) -> None:
        """Give these people their new names. For None, erase the name."""
        for digest, box, mark in self.marks():
            if mark.rejected & names.keys():
                rejected = filter(None, (names.get(name, name) for name in mark.rejected))
                self.set_mark(digest, box, mark._replace(rejected=frozenset(rejected)))
        for number, (entry, *_), *_ in self.waiting():
            if entry.person not in names:
                continue
            if name := names[entry.person]:
                renamed = _entry_text(entry._replace(person=name))
                self.db.execute("UPDATE waiting SET entry = ? WHERE id = ?", (renamed, number))
            else:
                self.db.execute("DELETE FROM waiting WHERE id = ?", (number,))
                self.erase([entry])

    def erase(self, entries: Iterable[Entry]) -> None:
        """Delete these faces and the paths of their photos, which are then read anew."""
        for entry in entries:
            rows = self.db.execute("SELECT id, box FROM faces WHERE digest = ?", (entry.digest,))
            gone = [(number,) for number, box in rows.fetchall() if entry.may_be_at(box_of(box))]
            self.db.executemany("DELETE FROM faces WHERE id = ?", gone)
            for table in ("photos", "scans"):
                self.db.execute(f"DELETE FROM {table} WHERE digest = ?", (entry.digest,))


def box_of(text: str) -> Box:
    return schema.box_of(json.loads(text))


def _identity(db: sqlite3.Connection) -> tuple[Any, ...]:
    return tuple(
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )


def _entry_text(entry: Entry) -> str:
    return json.dumps(schema.entry_values(entry))


def _bytes(vector: Array | None) -> bytes | None:
    return None if vector is None else vector.astype("<f4").tobytes()


def _vector(blob: bytes | None, expected: bool) -> Array | None:
    return np.frombuffer(blob, "<f4") if expected and blob is not None else None


def _pixels(blob: bytes, recipe: Recipe) -> Array:
    return np.frombuffer(blob, np.uint8).reshape(recipe.size[::-1])
