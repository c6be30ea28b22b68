"""From tables of outcomes to estimates, tests and ranks. Nothing here knows a task, a sample or a file."""

from grounded_bench.stats.comparison import (
    PairedDifferences,
    PairedTests,
    prompts_won,
    rank_ranges,
    shared_cells,
)
from grounded_bench.stats.distributions import kendall_direction
from grounded_bench.stats.intervals import ALPHA, Interval, clears_floor, holm
from grounded_bench.stats.outcomes import TIE_DECIMALS, Estimate, Outcomes
from grounded_bench.stats.overall import Scores, domain_weights, overall_scores, overall_tests
from grounded_bench.stats.pseudovalues import auroc_values
from grounded_bench.stats.sensitivity import PromptSensitivity, prompt_sensitivity

__all__ = [
    "ALPHA",
    "TIE_DECIMALS",
    "Estimate",
    "Interval",
    "Outcomes",
    "PairedDifferences",
    "PairedTests",
    "PromptSensitivity",
    "Scores",
    "auroc_values",
    "clears_floor",
    "domain_weights",
    "holm",
    "kendall_direction",
    "overall_scores",
    "overall_tests",
    "prompt_sensitivity",
    "prompts_won",
    "rank_ranges",
    "shared_cells",
]
