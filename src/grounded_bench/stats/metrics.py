"""The built-in metrics that are means. Keyword arguments are the `options` that a task file may give."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.samples import Sample
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array, class_weights, codes
from grounded_bench.stats.outcomes import Outcomes


def accuracy(samples: Sequence[Sample], *, balance: str | None = None, partly: bool = False) -> Outcomes:
    """The share of items with every selected line right, averaged over the classes of `balance`.

    With `partly`, an item earns the share of its lines that are right.
    """
    grid = Grid(samples)
    table = grid.table((lambda cell: sum(map(_correct, cell)) / len(cell)) if partly else _all_right)
    classes = [item.get(balance) if balance else "" for item in grid.items]
    floor = None if partly else _best_constant(grid, class_weights(codes(classes)))
    return grid.outcomes(table, floor=floor, classes=classes)


def _correct(sample: Sample) -> float:
    if sample.correct is None:
        raise BenchError("this kind of task has no right answer, so it has no accuracy.")
    return sample.correct


def _all_right(cell: Sequence[Sample], credit: Callable[[Sample], float] = _correct) -> float:
    """The product over an item's questions. One that was asked in several orders gives their mean."""
    if len(cell) == 1:
        return credit(cell[0])
    orders: dict[tuple[str, str | None], list[float]] = {}
    for sample in cell:
        orders.setdefault((sample.condition, sample.question), []).append(credit(sample))
    return math.prod(sum(credits) / len(credits) for credits in orders.values())


def _best_constant(grid: Grid, weights: Array) -> float:
    """The accuracy of always giving the same answers, or those in the same place, or of scoring all alike."""
    cells = [row[0] for row in grid.rows]
    alike = [_all_right(cell, lambda each: 1 / len(each.choices) if each.choices else 0) for cell in cells]
    shares: dict[tuple[str | int | None, ...], float] = {}
    for cell, weight in zip(cells, weights.tolist(), strict=True):
        constants: list[tuple[str | int | None, ...]] = []
        if cell[0].order is None and (cell[0].answers or not cell[0].choices):
            constants.append(tuple(sample.gold for sample in cell))
        if cell[0].order is None and cell[0].answers:
            constants.append(tuple(sample.position_of(str(sample.gold)) for sample in cell))
        for constant in constants:
            shares[constant] = shares.get(constant, 0) + weight
    return max([float(weights @ alike), *shares.values()])


def answer_rate(samples: Sequence[Sample], *, answer: str) -> Outcomes:
    """How often the model gives `answer`."""
    grid = Grid(samples)
    return grid.outcomes(grid.table(lambda cell: sum(each.share_of(answer) for each in cell) / len(cell)))


def mean_value(samples: Sequence[Sample], *, scale: Literal["share", "real"] = "real") -> Outcomes:
    """The mean of the lines' `value`."""
    if any(sample.value is None for sample in samples):
        raise BenchError("this kind of task gives no `value`.")
    grid = Grid(samples)
    return grid.outcomes(grid.table(lambda cell: sum(each.value or 0 for each in cell) / len(cell)), scale)


def consistency(samples: Sequence[Sample], *, same: str | list[str]) -> Outcomes | None:
    """How often two items that match on the tags `same` are both right or both wrong.

    An item with one of those tags empty has no match. A tie counts as a coin toss.
    """
    grid = Grid(samples)
    right, items = grid.table(_all_right), grid.items
    matches: dict[tuple[str, ...], list[int]] = {}
    for index, item in enumerate(items):
        if all(key := tuple(item.get(tag) for tag in ([same] if isinstance(same, str) else same))):
            matches.setdefault(key, []).append(index)
    pairs = [pair for group in matches.values() for pair in combinations(group, 2)]
    if not pairs:
        return None
    return Outcomes(
        items=[f"{items[a].item} + {items[b].item}" for a, b in pairs],
        prompts=grid.prompts,
        values=np.array([right[a] * right[b] + (1 - right[a]) * (1 - right[b]) for a, b in pairs]),
        clusters=codes(items[a].cluster for a, _ in pairs),
        classes=codes([0] * len(pairs)),
        floor=0.5,
    )
