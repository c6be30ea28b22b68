"""A weighted mean of several tasks, each on a scale from its floor (0) to a perfect score (1).

The tasks are fixed and each has its own items, so their variances add. Each task's margin already holds
its own t quantiles and its least width, so it is the margins that are added, as squares.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grounded_bench.stats.comparison import PairedDifferences, PairedTests
from grounded_bench.stats.intervals import Array, Places, level_reaching_zero


class Scores(NamedTuple):
    """Some means, and the ends of their 95% intervals."""

    means: Array
    lows: Array
    highs: Array


def domain_weights(domains: Sequence[str]) -> Array:
    """For the domain of each task, weights that sum to 1 and give each domain an equal share."""
    sizes = Counter(domains)
    return np.array([1 / (len(sizes) * sizes[domain]) for domain in domains])


def overall_scores(scores: Scores, floors: Array, weights: Array) -> Scores:
    """From arrays of tasks x models. The two sides of an interval are added apart, since they differ."""
    factors = weights[:, None] / (1 - floors)
    means = (factors * (scores.means - floors)).sum(axis=0)
    below, above = (np.linalg.norm(factors * (end - scores.means), axis=0) for end in scores[1:])
    return Scores(means, means - below, means + above)


def overall_tests(
    tasks: Sequence[PairedDifferences], places: Sequence[Sequence[int]], floors: Array, weights: Array
) -> PairedTests:
    """`places` and `floors` are tasks x models: where a model stands in a task's differences, and its floor.

    Two models whose prompts differ may have different floors, and then the mean of the two counts.
    """
    parts = [
        (task.among(own), weight / (1 - (floor[:, None] + floor) / 2))
        for task, own, floor, weight in zip(tasks, places, floors, weights, strict=True)
    ]

    def half_widths(levels: Places | None = None) -> Array:
        halves: Array = np.sqrt(sum((factors * task.half_widths(levels)) ** 2 for task, factors in parts))
        return halves

    differences, half = np.sum([factors * task.values for task, factors in parts], axis=0), half_widths()
    p_values = level_reaching_zero(differences, half_widths)
    return PairedTests(differences, differences - half, differences + half, p_values)
