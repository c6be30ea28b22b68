"""The built-in metrics. Keyword arguments are the `options` that a task file may give."""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.samples import Sample
from grounded_bench.stats.estimate import Estimate, Grid
from grounded_bench.stats.intervals import (
    Array,
    bootstrap_interval,
    class_weights,
    difference_interval,
    mean_interval,
)


def accuracy(samples: Sequence[Sample], *, balance: str | None = None, partly: bool = False) -> Estimate:
    """The share of items with every selected line right, averaged over the classes of `balance`.

    With `partly`, an item earns the share of its lines that are right.
    """
    grid, table, classes = _outcomes(samples, balance, partly)
    floor = None if partly else _best_constant(grid, class_weights(classes))
    return _mean(grid.prompts, table, grid.clusters, classes, floor)


def accuracy_difference(
    samples: Sequence[Sample], others: Sequence[Sample], *, balance: str | None = None, partly: bool = False
) -> Estimate:
    """Accuracy on `samples` less accuracy on `others`, which hold the same items and prompts in order."""
    grid, table, classes = _outcomes(samples, balance, partly)
    table = table - _outcomes(others, balance, partly)[1]
    interval = difference_interval(table, grid.clusters, classes)
    return Estimate.over(grid.prompts, class_weights(classes) @ table, interval, len(table), None)


def _outcomes(samples: Sequence[Sample], balance: str | None, partly: bool) -> tuple[Grid, Array, list[str]]:
    grid = Grid(samples)
    table = grid.table((lambda cell: sum(s.correct for s in cell) / len(cell)) if partly else _all_right)
    return grid, table, [item.get(balance) if balance else "" for item in grid.items]


def _all_right(
    cell: Sequence[Sample], credit: Callable[[Sample], float] = lambda sample: sample.correct
) -> float:
    """The product over an item's questions. One that was asked in several orders gives their mean."""
    orders: dict[tuple[str, str | None], list[float]] = {}
    for sample in cell:
        orders.setdefault((sample.condition, sample.question), []).append(credit(sample))
    return math.prod(sum(credits) / len(credits) for credits in orders.values())


def _best_constant(grid: Grid, weights: Array) -> float:
    """The accuracy of always giving the same answers, or of scoring every option alike."""
    cells = [row[0] for row in grid.rows]
    tie = float(weights @ [_all_right(cell, lambda sample: 1 / len(sample.choices)) for cell in cells])
    shares: dict[tuple[str, ...], float] = {}
    for cell, weight in zip(cells, weights.tolist(), strict=True):
        if cell[0].answers is not None and cell[0].order is None:
            golds = tuple(sample.gold for sample in cell)
            shares[golds] = shares.get(golds, 0) + weight
    return max([tie, *shares.values()])


def answer_rate(samples: Sequence[Sample], *, answer: str) -> Estimate:
    """How often the model gives `answer`."""
    grid = Grid(samples)
    table = grid.table(lambda cell: sum(sample.share_of(answer) for sample in cell) / len(cell))
    return _mean(grid.prompts, table, grid.clusters, [""] * len(table), None)


def consistency(samples: Sequence[Sample], *, same: str | list[str]) -> Estimate | None:
    """How often two items that match on the tags `same` are both right or both wrong.

    An item with one of those tags empty has no match. A tie counts as a coin toss.
    """
    grid = Grid(samples)
    right = grid.table(_all_right)
    matches: dict[tuple[str, ...], list[int]] = {}
    for index, item in enumerate(grid.items):
        if all(key := tuple(item.get(tag) for tag in ([same] if isinstance(same, str) else same))):
            matches.setdefault(key, []).append(index)
    pairs = [pair for group in matches.values() for pair in combinations(group, 2)]
    if not pairs:
        return None
    table = np.array([right[a] * right[b] + (1 - right[a]) * (1 - right[b]) for a, b in pairs])
    return _mean(grid.prompts, table, [grid.clusters[a] for a, _ in pairs], [""] * len(pairs), 0.5)


