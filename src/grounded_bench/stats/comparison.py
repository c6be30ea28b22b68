"""Paired tests between the models of one task, and the ranks that they leave possible."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from grounded_bench.stats.anova import Codes, TwoWayAnova, class_weights
from grounded_bench.stats.intervals import ALPHA, Array, Means, Places, holm
from grounded_bench.stats.outcomes import Outcomes

Mask = NDArray[np.bool_]


class PairedTests(NamedTuple):
    """Models x models: the row less the column, its 95% interval, and its p-value, uncorrected.

    Two models that cannot be compared have NaN for their difference, and a p-value of 1.
    """

    differences: Array
    lows: Array
    highs: Array
    p_values: Array

    def leads(self, higher_is_better: bool) -> Mask:
        """Where the row is significantly ahead of the column."""
        ahead = self.differences > 0 if higher_is_better else self.differences < 0
        return ahead & (self.p_values < ALPHA)


def shared_cells(models: Sequence[Outcomes]) -> list[Outcomes] | None:
    """Tables of the same items, each cut down to the cells that all have.

    None if there are no such cells, or if that would take a part of a column of pseudo-values.
    """
    names = [set(model.prompts) for model in models]
    prompts = [name for name in models[0].prompts if all(name in own for own in names)]
    tables = [model.values if model.prompts == prompts else model.columns(prompts) for model in models]
    empty = np.stack([np.isnan(table) for table in tables])
    missing = empty.any(axis=0)
    is_cut = bool((empty != missing).any())
    if missing.all() or (is_cut and not models[0].separable):
        return None
    if not is_cut and all(model.prompts == prompts for model in models):
        return list(models)
    return [
        replace(
            model, prompts=prompts, values=np.where(missing, np.nan, table) if is_cut else table
        ).trimmed()
        for model, table in zip(models, tables, strict=True)
    ]


class _Pairs(NamedTuple):
    """Pairs of models that share the same cells, and their differences in units of each pair's span."""

    first: Codes
    second: Codes
    means: Means
    spans: Array


class PairedDifferences:
    """Every model less every other, on the same items, in the cells that both have.

    A pair's figures are those of `first.minus(second)`, whichever other models are given. Between two
    gains, which are differences themselves, the least width is also no less than that between two shares.
    """

    def __init__(self, models: Sequence[Outcomes]) -> None:
        self._is_bounded = models[0].minus(models[0]).scale == "difference"
        self._pairs = list(self._by_design(models))
        self.values = np.full((len(models),) * 2, np.nan)
        for first, second, means, spans in self._pairs:
            self.values[first, second] = means.values * spans
            self.values[second, first] = -self.values[first, second]

    def among(self, models: Sequence[int]) -> "PairedDifferences":
        """Of these models only, in this order."""
        part, places = copy(self), np.full(len(self.values), -1)
        places[list(models)] = range(len(models))
        part.values, part._pairs = self.values[np.ix_(models, models)], []
        for first, second, means, spans in self._pairs:
            kept = np.flatnonzero((places[first] >= 0) & (places[second] >= 0))
            figures = (means.values, means.from_items, means.from_prompts, means.from_residual)
            values, items, prompts, residual = (each[kept] for each in figures)
            own = Means(values, items, prompts, residual, means.sizes)
            part._pairs.append(_Pairs(places[first[kept]], places[second[kept]], own, spans[kept]))
        return part

    def half_widths(self, levels: Places | None = None) -> Array:
        """Models x models, of the 95% interval or at each pair's own level."""
        halves = np.full(self.values.shape, np.nan)
        for first, second, means, spans in self._pairs:
            own = None if levels is None else levels[first, second]
            halves[first, second] = halves[second, first] = means.half_width(1, own) * spans
        return halves

    def tests(self) -> PairedTests:
        p_values, halves = np.ones_like(self.values), self.half_widths()
        for first, second, means, _ in self._pairs:
            p_values[first, second] = p_values[second, first] = means.p_values(1)
        limit = 1 if self._is_bounded else np.inf
        lows, highs = ((self.values + sign * halves).clip(-limit, limit) for sign in (-1, 1))
        return PairedTests(self.values, lows, highs, p_values)

    def _by_design(self, models: Sequence[Outcomes]) -> Iterator[_Pairs]:
        """Models that have the same cells are analysed in one stack."""
        designs: dict[tuple[tuple[str, ...], bytes], list[int]] = {}
        for index, model in enumerate(models):
            designs.setdefault((tuple(model.prompts), np.isnan(model.values).tobytes()), []).append(index)
        for one, other in combinations_with_replacement(designs, 2):
            members = np.array(designs[one] + (designs[other] if other != one else []))
            first, second = np.triu_indices(len(members), 1)
            if other != one:
                across = (first < len(designs[one])) & (second >= len(designs[one]))
                first, second = first[across], second[across]
            if len(first) and (shared := shared_cells([models[index] for index in members])):
                yield _Pairs(members[first], members[second], *self._analysed(shared, first, second))

    def _analysed(self, models: Sequence[Outcomes], first: Codes, second: Codes) -> tuple[Means, Array]:
        tables = np.stack([model.values for model in models])
        analysis = TwoWayAnova(
            tables,
            models[0].clusters,
            models[0].classes,
            dyads=models[0].dyads,
            design_effect=max(model.design_effect for model in models),
        )
        means = analysis.differences(first, second)
        if self._is_bounded:
            return means, np.ones(len(first))
        # Without bounds, a pair's span is its own largest difference, so that no third model moves it.
        spans = squareform(pdist(tables[:, ~np.isnan(tables[0])], "chebyshev"))[first, second]
        if models[0].scale == "difference":  # Gains that agree on these items may differ by 1 on another.
            spans = np.maximum(spans, 1)
        unit = np.where(spans > 1e-12, spans, np.inf)
        scaled = means._replace(
            values=means.values / unit,
            from_items=means.from_items / unit**2,
            from_prompts=means.from_prompts / unit**2,
            from_residual=means.from_residual / unit**2,
        )
        return scaled, spans


def rank_ranges(wins: Mask, p_values: Array) -> list[tuple[int, int]]:
    """The best and the worst rank that each model could hold. `wins` says where a row beats a column.

    A model's range is wrong only if one of its own comparisons is, so Holm's correction covers those and no
    others (Mogstad et al. 2024).
    """
    count = len(wins)
    others = ~np.eye(count, dtype=bool)
    holds = np.zeros_like(others)
    holds[others] = (
        np.concatenate([holm(row[own]) for row, own in zip(p_values, others, strict=True)]) < ALPHA
    )
    best, worst = 1 + (wins.T & holds).sum(axis=1), count - (wins & holds).sum(axis=1)
    # Tests on different cells need not be transitive. Two ranges are made to meet unless there is a win.
    worst = np.maximum(worst, np.where(wins, 0, best).max(axis=1))
    return list(zip(best.tolist(), worst.tolist(), strict=True))


def prompts_won(difference: Outcomes) -> tuple[int, int]:
    """Under how many prompts the difference is positive, and negative, on the items that each prompt met.

    These are counts and not shrunk estimates, which would give every prompt to the leader of a close race.
    """
    totals = (class_weights(difference.classes) @ np.nan_to_num(difference.values)).round(6)
    return int((totals > 0).sum()), int((totals < 0).sum())
