"""Sample records: the lines of samples.jsonl, and all that the statistics read."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TypeVar

from grounded_bench.errors import BenchError, unknown
from grounded_bench.replies import first_line_of, parse
from grounded_bench.requests import Generate, Request, Response
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.task import Trial

_Part = TypeVar("_Part")


@dataclass(frozen=True, slots=True)
class Sample:
    """docs/results.md describes each field."""

    item: str
    prompt: str
    condition: str
    question: str | None
    input: str
    choices: tuple[str, ...]
    scores: tuple[float, ...] | None
    tokens: tuple[int, ...] | None
    answers: tuple[str, ...] | None
    picked: tuple[int, ...]
    prediction: str | None
    gold: str | None
    correct: float | None
    answer_mass: float | None
    cluster: str
    tags: Mapping[str, str]
    order: int | None = None
    pictures: tuple[str, ...] = ()
    reply: str | None = None
    truncated: bool = False
    value: float | None = None

    def get(self, name: str) -> str:
        """A tag, or one of the fields that metrics select and group by."""
        if name in OWN_FIELDS:
            return str(getattr(self, name))
        if name not in self.tags:
            raise unknown("tag", name, [*self.tags, *OWN_FIELDS])
        return self.tags[name]

    def number(self, name: str) -> float:
        """A tag as a number."""
        return number_in(self.get(name), name)

    def share_of(self, answer: str) -> float:
        """How much of this line's answer is `answer`: 1, 0, or a part of a tie."""
        return 1 / len(self.picked) if self.position_of(answer) in self.picked else 0

    def position_of(self, answer: str) -> int:
        if not self.answers or answer not in self.answers:
            raise unknown("answer", answer, self.answers or ())
        return self.answers.index(answer)


OWN_FIELDS = ("prompt", "condition", "question", "gold")


def number_in(text: str, name: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise BenchError(f"{name!r} is {text!r}, which is no number. Write it as in 1234.5.")
    return float(text)


def grade(trial: Trial, responses: Mapping[Request, Response], offers_answers: bool) -> Sample:
    """Read a trial's outcome off its responses. A tie is shared, and has no single prediction."""
    asked, request = trial.asked, trial.asked.requests[0]
    parts = [responses[each] for each in asked.requests]
    reply, truncated, scores, tokens, written = parts[0].reply, parts[0].truncated, None, None, None
    picked: tuple[int, ...] = ()
    if reply is None:
        scores, tokens = (
            _joined(part.scores for part in parts),
            _joined(part.tokens for part in parts) or None,
        )
        if asked.per_token and not tokens:
            raise BenchError("This task needs token counts, and the backend gives none.")
        ranked = [a / b for a, b in zip(scores, tokens or (), strict=True)] if asked.per_token else scores
        if asked.gold is not None:
            best = max(ranked)
            picked = tuple(index for index, score in enumerate(ranked) if score == best)
    elif isinstance(request, Generate):
        written, ended = first_line_of(reply)
        # A cut reply is only in doubt while it could still have become the gold.
        truncated = truncated and not ended and str(asked.gold).startswith(written)
        picked = (0,) if written == asked.gold and not truncated else ()
    elif (found := parse(reply, getattr(request, "answers", asked.options), truncated)) is not None:
        picked, truncated = (found,), False
    right = asked.gold is not None and asked.options.index(asked.gold) in picked
    return Sample(
        item=trial.item.id,
        prompt=trial.prompt,
        condition=trial.condition,
        question=trial.question,
        input=parts[0].input,
        choices=_joined(part.choices for part in parts),
        scores=scores,
        tokens=tokens,
        answers=asked.options if offers_answers or asked.per_token else None,
        picked=picked,
        prediction=asked.options[picked[0]] if len(picked) == 1 else written or None,
        gold=asked.gold,
        correct=None if asked.gold is None else 1 / len(picked) if right else 0,
        answer_mass=sum(map(math.exp, scores)) if scores and offers_answers else None,
        cluster=trial.item.cluster,
        tags=trial.item.tags,
        order=asked.order,
        pictures=tuple(PurePath(each.picture.origin).name for each in asked.requests if each.picture),
        reply=reply,
        truncated=truncated,
        value=asked.value(scores) if asked.value and scores else None,
    )


def _joined(parts: Iterable[tuple[_Part, ...] | None]) -> tuple[_Part, ...]:
    """A lone part is returned itself, which on a large task saves much memory."""
    return sum(filter(None, parts), ())


def grouped(samples: Iterable[Sample], name: str) -> dict[str, list[Sample]]:
    """Samples by the value of a tag or field, in order of first appearance."""
    groups: dict[str, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(sample.get(name), []).append(sample)
    return groups


def merge_same_prompts(
    samples: Sequence[Sample], seeds: Mapping[str, object]
) -> tuple[list[Sample], dict[str, str]]:
    """Drop each prompt that gave the model the same text as an earlier one, and say which that was.

    Counting it twice would weight the mean and shrink the spread. `seeds` has what else sets a prompt apart.
    """
    first_with: dict[object, str] = {}
    merged = {}
    for prompt, group in grouped(samples, "prompt").items():
        texts = tuple((sample.input, sample.choices) for sample in group)
        has_pictures = any(sample.pictures or sample.condition == BLIND for sample in group)
        if len(set(texts)) == 1 and not has_pictures and len({sample.gold for sample in group}) > 1:
            raise BenchError(
                f"Prompt {prompt!r} gives this model the same text for every item: {texts[0][0]!r}. "
                "It must mention the item, and for a causal model before the blank."
            )
        if (first := first_with.setdefault((texts, seeds.get(prompt)), prompt)) != prompt:
            merged[prompt] = first
    return [sample for sample in samples if sample.prompt not in merged], merged
