"""Registers the built-in metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.stats.estimate import Metric


@hookimpl
def register_metrics(register: Callable[[str, Metric], None]) -> None:
    from grounded_bench.stats import metrics
    from grounded_bench.stats.estimate import Metric

    register("accuracy", Metric(metrics.accuracy, True, ("balance",), metrics.accuracy_difference))
    register("answer_rate", Metric(metrics.answer_rate, higher_is_better=None))
    register("auroc", Metric(metrics.auroc, higher_is_better=True))
    register("consistency", Metric(metrics.consistency, higher_is_better=True, tag_options=("same",)))
    register("spearman", Metric(metrics.spearman, higher_is_better=True, tag_options=("ratings",)))
