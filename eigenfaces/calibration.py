"""Hold out parts of a gallery to learn where "unknown" begins, and how well the model will do."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenfaces.core.arrays import Array
from eigenfaces.core.results import Estimate
from eigenfaces.core.settings import DEFAULT_RATE
from eigenfaces.core.space import Signatures
from eigenfaces.matching.matcher import Comparison, Matcher, fit_matcher
from eigenfaces.matching.tail import (
    PRIOR_PAIRS,
    Basis,
    Calibration,
    bent_quantiles,
    caution,
    fit_tail,
    pair_calibration,
)
from eigenfaces.pca.gram import fit_space
from eigenfaces.pca.standardize import fit_scaler

_FOLDS = 4
_MOST_PROBES = 500  # a fold
_MOST_DISTANCES = 20_000_000  # a fold
_FEWEST_PEOPLE = 5  # for a pixel space to calibrate on held-out people
_LEAST_SPREAD = {"robust": 0.015, "classic": 0.08}  # of cosines, and of log distances


def calibrate(matcher: Matcher, twins: Array) -> Calibration:
    """`twins` gives copies and mirrors of one photo the same number."""
    people = int(matcher.labels[-1]) + 1
    # Evidence does not depend on the classifier, so use the method's own.
    matcher = matcher._replace(settings=replace(matcher.settings, classifier=None, distance=None))
    strangers = _stranger_evidence(matcher, people)
    robust, prior = matcher.settings.method == "robust", pair_calibration()
    if not robust and people < _FEWEST_PEOPLE:
        return _from_own_spread(matcher, twins, strangers, prior.skew)

    pairs = people * (people - 1) / 2
    location = spread = 0.0
    if pairs:
        # Stop short of the few highest pairs: they may be one person under two names.
        rarest = min(0.2, max(2 / pairs, 0.05 / people))
        location, spread = fit_tail(strangers, rarest, prior.skew)
    trust = pairs / (pairs + PRIOR_PAIRS) if robust else 1
    location = trust * location + (1 - trust) * prior.location
    spread = math.sqrt(trust * spread**2 + (1 - trust) * prior.spread**2)
    spread = max(spread, _LEAST_SPREAD[matcher.settings.method]) * caution(pairs)
    basis: Basis = "held-out people" if trust >= 0.5 else "shipped prior"
    return Calibration(location, spread, prior.skew, people, basis)


def estimate(matcher: Matcher, calibration: Calibration, twins: Array) -> Estimate | None:
    """None when nobody has two different photos."""
    faces, right, named = held_out_hits(matcher, calibration, twins)
    if not len(faces):
        return None
    groups = np.unique(matcher.labels[faces], return_inverse=True)[1]
    shares = (*share_with_interval(right, groups), *share_with_interval(named, groups))
    return Estimate(len(faces), int(groups.max()) + 1, *shares)


def held_out_hits(
    matcher: Matcher, calibration: Calibration, twins: Array
) -> tuple[Array, Array, Array]:
    """The faces that were held out, which had the right person nearest, and which got the name."""
    faces, right, named = [], [], []
    for probes, comparison in _known_probes(matcher, twins):
        hits = comparison.distances.argmin(axis=1) == matcher.labels[probes]
        close = comparison.false_match_rates(calibration) <= matcher.settings.false_match_rate
        faces += probes.tolist()
        right += hits.tolist()
        named += (hits & close).tolist()
    return np.array(faces, int), np.array(right, bool), np.array(named, bool)


def _stranger_evidence(matcher: Matcher, people: int) -> Array:
    """The evidence that the faces of held-out people give for each of the others."""
    if people == 1:
        return np.empty(0)
    folds = people if people <= 2 * _FOLDS else _FOLDS
    evidence = []
    for fold in range(folds):
        out = matcher.labels % folds == fold
        probes = _thinned(np.flatnonzero(out), matcher.labels)
        evidence.append(_held_out(matcher, ~out, probes).evidence.ravel())
    return np.concatenate(evidence)


def _known_probes(matcher: Matcher, twins: Array) -> Iterator[tuple[Array, Comparison]]:
    """Hold out a share of each person's photos in turn, each photo together with its twins."""
    labels = matcher.labels
    originals = np.unique(twins, return_index=True)[1]
    testable = np.bincount(labels[originals])[labels] > 1
    for fold in range(_FOLDS):
        out = testable & (twins % _FOLDS == fold)
        probes = _thinned(originals[out[originals]], labels)
        if len(probes):
            yield probes, _held_out(matcher, ~out, probes)


