"""The built-in metrics that are means. Keyword arguments are the `options` that a task file may give."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.grading.floors import Cell, accuracy_floor, all_right, one_order
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.anova import class_weights, codes
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.outcomes import Outcomes


def accuracy(samples: Sequence[Sample], *, balance: str | None = None, partly: bool = False) -> Outcomes:
    """The share of items with every selected line right, averaged over the classes of `balance`.

    With `partly`, an item earns the share of its lines that are right.
    """
    grid = Grid(samples)
    table = grid.table((lambda cell: sum(map(_correct, cell)) / len(cell)) if partly else _all_right)
    classes = classes_of(grid, balance)
    floor = None if partly else accuracy_floor(grid, class_weights(codes(classes)))
    return grid.outcomes(table, floor=floor, classes=classes)


def classes_of(grid: Grid[Sample], balance: str | None) -> list[Hashable]:
    return [_class_of(cell, balance) if balance else "" for cell in grid.first_cells]


def _class_of(cell: Cell, name: str) -> tuple[Hashable, ...]:
    """An item with several questions has several golds, and its class is their combination."""
    return tuple(sample.get(name) for sample in (one_order(cell) if name == "gold" else cell[:1]))


def _correct(sample: Sample) -> float:
    if sample.correct is None:
        raise BenchError("this kind of task has no right answer, so it has no accuracy.")
    return sample.correct


def _all_right(cell: Cell) -> float:
    return all_right(cell, _correct)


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
    matches: dict[Hashable, list[int]] = {}
    for index, cell in enumerate(grid.first_cells):
        key = tuple(_class_of(cell, tag) for tag in ([same] if isinstance(same, str) else same))
        if all(map(all, key)):
            matches.setdefault(key, []).append(index)
    pairs = [pair for group in matches.values() for pair in combinations(group, 2)]
    pairs = [(a, b) for a, b in pairs if (grid.filled[a] & grid.filled[b]).any()]
    if not pairs:
        return None
    return Outcomes(
        items=[f"{items[a].item} + {items[b].item}" for a, b in pairs],
        prompts=grid.prompts,
        values=np.array([right[a] * right[b] + (1 - right[a]) * (1 - right[b]) for a, b in pairs]),
        clusters=codes(items[a].cluster for a, _ in pairs),
        classes=codes([0] * len(pairs)),
        floor=0.5,
    ).trimmed()
