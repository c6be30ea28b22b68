"""How much a ranking owes to the prompt: what one prompt alone would say, and where the variance lies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grounded_bench.stats.comparison import shared_cells
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes, prompt_means_of_all


class PromptSensitivity(NamedTuple):
    """What would have come of using one prompt on all the items, among those that all the models have."""

    prompts: int
    other_order: int
    """How many prompts reverse at least one pair of models."""
    other_leader: int
    reversed_pairs: float
    """The share of pairs of models that a prompt reverses, on average."""
    is_estimated: bool
    """Whether each prompt met only some of the items."""
    variance: dict[str, float]
    """Each source's share of the variance of one outcome. Empty where the cells are too few."""


def prompt_sensitivity(models: Sequence[Outcomes], higher_is_better: bool) -> PromptSensitivity | None:
    if len(models) < 2 or not (shared := shared_cells(models)) or len(shared[0].prompts) < 2:
        return None
    tables = np.stack([model.values for model in shared])
    # Only what sets a model apart from the others can change their order. Were each model's own prompt
    # effects estimated, the noise around an effect that all share would pass for reversals.
    deviations = (replace(shared[0], values=table, scale="real") for table in tables - tables.mean(axis=0))
    by_prompt = [means for means in prompt_means_of_all(deviations).values() if means is not None]
    if not by_prompt:
        return None
    scores = np.stack(by_prompt) * (1 if higher_is_better else -1)
    means, tie = scores.mean(axis=1), 1e-9
    reversals = ((means[:, None] > means + tie)[..., None] & (scores[:, None] < scores - tie)).sum(
        axis=(0, 1)
    )
    return PromptSensitivity(
        prompts=tables.shape[2],
        other_order=int((reversals > 0).sum()),
        other_leader=int((scores[means > means.max() - tie].max(axis=0) < scores.max(axis=0) - tie).sum()),
        reversed_pairs=float(reversals.mean() / (len(models) * (len(models) - 1) / 2)),
        is_estimated=not shared[0].is_complete,
        variance=variance_shares(tables),
    )


def variance_shares(tables: Array) -> dict[str, float]:
    """Variance components of models x items x prompts, where all models have the same empty cells.

    The models' mean table holds what they share, and their deviations from it hold the interactions with
    the model. On a whole table these are the estimates from the expected mean squares.
    """
    filled, count = ~np.isnan(tables[0]), len(tables)
    common = tables.mean(axis=0, keepdims=True)
    if (components := _two_way_components(np.concatenate([common, tables - common]))) is None:
        return {}
    interactions = components[:, 1:].sum(axis=1) / (count - 1)
    items, prompts, prompts_by_items = components[:, 0] - interactions / count
    weights = filled / filled.sum()
    in_a_mean = [(weights.sum(axis=1) ** 2).sum(), (weights.sum(axis=0) ** 2).sum(), (weights**2).sum()]
    variances = {
        "models": tables[:, filled].mean(axis=1).var(ddof=1) - interactions @ in_a_mean,
        "prompts": prompts,
        "items": items,
        "models x prompts": interactions[1],
        "models x items": interactions[0],
        "prompts x items": prompts_by_items,
        "the rest": interactions[2],
    }
    kept = {source: max(float(variance), 0) for source, variance in variances.items()}
    total = sum(kept.values())
    return {source: variance / total for source, variance in kept.items()} if total > 1e-15 else {}


def _two_way_components(tables: Array) -> Array | None:
    """The item, prompt and residual variance of each table, by fitting constants (Henderson's method III)."""
    filled = ~np.isnan(tables[0])
    (n, k), cells = filled.shape, int(filled.sum())
    per_item, per_prompt = filled.sum(axis=1), filled.sum(axis=0)
    information = np.diag(per_prompt) - filled.T @ (filled / per_item[:, None])
    eigenvalues, vectors = np.linalg.eigh(information)
    estimable = eigenvalues > 1e-9
    if (freedom := cells - n - int(estimable.sum())) < 1:
        return None
    values = np.where(filled, tables - tables[:, filled].mean(axis=1)[:, None, None], 0)
    squares = np.einsum("mik,mik->m", values, values)
    item_totals, prompt_totals = values.sum(axis=2), values.sum(axis=1)
    within_items = squares - item_totals**2 @ (1 / per_item)
    within_prompts = squares - prompt_totals**2 @ (1 / per_prompt)
    adjusted = (prompt_totals - (item_totals / per_item) @ filled) @ vectors[:, estimable]
    residual = (within_items - adjusted**2 @ (1 / eigenvalues[estimable])) / freedom
    return np.stack(
        [within_prompts / (cells - k) - residual, within_items / (cells - n) - residual, residual]
    )
