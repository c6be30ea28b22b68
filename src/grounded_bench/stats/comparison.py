"""Setting models side by side on one task: which differences are real, and where the variance lies."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from grounded_bench.stats.anova import Codes, TwoWayAnova, codes
from grounded_bench.stats.intervals import ALPHA, Array, holm
from grounded_bench.stats.outcomes import Outcomes


def paired_tests(models: Sequence[Outcomes]) -> tuple[Array, Array]:
    """Models x models: the row less the column in the cells that both have, and its p-value, uncorrected.

    All must hold the same items. Models that have the same cells are analysed in one stack.
    """
    differences, p_values = np.zeros((len(models),) * 2), np.ones((len(models),) * 2)
    span = max(each.span for each in models)
    stacks: dict[tuple[tuple[str, ...], bytes], list[int]] = {}
    for index, each in enumerate(models):
        stacks.setdefault((tuple(each.prompts), np.isnan(each.values).tobytes()), []).append(index)
    for one, other in combinations_with_replacement(stacks, 2):
        members = np.array(stacks[one] + (stacks[other] if other != one else []))
        first, second = np.triu_indices(len(members), 1)
        if other != one:
            across = (first < len(stacks[one])) & (second >= len(stacks[one]))
            first, second = first[across], second[across]
        if shared := _shared_cells([models[index] for index in members]):
            gaps = TwoWayAnova(*shared).differences(first, second)
            a, b = members[first], members[second]
            differences[a, b], differences[b, a] = gaps.values, -gaps.values
            p_values[a, b] = p_values[b, a] = gaps.p_values(span)
    return differences, p_values


def _shared_cells(models: Sequence[Outcomes]) -> tuple[Array, Codes, Codes] | None:
    """The models' tables in the cells that all have, and the clusters and classes of those rows."""
    prompts = [name for name in models[0].prompts if all(name in each.prompts for each in models)]
    tables = np.stack([each.columns(prompts) for each in models])
    filled = ~np.isnan(tables.sum(axis=0))
    if not filled.any():
        return None
    rows, columns = filled.any(axis=1), filled.any(axis=0)
    clusters, classes = (codes(each[rows].tolist()) for each in (models[0].clusters, models[0].classes))
    return np.where(filled, tables, np.nan)[:, rows][:, :, columns], clusters, classes


def rank_ranges(models: Sequence[Outcomes], higher_is_better: bool) -> list[tuple[int, int]]:
    """The best and the worst place that each model could hold, by Holm-corrected tests of all pairs."""
    differences, p_values = paired_tests(models)
    pairs = np.triu_indices(len(models), 1)
    real = np.zeros(p_values.shape, dtype=bool)
    real[pairs] = holm(p_values[pairs]) < ALPHA
    beats = (real | real.T) & ((differences > 0) == higher_is_better)
    return list(zip((1 + beats.sum(0)).tolist(), (len(models) - beats.sum(1)).tolist(), strict=True))


class Stability(NamedTuple):
    """What would have come of using one prompt, among those that all the models have."""

    prompts: int
    other_order: int
    """How many prompts reverse at least one pair of models."""
    other_leader: int
    reversed_pairs: float
    """The share of pairs of models that a prompt reverses, on average."""
    variance: dict[str, float]
    """Each source's share of the variance of one outcome. Empty with one item, or with empty cells."""


def stability(models: Sequence[Outcomes], higher_is_better: bool) -> Stability | None:
    if len(models) < 2 or not (shared := _shared_cells(models)) or (tables := shared[0]).shape[2] < 2:
        return None
    if (by_prompt := TwoWayAnova(*shared).prompt_means()) is None:
        return None
    scores = by_prompt.round(9) * (1 if higher_is_better else -1)
    means = scores.mean(axis=1).round(9)
    reversals = ((means[:, None] > means)[..., None] & (scores[:, None] < scores)).sum(axis=(0, 1))
    return Stability(
        prompts=tables.shape[2],
        other_order=int((reversals > 0).sum()),
        other_leader=int((scores[means == means.max()].max(axis=0) < scores.max(axis=0)).sum()),
        reversed_pairs=float(reversals.mean() / (len(models) * (len(models) - 1) / 2)),
        variance=variance_shares(tables) if tables.shape[1] > 1 and not np.isnan(tables).any() else {},
    )


def variance_shares(tables: Array) -> dict[str, float]:
    """Variance components of a models x items x prompts array, from the expected mean squares."""
    m, n, k = tables.shape
    centred = tables - tables.mean()
    model, item, prompt = (centred.mean(axes, keepdims=True) for axes in [(1, 2), (0, 2), (0, 1)])
    model_item = centred.mean(2, keepdims=True) - model - item
    model_prompt = centred.mean(1, keepdims=True) - model - prompt
    item_prompt = centred.mean(0, keepdims=True) - item - prompt
    rest = centred - model - item - prompt - model_item - model_prompt - item_prompt

    def square(effect: Array) -> float:
        freedom = np.prod([size - 1 for size in effect.shape if size > 1])
        return float((effect**2).mean() * tables.size / freedom)

    mi, mp, ip, e = map(square, (model_item, model_prompt, item_prompt, rest))
    components = {
        "models": (square(model) - mi - mp + e) / (n * k),
        "prompts": (square(prompt) - mp - ip + e) / (m * n),
        "items": (square(item) - mi - ip + e) / (m * k),
        "models x prompts": (mp - e) / n,
        "models x items": (mi - e) / k,
        "prompts x items": (ip - e) / m,
        "the rest": e,
    }
    total = sum(max(value, 0) for value in components.values())
    return {name: max(value, 0) / total for name, value in components.items()} if total > 1e-15 else {}
