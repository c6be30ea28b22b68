"""95% intervals that cover two sources of chance: which items were drawn, and which prompts."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Array = NDArray[np.float64]
Interval = tuple[float, float]
Statistic = Callable[[Array], Array]
"""Maps item weights (resamples x items) to a value per resample and prompt, NaN where undefined."""

RESAMPLES = 500
PROMPT_FREEDOM = 0.75
"""Prompts' accuracies are skewed near 0 and 1, so their variance is less sure than normal theory says.
Counting this share of their degrees of freedom restores the coverage in tests/test_calibration.py."""


class _Spread(NamedTuple):
    mean: float
    variance: float
    t_squared: float
    n: int
    """The number of clusters."""


def codes(labels: Sequence[Hashable]) -> NDArray[np.intp]:
    """Labels as 0, 1, 2, ... in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)


def class_weights(classes: Sequence[Hashable]) -> Array:
    """Item weights that sum to 1 and give each class an equal share."""
    index = codes(classes)
    sizes = np.bincount(index)
    weights: Array = 1 / (len(sizes) * sizes[index])
    return weights


def mean_interval(table: Array, clusters: Sequence[Hashable], classes: Sequence[Hashable]) -> Interval:
    """The interval of the class-balanced mean of an items x prompts table of values in [0, 1]."""
    return _wilson(_two_way(table, clusters, classes), most=table.size)


def difference_interval(table: Array, clusters: Sequence[Hashable], classes: Sequence[Hashable]) -> Interval:
    """The same for a table of paired differences, in [-1, 1].

    It is never narrower than the rule of three allows: n items without a difference leave room for 3/n.
    """
    spread = _two_way(table, clusters, classes)
    half = max((spread.t_squared * spread.variance) ** 0.5, 3 / spread.n)
    return max(spread.mean - half, -1.0), min(spread.mean + half, 1.0)


def _two_way(table: Array, clusters: Sequence[Hashable], classes: Sequence[Hashable]) -> _Spread:
    """Items and prompts are crossed random effects, so the variance comes from a two-way analysis.

    Each cluster enters as one row: the total of its items' weighted deviations.
    """
    weights, cluster, stratum = class_weights(classes), codes(clusters), codes(classes)
    by_prompt = weights @ table
    n, k, strata = int(cluster.max()) + 1, table.shape[1], int(stratum.max()) + 1
    if np.bincount(stratum).min() < 2 or n <= strata:
        stratum, strata = np.zeros_like(stratum), 1  # Too few items to see the spread within a class.
    # The classes' shares are fixed, so differences between classes are not sampling error.
    centres = np.array([np.average(table[stratum == s], 0, weights[stratum == s]) for s in range(strata)])
    rows = np.zeros((n, k))
    np.add.at(rows, cluster, n * weights[:, None] * (table - centres[stratum]))
    df = max(n - strata, 1)
    row_means = rows.mean(axis=1, keepdims=True)
    items = float((row_means**2).sum()) / df / n
    residual = float(((rows - row_means) ** 2).sum()) / (df * max(k - 1, 1)) / (n * k)
    return _combine(by_prompt, items, residual, n, df)


def bootstrap_interval(statistic: Statistic, clusters: Sequence[Hashable]) -> Interval:
    """The interval of the mean over prompts of a statistic in [0, 1] that is not itself a mean.

    Resampling clusters gives the item and residual terms. The seed is fixed, so that the interval
    depends on the samples alone.
    """
    cluster = codes(clusters)
    n = int(cluster.max()) + 1
    by_prompt = statistic(np.ones((1, len(cluster))))[0]
    k = len(by_prompt)
    random, blocks = np.random.default_rng(0), []
    for _ in range(RESAMPLES // 50):
        counts = random.multinomial(n, np.full(n, 1 / n), size=50)
        blocks.append(statistic(counts[:, cluster].astype(np.float64)))
    draws = np.concatenate(blocks)
    draws = draws[~np.isnan(draws).any(axis=1)]
    means = draws.mean(axis=1, keepdims=True)
    residual = float((draws - means).var(axis=0).sum()) / (k * max(k - 1, 1))
    return _wilson(_combine(by_prompt, float(means.var()), residual, n, max(n - 1, 1)), most=len(cluster) * k)


def _combine(by_prompt: Array, items: float, residual: float, n: int, df: int) -> _Spread:
    """`items` and `residual` are mean squares divided by n x k.

    The item and prompt terms each contain the residual once, so it is taken off once; neither can truly
    be below it.
    """
    k = len(by_prompt)
    from_items = max(items, residual)
    from_prompts = max(float(by_prompt.var(ddof=1)) / k - residual, 0) if k > 1 else 0
    variance, t_squared = from_items + from_prompts, _t(df) ** 2
    if variance < 1e-15 or n == 1:  # One cluster says nothing of how clusters differ.
        return _Spread(float(by_prompt.mean()), 0, t_squared, n)
    # Each source brings its own t, in proportion to its variance. Satterthwaite's single t covers over
    # 99% of the time when there are few prompts and they hardly differ.
    t_squared = (from_items * t_squared + from_prompts * _t(PROMPT_FREEDOM * (k - 1)) ** 2) / variance
    return _Spread(float(by_prompt.mean()), variance, t_squared, n)


def _wilson(found: _Spread, most: int) -> Interval:
    """Wilson's interval, at the sample size that the variance implies, up to `most`.

    It stays inside [0, 1], and is open even when every outcome is the same.
    """
    p = min(max(found.mean, 0), 1)
    size = min(p * (1 - p) / found.variance, most) if found.variance and 0 < p < 1 else found.n
    spread = found.t_squared / size
    centre = (p + spread / 2) / (1 + spread)
    half = (spread * p * (1 - p) + spread**2 / 4) ** 0.5 / (1 + spread)
    return max(0.0, min(centre - half, p)), min(1.0, max(centre + half, p))


def _t(freedom: float) -> float:
    return float(stdtrit(max(freedom, 1), 0.975))
