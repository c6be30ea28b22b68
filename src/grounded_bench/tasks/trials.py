"""Rendering items into trials, and through them into requests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from grounded_bench.data.pictures.picture import PictureSequence
from grounded_bench.errors import blamed_on
from grounded_bench.requests import Request
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kind import Kind, Question, Variant, View
from grounded_bench.tasks.spec import DEFAULT_CONDITION
from grounded_bench.tasks.task import Task


@dataclass(frozen=True, slots=True)
class Trial:
    """One question about one item, under one variant and condition. It becomes one sample record."""

    item: Item
    variant: str
    condition: str
    question: str | None
    asked: Question
    baseline: Request | None = None
    """Where a metric ranks by `pmi`: the same options without the item."""

    @property
    def requests(self) -> tuple[Request, ...]:
        return (*self.asked.requests, self.baseline) if self.baseline else self.asked.requests


def ask(
    task: Task, kind: Kind[Any], item: Item, view: View, variant: Variant, question: str | None
) -> list[Question]:
    """`kind` is the task's own, or its question form."""
    if task.kind.pictures is None and len(view.pictures) > 1:
        view = View(view.values, (PictureSequence.joining(view.pictures),))
    with blamed_on(f"{item.origin}, {task.kind.variant_type} {variant.name!r}"):
        return kind.ask(task.spec, variant, question, view)


def trials_of(
    task: Task, kind: Kind[Any], item: Item, views: Mapping[str, View], variants: Sequence[Variant]
) -> Iterator[Trial]:
    """`views` has the item under each condition."""
    for (condition, view), variant, question in product(views.items(), variants, task.questions):
        for asked in ask(task, kind, item, view, variant, question):
            yield Trial(item, variant.name, condition, question, asked)


def first_texts(task: Task, item: Item) -> list[str]:
    """What the first variant makes of an item, to show to a person."""
    first = next(iter(task.variants.values()))
    trials = trials_of(task, task.kind, item, {DEFAULT_CONDITION: View(item.values)}, [first])
    return list(dict.fromkeys(request.readable() for request in requests_of(trials)))


def requests_of(trials: Iterable[Trial]) -> list[Request]:
    """Each request once."""
    return list({request: None for trial in trials for request in trial.requests})
