"""The kinds of task, and how each turns an item and a prompt into requests."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.pictures.picture import Picture
from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, Request, Sentence
from grounded_bench.tasks.spec import TaskSpec, for_question
from grounded_bench.tasks.templates import render

Values = Mapping[str, Any]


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
    gold: str
    order: int | None = None
    """Set where one question is asked in several orders, whose outcomes are averaged."""


class Kind(ABC):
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


class ChoiceKind(Kind):
    low_mass = 0.5

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        answers, gold = self._answers(spec, question, view.values)
        return [Question((self._request(spec, template, answers, view),), answers, gold)]

    def label(self, spec: TaskSpec, values: Values) -> tuple[str, ...]:
        return tuple(self._answers(spec, question, values)[1] for question in spec.questions)

    def _request(self, spec: TaskSpec, template: str, answers: tuple[str, ...], view: View) -> Request:
        statements = tuple(_filled(statement, view.values) for statement in spec.statements)
        return Choice(_filled(template, view.values), answers, view.picture(), statements)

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

    def _request(self, spec: TaskSpec, template: str, answers: tuple[str, ...], view: View) -> Request:
        text = render(template, {**view.values, "blank": BLANK, "sep": SEPARATOR})
        if text.count(BLANK) != 1:
            raise BenchError("a cloze prompt needs exactly one {{ blank }}.")
        return Cloze(text, answers, view.picture())


class MinimalPairKind(Kind):
    provides = frozenset({"sentence"})

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        better, worse = _framed(template, [str(spec.better), str(spec.worse)], view.values)
        requests = (Sentence(better, view.picture()), Sentence(worse, view.picture()))
        return [Question(requests, (better, worse), better)]


class MatchingKind(Kind):
    """Two pictures and two sentences, each true of one. Every question compares two of the four scores."""

    provides = frozenset({"sentence"})

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        texts = _framed(template, spec.sentences, view.values)
        pairings = {  # Sentence and picture; the right pairing comes first.
            "picture_1": [(0, 0), (1, 0)],
            "picture_2": [(1, 1), (0, 1)],
            "sentence_1": [(0, 0), (0, 1)],
            "sentence_2": [(1, 1), (1, 0)],
            "own_picture": [(0, 0), (1, 1)],
        }[str(question)]
        picks_picture = pairings[0][0] == pairings[1][0]
        options = tuple(f"picture {shown + 1}" if picks_picture else texts[said] for said, shown in pairings)
        requests = tuple(Sentence(texts[said], view.picture(shown)) for said, shown in pairings)
        return [Question(requests, options, options[0])]


def _framed(template: str, sides: Sequence[str], values: Values) -> tuple[str, str]:
    first, second = (_filled(template, {**values, "sentence": _filled(side, values)}) for side in sides)
    if first == second:
        raise BenchError(f"both sentences of the pair come out as {first!r}.")
    return first, second


def _filled(template: str, values: Values) -> str:
    text = render(template, values)
    if not text.strip():
        raise BenchError(f"{template!r} comes out empty.")
    return text


KINDS: dict[str, Kind] = {
    "choice": ChoiceKind(),
    "cloze": ClozeKind(),
    "minimal_pair": MinimalPairKind(),
    "matching": MatchingKind(),
}
