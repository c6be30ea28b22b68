"""Accuracy for lm-eval with each item counted once, in however many orders it is asked.

`export` copies this file beside the tasks that need it, so it imports nothing of grounded-bench.
"""

from collections.abc import Mapping, Sequence
from typing import Any


def process_results(doc: Mapping[str, Any], results: Sequence[Any]) -> dict[str, tuple[bool, float]]:
    """An item has an order for each of its choices."""
    sums = [result[0] for result in results]
    per_character = [score / len(choice) for score, choice in zip(sums, doc["choices"], strict=True)]
    return {
        metric: (scores.index(max(scores)) == doc["gold"], 1 / len(scores))
        for metric, scores in {"acc": sums, "acc_norm": per_character}.items()
    }


def weighted_mean(outcomes: Sequence[tuple[bool, float]]) -> float:
    return sum(right * weight for right, weight in outcomes) / sum(weight for _, weight in outcomes)
