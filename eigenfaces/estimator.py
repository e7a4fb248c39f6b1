"""A transformer and a classifier for scikit-learn. They need the `sklearn` extra.

Both take faces as flat rows (n, pixels), or as a stack (n, height, width[, channels]). Color
becomes gray. When the shape of a face is known, from a stack or from `image_shape`, the default
method is the robust one.
"""

import math
from typing import Any, Self

import numpy as np

from eigenfaces.arrays import Array, affine
from eigenfaces.core.errors import OptionError, SourceError, install_hint
from eigenfaces.core.faces import Cuts
from eigenfaces.core.options import DEFAULT_RATE, Classifier, Distance, Scaling
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.space import Described, FaceSpace
from eigenfaces.features.copies import near_copy_numbers
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.loader import load_all
from eigenfaces.matching.matcher import Comparison
from eigenfaces.settings import Settings
from eigenfaces.trainer import fit_components, fit_matcher

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClassNamePrefixFeaturesOutMixin,
        TransformerMixin,
    )
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        validate_data,
    )
except ImportError as error:
    raise ImportError(f"The estimators need scikit-learn: {install_hint('sklearn')}.") from error

_LUMA = np.array([0.299, 0.587, 0.114])  # the weights of red, green and blue in Pillow's gray


class _FaceEstimator(BaseEstimator):  # type: ignore[misc]
    method: str
    image_shape: tuple[int, ...] | None

    def _start(self, X: Any, y: Any, **options: Any) -> tuple[Array, Array]:
        """Settle the settings and the recipe. Returns the checked rows and targets."""
        X, self.image_shape_ = _flat(X, self.image_shape)
        checked = validate_data(self, X, y, dtype=np.float64)
        X, y = checked if isinstance(checked, tuple) else (checked, None)
        automatic = "robust" if self.image_shape_ else "classic"
        method = automatic if self.method == "auto" else self.method
        self.settings_ = Settings(method=method, detect="never", **options)
        self.recipe_: Recipe | None = None
        if self.settings_.describer.aligns_crops:
            if not self.image_shape_:
                raise OptionError(
                    f"the {method} method needs the image_shape (height, width) of a row"
                )
            crops = list(X.reshape(-1, *self.image_shape_))
            self.recipe_ = choose_recipe(crops, self.settings_.framing)
        elif len(X) < 2:
            raise OptionError(f"the {method} method cannot learn from 1 sample")
        return X, y

    def _publish(self, space: FaceSpace) -> None:
        """The attributes that scikit-learn's PCA has."""
        self.space_, self.components_, self.mean_ = space, space.components, space.scaler.mean
        self.explained_variance_, self.explained_variance_ratio_ = space.eigenvalues, space.shares
        self.n_components_ = self._n_features_out = len(space.eigenvalues)

    def _described(self, X: Any) -> Described:
        check_is_fitted(self)
        rows, _ = _flat(X, self.image_shape or self.image_shape_)
        X = validate_data(self, rows, dtype=np.float64, reset=False)
        return self.settings_.describer.describe_all(self._faces(X))

    def _faces(self, X: Array) -> Cuts:
        """Numbers that need not be a picture stay as one line."""
        if self.recipe_ is None or not self.image_shape_:
            return Cuts(X[:, None])
        blank = np.zeros(self.recipe_.size[::-1], np.uint8)
        loaded = load_all(list(X.reshape(-1, *self.image_shape_)), self.recipe_)
        pixels = [photo.faces[0].pixels if photo.faces else blank for photo in loaded]
        return Cuts(np.stack(pixels), self.recipe_.frame)


class EigenfacesTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _FaceEstimator):  # type: ignore[misc]
    """Faces to signatures.

    Args:
        components, variance: How many components to keep, or what share of the variance.
        method: "classic" for pixels, "robust" for textures, or "auto".
        scaling: "standardize", "center" or "per-image".
        image_shape: The (height, width[, channels]) of a face, if faces come as flat rows.

    Attributes:
        components_: Unit rows (components, variables), of pixels or of texture values.
        mean_: What is subtracted from those variables.
        explained_variance_, explained_variance_ratio_: The eigenvalues, and their shares.
        n_components_: How many components were kept.
    """

    def __init__(
        self,
        components: int | None = None,
        *,
        method: str = "auto",
        variance: float | None = None,
        scaling: Scaling = "standardize",
        image_shape: tuple[int, ...] | None = None,
    ) -> None:
        self.components = components
        self.method = method
        self.variance = variance
        self.scaling = scaling
        self.image_shape = image_shape

    def fit(self, X: Any, y: Any = None) -> Self:
        options = {
            "components": self.components,
            "variance": self.variance,
            "scaling": self.scaling,
        }
        rows, _ = self._start(X, None, **options)
        space, signatures, _ = fit_components(
            self._faces(rows), self.settings_.describer, self.settings_
        )
        self._publish(space)
        self._shape = self.image_shape_ if _is_stack(X) else None
        self._way_back = None
        if self.recipe_ or space.scaler.per_image:  # these lose what the pixels were
            ones = np.ones((len(rows), 1))
            self._way_back = np.linalg.lstsq(np.hstack([signatures.coordinates, ones]), rows)[0]
        return self

    def transform(self, X: Any) -> Array:
        """The signatures (n, components)."""
        rows = self._described(X).rows
        # In float64, so that a row's result does not depend on the rows beside it.
        result: Array = self.space_.scaler.apply(rows).astype(np.float64) @ self.space_.components.T
        return result

    def inverse_transform(self, X: Any) -> Array:
        """Gray faces from signatures (n, components): a stack if `fit` got one, else flat rows.

        Textures and per-image scaling cannot be undone. Their way back is the least-squares map
        from the training signatures to the training pixels.
        """
        check_is_fitted(self)
        signatures, space = check_array(X, dtype=np.float64), self.space_
        if signatures.shape[1] != self.n_components_:
            raise ValueError(f"expected {self.n_components_} components, not {signatures.shape[1]}")
        if self._way_back is None:
            rows = space.reconstruct(signatures, signatures)
        else:
            rows = affine(signatures, self._way_back)
        return rows.reshape(-1, *self._shape) if self._shape else rows

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """component1, component2, ..."""
        count = len(super().get_feature_names_out(input_features))  # it checks the input's names
        return np.array([f"component{n + 1}" for n in range(count)], object)


