"""A sentence that is given in named parts, and where each part lies in the text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, field_serializer

from grounded_bench import TaskSpec, unknown
from grounded_bench.requests import Span, before_answer
from grounded_bench.surprisal import CLOSING, region_texts

Fault = tuple[tuple[str, ...], str]
SPACED = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
"""For a list that may also be written as one text, with spaces between its entries."""
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
ELIDED = re.compile(r"(?<![\w'\u2019])(?:[cdjlmnst]|\w*qu)['\u2019]$", re.IGNORECASE)
"""A French word such as `l'` or `qu'`, which is written against the next."""


class PositionsSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("positions",)

    positions: Annotated[dict[str, str], Field(min_length=1)]

    @field_serializer("positions")
    def _as_pairs(self, positions: dict[str, str]) -> list[Any]:
        """So that their order, which makes the sentence, enters the task's hash."""
        return [*positions.items()]

    def sentence(self, values: Mapping[str, Any]) -> tuple[str, dict[str, Span]]:
        """The text, and the characters of each position that is not empty."""
        text, spans = "", {}
        for name, part in region_texts(self.positions, values).items():
            if not (CLOSING.match(part) or ELIDED.search(text) or re.match(r"-\w", part)):
                text = before_answer(text, [part])
            spans[name] = (len(text), len(text) + len(part))
            text += part
        return text, spans

    def tag_name(self, column: str) -> str:
        """What a metric's `where` calls a column."""
        return f"data_{column}" if column in ("prompt", "condition", "question", "gold") else column

    def unknown_positions(self, key: str, groups: Mapping[str, Iterable[str]]) -> Iterator[Fault]:
        """The faults of a key that gives names to groups of positions."""
        for group, names in groups.items():
            if not names:
                yield (key, group), f"{group!r} names no position."
            for name in names:
                if name not in self.positions:
                    yield (key, group), str(unknown("position", name, self.positions))
