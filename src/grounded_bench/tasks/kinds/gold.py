"""What the kinds with a `gold` key share, and those with `choices` too."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from string import ascii_uppercase
from typing import ClassVar, Literal, TypeVar

from pydantic import Field

from grounded_bench.errors import BenchError
from grounded_bench.tasks.jinja.labels import MISSING
from grounded_bench.tasks.kind import Kind, Values
from grounded_bench.tasks.lists import TextList, list_faults, texts_of
from grounded_bench.tasks.spec import Fault, PerQuestion, TaskSpec, for_question
from grounded_bench.tasks.templates import render, render_cell, render_filled
from grounded_bench.utils.text import label_key

Shares = tuple[float, ...]
IMBALANCE = 0.15
"""How far above an even share the commonest answer may be."""


class GoldSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("gold",)

    gold: PerQuestion


class OptionsSpec(GoldSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("choices", "gold", "gold_distribution")

    choices: TextList
    gold_distribution: TextList = Field(default_factory=list)
    gold_is: Literal["text", "index", "index_from_1", "letter"] = "text"


_Gold = TypeVar("_Gold", bound=GoldSpec)
_Options = TypeVar("_Options", bound=OptionsSpec)


class GoldKind(Kind[_Gold]):
    """A `gold` that is a mapping names several questions about each item."""

    pictures = None

    def questions(self, spec: _Gold) -> Sequence[str | None]:
        return [*spec.gold] if isinstance(spec.gold, dict) else [None]

    def faults(self, spec: _Gold) -> Iterator[Fault]:
        for name, prompt in spec.prompts.items():
            if isinstance(spec.gold, dict) and not isinstance(prompt, dict):
                yield ("prompts", name), f"prompt {name!r} and `gold` must name the same questions."


class OptionsKind(GoldKind[_Options]):
    spec_type: type[TaskSpec] = OptionsSpec
    named_options = True

    def options(self, spec: _Options, question: str | None, values: Values) -> tuple[tuple[str, ...], str]:
        """The item's choices, and the one among them that is its gold."""
        written = [str(text).strip() for text in texts_of(spec.choices, values)]
        options = _interned(tuple(filter(None, written)))
        if len(options) < 2:
            raise BenchError(f"the choices are {list(options)}, and an item needs at least two.")
        if has_repeats(options):
            raise BenchError(f"the choices {list(options)} are not all different.")
        gold = render(for_question(spec.gold, question), values).strip()
        if spec.gold_is == "text":
            return options, _named(gold, options)
        return options, _pointed_at(gold, spec.gold_is, written)

    def beside_choices(self, spec: _Options, key: str, values: Values) -> list[str]:
        """The texts of a key that has one for each choice, less those whose choice the item lacks."""
        templates, choices = getattr(spec, key), texts_of(spec.choices, values)
        if isinstance(templates, list) and len(templates) >= len(choices):
            offered = (template for template, text in zip(templates, choices, strict=False) if text.strip())
            return [render_filled(template, values, render_cell) for template in offered]
        texts, count = texts_of(templates, values), sum(bool(text.strip()) for text in choices)
        if len(texts) != count:
            raise BenchError(f"the item has {count} choices, and {len(texts)} `{key}`.")
        return texts

    def distribution(self, spec: _Options, values: Values, options: Sequence[str], gold: str) -> Shares:
        """The gold share of each of the item's options. It is empty where the task gives none."""
        if not spec.gold_distribution:
            return ()
        shares = _shares(tuple(map(str, self.beside_choices(spec, "gold_distribution", values))))
        if shares[options.index(gold)] < max(shares):
            raise BenchError(
                f"the gold is {gold!r}, and `gold_distribution` gives more to "
                f"{options[shares.index(max(shares))]!r}. It must follow the order of `choices`."
            )
        return shares

    def golds(self, spec: _Options, values: Values) -> tuple[str, ...]:
        return tuple(self.options(spec, question, values)[1] for question in self.questions(spec))

    def faults(self, spec: _Options) -> Iterator[Fault]:
        yield from super().faults(spec)
        yield from list_faults("choices", spec.choices)
        if isinstance(spec.choices, list) and len(spec.choices) < 2:
            yield ("choices",), "`choices` needs at least two answers."
        if spec.gold_distribution:
            yield from list_faults("gold_distribution", spec.gold_distribution)
            if differ_in_number(spec.choices, spec.gold_distribution):
                yield ("gold_distribution",), "`gold_distribution` needs a number for each choice."
            if isinstance(spec.gold, dict):
                yield ("gold_distribution",), "`gold_distribution` is for one question about each item."

    def warnings(self, spec: _Options, items: Sequence[Values]) -> Iterator[Fault]:
        headline = next(iter(self.metrics(spec).values()))
        asked = [[self.options(spec, name, values) for name in self.questions(spec)] for values in items]
        chance = fmean(1 / len(own[0][0]) for own in asked)
        if headline.use == "accuracy" and "balance" not in headline.options:
            [(golds, count)] = Counter(tuple(gold for _, gold in own) for own in asked).most_common(1)
            if count > 1 and (share := count / len(items)) > chance + IMBALANCE:
                yield (
                    ("gold",),
                    f"unbalanced labels. Always answering {', '.join(golds)!r} gets {share:.0%}. "
                    "Add items, or make the headline {options: {balance: gold}}.",
                )
        if len(lists := {own[0][0] for own in asked}) > 1 and (absent := MISSING & set().union(*lists)):
            yield ("choices",), f"{min(absent)!r} is offered as an option. If it means none, empty its cell."
        if spec.gold_is == "index" and all(options[0] != gold for own in asked for options, gold in own):
            yield ("gold_is",), "no gold is 0. If the data counts from 1, write `gold_is: index_from_1`."


