"""Tests on photos, which are not independent: those of one person go together."""

from typing import Any

import numpy as np
from scipy import stats

from eigenfaces.arrays import Array, group_means, unit
from eigenfaces.stats import association

_FEWEST_PEOPLE = 5
_PERMUTATIONS = 1999


def is_personal(values: Array, people: Array) -> bool:
    """Whether a value is the same in all photos of each person."""
    return len(np.unique(np.column_stack([people, values]), axis=0)) == len(np.unique(people))


def score_tests(
    scores: Array, values: Array, nominal: bool, people: Array, fixed: Array | None
) -> list[dict[str, Any]]:
    """Test each column of `scores` against an attribute, with a `design` held fixed if given."""
    people = np.unique(people, return_inverse=True)[1]
    if not is_personal(values, people):
        return _within_people(scores, values, nominal, people, fixed)
    means, own = group_means(scores, people), values[np.unique(people, return_index=True)[1]]
    held = np.empty((len(own), 0)) if fixed is None else group_means(fixed, people)
    head = {"unit": "person", "n": len(own)}
    if nominal:
        left, _ = association.residuals(stats.rankdata(means, axis=0), held)
        tests = [association.between_groups(column, own) for column in left.round(9).T]
        return [
            head | {"test": "Kruskal-Wallis", "effect": t["share"] ** 0.5, "p": t["p"]}
            for t in tests
        ]
    tests = [
        association.rank_correlations(own, column)["spearman"]
        if fixed is None and len(own) > 2 and np.ptp(column)
        else association.partial_rank(own, column, held)
        for column in means.T
    ]
    name = "Spearman" if fixed is None else "partial Spearman"
    return [head | {"test": name, "effect": test["rho"], "p": test["p"]} for test in tests]


def _within_people(
    scores: Array, values: Array, nominal: bool, people: Array, fixed: Array | None
) -> list[dict[str, Any]]:
    """Correlate ranks after taking out each person's mean, and ask whether the people agree.

    A nominal attribute is tested level against rest, with Bonferroni's factor for the levels.
    """

    def within(columns: Array) -> Array:
        result: Array = columns - group_means(columns, people)[people]
        return result

    held = np.empty((len(people), 0)) if fixed is None else within(fixed)
    ranks, used = association.residuals(within(stats.rankdata(scores, axis=0)), held)
    levels = within(association.design(values, nominal))
    levels = levels[:, :1] if levels.shape[1] == 2 else levels
    varying = [np.unique(people[abs(level) > 1e-9]) for level in levels.T]
    by_people = len(np.unique(np.concatenate(varying))) >= _FEWEST_PEOPLE
    levels, _ = association.residuals(levels, held)
    effects = unit(levels.T) @ unit(ranks.T).T
    chances = np.ones_like(effects)
    for row, (level, own) in enumerate(zip(levels.T, varying, strict=True)):
        if not by_people:
            freedom = max(0, len(people) - people.max() - 1 - used)
            chances[row] = [association.t_test(r, freedom)[1] for r in effects[row]]
        elif len(own) >= _FEWEST_PEOPLE:
            each = group_means(level[:, None] * ranks, people)[own]
            t = each.mean(axis=0) / np.maximum(each.std(axis=0, ddof=1), 1e-12) * np.sqrt(len(own))
            chances[row] = 2 * stats.t.sf(abs(t), len(own) - 1)
    best = chances.argmin(axis=0)
    return [
        {
            "unit": "person" if by_people else "photo",
            "n": len(np.unique(np.concatenate(varying))) if by_people else len(people),
            "test": "rank correlation within people",
            "effect": abs(effects[row, column]) if nominal else effects[row, column],
            "p": min(1.0, len(chances) * chances[row, column]),
        }
        for column, row in enumerate(best)
    ]


def nominal_test(a: Array, b: Array, people: Array) -> dict[str, Any]:
    """Chi-square on people if both attributes are personal. Else it is on photos, and p comes
    from shuffling what can be exchanged: whole people, or the photos within each person.
    """
    _, first, people = np.unique(people, return_index=True, return_inverse=True)
    if is_personal(b, people):
        a, b, swapped = b, a, True
    else:
        swapped = False
    personal = is_personal(a, people)
    if both := personal and is_personal(b, people):
        a, b = a[first], b[first]
    table = association.contingency(a, b)
    found = association.nominal(table.T if swapped else table)
    if both:
        return found | {"unit": "person"}
    rng, order = np.random.default_rng(0), np.argsort(people, kind="stable")
    reached = 1
    for _ in range(_PERMUTATIONS):
        shuffled = (
            rng.permutation(a[first])[people[order]]
            if personal
            else a[np.lexsort((rng.random(len(a)), people))]
        )
        counts = association.contingency(shuffled, b[order])
        chi2 = len(a) * ((counts**2 / counts.sum(0) / counts.sum(1)[:, None]).sum() - 1)
        reached += chi2 >= found["chi_square"] - 1e-9
    return found | {"unit": "photo, shuffled by person", "p": reached / (_PERMUTATIONS + 1)}
