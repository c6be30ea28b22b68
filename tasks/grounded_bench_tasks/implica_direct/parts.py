"""The three parts of the score, and their mean, as tables of pairs by prompts."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from grounded_bench import Grid, Metric, Sample
from grounded_bench.stats import Outcomes, auroc_values
from grounded_bench_tasks.implica_direct.kind import CAUSAL, NATURAL, REVERSED, TEMPORAL, UNRELATED

Table = NDArray[np.float64]
Part = Literal["related", "causal_vs_temporal", "direction"]
CHANCE = 0.5
FEWEST_RANKED = 10
"""With fewer pairs on a side, pseudo-values understate the sampling error of a prompt's own AUROC."""


def mean_of_parts(
    samples: Sequence[Sample], *, parts: Annotated[list[Part], Field(min_length=1)]
) -> Outcomes | None:
    """A pair has one value for all the parts, so the interval allows for their being correlated."""
    if "related" not in parts:
        samples = [sample for sample in samples if sample.get("relation") != UNRELATED]
    if not samples:
        return None
    grid = Grid(samples)
    tables = [table for part in parts if (table := _part(grid, part)) is not None]
    if len(tables) < len(parts):
        return None
    if len(tables) == 1:
        return grid.outcomes(tables[0], "share" if parts == ["direction"] else "area", CHANCE)
    return grid.outcomes(np.mean([_over_all_pairs(table) for table in tables], axis=0), "area", CHANCE)


def _part(grid: Grid[Sample], part: Part) -> Table | None:
    """NaN for the pairs that take no part."""
    relations = np.array([item.get("relation") for item in grid.items])
    natural = _pmi(grid, TEMPORAL, NATURAL)
    if part == "related":
        return _auroc(natural, relations != UNRELATED)
    if part == "causal_vs_temporal":
        return _auroc(_pmi(grid, CAUSAL, NATURAL) - natural, relations == CAUSAL)
    wins: Table = (1 + np.sign(_tied(natural - _pmi(grid, TEMPORAL, REVERSED)))) / 2
    return None if np.isnan(wins).all() else wins


def _pmi(grid: Grid[Sample], connective: str, order: int) -> Table:
    def value(cell: Sequence[Sample]) -> float:
        found = (sample.value for sample in cell if (sample.question, sample.order) == (connective, order))
        return next((value for value in found if value is not None), np.nan)

    return grid.table(value)


def _tied(scores: Table) -> Table:
    """Scores that differ only by the rounding of their sums must tie."""
    return scores.round(9)


def _auroc(scores: Table, positive: NDArray[np.bool_]) -> Table | None:
    """Each prompt ranks the pairs that it met, unless a prompt met too few: then all rank together."""
    scored = ~np.isnan(scores)
    sides = np.broadcast_to(positive[:, None], scores.shape)
    counts = np.array([(scored & side).sum(axis=0) for side in (sides, ~sides)])
    if not counts.sum(axis=1).all():
        return None
    columns = np.eye(scores.shape[1], dtype=bool)
    table = np.full(scores.shape, np.nan)
    for cells in scored & columns[:, None] if counts.min() >= FEWEST_RANKED else [scored]:
        table[cells] = auroc_values(_tied(scores[cells]), sides[cells])
    return table


def _over_all_pairs(table: Table) -> Table:
    """The same mean and sampling error, as pseudo-values of every pair.

    A pair outside the part has no influence on it, and each of the others has that much more.
    """
    inside = ~np.isnan(table).all(axis=1)
    mean = np.nanmean(table[inside], axis=1).mean()
    values: Table = mean + np.nan_to_num(table - mean) / inside.mean()
    return values


CONNECTIVE_PARTS = Metric(mean_of_parts)
