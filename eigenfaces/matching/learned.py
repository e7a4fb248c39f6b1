"""The SVM and the network: fitted by scikit-learn, kept and run as plain arrays."""

import warnings

import numpy as np

from eigenfaces.arrays import Array, squared_lengths
from eigenfaces.core.errors import EigenfacesError, SourceError, install_hint

HIDDEN_UNITS = 128
MAX_PEOPLE = 1000
# A layer is a matrix whose last row is the offset.


def check_available(classifier: str, people: int) -> None:
    from importlib.util import find_spec

    if find_spec("sklearn") is None:
        raise EigenfacesError(
            f"Fitting the {classifier} needs an extra: {install_hint('sklearn')}."
        )
    if people > MAX_PEOPLE:
        raise SourceError(
            f"{people} people is over the limit of {MAX_PEOPLE} for the {classifier}. "
            "Use the default classifier."
        )


def fit(classifier: str, signatures: Array, labels: Array) -> dict[str, Array]:
    people = int(labels.max()) + 1
    check_available(classifier, people)
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import LinearSVC

    if people == 1:  # nothing to tell apart
        sizes = shapes(classifier, 1, signatures.shape[1])
        return {name: np.zeros(shape, np.float32) for name, shape in sizes.items()}
    scale = 1 / np.sqrt(squared_lengths(signatures).mean() + 1e-30)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")  # one photo a person
        if classifier == "svm":
            svm = LinearSVC(C=10, class_weight="balanced", dual=True, max_iter=200, random_state=0)
            svm.fit(signatures * scale, labels)
            layers = {"output": (svm.coef_.T * scale, svm.intercept_)}
        else:
            scale *= 4  # large enough for the first steps to move the hidden units
            network = MLPClassifier(
                (HIDDEN_UNITS,),
                solver="sgd",
                momentum=0.9,
                learning_rate_init=0.1,
                alpha=0.01,
                max_iter=200,
                random_state=0,
            ).fit(signatures * scale, labels)
            (first, second), offsets = network.coefs_, network.intercepts_
            layers = {"hidden": (first * scale, offsets[0]), "output": (second, offsets[1])}
    weights = {name: np.vstack(layer).astype(np.float32) for name, layer in layers.items()}
    if people == 2:  # scikit-learn gives one column, for the second class against the first
        halves = [-1, 1] if classifier == "svm" else [-0.5, 0.5]
        weights["output"] = weights["output"] * np.array(halves, np.float32)
    return weights


def distances(weights: dict[str, Array], signatures: Array) -> Array:
    """For the network, minus the log of each probability; for the SVM, log(1 + exp(-margin))."""
    if "hidden" not in weights:
        result: Array = np.logaddexp(0, -_layer(signatures, weights["output"]))
        return result
    logits = _layer(np.maximum(_layer(signatures, weights["hidden"]), 0), weights["output"])
    result = np.logaddexp.reduce(logits, axis=1, keepdims=True) - logits
    return result


def shapes(classifier: str, people: int, components: int) -> dict[str, tuple[int, ...]]:
    if classifier == "svm":
        return {"output": (components + 1, people)}
    return {"hidden": (components + 1, HIDDEN_UNITS), "output": (HIDDEN_UNITS + 1, people)}


def _layer(rows: Array, weights: Array) -> Array:
    result: Array = rows.astype(np.float64) @ weights[:-1] + weights[-1]
    return result
