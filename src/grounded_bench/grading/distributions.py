"""The built-in metrics that compare a model's distribution over the choices with a gold one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from grounded_bench.errors import BenchError
from grounded_bench.grading.calibration import share_their_texts
from grounded_bench.grading.floors import Cell, one_order
from grounded_bench.grading.samples import Sample
from grounded_bench.stats import distributions
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import TIE_DECIMALS, Outcomes, Scale
from grounded_bench.stats.pseudovalues import spearman_values


def spearman(samples: Sequence[Sample]) -> Outcomes:
    """Spearman's correlation over an item's choices."""
    return _correlated(samples, distributions.spearman_direction)


def kendall(samples: Sequence[Sample]) -> Outcomes:
    """Kendall's tau-b over an item's choices."""
    return _correlated(samples, distributions.kendall_direction)


def top_1(samples: Sequence[Sample]) -> Outcomes:
    """How often the model's likeliest choice is one of those with the largest gold share."""
    return _by_item(
        samples,
        lambda shares, gold: _tops(gold)[_tops(_comparable(shares))].mean(),
        lambda golds: _tops(golds).mean(axis=0).max(),
    )


def jensen_shannon(samples: Sequence[Sample]) -> Outcomes:
    """The Jensen-Shannon divergence in nats, which is at most ln 2."""
    return _by_item(samples, distributions.jensen_shannon, distributions.least_fixed_divergence)


def spearman_across_items(samples: Sequence[Sample]) -> Outcomes | None:
    """For each choice, Spearman's correlation over the items between the model's share and the gold one.

    The choices are weighted by their mean gold shares. A liking for some choices earns nothing here, so a
    model that ignores the item gets 0.
    """
    grid = _grid(samples)
    if not share_their_texts(samples):
        raise BenchError("it needs items that all have the same choices.")
    golds, shares = np.array(list(map(_gold, grid.items))), _comparable(grid.table(_shares))
    table = np.full(grid.filled.shape, np.nan)
    for place, rows in enumerate(grid.filled.T):
        # A choice whose gold share is the same for all of a prompt's items sets none above another.
        if (varies := np.ptp(golds[rows], axis=0) > 0).any():
            pairs = zip(shares[rows, place].T[varies], golds[rows].T[varies], strict=True)
            values = [spearman_values(own, gold) if np.ptp(own) else 0 * gold for own, gold in pairs]
            table[rows, place] = np.average(values, axis=0, weights=golds.mean(axis=0)[varies])
    if np.isnan(table).all():
        return None
    return replace(grid.outcomes(np.nan_to_num(table), "correlation", floor=0), values=table).trimmed()


def _correlated(samples: Sequence[Sample], direction: distributions.Direction) -> Outcomes:
    return _by_item(
        samples,
        lambda shares, gold: direction(_comparable(shares)) @ direction(gold),
        lambda golds: distributions.best_fixed_correlation(golds, direction),
        "signed",
    )


def _by_item(
    samples: Sequence[Sample],
    compare: Callable[[Array, Array], Array | float],
    best_fixed: Callable[[Array], float],
    scale: Scale = "share",
) -> Outcomes:
    """The floor is that of the best answer that is the same for all items, if they share their choices."""
    grid = _grid(samples)
    floor = float(best_fixed(np.array(list(map(_gold, grid.items))))) if share_their_texts(samples) else None
    return grid.outcomes(grid.table(lambda cell: compare(_shares(cell), _gold(cell[0]))), scale, floor)


def _grid(samples: Sequence[Sample]) -> Grid[Sample]:
    if not all(sample.gold_distribution for sample in samples):
        raise BenchError("it needs the task's key `gold_distribution`.")
    grid = Grid(samples)
    if any(len(one_order(cell)) > 1 for cell in grid.first_cells):
        raise BenchError("it needs one line per item: pick a condition with `where`.")
    return grid


def _shares(cell: Cell) -> Array:
    """The model's distribution, averaged over the orders of a lettered question."""
    shares: Array = np.mean([_in_order(sample, _answered(sample)) for sample in cell], axis=0)
    return shares


def _answered(sample: Sample) -> Array:
    """A reply gives everything to its answer, and an invalid one the same to each."""
    places = np.arange(len(sample.gold_distribution))
    scores = sample.exclusive_scores or np.where(np.isin(places, sample.picked or places), 0, -np.inf)
    shares: Array = softmax(scores)
    return shares


def _gold(sample: Sample) -> Array:
    return _in_order(sample, np.array(sample.gold_distribution))


def _in_order(sample: Sample, values: Array) -> Array:
    """By the choices' texts, since items and orders may list the same ones differently."""
    return values[np.argsort(sample.answers or ())]


def _comparable(shares: Array) -> Array:
    """Log-odds, which keep shares near 0 or 1 apart where rounding would tie them."""
    others = shares @ (1 - np.eye(shares.shape[-1]))
    odds: Array = (np.log(shares.clip(1e-300)) - np.log(others.clip(1e-300))).round(TIE_DECIMALS)
    return odds


def _tops(values: Array) -> NDArray[np.bool_]:
    tops: NDArray[np.bool_] = values == values.max(axis=-1, keepdims=True)
    return tops
