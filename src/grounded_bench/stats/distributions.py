"""Comparing distributions over the same choices, and the best that one fixed distribution can do.

The choices lie along the last axis of each array.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import rel_entr

from grounded_bench.stats.intervals import Array

Direction = Callable[[Array], Array]
"""Turns values into a unit vector, such that the dot product of two is their rank correlation.

Values that are all equal give zeros, and so correlate 0 with any others.
"""
_STEPS = 1000


def spearman_direction(values: Array) -> Array:
    """The ranks less their mean. Tied values share their ranks."""
    return _unit(_signs(values).sum(axis=-1))


def kendall_direction(values: Array) -> Array:
    """The order of each pair, which gives tau-b."""
    return _unit(_signs(values).reshape(*values.shape[:-1], -1))


def jensen_shannon(first: Array, second: Array) -> Array:
    """The divergence, in nats."""
    middle = (first + second) / 2
    divergence: Array = (rel_entr(first, middle) + rel_entr(second, middle)).sum(axis=-1) / 2
    return divergence


def best_fixed_correlation(golds: Array, direction: Direction) -> float:
    """The highest mean correlation with the `golds` that a search finds for one ranking, which may have ties.

    For Kendall's tau the exact answer takes exponential time. So the search starts from the choices' mean
    ranks and from each cut of those into two tied groups, and moves one choice at a time while that helps.
    """
    target = sum(map(direction, golds)) / len(golds)
    mean_ranks = np.mean(list(map(spearman_direction, golds)), axis=0)
    cuts = (mean_ranks >= mean_ranks[:, None]).astype(float)
    starts = (mean_ranks, cuts[np.argmax(direction(cuts) @ target)])
    return max(_climbed(start, lambda rankings: direction(rankings) @ target) for start in starts)


def least_fixed_divergence(golds: Array) -> float:
    """The lowest mean Jensen-Shannon divergence from the `golds` that one distribution has.

    The problem is convex, and at its optimum the distribution is the geometric mean of its mixtures with
    the golds, rescaled.
    """
    golds = golds[:, golds.any(axis=0)]
    fixed = golds.mean(axis=0)
    for _ in range(_STEPS):
        before, fixed = fixed, np.exp(np.log(golds + fixed).mean(axis=0)).clip(1e-300)
        fixed /= fixed.sum()
        if np.abs(fixed - before).max() < 1e-12:
            break
    return float(jensen_shannon(golds, fixed).mean())


def _climbed(ranking: Array, quality: Callable[[Array], Array]) -> float:
    best, before = float(quality(ranking)), -np.inf
    while best > before + 1e-12:
        before = best
        for choice in range(len(ranking)):
            # Odd places are taken, so the choice may join a group or stand between two.
            places = 2 * np.unique(ranking, return_inverse=True)[1] + 1.0
            moved = np.tile(places, (int(places.max()) + 2, 1))
            moved[:, choice] = np.arange(len(moved))
            ranking = moved[np.argmax(found := quality(moved))]
            best = float(found.max())
    return best


def _signs(values: Array) -> Array:
    signs: Array = np.sign(values[..., :, None] - values[..., None, :])
    return signs


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)
    return unit
