"""The file format of models and shipped parameters: JSON, raw arrays and a checksum.

docs/model-format.md describes the layout.
"""

import json
import math
import struct
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, NamedTuple

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import ModelError

MAGIC = b"\x89EIGENFACES\n"
VERSION = 2  # of the fields in a model; the layout around them has not changed since format 1
MAX_BYTES = 8_000_000_000
_PREFIX = struct.Struct("<12sIQ")  # magic, format version, length of the JSON header
_ALIGNMENT = 64
_TYPES = ("|u1", "|i1", "<i4", "<f2", "<f4", "<f8")


class Contents(NamedTuple):
    fields: dict[str, Any]
    arrays: dict[str, Array]
    version: int


def write(file: IO[bytes], fields: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write JSON fields and named arrays to an open binary file."""
    layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    header = json.dumps({"fields": fields, "arrays": layout}, default=np.generic.item).encode()
    checksum = 0
    start = np.frombuffer(_PREFIX.pack(MAGIC, VERSION, len(header)) + header, np.uint8)
    for array in (start, *arrays.values()):
        for piece in (array.ravel().data, bytes(-array.nbytes % _ALIGNMENT)):
            checksum = zlib.crc32(piece, checksum)
            file.write(piece)
    file.write(checksum.to_bytes(4, "little"))


def has_magic(path: Path) -> bool:
    """Whether a file starts as a model does."""
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def version_of(path: Path) -> int:
    """The format version of a file that is known to be a model."""
    with path.open("rb") as file:
        return int(_PREFIX.unpack(file.read(_PREFIX.size))[1])


def read(path: Path) -> Contents:
    """Read and verify a file. Arrays are views of it, so a header cannot claim more memory."""
    if not has_magic(path):
        raise ModelError(f"{path} is not an eigenfaces model. Make one with 'eigenfaces train'.")
    if path.stat().st_size > MAX_BYTES:
        raise ModelError(f"{path} is over the limit of {MAX_BYTES // 10**9} GB for a model.")
    data = np.fromfile(path, np.uint8)
    data.flags.writeable = False
    checksum = zlib.crc32(data[:-4].data)
    if len(data) < _PREFIX.size + 4 or checksum != int.from_bytes(data[-4:].data, "little"):
        raise damaged(path, "cut short or altered")
    _, version, length = _PREFIX.unpack_from(data.data)
    if not 1 <= version <= VERSION:
        raise ModelError(
            f"{path} has model format {version}, and this release reads up to {VERSION}. "
            "Upgrade eigenfaces."
        )
    try:
        end = _PREFIX.size + length
        header = json.loads(data[_PREFIX.size : end].tobytes())
        arrays = {}
        for name, (dtype, shape) in header["arrays"].items():
            if dtype not in _TYPES or not all(type(side) is int and side >= 0 for side in shape):
                raise ValueError(name)
            start = end + -end % _ALIGNMENT
            end = start + math.prod(shape) * np.dtype(dtype).itemsize
            arrays[name] = data[start:end].view(dtype).reshape(shape)
        return Contents(header["fields"], arrays, version)
    except (
        ValueError,
        TypeError,
        KeyError,
        OverflowError,
        AttributeError,
        RecursionError,
    ) as error:
        raise damaged(path, "its header does not fit its contents") from error


def read_ahead(path: Path) -> Callable[[], Contents]:
    """Start `read` on another core. The function that it returns waits for the result."""
    results: list[Contents] = []

    def work() -> None:
        with suppress(Exception):  # reading again raises it where it can be told
            results.append(read(path))

    def result() -> Contents:
        thread.join()
        return results.pop() if results else read(path)

    thread = Thread(target=work, daemon=True)
    thread.start()
    return result


def damaged(path: Path, cause: str) -> ModelError:
    return ModelError(f"{path} is damaged ({cause}). Restore a copy or train again.")
