"""The rules by which options are ranked. Each turns a sample's scores into those that are compared."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from grounded_bench.errors import BenchError
from grounded_bench.grading.calibration import calibrated_scores
from grounded_bench.grading.samples import Sample, exclusive
from grounded_bench.tasks.kind import Grade

Scores = Sequence[float]
Normalisation = Callable[[Scores, Sequence[int] | None, Sequence[str]], Scores]
"""Takes the options' summed log-probabilities, their numbers of tokens, and the strings that were scored."""


def _per_token(scores: Scores, tokens: Sequence[int] | None, texts: Sequence[str]) -> Scores:
    if not tokens:
        raise BenchError("ranking per token needs token counts, and the backend gives none.")
    return [score / count for score, count in zip(scores, tokens, strict=True)]


def _per_character(scores: Scores, tokens: Sequence[int] | None, texts: Sequence[str]) -> Scores:
    """As lm-eval's `acc_norm`, which does not count the space before an answer."""
    return [score / len(text.strip()) for score, text in zip(scores, texts, strict=True)]


NORMALISATIONS: dict[str, Normalisation] = {
    "sum": lambda scores, tokens, texts: scores,
    "per_token": _per_token,
    "per_character": _per_character,
}
"""The rules that need nothing but a question's own scores. A kind's own rule is one of them."""
PMI, CALIBRATED = "pmi", "calibrated"
RULES = (*NORMALISATIONS, PMI, CALIBRATED)


def best_of(scores: Scores) -> tuple[int, ...]:
    best = max(scores)
    return tuple(index for index, score in enumerate(scores) if score == best)


def credit_for(picked: tuple[int, ...], options: Sequence[str], gold: str | None) -> Grade:
    """A tie is shared, and has no single prediction."""
    if gold is None:
        return Grade()
    correct = 1 / len(picked) if options.index(gold) in picked else 0
    return Grade(correct, picked, options[picked[0]] if len(picked) == 1 else None)


def ranked_by(rule: str, samples: Sequence[Sample], kind_rule: str) -> list[Sample]:
    """The samples as they would be if the rule's scores were the model's. Replies stay as they are."""
    scored = [sample for sample in samples if sample.scores]
    normalise = NORMALISATIONS[rule if rule in NORMALISATIONS else kind_rule]
    scores = [normalise(sample.exclusive_scores, sample.tokens, sample.choices) for sample in scored]
    if rule == PMI:
        scores = list(map(_less_baseline, scored, scores))
    if rule == CALIBRATED and scored:
        scores = calibrated_scores(scored, scores)
    in_turn = iter(scores)
    return [_rescored(sample, next(in_turn), rule) if sample.scores else sample for sample in samples]


def _less_baseline(sample: Sample, scores: Scores) -> Scores:
    if not sample.baseline:
        raise BenchError("the model gave no scores after `pmi_context`.")
    baseline = exclusive(sample.baseline, sample.prefixes)
    return [score - without_item for score, without_item in zip(scores, baseline, strict=True)]


def _rescored(sample: Sample, scores: Scores, rule: str) -> Sample:
    grade = credit_for(best_of(scores), sample.options, sample.gold)
    return replace(
        sample,
        scores=tuple(scores),
        prefixes=(),
        picked=grade.picked,
        prediction=grade.prediction,
        correct=grade.correct,
        answer_mass=sample.answer_mass and sum(math.exp(min(score, 700)) for score in scores),
        rule=rule,
    )
