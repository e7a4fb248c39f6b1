"""Rows, a fitted set of principal components, and coordinates in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Array, squared_lengths


class Described(NamedTuple):
    """Faces as the rows of a data matrix."""

    rows: Array  # (faces, variables)
    # Faces that are blurred, partly hidden or very plain look alike whoever they belong to.
    vagueness: Array  # (faces,), about 1: by what factor such a face's cosines with strangers grow

    def take(self, index: Array | Sequence[int]) -> "Described":
        return Described(*(part[index] for part in self))


class Scaler(NamedTuple):
    """What is done to a row before it is projected."""

    mean: Array  # (variables,)
    scale: Array  # (variables,)
    per_image: bool = False

    def apply(self, rows: Array) -> Array:
        scaled: Array = np.subtract(rows, self.mean, dtype=self.mean.dtype)
        if self.per_image:
            scaled -= scaled.mean(axis=1, keepdims=True)
            deviations = scaled.std(axis=1, ddof=1, keepdims=True)
            scaled /= np.where(deviations > 0, deviations, 1)
        else:
            scaled /= self.scale
        return scaled

    def in_float32(self) -> "Scaler":
        return Scaler(self.mean.astype(np.float32), self.scale.astype(np.float32), self.per_image)

    def undo(self, scaled: Array, rows: Array) -> Array:
        """The way back. Per-image scaling needs the `rows` for their brightness and contrast."""
        if self.per_image:
            scaled = scaled * rows.std(axis=1, ddof=1, keepdims=True) + rows.mean(
                axis=1, keepdims=True
            )
        result: Array = scaled * self.scale + self.mean
        return result


class Signatures(NamedTuple):
    coordinates: Array  # (faces, components)
    residuals: Array  # (faces,), the length of what lies outside the space

    @property
    def lengths(self) -> Array:
        """Of the whole scaled rows, inside the space and out."""
        result: Array = np.sqrt(squared_lengths(self.coordinates) + self.residuals**2)
        return result

    def take(self, index: Array | slice) -> "Signatures":
        return Signatures(self.coordinates[index], self.residuals[index])

    def without_first(self, count: int) -> "Signatures":
        return Signatures(self.coordinates[:, count:], self.residuals)


class FaceSpace(NamedTuple):
    scaler: Scaler
    components: Array  # (components, variables), orthonormal rows
    eigenvalues: Array  # (components,), falling, divisor n - 1
    total_variance: float  # the sum of all eigenvalues, kept or not
    solver: str  # "gram", "covariance" or "streamed"

    @property
    def shares(self) -> Array:
        """Each component's share of the total variance."""
        return self.eigenvalues / (self.total_variance or 1)

    def project(self, rows: Array) -> Signatures:
        scaled = self.scaler.apply(rows)
        coordinates = scaled @ self.components.T
        return Signatures(coordinates, outside(squared_lengths(scaled), coordinates))

    def reconstruct(self, coordinates: Array, rows: Array) -> Array:
        """Rebuild `rows` from as many of their first coordinates as are given."""
        return self.scaler.undo(coordinates @ self.components[: coordinates.shape[1]], rows)


def outside(squared: Array, coordinates: Array) -> Array:
    """Residual lengths by Pythagoras, given the squared lengths of the whole rows."""
    result: Array = np.sqrt(np.maximum(squared - squared_lengths(coordinates), 0))
    return result
