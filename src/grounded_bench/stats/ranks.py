"""The built-in metrics that rank items against each other.

They are not means, so each item is given its pseudo-value: the statistic plus the item's influence on it
(the infinitesimal jackknife). Their mean is the statistic, and their spread is its sampling error.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grounded_bench.errors import BenchError
from grounded_bench.samples import Sample
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes


def auroc(samples: Sequence[Sample], *, answer: str) -> Outcomes | None:
    """How well the log-odds of `answer` rank the items whose gold it is above the others.

    Unlike accuracy, it is blind to a bias towards one answer.
    """

    def log_odds(sample: Sample) -> float:
        others = list(sample.scores or ())
        return others.pop(sample.position_of(answer)) - float(np.logaddexp.reduce(others))

    if not all(sample.scores for sample in samples):
        return None
    grid = Grid(samples)
    table, positive = grid.single(log_odds), np.array([item.gold == answer for item in grid.items])
    if positive.all() or not positive.any():
        return None
    return grid.outcomes(np.column_stack([auroc_values(column, positive) for column in table.T]), "area", 0.5)


def auroc_values(scores: Array, positive: NDArray[np.bool_]) -> Array:
    """From the placements of DeLong et al. (1988)."""
    beaten, beating = (_below(scores, side / side.sum()) for side in (~positive, positive))
    placements, area = np.where(positive, beaten, 1 - beating), beaten[positive].mean()
    values: Array = area + (placements - area) / np.where(positive, positive.mean(), 1 - positive.mean())
    return values


def spearman(samples: Sequence[Sample], *, ratings: str | list[str], gap: bool = False) -> Outcomes | None:
    """Rank correlation of each choice's score with its rating; `ratings` names a tag per choice.

    With `gap`, the difference between the first two scores is set against that between their ratings.
    """
    if not all(sample.scores and sample.order is None for sample in samples):
        return None
    grid, tags = Grid(samples), [ratings] if isinstance(ratings, str) else ratings
    if len(tags) != len(samples[0].choices):
        raise BenchError("`ratings` must name one tag for each choice.")
    scores = grid.single(lambda sample: sample.scores or ()).transpose(1, 0, 2)
    human = np.array([[item.number(tag) for tag in tags] for item in grid.items])
    if gap:
        scores, human = scores[..., :1] - scores[..., 1:2], (human[:, :1] - human[:, 1:2]).round(9)
    if any(np.ptp(each) == 0 for each in (human, *scores)):
        return None
    columns = [spearman_values(each.ravel(), human.ravel()).reshape(human.shape).mean(1) for each in scores]
    return grid.outcomes(np.column_stack(columns), "correlation", 0)


def spearman_values(first: Array, second: Array) -> Array:
    """A point moves the correlation directly, and through the ranks of the points above it."""
    evenly = np.full(len(first), 1 / len(first))
    ranks = [_below(each, evenly) for each in (first, second)]
    u, v = ((each - 0.5) / each.std() for each in ranks)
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
