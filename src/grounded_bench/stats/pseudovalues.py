"""AUROC and rank correlation as a value for each item.

They are not means, so each item is given its pseudo-value: the statistic plus the item's influence on it
(the infinitesimal jackknife). Their mean is the statistic, and their spread is its sampling error.
"""

import numpy as np
from numpy.typing import NDArray

from grounded_bench.stats.intervals import Array


def auroc_values(scores: Array, positive: NDArray[np.bool_]) -> Array:
    """From the placements of DeLong et al. (1988)."""
    beaten, beating = (_below(scores, side / side.sum()) for side in (~positive, positive))
    placements, area = np.where(positive, beaten, 1 - beating), beaten[positive].mean()
    values: Array = area + (placements - area) / np.where(positive, positive.mean(), 1 - positive.mean())
    return values


def spearman_values(first: Array, second: Array) -> Array:
    """A point moves the correlation directly, and through the ranks of the points above it."""
    evenly = np.full(len(first), 1 / len(first))
    ranks = [_below(values, evenly) for values in (first, second)]
    u, v = ((rank - 0.5) / rank.std() for rank in ranks)
    r = (u * v).mean()
    through_first = _below(-first, evenly * (v - r * u)) / ranks[0].std()
    through_second = _below(-second, evenly * (u - r * v)) / ranks[1].std()
    values: Array = r + u * v - r * (u**2 + v**2) / 2 + through_first + through_second
    return values


def _below(values: Array, weights: Array) -> Array:
    """For each value, the weight of those below it, and half that of those equal to it."""
    order = np.argsort(values)
    totals = np.concatenate([[0], weights[order].cumsum()])
    below, through = (totals[np.searchsorted(values[order], values, side)] for side in ("left", "right"))
    middle: Array = (below + through) / 2
    return middle
