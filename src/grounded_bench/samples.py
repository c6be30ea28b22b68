"""Sample records: the lines of samples.jsonl, and all that the statistics read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from grounded_bench.errors import BenchError, unknown
from grounded_bench.replies import parse
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.task import Trial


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
    gold: str
    correct: float
    answer_mass: float | None
    cluster: str
    tags: Mapping[str, str]
    order: int | None = None
    pictures: tuple[str, ...] = ()
    reply: str | None = None
    truncated: bool = False

    def get(self, name: str) -> str:
        """A tag, or one of the fields that metrics select and group by."""
        if name in OWN_FIELDS:
            return str(getattr(self, name))
        if name not in self.tags:
            raise unknown("tag", name, [*self.tags, *OWN_FIELDS])
        return self.tags[name]

    def share_of(self, answer: str) -> float:
        """How much of this line's answer is `answer`: 1, 0, or a part of a tie."""
        return 1 / len(self.picked) if self.position_of(answer) in self.picked else 0

    def position_of(self, answer: str) -> int:
        if not self.answers or answer not in self.answers:
            raise unknown("answer", answer, self.answers or ())
        return self.answers.index(answer)


OWN_FIELDS = ("prompt", "condition", "question", "gold")


def grade(trial: Trial, responses: Mapping[Request, Response], offers_answers: bool) -> Sample:
    """Read a trial's outcome off its responses. A tie is shared, and has no single prediction."""
    asked = trial.asked
    parts = [responses[request] for request in asked.requests]
    reply, scores, tokens = parts[0].reply, None, None
    if reply is None:
        scores = tuple(score for part in parts for score in part.scores or ())
        tokens = tuple(count for part in parts for count in part.tokens or ()) or None
        picked = tuple(index for index, score in enumerate(scores) if score == max(scores))
    else:
        picked = () if (found := parse(reply, asked.options, parts[0].truncated)) is None else (found,)
    return Sample(
        item=trial.item.id,
        prompt=trial.prompt,
        condition=trial.condition,
        question=trial.question,
        input=parts[0].input,
        choices=tuple(choice for part in parts for choice in part.choices),
        scores=scores,
        tokens=tokens,
        answers=asked.options if offers_answers else None,
        picked=picked,
        prediction=asked.options[picked[0]] if len(picked) == 1 else None,
        gold=asked.gold,
        correct=1 / len(picked) if asked.options.index(asked.gold) in picked else 0,
        answer_mass=sum(map(math.exp, scores)) if scores and offers_answers else None,
        cluster=trial.item.cluster,
        tags=trial.item.tags,
        order=asked.order,
        pictures=tuple(PurePath(each.picture.origin).name for each in asked.requests if each.picture),
        reply=reply,
        truncated=parts[0].truncated and not picked,
    )


def grouped(samples: Iterable[Sample], name: str) -> dict[str, list[Sample]]:
    """Samples by the value of a tag or field, in order of first appearance."""
    groups: dict[str, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(sample.get(name), []).append(sample)
    return groups


def merge_same_prompts(samples: Sequence[Sample]) -> tuple[list[Sample], dict[str, str]]:
    """Drop each prompt that gave the model the same text as an earlier one, and say which that was.

    Counting it twice would weight the mean and shrink the spread.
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
        if (first := first_with.setdefault(texts, prompt)) != prompt:
            merged[prompt] = first
    return [sample for sample in samples if sample.prompt not in merged], merged
