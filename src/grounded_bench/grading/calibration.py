"""Taking a model's preference among the answers out of its scores (after Zhou et al. 2023)."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.anova import codes
from grounded_bench.stats.outcomes import TIE_DECIMALS

FEWEST_ITEMS = 20
"""A prompt that meets fewer gives too rough a measure of its preference."""


def share_their_answers(samples: Sequence[Sample]) -> bool:
    """Lettered options share their letters.

    In one fixed order, an item whose number of options is rare would be measured against itself.
    """
    if all(sample.lettered for sample in samples):
        return len({len(sample.choices) for sample in samples if sample.order is None}) <= 1
    return share_their_texts(samples)


def share_their_texts(samples: Sequence[Sample]) -> bool:
    offered = {sample.answers for sample in samples}
    return None not in offered and len({frozenset(answers or ()) for answers in offered}) == 1


def fewest_scored(samples: Sequence[Sample]) -> int:
    """The smallest number of items with scores that any prompt met."""
    met = {(sample.prompt, sample.item) for sample in samples if sample.scores}
    counts = Counter(prompt for prompt, _ in met)
    return min(counts[prompt] for prompt in {sample.prompt for sample in samples})


def calibrated_scores(samples: Sequence[Sample], scores: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    """Each answer's normalised log-probability, less its mean under that prompt, question and condition.

    No label is used. The orders of a question share one mean, since each alone may have one gold.
    """
    if not share_their_answers(samples):
        raise BenchError("calibration needs items that all have the same choices.")
    groups: dict[tuple[str, str | None, str, int], list[int]] = {}
    for row, sample in enumerate(samples):
        groups.setdefault((sample.prompt, sample.question, sample.condition, len(scores[row])), []).append(
            row
        )
    found, by_text = list(scores), share_their_texts(samples)
    for rows in groups.values():
        table = np.array([scores[row] for row in rows], dtype=np.float64)
        table -= np.logaddexp.reduce(table, axis=1, keepdims=True)
        answers = codes(answer for row in rows for answer in _answers(samples[row], by_text))
        means = np.bincount(answers, table.ravel()) / np.bincount(answers)
        calibrated = (table - means[answers].reshape(table.shape)).round(TIE_DECIMALS)
        for row, own in zip(rows, calibrated.tolist(), strict=True):
            found[row] = own
    return found


def _answers(sample: Sample, by_text: bool) -> Iterable[Hashable]:
    """What a model may prefer: a text, a letter, or where items share their texts, a text under a letter."""
    if not sample.lettered:
        return sample.options
    return enumerate(sample.options) if by_text else range(len(sample.options))
