"""The rules by which options are ranked. Each turns a sample's scores into those that are compared."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample
from grounded_bench.tasks.kind import Grade

Scores = Sequence[float]
Rule = Callable[[Scores, Sequence[int] | None, Sequence[str]], Scores]
"""Takes the options' summed log-probabilities, their numbers of tokens, and the strings that were scored."""


def _per_token(scores: Scores, tokens: Sequence[int] | None, texts: Sequence[str]) -> Scores:
    if not tokens:
        raise BenchError("ranking per token needs token counts, and the backend gives none.")
    return [score / count for score, count in zip(scores, tokens, strict=True)]


def _per_character(scores: Scores, tokens: Sequence[int] | None, texts: Sequence[str]) -> Scores:
    """As lm-eval's `acc_norm`, which does not count the space before an answer."""
    return [score / len(text.strip()) for score, text in zip(scores, texts, strict=True)]


RULES: dict[str, Rule] = {
    "sum": lambda scores, tokens, texts: scores,
    "per_token": _per_token,
    "per_character": _per_character,
}


def best_of(scores: Scores) -> tuple[int, ...]:
    best = max(scores)
    return tuple(index for index, score in enumerate(scores) if score == best)


def credit_for(picked: tuple[int, ...], options: Sequence[str], gold: str | None) -> Grade:
    """A tie is shared, and has no single prediction."""
    if gold is None:
        return Grade()
    correct = 1 / len(picked) if options.index(gold) in picked else 0
    return Grade(correct, picked, options[picked[0]] if len(picked) == 1 else None)


def ranked_by(rule: str, samples: Sequence[Sample]) -> list[Sample]:
    """The samples as they would be if the rule's scores were the model's. Replies stay as they are."""
    return [
        _rescored(sample, RULES[rule](sample.exclusive_scores, sample.tokens, sample.choices))
        if sample.scores
        else sample
        for sample in samples
    ]


def _rescored(sample: Sample, scores: Scores) -> Sample:
    grade = credit_for(best_of(scores), sample.options, sample.gold)
    changed = {"picked": grade.picked, "prediction": grade.prediction, "correct": grade.correct}
    return replace(sample, scores=tuple(scores), prefixes=(), **changed)  # type: ignore[arg-type]
