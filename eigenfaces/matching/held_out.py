"""Estimate how a model will do on new photos, by holding out its own."""

import math

import numpy as np

from eigenfaces.arrays import Array
from eigenfaces.core.results import Estimate
from eigenfaces.matching.matcher import Matcher


def estimate(matcher: Matcher, near_copies: Array, rate: float) -> Estimate | None:
    """None when nobody has two different photos."""
    faces, right, named = held_out_hits(matcher, near_copies, rate)
    if not len(faces):
        return None
    groups = np.unique(matcher.gallery.labels[faces], return_inverse=True)[1]
    shares = (*share_with_interval(right, groups), *share_with_interval(named, groups))
    return Estimate(len(faces), int(groups.max()) + 1, *shares)


def held_out_hits(matcher: Matcher, near_copies: Array, rate: float) -> tuple[Array, Array, Array]:
    """The faces that were held out, which had the right person nearest, and which got the name."""
    faces, right, named = [], [], []
    for held, rest, probes in matcher.scoring.held_out_photos(matcher.gallery, near_copies):
        comparison = matcher._replace(gallery=rest).compare_signatures(
            probes, matcher.gallery.vagueness[held]
        )
        hits = comparison.nearest == matcher.gallery.labels[held]
        faces += held.tolist()
        right += hits.tolist()
        named += (hits & comparison.named(rate)).tolist()
    return np.array(faces, int), np.array(right, bool), np.array(named, bool)


def share_with_interval(
    hits: Array, people: Array, photos: int | None = None
) -> tuple[float, tuple[float, float]]:
    """A share with Wilson's 95% interval, widened because one person's photos fail together."""
    share, counts = float(hits.mean()), np.bincount(people)
    # As if there were this many independent photos.
    size = math.sqrt((photos or len(hits)) * len(counts))
    if 0 < share < 1 and len(counts) > 1:
        surplus = np.bincount(people, hits) - share * counts
        variance = (surplus**2).sum() / len(hits) ** 2 * len(counts) / (len(counts) - 1)
        size = min(size, share * (1 - share) / max(variance, 1e-12))
    pull = 1.96**2 / size
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return share, (max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach)))
