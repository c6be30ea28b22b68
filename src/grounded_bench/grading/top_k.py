"""The metrics of a cloze over the whole vocabulary, which read the gold's rank."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean
from typing import Annotated

from pydantic import Field

from grounded_bench.errors import BenchError
from grounded_bench.grading.floors import Cell, all_right
from grounded_bench.grading.metrics import classes_of
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.anova import class_weights, codes
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes

Credit = Callable[[int], float]
"""What a rank earns."""


def accuracy_at_k(
    samples: Sequence[Sample], *, k: Annotated[int, Field(ge=1)], balance: str | None = None
) -> Outcomes:
    """The share of items with the gold of every selected line among the model's top `k` tokens."""

    def credit(rank: int) -> float:
        return rank <= k

    grid = Grid(samples)
    table = grid.table(lambda cell: all_right(cell, lambda line: _earned(line, credit)))
    cells, classes = grid.first_cells, classes_of(grid, balance)
    # The best lists for several questions at once would take a search of all their combinations.
    has_floor = k == 1 or len(cells[0]) == 1
    floor = _best_fixed_list(cells, class_weights(codes(classes)), credit) if has_floor else None
    return grid.outcomes(table, floor=floor, classes=classes)


def mrr(samples: Sequence[Sample], *, balance: str | None = None) -> Outcomes:
    """The mean over the selected lines of 1 / the gold's rank."""

    def credit(rank: int) -> float:
        return 1 / rank

    grid = Grid(samples)
    table = grid.table(lambda cell: fmean(_earned(line, credit) for line in cell))
    cells, classes = grid.first_cells, classes_of(grid, balance)
    weights = class_weights(codes(classes))
    floor = 0.0
    for slot in dict.fromkeys((line.condition, line.question) for cell in cells for line in cell):
        lines = [[line for line in cell if (line.condition, line.question) == slot] for cell in cells]
        floor += _best_fixed_list(lines, weights / [*map(len, cells)], credit)
    return grid.outcomes(table, floor=floor, classes=classes)


def _earned(line: Sample, credit: Credit) -> float:
    """Tokens that tie share the credit of their places. A gold without a rank earns nothing."""
    if not line.extra or "gold_token" not in line.extra:
        raise BenchError("only a cloze task without `choices` ranks its gold.")
    if (rank := line.extra["rank"]) is None:
        return 0
    return fmean(map(credit, range(rank, rank + line.extra["tied"])))


def _best_fixed_list(cells: Sequence[Cell], weights: Array, credit: Credit) -> float:
    """What a model earns that gives every item the same list, with the commonest gold first.

    Guessing is a mixture of such lists, so it earns no more. Golds count as the model spells them, since
    `Paris` and `paris` are one answer to an uncased model.
    """
    shares: defaultdict[Hashable, float] = defaultdict(float)
    for cell, weight in zip(cells, weights.tolist(), strict=True):
        tokens = tuple((line.extra or {})["gold_token"] for line in cell)
        if tokens and None not in tokens:
            shares[tokens] += weight
    return sum(share * credit(rank) for rank, share in enumerate(sorted(shares.values(), reverse=True), 1))
