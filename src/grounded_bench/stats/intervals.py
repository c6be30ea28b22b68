"""Intervals and tests that cover two sources of chance: which items were drawn, and which prompts.

docs/statistics.md gives the formulas. tests/test_coverage.py simulates what each constant is there for.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

Array = NDArray[np.float64]
Places = NDArray[np.intp]
"""For each of some values, a place in `LEVELS`."""
Interval = tuple[float, float]

ALPHA = 0.05
PROMPT_FREEDOM = 0.75
"""Prompts' accuracies are skewed, so their variance is less sure than normal theory says."""
FEWEST_FREEDOM = 0.9
MASKED_BY_NOISE = 0.5
"""Two or three prompts can agree by luck, which hides a prompt variance of about the size of the residual."""
UNSEEN_PROMPT_SHIFT = 0.05
"""The share of the way to a bound by which a kind of wording that was not drawn may move the score."""
FEW_OUTCOMES = 10
"""Differences between prompts that rest on about so few outcomes say little about skew."""
LEVELS = np.unique([*np.geomspace(1e-12, 0.01, 60), *np.geomspace(0.01, 1, 60), ALPHA])
"""The levels among which a p-value is sought."""


class Sizes(NamedTuple):
    """Unequal weights make the effective numbers of clusters and prompts smaller than their counts."""

    clusters: float
    prompts: float
    cells: int
    cluster_freedom: float


class Means(NamedTuple):
    """Some means, and the variance that each owes to items, to prompts, and to their interaction.

    `from_items` includes `from_residual`, and `from_prompts` does not.
    """

    values: Array
    from_items: Array
    from_prompts: Array
    from_residual: Array
    sizes: Sizes

    def half_width(self, span: float | Array, levels: Places | None = None) -> Array:
        """Never narrower than the rule of three: n items that do not differ leave room for 3/n of `span`."""
        by_items, by_prompts = self._squared_margins(levels)
        alpha = ALPHA if levels is None else LEVELS[levels]
        half: Array = np.maximum(np.sqrt(by_items + by_prompts), -np.log(alpha) * span / self.sizes.clusters)
        return half

    def p_values(self, span: float) -> Array:
        return level_reaching_zero(self.values, partial(self.half_width, span))

    def bounded_intervals(self, low: float, high: float) -> tuple[Array, Array]:
        """Wilson's interval at the size that the variance implies, for means between `low` and `high`."""
        span = high - low
        p = ((self.values - low) / span).clip(0, 1)
        by_items, by_prompts = (margin / span**2 for margin in self._squared_margins())
        # A score interval lets the variance grow as p(1 - p) on the way from the nearer bound.
        outcomes = np.minimum(p, 1 - p) * self.sizes.cells
        growing = by_items + by_prompts * outcomes / (outcomes + FEW_OUTCOMES)
        growth = growing / np.maximum(p * (1 - p), 1e-9)
        shift = growth * (0.5 - p)
        half = np.sqrt(shift**2 + (1 + growth) * (by_items + by_prompts))
        # However well the outcomes agree, items and wordings that were not drawn may differ.
        room = _unseen_share(self.sizes.clusters)
        if self.sizes.prompts > 1 + 1e-9:
            room = max(room, UNSEEN_PROMPT_SHIFT * _unseen_share(self.sizes.prompts))
        lower = np.minimum(p + (shift - half) / (1 + growth), p - room * p)
        upper = np.maximum(p + (shift + half) / (1 + growth), p + room * (1 - p))
        return low + span * lower.clip(0, 1), low + span * upper.clip(0, 1)

    def with_twice_the_items(self) -> "Means":
        clusters, prompts, cells, freedom = self.sizes
        sizes = Sizes(2 * clusters, prompts, 2 * cells, 2 * freedom + 1)
        return Means(self.values, self.from_items / 2, self.from_prompts, self.from_residual / 2, sizes)

    def with_twice_the_prompts(self) -> "Means":
        """Each item then meets twice as many."""
        sizes = self.sizes._replace(prompts=2 * self.sizes.prompts, cells=2 * self.sizes.cells)
        residual = self.from_residual / 2
        return Means(self.values, self.from_items - residual, self.from_prompts / 2, residual, sizes)

    def _squared_margins(self, levels: Places | None = None) -> tuple[Array, Array]:
        """The item and the prompt variance, each times the square of its own t quantile.

        Satterthwaite's single t covers over 99% of the time when there are few prompts and they hardly
        differ.
        """
        prompts = self.sizes.prompts
        t_items, t_prompts, t_plain = (
            _t(freedom, ALPHA) if levels is None else _t_at_each_level(freedom)[levels]
            for freedom in (self.sizes.cluster_freedom, PROMPT_FREEDOM * (prompts - 1), prompts)
        )
        masked = self.from_residual * (MASKED_BY_NOISE * (t_prompts - t_plain) ** 2)
        return self.from_items * t_items**2, np.maximum(self.from_prompts * t_prompts**2, masked)


def level_reaching_zero(values: Array, half_widths: Callable[[Places], Array]) -> Array:
    """The p-value as the level at which each interval just reaches 0, so that tests and intervals agree.

    An interval narrows as the level rises, so the two levels on either side are found by bisection.
    """
    size = np.abs(values)
    lower, upper = np.zeros(size.shape, np.intp), np.full(size.shape, len(LEVELS) - 1)
    while (upper - lower > 1).any():
        middle = (lower + upper) // 2
        is_wider = (half_widths(middle) > size) | (middle == lower)
        lower, upper = np.where(is_wider, middle, lower), np.where(is_wider, upper, middle)
    wide, narrow = half_widths(lower), half_widths(upper)
    part = ((wide - size) / np.maximum(wide - narrow, 1e-300)).clip(0, 1)
    found = LEVELS[lower] ** (1 - part) * LEVELS[upper] ** part
    return np.where(size > 1e-12, found, 1.0)


def clears_floor(ci95: Interval, floor: float | None, higher_is_better: bool | None) -> bool | None:
    """Whether the whole interval is better than the floor. None where there is no floor to clear."""
    if floor is None or higher_is_better is None:
        return None
    return ci95[0] > floor if higher_is_better else ci95[1] < floor


def holm(p_values: Array) -> Array:
    """Holm's correction: the chance of any false claim among all these tests stays at the level."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _unseen_share(draws: float) -> float:
    """How common a kind can be that so many draws all missed: Clopper and Pearson's bound for 0 of n."""
    return float(1 - (ALPHA / 2) ** (1 / draws))


@lru_cache(maxsize=256)
def _t_at_each_level(freedom: float) -> Array:
    return _t(freedom, LEVELS)


def _t(freedom: float, alpha: ArrayLike) -> Array:
    quantile: Array = -stdtrit(max(freedom, FEWEST_FREEDOM), np.divide(alpha, 2))
    return quantile
