"""From tables of outcomes to estimates, tests and ranks. Nothing here knows a task, a sample or a file."""

from grounded_bench.stats.comparison import Stability, rank_ranges, stability
from grounded_bench.stats.intervals import ALPHA, Interval, holm
from grounded_bench.stats.outcomes import Estimate, Outcomes

__all__ = ["ALPHA", "Estimate", "Interval", "Outcomes", "Stability", "holm", "rank_ranges", "stability"]
