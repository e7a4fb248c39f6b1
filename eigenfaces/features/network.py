"""Run a user's face network: an ONNX file that takes a face and gives a vector.

It needs the `onnx` extra, and only where new photos are described.
"""

import hashlib
import os
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import EigenfacesError, ModelError, install_hint
from eigenfaces.core.geometry import STANDARD_FRAME, Detection, Frame, Pose, Size
from eigenfaces.core.recipe import Recipe
from eigenfaces.features.shape import Sampler, shipped_shapes
from eigenfaces.finding.finder import cut
from eigenfaces.inputs.photos import Picture

Pixels = Literal["-1 to 1", "0 to 255", "0 to 1"]  # the range of values that a network expects
PIXEL_RANGES: dict[Pixels, tuple[float, float]] = {
    "-1 to 1": (-1, 1),
    "0 to 255": (0, 255),
    "0 to 1": (0, 1),
}
MAX_BYTES = 1_000_000_000
_SIDES, _LENGTHS, _MOST_BATCH = range(16, 513), range(2, 8193), 256
_USUAL_SIDE = 112
# Where most face networks want the eyes, the nose's tip and the mouth's corners in 112 pixels, as
# in OpenCV's FaceRecognizerSF. In this frame, those are about the places of our mean face.
_USUAL_POINTS = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])
USUAL_FRAME = Frame(-1.115, -1.23, 1.115, 1.0)
_TYPES = {"float": "f4", "float16": "f2", "double": "f8", "uint8": "u1"}


class Network:
    """An opened file. It takes channels first or last, and a fixed or a free batch."""

    def __init__(self, path: str, contents: bytes) -> None:
        self.path, self._session = path, _session(path, contents)
        inputs = self._session.get_inputs()
        kind = _TYPES.get(inputs[0].type[len("tensor(") : -1]) if len(inputs) == 1 else None
        if kind is None or len(inputs[0].shape) != 4:
            raise self.refusal("it does not take one batch of pictures")
        self._input, self._type = inputs[0].name, kind
        batch, *sides = (n if isinstance(n, int) and n > 0 else None for n in inputs[0].shape)
        self._channel_axis = 3 if sides[0] not in (1, 3) and sides[2] in (1, 3) else 1
        self._batch, self._channels = batch or 1, sides.pop(self._channel_axis - 1) or 3
        height, width = (side or _USUAL_SIDE for side in sides)
        if (
            self._channels not in (1, 3)
            or height not in _SIDES
            or width not in _SIDES
            or self._batch > _MOST_BATCH
        ):
            raise self.refusal(f"its input is shaped {inputs[0].shape}")
        self.size: Size = width, height
        half = USUAL_FRAME.right * width / height
        self.frame = USUAL_FRAME._replace(left=-half, right=half)

    def vectors(self, faces: Array, pixels: Pixels) -> Array:
        """From 8-bit gray faces (n, height, width) to vectors (n, length).

        Gray, because then it does not matter in which order a network wants its colors.
        """
        low, high = PIXEL_RANGES[pixels]
        values = (faces * np.float32((high - low) / 255) + np.float32(low)).clip(
            0 if self._type == "u1" else low
        )
        values = np.stack([values.astype(self._type)] * self._channels, self._channel_axis)
        # The smallest batches, so that a face's vector does not depend on the faces beside it.
        batches = (
            values[start : start + self._batch] for start in range(0, len(faces), self._batch)
        )
        return np.concatenate([self._run(batch) for batch in batches])

    def refusal(self, cause: str) -> ModelError:
        return _refusal(self.path, cause)

    def _run(self, batch: Array) -> Array:
        filled = np.resize(batch, (self._batch, *batch.shape[1:]))
        try:
            output = self._session.run(None, {self._input: filled})[0]
            vectors = np.asarray(output, np.float32).reshape(self._batch, -1)[: len(batch)]
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise self.refusal("it fails on a picture of a face") from error
        if vectors.shape[1] not in _LENGTHS:
            raise self.refusal(f"it gives {vectors.shape[1]:,} values for a face")
        return np.nan_to_num(vectors, posinf=0, neginf=0)


def cut_for_network(picture: Picture, face: Detection, size: Size, frame: Frame) -> Array:
    """A face (height, width), turned and scaled so that five landmarks fit their usual places."""
    assert face.pose is not None  # a network's recipe aligns every face
    standard = Sampler(cut(picture, face, Recipe())[None], STANDARD_FRAME)
    found = shipped_shapes().landmarks(standard)[0, :5] @ np.array([1, 1j])
    wanted = _USUAL_POINTS * USUAL_FRAME.height / _USUAL_SIDE + complex(*USUAL_FRAME[:2])
    turn, shift = np.linalg.lstsq(np.stack([wanted, np.ones(5)], axis=1), found)[0].tolist()
    pose = Pose(face.pose.center + face.pose.unit * shift, face.pose.unit * turn)
    return cut(picture, face._replace(pose=pose), Recipe(size, frame))


def checksum_of(path: str) -> str:
    return hashlib.sha256(_read(path)).hexdigest()


@lru_cache(maxsize=2)
def opened(path: str, checksum: str) -> Network:
    """The network in this file, if it is still the one with this checksum."""
    contents = _read(path)
    if hashlib.sha256(contents).hexdigest() != checksum:
        raise wrong_file(path)
    return Network(path, contents)


def wrong_file(path: str) -> ModelError:
    return ModelError(
        f"{path} is not the network that the model was trained with. Give that file with "
        "--embedding, or change to this one with 'eigenfaces train MODEL --embedding FILE'."
    )


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        raise ModelError(f"No face network at {path}. Say where the file is with --embedding.")
    if os.path.getsize(path) > MAX_BYTES:
        raise ModelError(f"{path} is over the limit of {MAX_BYTES // 10**9} GB for a network.")
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ModelError(f"Cannot read the network {path}: {error.strerror}.") from error


def _session(path: str, contents: bytes) -> Any:
    """From the very bytes that were checked. Our own workers use the cores, so it gets one."""
    try:
        import onnxruntime
    except ImportError:
        raise EigenfacesError(f"A face network needs an extra: {install_hint('onnx')}.") from None
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # we report its errors in a line of our own
    try:
        return onnxruntime.InferenceSession(contents, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no common base
        raise _refusal(path, "ONNX Runtime cannot load it") from error


def _refusal(path: str, cause: str) -> ModelError:
    return ModelError(
        f"{path} is no face network: {cause}. Give one ONNX file that turns a face into a vector."
    )
