"""The keys that every task file may have. A kind adds its own in a subclass. See docs/tasks.md."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from grounded_bench.data.downloads import DataPath
from grounded_bench.data.sources import Source
from grounded_bench.utils.text import label_key
from grounded_bench.validation import Schema

DEFAULT_CONDITION = "default"
BLIND, SHUFFLED = CONTROLS = ("blind", "shuffled")
"""The conditions that a picture task gets for nothing: no picture, and another item's picture."""
PUBLISHED = "published"
"""In `--prompts` and among the metrics, it stands for a task's published prompts."""
GAIN_FROM_SEEING = "gain from seeing"

_one_or_more = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Texts = Annotated[list[str], _one_or_more]
PerQuestion = str | dict[str, str]
"""One template, or one for each question that an item asks."""
Keys = tuple[str, ...]
"""The way to a place in a task file, such as ("prompts", "plain")."""
Fault = tuple[Keys, str]


class MetricSpec(Schema):
    use: str = "accuracy"
    best_prompt: bool = False
    """Whether each item counts with its best prompt alone, which makes the figure an upper bound."""
    description: str = Field(default="", validate_default=True)
    where: dict[str, Texts] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)
    floor: float | None = None
    """Replaces the metric's own floor."""
    gain: str | None = None
    """What to call its paired difference from each other condition."""
    human: float | None = None
    published: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Source, then model, then figure."""

    @field_validator("description")
    @classmethod
    def _names_a_bound(cls, text: str, info: ValidationInfo) -> str:
        bound = "only an upper bound on performance, with each item's best prompt"
        return ": ".join(filter(None, [bound, text])) if info.data.get("best_prompt") else text


class ImageDownload(Schema):
    url: str
    folder: DataPath


class Intro(Schema):
    """How the leaderboard introduces the task. No model sees it."""

    question: str
    example: str = ""
    answer: str = ""


class Pivot(Schema):
    """How several rows make one item."""

    by: Texts = Field(default_factory=list)
    """The columns that an item's rows share. Without any, its rows follow one another."""
    column: str
    rows: Annotated[dict[Annotated[str, Field(pattern=r"^\w+$")], str], Field(min_length=2)]
    """A name for each of an item's rows, and the value that it has in `column`."""

    @field_validator("rows")
    @classmethod
    def _told_apart(cls, rows: dict[str, str]) -> dict[str, str]:
        if len({*map(label_key, rows.values())}) < len(rows):
            raise ValueError("each row needs a value of its own")
        return rows


class TaskSpec(Schema):
    template_keys: ClassVar[tuple[str, ...]] = ()
    """A subclass's keys that hold templates, alone or in lists or mappings. Their columns get read."""

    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Annotated[str, StringConstraints(to_lower=True)]
    version: int = 1
    title: str = ""
    intro: Intro | None = None
    description: str = ""
    groups: Texts = Field(default_factory=list)
    source: str = ""
    licence: str = ""
    citation: str = ""
    redistributable: bool = False
    domain: str = ""

    data: Annotated[list[Source], _one_or_more] = Field(default_factory=list)
    sheet: str | None = None
    loader: str | None = None
    parameters: dict[str, str] = Field(default_factory=dict)
    filter: str | None = None
    pivot: Pivot | None = None
    fields: dict[str, str] = Field(default_factory=dict)
    id: str | None = None
    cluster: str | None = None
    dyad: Texts = Field(default_factory=list)
    """The two columns that name the objects of a pair, where the same objects come in many pairs."""
    classes: str | None = None
    keep_together: str | None = None
    """The column whose equal values `--limit` does not part, for a metric that compares those items."""
    slices: Texts = Field(default_factory=list)
    tags: Texts = Field(default_factory=list)

    image: Texts = Field(default_factory=list)
    image_download: ImageDownload | None = None
    image_help: str = ""
    image_drawn: bool = False
    """Whether each machine draws the pictures, so that their pixels agree and their files may not."""

    prompts: dict[str, PerQuestion] = Field(default_factory=dict)
    parts: dict[str, Annotated[dict[str, str], Field(min_length=1)]] = Field(default_factory=dict)
    prompts_per_item: Annotated[int, Field(ge=2)] | Literal["all"] | None = None
    """A task that sets it has a bank. One prompt for each item could not tell prompts from items."""
    published_prompts: Texts = Field(default_factory=list)
    seeds: list[NonNegativeInt] = Field(default_factory=list)
    num_fewshot: NonNegativeInt = 0
    conditions: dict[str, dict[str, str]] = Field(default_factory=dict)
    metrics: dict[str, MetricSpec] = Field(default_factory=dict)

    @property
    def condition_names(self) -> list[str]:
        return [DEFAULT_CONDITION, *self.conditions]

    @cached_property
    def tag_columns(self) -> list[str]:
        """The columns that are copied into the sample records."""
        return list(dict.fromkeys([*filter(None, [self.classes]), *self.slices, *self.tags]))

    def named_columns(self) -> Iterator[tuple[Keys, str]]:
        """Each column that a key names without a template, and the keys that lead to it."""
        for key in ("id", "cluster", "dyad", "classes", "keep_together", "slices", "tags"):
            yield from (((key,), column) for column in texts_in(getattr(self, key) or []))

    def item_templates(self) -> Iterator[tuple[Keys, str]]:
        """Each template that reads an item, prompts and `fields` aside, and the keys that lead to it."""
        for key in (*self.template_keys, "image"):
            yield from (((key,), template) for template in texts_in(getattr(self, key)))
        for name, changes in self.conditions.items():
            yield from ((("conditions", name), template) for template in changes.values())
        if self.image_download:
            yield ("image_download",), self.image_download.url


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def for_question(templates: PerQuestion, question: str | None) -> str:
    return templates[str(question)] if isinstance(templates, dict) else templates
