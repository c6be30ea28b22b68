"""The keys of a surprisal task's file."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StringConstraints, field_serializer

from grounded_bench.tasks.spec import Keys, TaskSpec, Texts

TOTAL = "total"
"""Stands for all the regions together."""
MEAN, EFFECT, CONTRAST = "surprisal", "surprisal_effect", "surprisal_contrast"
PREDICTION, CORRELATION = "surprisal_prediction", "surprisal_correlation"


class SurprisalSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("regions",)

    regions: Annotated[dict[str, str], Field(min_length=1)] = {"sentence": "{{ sentence }}"}  # noqa: RUF012
    spacing: Literal["always", "natural"] = "always"
    word_marker: Annotated[str, StringConstraints(pattern=r"^\S+$")] | None = None
    factors: Texts = Field(default_factory=list)
    levels: dict[str, Texts] = Field(default_factory=dict)
    corrected: bool = False
    per_word: bool = False

    @field_serializer("regions")
    def _in_order(self, regions: dict[str, str]) -> list[Any]:
        """The task's hash ignores the order of a mapping, and this one's order makes the sentence."""
        return list(regions.items())

    @cached_property
    def measured_columns(self) -> dict[str, str]:
        """By metric, the column that it correlates with surprisal."""
        named = {name: m.options.get("column") for name, m in self.metrics.items() if m.use == CORRELATION}
        return {name: column for name, column in named.items() if isinstance(column, str)}

    @cached_property
    def tag_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.factors, *super().tag_columns, *self.measured_columns.values()]))

    def named_columns(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_columns()
        yield from ((("factors",), factor) for factor in self.factors)
        yield from ((("metrics", name), column) for name, column in self.measured_columns.items())
