"""A principal-component model of a face's landmarks, and the warp that takes its shape away.

Warping to the mean shape before describing a face is the step from eigenfaces to appearance models
(Craw and Cameron 1991; Cootes, Edwards and Taylor 1998). Here the shape is found by linear
regression, as the aligner finds the pose, and the warp is smooth in place of piecewise affine.
"""

from collections.abc import Mapping
from functools import cache, cached_property

import numpy as np

from eigenfaces.arrays import Array, affine, at_least
from eigenfaces.core.geometry import Frame, Size
from eigenfaces.finding.gradients import THUMBNAIL, describe
from eigenfaces.parameters import shipped

# What the regression sees of a face, once its shape so far is taken away.
FITTING_FRAME = Frame(-0.72, -0.7, 0.72, 0.95)
_BUMP = 0.3  # face units: how far a landmark's move reaches
_STIFFNESS = 0.15  # keeps close landmarks, such as those of the lips, from tearing the picture


class ShapeModel:
    def __init__(self, fitted: Mapping[str, Array]) -> None:
        self.mean = fitted["mean"]  # (landmarks, 2): x and y in face coordinates
        self.modes = fitted["modes"]  # (modes, landmarks, 2), each one deviation long
        self.total_variance = float(fitted["total_variance"][0])
        self.stages = fitted["stages"]  # from a descriptor to a change of the coordinates

    @property
    def eigenvalues(self) -> Array:
        """Each mode's variance, in face units squared."""
        result: Array = (self.modes.astype(np.float64) ** 2).sum(axis=(1, 2))
        return result

    def drawn_on(self, face: Array, frame: Frame, mode: int, deviations: float) -> Array:
        """An 8-bit face (height, width) of about the mean shape, moved along one mode."""
        coordinates = -deviations * np.eye(len(self.modes), dtype=np.float32)[[mode]]
        grid = self.grid(frame, (3 * face.shape[1], 3 * face.shape[0]))
        result: Array = Sampler(face[None], frame).warped(grid, coordinates)[0]
        return result

    def coordinates(self, faces: "Sampler") -> Array:
        """Each face's shape (n, modes), in deviations along the modes."""
        found = np.zeros((faces.count, len(self.modes)), np.float32)
        for stage in self.stages:
            found += affine(self.descriptors(faces, found), stage)
        return found

    def landmarks(self, faces: "Sampler") -> Array:
        """Shaped (n, landmarks, 2), in face coordinates."""
        result: Array = self.mean + np.tensordot(self.coordinates(faces), self.modes, 1)
        return result

    def descriptors(self, faces: "Sampler", coordinates: Array) -> Array:
        return describe(faces.warped(self._fitting_grid, coordinates))

    def grid(self, frame: Frame, size: Size) -> Array:
        """Where each pixel of a shape-free picture lies in a face, as weights for `affine`.

        Shaped (modes + 1, 2, height, width): each mode's move of x and y, then their mean places.
        """
        x, y = ((np.arange(side) + 0.5) / side for side in size)
        places = np.stack(np.meshgrid(frame.left + x * frame.width, frame.top + y * frame.height))
        kernel = _kernel(self.mean, self.mean) + _STIFFNESS * np.eye(len(self.mean))
        pulls = np.linalg.solve(kernel, self.modes).transpose(0, 2, 1)
        moves = pulls @ _kernel(self.mean, places.reshape(2, -1).T)
        return np.concatenate([moves.reshape(-1, *places.shape), places[None]], dtype=np.float32)

    @cached_property
    def _fitting_grid(self) -> Array:
        return self.grid(FITTING_FRAME, THUMBNAIL)


@cache
def shipped_shapes() -> ShapeModel:
    return ShapeModel(shipped("shape"))


class Sampler:
    """Reads 8-bit faces (n, height, width) of this frame between their pixels."""

    def __init__(self, faces: Array, frame: Frame) -> None:
        self.count, height, width = faces.shape
        self._corner = np.array([[frame.left], [frame.top]], np.float32)
        self._density = np.array([[width / frame.width], [height / frame.height]], np.float32)
        self._last = np.array([[width - 1.001], [height - 1.001]], np.float32)
        self._width, self._starts = width, np.arange(self.count)[:, None] * height * width
        # Each pixel with its three neighbors in one word, so that one look-up gives all four.
        flat = np.concatenate([faces.ravel(), np.zeros(width + 1, np.uint8)])
        shifted = [flat[step : step + faces.size] for step in (0, 1, width, width + 1)]
        self._squares = np.stack(shifted, axis=1).view("<i4").ravel()

    def warped(self, grid: Array, coordinates: Array) -> Array:
        """The faces of these shapes (n, modes) on a `ShapeModel.grid`. Edge pixels repeat."""
        places = affine(coordinates, grid.reshape(len(grid), -1)).reshape(self.count, 2, -1)
        places *= self._density
        places -= self._corner * self._density + 0.5
        np.minimum(at_least(places, 0), self._last.repeat(places.shape[2], axis=1), out=places)
        whole = np.floor(places)
        across, down = (places - whole).transpose(1, 0, 2)
        index = (whole[:, 1] * self._width + whole[:, 0]).astype(np.int32) + self._starts
        squares = self._squares.take(index)
        a, b, c, d = (((squares >> bits) & 255).astype(np.float32) for bits in (0, 8, 16, 24))
        a += across * (b - a)
        c += across * (d - c)
        a += down * (c - a)
        result: Array = a.reshape(self.count, *grid.shape[2:])
        return result


def _kernel(first: Array, second: Array) -> Array:
    """Between points (n, 2) and (m, 2): an affine part that moves freely, and a Gaussian bump."""
    products = first @ second.T
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * products
    result: Array = 10 * (1 + products) + np.exp(-squares / (2 * _BUMP**2))
    return result