def _named(gold: str, options: Sequence[str]) -> str:
    matches = [gold] if gold in options else [o for o in options if label_key(o) == label_key(gold)]
    if len(matches) != 1:
        is_a_place = re.fullmatch(r"\d{1,2}|\(?[a-z]\)?", label_key(gold))
        raise BenchError(
            f"the gold answer {gold!r} is not one of the choices {list(options)}."
            + " If it is a place, set `gold_is` to index, index_from_1 or letter." * bool(is_a_place)
        )
    return matches[0]


@lru_cache(maxsize=256)
def _shares(amounts: tuple[str, ...]) -> Shares:
    try:
        numbers = list(map(float, amounts))
    except ValueError:
        numbers = [math.nan]
    if not (0 < (total := sum(numbers)) < math.inf and min(numbers) >= 0):
        raise BenchError(
            f"`gold_distribution` is {list(amounts)}. It needs numbers of 0 or more, written as in 1234.5, "
            "and one above 0."
        )
    return tuple(number / total for number in numbers)


def _pointed_at(gold: str, form: str, written: Sequence[str]) -> str:
    """Places are counted as the choices are written, with any that the item lacks."""
    first = int(form == "index_from_1")
    names = ascii_uppercase if form == "letter" else map(str, range(first, first + len(written)))
    places = {name: text for name, text in zip(names, written, strict=False) if text}
    name = label_key(gold).strip("()").upper()
    if name not in places:
        raise BenchError(f"the gold is {gold!r}, and by `gold_is: {form}` the choices are {places}.")
    return places[name]


def differ_in_number(choices: TextList, others: TextList) -> bool:
    """As far as the task file shows. Lists that come from the item are compared when it is asked."""
    return isinstance(choices, list) and isinstance(others, list) and len(choices) != len(others)


def has_repeats(texts: Sequence[str]) -> bool:
    return len(set(texts)) < len(texts)


@lru_cache(maxsize=256)
def _interned(options: tuple[str, ...]) -> tuple[str, ...]:
    """One object for equal options, which most items of a large task have."""
    return options
