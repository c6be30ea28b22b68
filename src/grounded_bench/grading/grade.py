"""Reading a trial's outcome off its responses."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypeVar

from grounded_bench.grading.pooling import pooled
from grounded_bench.grading.rules import NORMALISATIONS, best_of, credit_for
from grounded_bench.grading.samples import Sample, exclusive
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.kind import Grade, Kind, Question
from grounded_bench.tasks.replies import parse
from grounded_bench.tasks.spec import TaskSpec
from grounded_bench.tasks.trials import Trial

_Part = TypeVar("_Part")


def grade_all(
    kind: Kind[Any], spec: TaskSpec, trials: Sequence[Trial], responses: Mapping[Request, Response]
) -> list[Sample]:
    grades: Sequence[Grade | None] = kind.grade_together(spec, trials, responses) or [None for _ in trials]
    return [
        grade(
            kind,
            trial,
            [responses[request] for request in trial.asked.requests],
            responses[trial.baseline] if trial.baseline else None,
            found,
        )
        for trial, found in zip(trials, grades, strict=True)
    ]


def grade(
    kind: Kind[Any],
    trial: Trial,
    responses: Sequence[Response],
    baseline: Response | None = None,
    found: Grade | None = None,
) -> Sample:
    """`responses` answer the requests of the trial's question, and `baseline` its own.

    `found` is its grade, where the kind graded all trials together.
    """
    asked, words = trial.asked, {}
    if asked.synonyms and (whole := responses[0]).scores:
        words = {"words": list(zip(whole.choices, whole.scores, strict=True))}
        responses, baseline = [pooled(whole, asked.synonyms)], baseline and pooled(baseline, asked.synonyms)
    first = responses[0]
    choices, prefixes = _joined(r.choices for r in responses), first.prefixes if len(responses) == 1 else ()
    scores = tokens = None
    if first.reply is None:
        scores = _joined(response.scores for response in responses) or None
        tokens = _joined(response.tokens for response in responses) or None
    own = exclusive(scores or (), prefixes)
    found = found or kind.grade(asked, responses)
    if found is None and first.reply is not None:
        found = _from_reply(asked, first.reply, first.truncated)
    elif found is None:
        found = credit_for(
            best_of(NORMALISATIONS[kind.rule](own, tokens, choices)), asked.options, asked.gold
        )
    return Sample(
        item=trial.item.id,
        prompt=trial.variant,
        condition=trial.condition,
        question=trial.question,
        input=first.input,
        choices=choices,
        scores=scores,
        tokens=tokens,
        answers=asked.options if kind.named_options else None,
        picked=found.picked,
        prediction=found.prediction,
        gold=asked.gold,
        correct=found.correct,
        answer_mass=sum(map(math.exp, own)) if own and kind.low_mass is not None else None,
        cluster=trial.item.cluster,
        tags=trial.item.tags,
        order=asked.order,
        lettered=asked.lettered,
        pictures=tuple(PurePath(shown.origin).name for r in asked.requests for shown in r.pictures),
        reply=first.reply,
        truncated=found.truncated,
        value=asked.value(scores) if asked.value and scores else found.value,
        prefixes=prefixes,
        baseline=baseline.scores if baseline else None,
        extra={**words, **found.extra} or None,
        gold_distribution=asked.distribution,
        options=asked.options,
    )


def _from_reply(asked: Question, reply: str, truncated: bool) -> Grade:
    place = parse(reply, getattr(asked.requests[0], "answers", asked.options), truncated)
    if place is None and asked.lettered:  # A reply may give the option's text in place of its letter.
        place = parse(reply, asked.options, truncated)
    if place is None:
        return replace(credit_for((), asked.options, asked.gold), truncated=truncated)
    option = [*range(len(asked.options)), *asked.synonyms][place]
    return credit_for((option,), asked.options, asked.gold)


def _joined(parts: Iterable[tuple[_Part, ...] | None]) -> tuple[_Part, ...]:
    """A lone part is returned itself, which on a large task saves much memory."""
    return sum(filter(None, parts), ())