def _mean(
    prompts: list[str],
    table: Array,
    clusters: Sequence[str],
    classes: Sequence[Hashable],
    floor: float | None,
) -> Estimate:
    interval = mean_interval(table, clusters, classes)
    return Estimate.over(prompts, class_weights(classes) @ table, interval, len(table), floor)


def auroc(samples: Sequence[Sample], *, answer: str) -> Estimate | None:
    """How well the log-odds of `answer` rank the items whose gold it is above the others.

    Unlike accuracy, it is blind to a bias towards one answer.
    """

    def log_odds(sample: Sample) -> float:
        others = list(sample.scores or ())
        return others.pop(sample.position_of(answer)) - float(np.logaddexp.reduce(others))

    if not all(sample.scores for sample in samples):
        return None
    grid = Grid(samples)
    rankers = [_ranker(column) for column in grid.single(log_odds).T]
    positive = np.array([item.gold == answer for item in grid.items])

    def statistic(weights: Array) -> Array:
        yes, no = weights[:, positive].sum(axis=1), weights[:, ~positive].sum(axis=1)
        sums = [(weights * ranks(weights))[:, positive].sum(axis=1) for ranks in rankers]
        return np.column_stack([_ratio(total - yes**2 / 2, yes * no) for total in sums])

    return _resampled(grid, statistic, lowest=0, floor=0.5)


def spearman(samples: Sequence[Sample], *, ratings: list[str], gap: bool = False) -> Estimate | None:
    """Rank correlation of each choice's score with its rating; `ratings` names a tag per choice.

    With `gap`, the difference between the first two scores is set against that between their ratings.
    """
    if not all(sample.scores and sample.order is None for sample in samples):
        return None
    grid = Grid(samples)
    if len(ratings) != len(samples[0].choices):
        raise BenchError("`ratings` must name one tag for each choice.")
    scores = np.moveaxis(grid.single(lambda sample: sample.scores or ()), -1, 0)
    try:
        human = np.array([[float(item.get(tag)) for item in grid.items] for tag in ratings])
    except ValueError as error:
        raise BenchError(f"a rating is not a number ({error}).") from None
    if gap:
        scores, human = scores[:1] - scores[1:2], (human[:1] - human[1:2]).round(9)
    rank_human, rankers = _ranker(human.ravel()), [_ranker(column) for column in np.concatenate(scores).T]

    def statistic(item_weights: Array) -> Array:
        weights = np.tile(item_weights, len(human))
        middle = weights.sum(axis=1, keepdims=True) / 2
        x = rank_human(weights) - middle
        columns = []
        for ranks in rankers:
            y = ranks(weights) - middle
            scale = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
            columns.append(_ratio((weights * x * y).sum(axis=1), scale))
        return np.column_stack(columns)

    return _resampled(grid, statistic, lowest=-1, floor=0)


def _ranker(values: Array) -> Callable[[Array], Array]:
    """Mid-ranks (less one half) of `values` in resamples that repeat each value by its weight."""
    order = np.argsort(values)
    below, through = (np.searchsorted(values[order], values, side) for side in ("left", "right"))

    def ranks(weights: Array) -> Array:
        totals = np.pad(weights[:, order].cumsum(axis=1), [(0, 0), (1, 0)])
        middles: Array = (totals[:, below] + totals[:, through]) / 2
        return middles

    return ranks


def _ratio(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.nan)


def _resampled(
    grid: Grid, statistic: Callable[[Array], Array], lowest: float, floor: float
) -> Estimate | None:
    """The estimate of a statistic that runs from `lowest` to 1."""
    values = statistic(np.ones((1, len(grid.items))))[0]
    if np.isnan(values).any():
        return None
    span = 1 - lowest
    low, high = bootstrap_interval(lambda weights: (statistic(weights) - lowest) / span, grid.clusters)
    interval = (lowest + low * span, lowest + high * span)
    return Estimate.over(grid.prompts, values, interval, len(grid.items), floor)
