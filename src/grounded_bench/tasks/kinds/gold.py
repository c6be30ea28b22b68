"""What the kinds with a `gold` key share, and those with `choices` too."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import ClassVar, TypeVar

from grounded_bench.errors import BenchError
from grounded_bench.tasks.kind import Kind, Values
from grounded_bench.tasks.spec import Fault, PerQuestion, TaskSpec, for_question
from grounded_bench.tasks.templates import render, render_filled
from grounded_bench.utils.text import label_key

IMBALANCE = 0.15
"""How far above an even share the commonest answer may be."""


class GoldSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("gold",)

    gold: PerQuestion


class OptionsSpec(GoldSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("choices", "gold")

    choices: list[str]


_Gold = TypeVar("_Gold", bound=GoldSpec)
_Options = TypeVar("_Options", bound=OptionsSpec)


class GoldKind(Kind[_Gold]):
    """A `gold` that is a mapping names several questions about each item."""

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
        options = _interned(tuple(render_filled(choice, values).strip() for choice in spec.choices))
        if has_repeats(options):
            raise BenchError(f"the choices {list(options)} are not all different.")
        gold = render(for_question(spec.gold, question), values).strip()
        matches = [gold] if gold in options else [o for o in options if label_key(o) == label_key(gold)]
        if len(matches) != 1:
            raise BenchError(f"the gold answer {gold!r} is not one of the choices {list(options)}.")
        return options, matches[0]

    def golds(self, spec: _Options, values: Values) -> tuple[str, ...]:
        return tuple(self.options(spec, question, values)[1] for question in self.questions(spec))

    def faults(self, spec: _Options) -> Iterator[Fault]:
        yield from super().faults(spec)
        if len(spec.choices) < 2:
            yield ("choices",), "`choices` needs at least two answers."

    def warnings(self, spec: _Options, items: Sequence[Values]) -> Iterator[Fault]:
        headline = next(iter(self.metrics(spec).values()))
        if headline.use == "accuracy" and "balance" not in headline.options:
            [(golds, count)] = Counter(self.golds(spec, values) for values in items).most_common(1)
            if count > 1 and (share := count / len(items)) > 1 / len(spec.choices) + IMBALANCE:
                yield (
                    ("gold",),
                    f"unbalanced labels. Always answering {', '.join(golds)!r} gets {share:.0%}. "
                    "Add items, or make the headline {options: {balance: gold}}.",
                )


def has_repeats(texts: Sequence[str]) -> bool:
    return len(set(texts)) < len(texts)


@lru_cache(maxsize=256)
def _interned(options: tuple[str, ...]) -> tuple[str, ...]:
    """One object for equal options, which most items of a large task have."""
    return options