class EigenfacesClassifier(ClassifierMixin, _FaceEstimator):  # type: ignore[misc]
    """Faces to people. It has the arguments and attributes of the transformer, and these.

    Args:
        distance, drop_first, classifier, false_match_rate: As for `eigenfaces.train`.
        unknown_label: What to predict for a stranger. Default: the nearest person.
    """

    def __init__(
        self,
        components: int | None = None,
        *,
        method: str = "auto",
        variance: float | None = None,
        scaling: Scaling = "standardize",
        distance: Distance | None = None,
        drop_first: int = 0,
        classifier: Classifier | None = None,
        false_match_rate: float = DEFAULT_RATE,
        unknown_label: object = None,
        image_shape: tuple[int, ...] | None = None,
    ) -> None:
        self.components = components
        self.method = method
        self.variance = variance
        self.scaling = scaling
        self.distance = distance
        self.drop_first = drop_first
        self.classifier = classifier
        self.false_match_rate = false_match_rate
        self.unknown_label = unknown_label
        self.image_shape = image_shape

    def fit(self, X: Any, y: Any) -> Self:
        options = self.get_params()
        for own in ("method", "unknown_label", "image_shape"):
            del options[own]
        rows, y = self._start(X, y, **options)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        order = np.argsort(labels, kind="stable")
        faces, labels = self._faces(rows[order]), labels[order]
        near_copies = (
            near_copy_numbers(faces.pixels, labels) if self.recipe_ else np.arange(len(faces))
        )
        try:
            self.matcher_ = fit_matcher(faces, labels, near_copies, self.settings_)
        except SourceError as error:
            raise ValueError(str(error)) from error
        self._publish(self.matcher_.space)
        return self

    def decision_function(self, X: Any) -> Array:
        """Minus the distance to each person; for two people, the second's lead over the first."""
        scores = -self._compare(X).distances
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        comparison = self._compare(X)
        nearest: Array = self.classes_[comparison.nearest]
        if self.unknown_label is None:
            return nearest
        unknown = np.asarray(self.unknown_label)
        if (unknown.dtype.kind in "US") != (nearest.dtype.kind in "US"):
            nearest, unknown = nearest.astype(object), unknown.astype(object)  # or all become text
        return np.where(comparison.named(self.false_match_rate), nearest, unknown)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of right predictions. Labels may mix numbers with a text for strangers."""
        check_consistent_length(X, y, sample_weight)
        right = self.predict(X).astype(object) == np.asarray(y, object).ravel()
        return float(np.average(right, weights=sample_weight))

    def _compare(self, X: Any) -> Comparison:
        probes = self._described(X)
        return self.matcher_.compare(probes)


def _is_stack(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return bool(X) and np.ndim(X[0]) > 1
    return getattr(X, "ndim", 0) > 2


def _flat(X: Any, expected: tuple[int, ...] | None) -> tuple[Any, tuple[int, ...] | None]:
    """Flat gray rows, and the (height, width) of a face if that is known."""
    if _is_stack(X):
        stack = np.asarray(X)
    elif expected is None:
        return X, None
    elif np.shape(X)[1:] != (math.prod(expected),):
        raise OptionError(f"rows shaped {np.shape(X)} are no faces of {tuple(expected)}")
    elif len(expected) == 2:
        return X, tuple(expected)
    else:
        stack = np.reshape(X, (-1, *expected))
    shape = stack.shape[1:3]
    if stack.shape[3:] not in ((), (1,), (3,), (4,)) or (expected and shape != tuple(expected[:2])):
        wanted = ", ".join(map(str, expected[:2])) if expected else "height, width"
        raise OptionError(f"expected faces shaped (n, {wanted}[, channels]), not {stack.shape}")
    if stack.ndim == 4:
        stack = stack[..., :3] @ _LUMA if stack.shape[3] > 1 else stack[..., 0]
    return stack.reshape(len(stack), -1), shape
