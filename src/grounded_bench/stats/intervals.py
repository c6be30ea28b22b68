"""Intervals and tests that cover two sources of chance: which items were drawn, and which prompts."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

Array = NDArray[np.float64]
Codes = NDArray[np.intp]
Interval = tuple[float, float]

ALPHA = 0.05
PROMPT_FREEDOM = 0.75
"""Prompts' accuracies are skewed near 0 and 1, so their variance is less sure than normal theory says.
Counting this share of their degrees of freedom restores the coverage in tests/test_calibration.py."""
_LEVELS = np.unique([*np.geomspace(1e-12, 0.01, 60), *np.geomspace(0.01, 1, 60), ALPHA])


def codes(labels: Iterable[Hashable]) -> Codes:
    """Labels as 0, 1, 2, ... in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)


def class_weights(classes: Codes) -> Array:
    """Item weights that sum to 1 and give each class an equal share."""
    sizes = np.bincount(classes)
    weights: Array = 1 / (len(sizes) * sizes[classes])
    return weights


class Spread(NamedTuple):
    """Means, and the variance that each owes to its `n` clusters and its `k` prompts."""

    mean: Array
    from_items: Array
    from_prompts: Array
    n: int
    k: int
    df: int

    def t_squared_variance(self, alpha: ArrayLike) -> Array:
        """Each source brings its own t, in proportion to its variance.

        Satterthwaite's single t covers over 99% of the time when there are few prompts and they hardly
        differ.
        """
        by_items = np.multiply.outer(self.from_items, _t(self.df, alpha) ** 2)
        by_prompts = np.multiply.outer(self.from_prompts, _t(PROMPT_FREEDOM * (self.k - 1), alpha) ** 2)
        total: Array = by_items + by_prompts
        return total

    def half_width(self, span: float, alpha: ArrayLike = ALPHA) -> Array:
        """Never narrower than the rule of three: n items that do not differ leave room for 3/n of `span`."""
        half: Array = np.maximum(np.sqrt(self.t_squared_variance(alpha)), -np.log(alpha) * span / self.n)
        return half

    def p_values(self, span: float) -> Array:
        """The level at which each interval just reaches 0, so that tests and intervals agree."""
        size, halves = np.abs(self.mean)[:, None], self.half_width(span, _LEVELS)
        upper = (halves > size).sum(axis=1, keepdims=True).clip(1, len(_LEVELS) - 1)
        wide, narrow = (np.take_along_axis(halves, place, axis=1) for place in (upper - 1, upper))
        part = ((wide - size) / np.maximum(wide - narrow, 1e-300)).clip(0, 1)
        found = _LEVELS[upper - 1] ** (1 - part) * _LEVELS[upper] ** part
        return np.where(size > 1e-12, found, 1.0)[:, 0]

    def wilson(self, low: float, high: float, most: int) -> Interval:
        """Wilson's interval for one mean between `low` and `high`, at the size that its variance implies.

        It stays inside those bounds, and is open even when every outcome is the same.
        """
        span, variance = high - low, float(self.from_items[0] + self.from_prompts[0])
        p = min(max((float(self.mean[0]) - low) / span, 0), 1)
        spread = float(_t(self.df, ALPHA)) ** 2 / self.n
        if variance > 1e-15 and 0 < p < 1:
            size = min(p * (1 - p) * span**2 / variance, most)
            spread = float(self.t_squared_variance(ALPHA)[0]) / variance / size
        centre = (p + spread / 2) / (1 + spread)
        half = (spread * p * (1 - p) + spread**2 / 4) ** 0.5 / (1 + spread)
        return low + span * max(0.0, min(centre - half, p)), low + span * min(1.0, max(centre + half, p))


class TwoWay:
    """A two-way analysis of a stack of items x prompts tables, with items and prompts as random effects.

    Each cluster enters as one row: the total of its items' weighted deviations. Every mean square is the
    squared length of a vector that is linear in the table, so that of a difference is a squared distance.
    """

    def __init__(self, tables: Array, clusters: Codes, classes: Codes) -> None:
        weights, k = class_weights(classes), tables.shape[2]
        n, sizes = int(clusters.max()) + 1, np.bincount(classes)
        self.by_prompt: Array = weights @ tables
        if len(sizes) == 1 or sizes.min() < 2 or n <= len(sizes):  # No classes, or none to see a spread in.
            strata, centres = 1, self.by_prompt[:, None]
        else:  # The classes' shares are fixed, so differences between classes are not sampling error.
            members = np.equal.outer(np.arange(strata := len(sizes)), classes) / sizes[:, None]
            centres = (members @ tables)[:, classes]
        rows = (tables - centres) * (n * weights[:, None])
        if n < len(clusters):
            order = np.argsort(clusters, kind="stable")
            rows = np.add.reduceat(rows[:, order], np.searchsorted(clusters[order], np.arange(n)), axis=1)
        self._sizes, df = (n, k, max(n - strata, 1)), max(n - strata, 1)
        self._means: Array = self.by_prompt.mean(axis=1)
        row_means, pairs = rows @ np.full(k, 1 / k), k * max(k - 1, 1)
        self._vectors = (
            row_means / (df * n) ** 0.5,
            (self.by_prompt - self._means[:, None]) / pairs**0.5,
            (rows - row_means[..., None]).reshape(len(rows), -1) / (df * n * pairs) ** 0.5,
        )

    def each(self) -> Spread:
        return self._combine(self._means, *(np.einsum("ij,ij->i", each, each) for each in self._vectors))

    def differences(self, first: Codes, second: Codes) -> Spread:
        """Of the tables at `first` less those at `second`."""
        grams = [each @ each.T for each in self._vectors]
        squares = [gram[first, first] + gram[second, second] - 2 * gram[first, second] for gram in grams]
        return self._combine(self._means[first] - self._means[second], *np.maximum(squares, 0))

    def _combine(self, mean: Array, items: Array, prompts: Array, residual: Array) -> Spread:
        """The item and prompt terms each contain the residual, and neither can truly be below it."""
        known = self._sizes[0] > 1  # One cluster says nothing of how clusters differ.
        from_prompts = np.maximum(prompts - residual, 0) * known
        return Spread(mean, np.maximum(items, residual) * known, from_prompts, *self._sizes)


def holm(p_values: Array) -> Array:
    """Holm's correction: the chance of any false claim among all these tests stays at the level."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _t(freedom: float, alpha: ArrayLike) -> Array:
    quantile: Array = stdtrit(max(freedom, 1), np.divide(alpha, 2))
    return quantile
