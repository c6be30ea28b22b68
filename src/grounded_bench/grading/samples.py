"""Sample records: the lines of samples.jsonl, and all that the metrics read."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from grounded_bench.errors import BenchError, unknown

OWN_FIELDS = ("prompt", "condition", "question", "gold")
COLUMN_PREFIX = "data_"
"""Names an item's own column, where one of `OWN_FIELDS` has the same name."""
_ROUNDING = 1e-7
"""A float32 probability says nothing of a smaller share of itself."""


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
    lettered: bool = False
    pictures: tuple[str, ...] = ()
    reply: str | None = None
    truncated: bool = False
    value: float | None = None
    prefixes: tuple[tuple[int, int], ...] = ()
    baseline: tuple[float, ...] | None = None
    extra: Mapping[str, Any] | None = None
    gold_distribution: tuple[float, ...] = ()
    options: Annotated[tuple[str, ...], Field(exclude=True)] = ()
    """What `picked` points into. It is not stored, since it repeats `answers` or `choices`."""
    rule: Annotated[str | None, Field(exclude=True)] = None
    """Set on the copies that a metric with a rule of its own is given."""

    def get(self, name: str) -> str:
        """A tag, or one of the fields that metrics select and group by."""
        if name in OWN_FIELDS:
            return str(getattr(self, name))
        if (tag := name if name in self.tags else name.removeprefix(COLUMN_PREFIX)) not in self.tags:
            raise unknown("tag", name, [*self.tags, *OWN_FIELDS])
        return self.tags[tag]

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

    @property
    def exclusive_scores(self) -> Sequence[float]:
        return exclusive(self.scores or (), self.prefixes)


def tag_name(column: str) -> str:
    """What `Sample.get` calls one of an item's columns."""
    return COLUMN_PREFIX + column if column in OWN_FIELDS else column


def exclusive(scores: Sequence[float], prefixes: Sequence[tuple[int, int]]) -> Sequence[float]:
    """Each answer's score without the probability of the longer answers that begin with its tokens."""
    if not prefixes:
        return scores
    left = [1.0] * len(scores)
    for shorter, longer in prefixes:
        # The probability of `100` is already part of that of `10`.
        if not any((shorter, between) in prefixes for between, end in prefixes if end == longer):
            left[shorter] -= math.exp(min(scores[longer] - scores[shorter], 0))
    return [score + math.log(max(share, _ROUNDING)) for score, share in zip(scores, left, strict=True)]


def number_in(text: str, name: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise BenchError(f"{name!r} is {text!r}, which is no number. Write it as in 1234.5.")
    return float(text)


def grouped(samples: Iterable[Sample], name: str) -> dict[str, list[Sample]]:
    """Samples by the value of a tag or field, in order of first appearance."""
    groups: dict[str, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(sample.get(name), []).append(sample)
    return groups
