"""A transformer and a classifier for scikit-learn. They need the `sklearn` extra.

Both take faces as flat rows (n, pixels) or as a stack (n, height, width). When the shape of a
face is known, from a stack or from `image_shape`, the default method is the robust one.
"""

from typing import Any, Self

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.errors import OptionError, SourceError, install_hint
from eigenfaces.core.faces import Cuts
from eigenfaces.core.options import DEFAULT_RATE, Classifier, Distance, Scaling
from eigenfaces.core.recipe import Recipe
from eigenfaces.core.space import Described
from eigenfaces.features.copies import near_copy_numbers
from eigenfaces.finding.framing import choose_recipe
from eigenfaces.loader import load_all
from eigenfaces.matching.matcher import Comparison
from eigenfaces.settings import Settings
from eigenfaces.trainer import fit_components, fit_matcher

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(f"The estimators need scikit-learn: {install_hint('sklearn')}.") from error


class _FaceEstimator(BaseEstimator):  # type: ignore[misc]
    method: str
    image_shape: tuple[int, int] | None

    def _start(self, X: Any, y: Any, **options: Any) -> tuple[Array, Array]:
        """Settle the settings and the recipe. Returns the checked rows and targets."""
        X, shape = _flat(X)
        checked = validate_data(self, X, y, dtype=np.float64)
        X, y = checked if isinstance(checked, tuple) else (checked, None)
        self.image_shape_ = shape or self.image_shape
        automatic = "robust" if self.image_shape_ else "classic"
        method = automatic if self.method == "auto" else self.method
        self.settings_ = Settings(method=method, detect="never", **options)
        self.recipe_: Recipe | None = None
        if self.settings_.describer.aligns_crops:
            if not self.image_shape_ or np.prod(self.image_shape_) != X.shape[1]:
                raise OptionError(
                    f"the {method} method needs the image_shape (height, width) of a row"
                )
            crops = list(X.reshape(-1, *self.image_shape_))
            self.recipe_ = choose_recipe(crops, self.settings_.framing)
        elif len(X) < 2:
            raise OptionError(f"the {method} method cannot learn from 1 sample")
        return X, y

    def _described(self, X: Any) -> Described:
        check_is_fitted(self)
        X = validate_data(self, _flat(X)[0], dtype=np.float64, reset=False)
        return self.settings_.describer.describe_all(self._faces(X))

    def _faces(self, X: Array) -> Cuts:
        """Numbers that need not be a picture stay as one line."""
        if self.recipe_ is None or not self.image_shape_:
            return Cuts(X[:, None])
        blank = np.zeros(self.recipe_.size[::-1], np.uint8)
        loaded = load_all(list(X.reshape(-1, *self.image_shape_)), self.recipe_)
        pixels = [photo.faces[0].pixels if photo.faces else blank for photo in loaded]
        return Cuts(np.stack(pixels), self.recipe_.frame)


class EigenfacesTransformer(TransformerMixin, _FaceEstimator):  # type: ignore[misc]
    """Faces to signatures. After `fit`, `space_` holds the components and eigenvalues."""

    def __init__(
        self,
        components: int | None = None,
        *,
        method: str = "auto",
        variance: float | None = None,
        scaling: Scaling = "standardize",
        image_shape: tuple[int, int] | None = None,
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
        self.space_ = fit_components(self._faces(rows), self.settings_.describer, self.settings_)[0]
        return self

    def transform(self, X: Any) -> Array:
        rows = self._described(X).rows
        # In float64, so that a row's result does not depend on the rows beside it.
        result: Array = self.space_.scaler.apply(rows).astype(np.float64) @ self.space_.components.T
        return result

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"component{n + 1}" for n in range(len(self.space_.eigenvalues))], object)


class EigenfacesClassifier(ClassifierMixin, _FaceEstimator):  # type: ignore[misc]
    """Faces to people. It predicts the nearest person, or `unknown_label` if one is given."""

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
        image_shape: tuple[int, int] | None = None,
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
        named = comparison.named(self.false_match_rate)
        return np.where(named, nearest, np.asarray(self.unknown_label))

    def _compare(self, X: Any) -> Comparison:
        probes = self._described(X)
        return self.matcher_.compare(probes)


def _flat(X: Any) -> tuple[Any, tuple[int, int] | None]:
    if getattr(X, "ndim", 0) == 3 or (isinstance(X, list) and X and np.ndim(X[0]) == 2):
        stack = np.asarray(X)
        return stack.reshape(len(stack), -1), (stack.shape[1], stack.shape[2])
    return X, None
