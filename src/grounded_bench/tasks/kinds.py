"""The kinds of task, and how each turns an item and a prompt into requests."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, Request, Sentence
from grounded_bench.tasks.spec import TaskSpec, for_question
from grounded_bench.tasks.templates import render

Values = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    """Requests whose scores, taken in order, give one score for each option."""

    requests: tuple[Request, ...]
    options: tuple[str, ...]
    gold: str


class Kind(ABC):
    provides: frozenset[str] = frozenset()
    """Variables that prompts may use beside the data's columns."""
    low_mass: float | None = None
    """Less probability than this on the offered answers earns a warning. None if none are offered."""

    @abstractmethod
    def ask(self, spec: TaskSpec, template: str, question: str | None, values: Values) -> Question: ...

    def label(self, spec: TaskSpec, values: Values) -> tuple[str, ...]:
        """The item's class, where the task names no column for it."""
        return ()


class ChoiceKind(Kind):
    low_mass = 0.5

    def ask(self, spec: TaskSpec, template: str, question: str | None, values: Values) -> Question:
        answers, gold = self._answers(spec, question, values)
        return Question((self._request(template, answers, values),), answers, gold)

    def label(self, spec: TaskSpec, values: Values) -> tuple[str, ...]:
        return tuple(self._answers(spec, question, values)[1] for question in spec.questions)

    def _request(self, template: str, answers: tuple[str, ...], values: Values) -> Request:
        return Choice(_filled(template, values), answers)

    def _answers(self, spec: TaskSpec, question: str | None, values: Values) -> tuple[tuple[str, ...], str]:
        answers = tuple(_filled(choice, values).strip() for choice in spec.choices)
        if len(set(answers)) < len(answers):
            raise BenchError(f"the choices {list(answers)} are not all different.")
        gold = render(for_question(spec.gold, question), values).strip()
        matches = [gold] if gold in answers else [a for a in answers if a.casefold() == gold.casefold()]
        if len(matches) != 1:
            raise BenchError(f"the gold answer {gold!r} is not one of the choices {list(answers)}.")
        return answers, matches[0]


class ClozeKind(ChoiceKind):
    provides = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.

    def _request(self, template: str, answers: tuple[str, ...], values: Values) -> Request:
        text = render(template, {**values, "blank": BLANK, "sep": SEPARATOR})
        if text.count(BLANK) != 1:
            raise BenchError("a cloze prompt needs exactly one {{ blank }}.")
        return Cloze(text, answers)


class MinimalPairKind(Kind):
    provides = frozenset({"sentence"})

    def ask(self, spec: TaskSpec, template: str, question: str | None, values: Values) -> Question:
        better, worse = (
            _filled(template, {**values, "sentence": _filled(str(side), values)})
            for side in (spec.better, spec.worse)
        )
        if better == worse:
            raise BenchError(f"both sentences of the pair come out as {better!r}.")
        return Question((Sentence(better), Sentence(worse)), (better, worse), better)


def _filled(template: str, values: Values) -> str:
    text = render(template, values)
    if not text.strip():
        raise BenchError(f"{template!r} comes out empty.")
    return text


KINDS: dict[str, Kind] = {"choice": ChoiceKind(), "cloze": ClozeKind(), "minimal_pair": MinimalPairKind()}
