"""The built-in metrics that rank items against each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grounded_bench.errors import BenchError
from grounded_bench.grading.floors import Cell, one_order
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes, Scale
from grounded_bench.stats.pseudovalues import auroc_values, spearman_values

Rows = NDArray[np.bool_]


def auroc(samples: Sequence[Sample], *, answer: str) -> Outcomes | None:
    """How well the log-odds of `answer` rank the items whose gold it is above the others.

    Unlike accuracy, it is blind to a bias towards one answer.
    """

    def log_odds(sample: Sample) -> float:
        others = list(sample.exclusive_scores)
        return round(others.pop(sample.position_of(answer)) - float(np.logaddexp.reduce(others)), 9)

    def column(scores: Array, rows: Rows) -> Array | None:
        return auroc_values(scores, positive[rows]) if np.ptp(positive[rows].astype(int)) else None

    grid = Grid(samples)
    positive = np.array([item.gold == answer for item in grid.items])
    return ranked_by_prompt(grid, log_odds, column, "area", floor=0.5)


def spearman(samples: Sequence[Sample], *, ratings: str | list[str], gap: bool = False) -> Outcomes | None:
    """Rank correlation of each choice's score with its rating; `ratings` names a tag per choice.

    With `gap`, the difference between the first two scores is set against that between their ratings.
    """

    def compared(values: Sequence[float]) -> Sequence[float]:
        return [round(values[0] - values[1], 9)] if gap else values

    def column(scores: Array, rows: Rows) -> Array | None:
        if not (np.ptp(scores) and np.ptp(human[rows])):
            return None
        values: Array = spearman_values(scores.ravel(), human[rows].ravel()).reshape(scores.shape).mean(1)
        return values

    if not any(sample.scores for sample in samples) or samples[0].order is not None:
        return None
    grid, tags = Grid(samples), [ratings] if isinstance(ratings, str) else ratings
    if len(tags) != len(samples[0].choices) or (gap and len(tags) < 2):
        raise BenchError("`ratings` must name one tag for each choice, and `gap` needs two choices.")
    human = np.array([compared([item.number(tag) for tag in tags]) for item in grid.items])
    return ranked_by_prompt(
        grid, lambda sample: compared(sample.exclusive_scores), column, "correlation", floor=0
    )


def ranked_by_prompt(
    grid: Grid[Sample],
    score: Callable[[Sample], ArrayLike],
    pseudo_values: Callable[[Array, Rows], Array | None],
    scale: Scale,
    floor: float,
) -> Outcomes | None:
    """Each prompt ranks the items that it met.

    An invalid response has no scores, and takes the middle rank.
    """
    scored = next((cell[0] for row in grid.rows for cell in row if cell and cell[0].scores), None)
    if scored is None:
        return None
    invalid = np.full(np.shape(score(scored)), np.nan)

    def over_orders(cell: Cell) -> ArrayLike:
        valid = [score(sample) for sample in cell if sample.scores]
        return np.mean(np.array(valid), axis=0).round(9) if valid else invalid

    if scored.lettered and len(one_order(grid.first_cells[0])) == 1:
        scores = grid.table(over_orders)
    else:
        scores = grid.single(lambda sample: score(sample) if sample.scores else invalid)
    table = np.full(grid.filled.shape, np.nan)
    for place, rows in enumerate(grid.filled.T):
        own = scores[rows, place]
        if (
            not np.isnan(own).all()
            and (values := pseudo_values(np.nan_to_num(own, nan=np.nanmedian(own)), rows)) is not None
        ):
            table[rows, place] = values
    defined = ~np.isnan(table)
    # In a sample of a sparse task, some prompts meet too few items to rank them.
    if not defined.any() or (grid.filled.all() and not defined.all()):
        return None
    return replace(grid.outcomes(np.nan_to_num(table), scale, floor), values=table).trimmed()
