"""Registers the built-in metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench.hookspecs import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.stats.grid import Metric


@hookimpl
def register_metrics(register: Callable[[str, Metric | str], None]) -> None:
    from grounded_bench.grading import distributions, metrics, overlap, rank_metrics, top_k
    from grounded_bench.stats.grid import Metric

    register("accuracy", Metric(metrics.accuracy, tag_options=("balance",)))
    register("accuracy_at_k", Metric(top_k.accuracy_at_k, tag_options=("balance",)))
    register("answer_rate", Metric(metrics.answer_rate, higher_is_better=None))
    register("auroc", Metric(rank_metrics.auroc))
    register("consistency", Metric(metrics.consistency, tag_options=("same",)))
    register("distribution_js", Metric(distributions.jensen_shannon, higher_is_better=False))
    register("distribution_kendall", Metric(distributions.kendall))
    register("distribution_spearman", Metric(distributions.spearman))
    register("distribution_top_1", Metric(distributions.top_1))
    register("f1", Metric(overlap.f1))
    register("mean_error", Metric(metrics.mean_value, higher_is_better=False))
    register("mean_value", Metric(metrics.mean_value))
    register("mrr", Metric(top_k.mrr, tag_options=("balance",)))
    register("spearman", Metric(rank_metrics.spearman, tag_options=("ratings",), number_options=("ratings",)))
    register("spearman_across_items", Metric(distributions.spearman_across_items))
    register("surprisal", "grounded_bench.surprisal.metrics:MEAN")
    for name in ("effect", "contrast", "prediction", "correlation"):
        register(f"surprisal_{name}", f"grounded_bench.surprisal.metrics:{name.upper()}")
