"""A metric with the best prompt for each item. That prompt is chosen by the gold, so it is only a bound."""

from dataclasses import replace

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.stats.grid import Metric
from grounded_bench.stats.outcomes import Outcomes
from grounded_bench.tasks.spec import MetricSpec

COLUMN = "best for each item"


def as_a_bound(spec: MetricSpec, metric: Metric, is_headline: bool) -> Metric:
    """The metric without a direction by which models could be ranked."""
    if is_headline:
        raise BenchError("`best_prompt` chooses prompts by the gold, so it cannot be the headline.")
    if metric.higher_is_better is None:
        raise BenchError(f"{spec.use} has no better or worse, and so no best prompt.")
    if spec.floor is not None:
        raise BenchError("with `best_prompt`, luck grows with the number of prompts, so there is no `floor`.")
    return replace(metric, higher_is_better=None)


def for_each_item(outcomes: Outcomes, higher_is_better: bool) -> Outcomes:
    if not outcomes.separable:
        raise BenchError("it ranks items against each other, so an item has no best prompt of its own.")
    best = (np.nanmax if higher_is_better else np.nanmin)(outcomes.values, axis=1, keepdims=True)
    return replace(outcomes, prompts=[COLUMN], values=best, floor=None)