def _thinned(faces: Array, labels: Array) -> Array:
    """At most _MOST_PROBES of these faces, taken from each person in turn."""
    turn = np.arange(len(faces)) - np.searchsorted(labels[faces], labels[faces])
    most = min(_MOST_PROBES, max(50, _MOST_DISTANCES // len(labels)))
    # Evenly over the people, who are sorted by name, when there are more of them than that.
    scattered = labels[faces] * 0.6180339887 % 1
    return faces[np.lexsort((scattered, turn))[:most]]


def _held_out(matcher: Matcher, kept: Array, probes: Array) -> Comparison:
    """Refit on the kept faces and compare the probes.

    Turning the axes changes nothing, except for distances that divide by the eigenvalues. Only
    those need the components fitted again.
    """
    settings, eigenvalues = matcher.settings, matcher.eigenvalues
    gallery, held = matcher.gallery.take(kept), matcher.gallery.take(probes)
    if (settings.chosen_distance or "").startswith("mahalanobis"):
        scaler = fit_scaler(gallery.coordinates, "center" if settings.method == "classic" else None)
        space, gallery = fit_space(gallery.coordinates, scaler)
        inner, eigenvalues = space.project(held.coordinates), space.eigenvalues
        held = Signatures(inner.coordinates, np.hypot(inner.residuals, held.residuals))
    people, labels = np.unique(matcher.labels[kept], return_inverse=True)
    vagueness = matcher.weights["vagueness"][people] if settings.method == "robust" else None
    return fit_matcher(settings, gallery, labels, eigenvalues, vagueness).compare(held)


def _from_own_spread(matcher: Matcher, twins: Array, strangers: Array, skew: float) -> Calibration:
    """Accept only what is as close as the photos of one person, and well closer than the others."""
    people = int(matcher.labels[-1]) + 1
    own = [
        value
        for probes, comparison in _known_probes(matcher, twins)
        for value in comparison.evidence[np.arange(len(probes)), matcher.labels[probes]]
    ]
    limits = [np.quantile(own, 0.5 if people == 1 else 0.1)] if own else []
    if people > 1:
        limits.append(strangers.max() - math.log(0.8 if own else 0.6))
    # With one photo and its mirror there is neither: accept half the way to the center.
    threshold = max(limits, default=-math.log(matcher.gallery.lengths.max() / 2))
    edge = bent_quantiles(np.array([DEFAULT_RATE / people]), skew)[0]
    location = float(threshold - _LEAST_SPREAD["classic"] * edge)
    return Calibration(
        location, _LEAST_SPREAD["classic"], skew, people, "spread within each person"
    )


def share_with_interval(hits: Array, people: Array) -> tuple[float, tuple[float, float]]:
    """A share with Wilson's 95% interval, widened because one person's photos fail together."""
    share, counts = float(hits.mean()), np.bincount(people)
    size = math.sqrt(len(hits) * len(counts))  # as if there were this many independent photos
    if 0 < share < 1 and len(counts) > 1:
        surplus = np.bincount(people, hits) - share * counts
        variance = (surplus**2).sum() / len(hits) ** 2 * len(counts) / (len(counts) - 1)
        size = min(size, share * (1 - share) / max(variance, 1e-12))
    pull = 1.96**2 / size
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return share, (max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach)))
