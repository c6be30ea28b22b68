"""The kinds of task, and how each turns an item and a prompt into requests."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from grounded_bench.data.text import label_key, padded_like, stripped
from grounded_bench.errors import BenchError
from grounded_bench.pictures.picture import Picture
from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, Generate, Request, Sentence
from grounded_bench.tasks.spec import MetricSpec, TaskSpec, for_question
from grounded_bench.tasks.templates import render, render_cell

Values = Mapping[str, Any]
REPLY_STEP = 16
_TOUCHED = re.compile(rf"{BLANK}(?:(?<=\S.)|\w)")
"""A blank with no space between it and a neighbouring word."""


@dataclass(frozen=True, slots=True)
class View:
    """An item as one condition presents it."""

    values: Values
    pictures: tuple[Picture, ...] = ()

    def picture(self, index: int = 0) -> Picture | None:
        return self.pictures[index] if self.pictures else None


@dataclass(frozen=True, slots=True)
class Question:
    """Requests whose scores, taken in order, give one score for each option."""

    requests: tuple[Request, ...]
    options: tuple[str, ...]
    gold: str | None
    """None where no option is the right one."""
    order: int | None = None
    """Set where one question is asked in several orders, whose outcomes are averaged."""
    per_token: bool = False
    """Whether the options are compared by their mean score per token, and not by the sum."""
    value: Callable[[Sequence[float]], float] | None = None
    """Turns the scores into the sample's `value`."""
    identical: bool = False
    """Whether two of the item's sentences are the same text, and so tie."""


class Kind(ABC):
    keys: tuple[str, ...] = ()
    """The keys that a task file of this kind needs."""
    columns: frozenset[str] = frozenset()
    """Columns that it reads from each item by itself, without a template."""
    questions: tuple[str, ...] = ()
    """What it asks about each item, if that is fixed."""
    pictures: tuple[int, ...] = (0, 1)
    takes_examples: bool = False
    provides: frozenset[str] = frozenset()
    """Variables that prompts may use beside the data's columns."""
    low_mass: float | None = None
    """Less probability than this on the offered answers earns a warning. None if none are offered."""
    form: str | None = None
    """The name of a rewording, which becomes part of the result's method."""

    @abstractmethod
    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]: ...

    def label(self, spec: TaskSpec, values: Values) -> tuple[str, ...]:
        """The item's class, where the task names no column for it."""
        return ()

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"accuracy": MetricSpec()}

    def fault(self, spec: TaskSpec) -> str | None:
        """What else is wrong with a task file."""
        return None


class ChoiceKind(Kind):
    keys: tuple[str, ...] = ("choices", "gold")
    low_mass: float | None = 0.5
    takes_examples = True

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        answers, gold = self._answers(spec, question, view.values)
        return [Question((self._request(spec, template, answers, view),), answers, gold)]

    def label(self, spec: TaskSpec, values: Values) -> tuple[str, ...]:
        return tuple(self._answers(spec, question, values)[1] for question in spec.questions)

    def _request(self, spec: TaskSpec, template: str, answers: tuple[str, ...], view: View) -> Request:
        statements = tuple(filled(statement, view.values) for statement in spec.statements)
        return Choice(filled(template, view.values), answers, view.picture(), statements)

    def _answers(self, spec: TaskSpec, question: str | None, values: Values) -> tuple[tuple[str, ...], str]:
        answers = tuple(filled(choice, values).strip() for choice in spec.choices)
        answers = _shared(answers)
        if repeated(answers):
            raise BenchError(f"the choices {list(answers)} are not all different.")
        gold = render(for_question(spec.gold, question), values).strip()
        matches = [gold] if gold in answers else [a for a in answers if label_key(a) == label_key(gold)]
        if len(matches) != 1:
            raise BenchError(f"the gold answer {gold!r} is not one of the choices {list(answers)}.")
        return answers, matches[0]


class ClozeKind(ChoiceKind):
    provides = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.

    def _request(self, spec: TaskSpec, template: str, answers: tuple[str, ...], view: View) -> Request:
        values = {**view.values, "blank": BLANK, "sep": SEPARATOR}
        text = render(template, values)
        if text.count(BLANK) != 1:
            raise BenchError("a cloze prompt needs exactly one {{ blank }}.")
        if _TOUCHED.search(text):
            blanks = (_blank_for(render_cell(choice, view.values)) for choice in spec.choices)
            text, *others = {render(template, values | {"blank": blank}) for blank in blanks}
            if others:
                raise BenchError("the blank touches a word, and only some choices have a space on that side.")
        return Cloze(text, answers, view.picture())


class GenerationKind(Kind):
    """Right if the reply's first line is the gold, spacing aside."""

    keys = ("gold",)
    takes_examples = True

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        gold = " ".join(filled(for_question(spec.gold, question), view.values).split())
        # A longer reply cannot match. Rounding up lets items of about one length share a batch.
        room = (len(gold) // REPLY_STEP + 2) * REPLY_STEP
        return [Question((Generate(filled(template, view.values), room, view.picture()),), (gold,), gold)]


class SentenceChoiceKind(ChoiceKind):
    """A sentence for each choice. The one of lowest perplexity is the answer."""

    keys = ("choices", "gold", "sentences")
    provides = frozenset({"sentence"})
    low_mass = None
    takes_examples = False

    def fault(self, spec: TaskSpec) -> str | None:
        return None if len(spec.sentences) == len(spec.choices) else "`sentences` needs one for each choice."

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        texts = framed(template, spec.sentences, view.values)
        requests = tuple(Sentence(text, view.picture()) for text in texts)
        return [
            Question(
                requests,
                *self._answers(spec, question, view.values),
                per_token=True,
                identical=repeated(texts),
            )
        ]


class MinimalPairKind(Kind):
    keys = ("better", "worse")
    provides = frozenset({"sentence"})

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        better, worse = framed(template, [str(spec.better), str(spec.worse)], view.values)
        requests = (Sentence(better, view.picture()), Sentence(worse, view.picture()))
        return [Question(requests, (better, worse), better, identical=better == worse)]


@lru_cache(maxsize=256)
def _shared(answers: tuple[str, ...]) -> tuple[str, ...]:
    """One object for equal answers, which most items of a large task have."""
    return answers


def framed(template: str, sides: Sequence[str], values: Values) -> list[str]:
    return [filled(template, {**values, "sentence": filled(side, values, render_cell)}) for side in sides]


def repeated(texts: Sequence[str]) -> bool:
    return len(set(texts)) < len(texts)


def _blank_for(answer: str) -> str:
    """The blank, with the white space that was stripped from an answer such as ` daffodils`."""
    return padded_like(BLANK, stripped(answer))


def filled(template: str, values: Values, how: Callable[[str, Values], str] = render) -> str:
    text = how(template, values)
    if not text.strip():
        raise BenchError(f"{template!r} comes out empty.")
    return text
