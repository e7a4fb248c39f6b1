"""Read a collection into the index, so that only new and changed photos are ever read again."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eigenfaces.arrays import packed
from eigenfaces.core.faces import Cuts
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.results import Skipped
from eigenfaces.core.space import Described
from eigenfaces.features.describer import Describer
from eigenfaces.finding import finder
from eigenfaces.inputs.folders import path_of
from eigenfaces.inputs.photos import Photo
from eigenfaces.loader import Loaded, load_batch
from eigenfaces.parallel.batches import BATCH, Progress, in_batches
from eigenfaces.storage import index
from eigenfaces.storage.index import Index

# The digest of a photo that was searched in this way, or in any way that starts so.
_SCANNED = "SELECT digest FROM photos JOIN scans USING (digest) WHERE {} AND instr(method, ?) = 1"


class _Read(NamedTuple):
    path: str
    stamp: str
    content: str
    loaded: Loaded  # without faces, if the index has this picture already
    described: Described | None = None
    known: bool = False


def scan(
    index_path: Path,
    paths: Sequence[str],
    recipe: Recipe,
    describer: Describer,
    progress: Progress | None,
) -> tuple[dict[int, tuple[str, str]], list[Skipped]]:
    """Bring the index up to date. Each batch is saved at once, so an interrupted scan goes on.

    Returns the absolute path and digest of each photo by its number, and the unreadable photos.
    """
    method = f"{_search_key(recipe)} {describer.space} {describer.version}"
    stamps = {path: stamp_of(path) for path in map(os.path.abspath, paths)}

    def current() -> dict[int, tuple[str, str]]:
        with index.opened(index_path) as stored:
            query = "SELECT id, path, stamp, digest FROM photos JOIN scans USING (digest)"
            rows = stored.db.execute(f"{query} WHERE method = ?", (method,)).fetchall()
            named = [(n, os.fsdecode(path), stamp, digest) for n, path, stamp, digest in rows]
        return {n: (path, digest) for n, path, stamp, digest in named if stamps.get(path) == stamp}

    def work(batch: Sequence[str]) -> list[_Read]:
        contents = list(map(_content, batch))
        with index.opened(index_path) as stored:
            query = _SCANNED.format("content = ?")
            moved = [stored.db.execute(query, (content, method)).fetchone() for content in contents]
        fresh = iter(
            load_batch([path for path, row in zip(batch, moved, strict=True) if not row], recipe)
        )
        results = []
        for path, content, row in zip(batch, contents, moved, strict=True):
            loaded = Loaded(path, [], row[0]) if row else next(fresh)
            described = (
                describer.describe(Cuts.of(loaded.faces, recipe.frame)) if loaded.faces else None
            )
            results.append(_Read(path, stamps[path], content, loaded, described, bool(row)))
        return results

    photos, skipped = current(), []
    if new := sorted(stamps.keys() - {path for path, _ in photos.values()}):
        for batch in in_batches(work, new, BATCH, progress):
            skipped += [
                Skipped(one.path, one.loaded.error, True) for one in batch if one.loaded.error
            ]
            with index.opened(index_path) as stored:
                for one in (one for one in batch if not one.loaded.error):
                    _save(stored, one, method)
        photos = current()
    return photos, skipped


def load_indexed(index_path: Path, photos: Sequence[Photo], recipe: Recipe) -> list[Loaded]:
    """As `load_batch`, but a photo that the index has, unchanged, is not read."""
    known, query = {}, _SCANNED.format("path = ? AND stamp = ?")
    key = _search_key(recipe)
    with index.opened(index_path) as stored:
        for number, path in enumerate(map(path_of, photos)):
            values = path and (os.fsencode(os.path.abspath(path)), stamp_of(path), key)
            if values and (row := stored.db.execute(query, values).fetchone()):
                faces = stored.faces("digest = ? AND NOT drawn", row[0], recipe)
                known[number] = Loaded(path, faces, row[0])
    others = iter(load_batch([p for number, p in enumerate(photos) if number not in known], recipe))
    return [known.get(number) or next(others) for number in range(len(photos))]


def _save(stored: Index, one: _Read, method: str) -> None:
    digest = one.loaded.digest
    stored.db.execute(
        "REPLACE INTO photos VALUES (NULL, ?, ?, ?, ?, NULL)",
        (os.fsencode(one.path), one.stamp, one.content, digest),
    )
    if (
        one.known
        or stored.db.execute(
            "SELECT 1 FROM scans WHERE digest = ? AND method = ?", (digest, method)
        ).fetchone()
    ):
        return
    stored.db.execute("DELETE FROM faces WHERE digest = ?", (digest,))
    stored.db.execute("REPLACE INTO scans VALUES (?, ?)", (digest, method))
    if one.described:
        rows, vagueness = packed(one.described.rows), one.described.vagueness.tolist()
        for parts in zip(one.loaded.faces, rows, vagueness, strict=True):
            stored.add_face(digest, *parts)


def _search_key(recipe: Recipe) -> str:
    """Equal for two searches that find and cut the same faces."""
    network = recipe.measurer and recipe.measurer.checksum
    text = repr((*recipe._replace(measurer=None), network, finder.version()))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def stamp_of(path: str) -> str:
    """Changes whenever the file does."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ""


def _content(path: str) -> str:
    """The same for a moved or copied file."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
