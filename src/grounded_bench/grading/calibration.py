"""Taking a model's preference among the answers out of its scores (after Zhou et al. 2023)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample

FEWEST_ITEMS = 20
"""A prompt that meets fewer gives too rough a measure of its preference."""
_DECIMALS = 9
"""So that a model which ignores the item is left with ties, and not with rounding errors."""


def share_their_answers(samples: Sequence[Sample]) -> bool:
    offered = {sample.answers for sample in samples}
    return None not in offered and len({frozenset(answers or ()) for answers in offered}) == 1


def fewest_scored(samples: Sequence[Sample]) -> int:
    """The smallest number of items with scores that any prompt met."""
    met = {(sample.prompt, sample.item) for sample in samples if sample.scores}
    counts = Counter(prompt for prompt, _ in met)
    return min(counts[prompt] for prompt in {sample.prompt for sample in samples})


def calibrated_scores(samples: Sequence[Sample], scores: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    """Each answer's normalised log-probability, less its mean under that prompt, question and condition.

    No label is used. The two orders of a two-way question share one mean, since each alone has one gold.
    """
    if not share_their_answers(samples):
        raise BenchError("calibration needs items that all have the same choices.")
    groups: dict[tuple[str, str | None, str], list[int]] = {}
    for row, sample in enumerate(samples):
        groups.setdefault((sample.prompt, sample.question, sample.condition), []).append(row)
    found = list(scores)
    for rows in groups.values():
        table = np.array([scores[row] for row in rows])
        table -= np.logaddexp.reduce(table, axis=1, keepdims=True)
        place = {answer: n for n, answer in enumerate(samples[rows[0]].options)}
        answers = np.array([[place[answer] for answer in samples[row].options] for row in rows])
        means = np.bincount(answers.ravel(), table.ravel()) / len(rows)
        for row, own in zip(rows, (table - means[answers]).round(_DECIMALS).tolist(), strict=True):
            found[row] = own
    return found
