"""The schema of a task file. docs/tasks.md describes each key."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, StringConstraints, model_validator

from grounded_bench import registry
from grounded_bench.data.downloads import DataPath, Source
from grounded_bench.errors import BenchError
from grounded_bench.hashing import hash_json
from grounded_bench.validation import AtKey, Schema

if TYPE_CHECKING:
    from grounded_bench.tasks.kinds import Kind

DEFAULT_CONDITION = "default"
BLIND, SHUFFLED = CONTROLS = ("blind", "shuffled")
"""The conditions that a picture task gets for nothing: no picture, and another item's picture."""
GAIN_FROM_SEEING = "gain from seeing"
KEYS_OF_KINDS = ("choices", "gold", "better", "worse", "sentences", "phrases")
"""Each kind needs some of these, and has no use for the rest."""

_one_or_more = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Texts = Annotated[list[str], _one_or_more]
PerQuestion = str | dict[str, str]
"""One template, or one for each question that an item asks."""


class MetricSpec(Schema):
    use: str = "accuracy"
    description: str = ""
    where: dict[str, Texts] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)
    floor: float | None = None
    """Replaces the metric's own floor."""
    gain: str | None = None
    """What to call its paired difference from each control. The headline has one unless this is empty."""
    human: float | None = None
    published: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Source, then model, then figure."""


class ImageDownload(Schema):
    url: str
    folder: DataPath


class TaskSpec(Schema):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Annotated[str, StringConstraints(to_lower=True)]
    version: int = 1
    description: str = ""
    groups: Texts = Field(default_factory=list)
    source: str = ""
    licence: str = ""
    citation: str = ""
    redistributable: bool = False

    data: Annotated[list[Source], _one_or_more] = Field(default_factory=list)
    sheet: str | None = None
    loader: str | None = None
    parameters: dict[str, str] = Field(default_factory=dict)
    fields: dict[str, str] = Field(default_factory=dict)
    id: str | None = None
    cluster: str | None = None
    classes: str | None = None
    slices: Texts = Field(default_factory=list)
    tags: Texts = Field(default_factory=list)

    image: Texts = Field(default_factory=list)
    image_download: ImageDownload | None = None
    image_help: str = ""

    choices: list[str] = Field(default_factory=list)
    gold: PerQuestion | None = None
    statements: list[str] = Field(default_factory=list)
    better: str | None = None
    worse: str | None = None
    pair_question: str = "Which of these two sentences is more plausible?"
    sentences: list[str] = Field(default_factory=list)
    phrases: list[str] = Field(default_factory=list)
    prompts: dict[str, PerQuestion] = Field(min_length=1)
    parts: dict[str, Annotated[dict[str, str], Field(min_length=1)]] = Field(default_factory=dict)
    answer_words: dict[str, list[str]] = Field(default_factory=dict)
    num_fewshot: NonNegativeInt = 0
    conditions: dict[str, dict[str, str]] = Field(default_factory=dict)
    metrics: dict[str, MetricSpec] = Field(default_factory=dict)

    @cached_property
    def behaviour(self) -> Kind:
        return registry.kind(self.kind)

    @cached_property
    def questions(self) -> list[str | None]:
        return [*self.behaviour.questions] or ([*self.gold] if isinstance(self.gold, dict) else [None])

    @property
    def all_metrics(self) -> dict[str, MetricSpec]:
        """The first is the headline."""
        return self.behaviour.metrics(self)

    @property
    def condition_names(self) -> list[str]:
        return [DEFAULT_CONDITION, *self.conditions]

    @cached_property
    def tag_columns(self) -> list[str]:
        """The columns that are copied into the sample records."""
        return list(dict.fromkeys([*filter(None, [self.classes]), *self.slices, *self.tags]))

    @cached_property
    def sha256(self) -> str:
        """Of all that can change a figure, but for the data and the prompts, which have their own hashes."""
        apart = {"data", "image_download", "prompts", "parts", "answer_words", "metrics"}
        prose = {"description", "groups", "source", "licence", "citation", "redistributable", "image_help"}
        metrics = [
            [name, metric.model_dump(exclude_defaults=True, exclude={"description", "human", "published"})]
            for name, metric in self.all_metrics.items()
        ]
        return hash_json([self.model_dump(exclude_defaults=True, exclude=apart | prose), metrics])

    def templates(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each template that reads an item, `fields` aside, and the keys that lead to it."""
        for name, prompt in self.prompts.items():
            yield from ((("prompts", name), for_question(prompt, each)) for each in self.questions)
        for key in ("choices", "statements", "sentences", "phrases", "image"):
            yield from (((key,), each) for each in getattr(self, key))
        yield from (((key,), each) for key in ("better", "worse") if (each := getattr(self, key)))
        yield from ((("gold",), for_question(self.gold, each)) for each in self.questions if self.gold)
        for name, changes in self.conditions.items():
            yield from ((("conditions", name), each) for each in changes.values())
        if self.image_download:
            yield ("image_download",), self.image_download.url

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        try:
            faults = list(self._faults(self.behaviour))
        except BenchError as error:
            faults = [(("kind",), str(error))]
        if faults:
            raise AtKey(*faults)
        return self

    def _faults(self, kind: Kind) -> Iterator[tuple[tuple[str, ...], str]]:
        task = f"a {self.kind} task"
        for key in KEYS_OF_KINDS:
            if getattr(self, key) and key not in kind.keys:
                yield (key,), f"{task} has no use for `{key}`."
            elif key in kind.keys and not getattr(self, key):
                yield ("kind",), f"{task} needs `{key}`."
        if fault := kind.fault(self):
            yield ("kind",), fault
        if not (self.data or self.loader):
            yield ("name",), "a task needs `data`."
        if self.parameters and not self.loader:
            yield ("parameters",), "`parameters` are for a `loader`."
        if len(self.choices) == 1:
            yield ("choices",), "`choices` needs at least two answers."
        if self.statements and (self.kind != "choice" or len(self.statements) != len(self.choices)):
            yield ("statements",), "`statements` gives one sentence for each answer of a choice task."
        for name, words in self.answer_words.items():
            if self.kind != "choice" or not len({*words} - {""}) == len(words) == len(self.choices):
                yield ("answer_words", name), "`answer_words` gives a different word for each of `choices`."
        if len(self.image) not in kind.pictures:
            yield ("image",), f"{task} takes {' or '.join(map(str, kind.pictures))} entries in `image`."
        if self.image_download and len(self.image) != 1:
            yield ("image_download",), "`image_download` needs exactly one `image`."
        if self.num_fewshot and (self.image or not kind.takes_examples):
            yield ("num_fewshot",), "only choice, cloze and generation tasks without pictures take examples."
        for name in self.conditions.keys() & {DEFAULT_CONDITION, *CONTROLS}:
            yield ("conditions", name), f"the condition name {name!r} is reserved."
        for name, prompt in self.prompts.items():
            if _questions(prompt) != _questions(self.gold):
                yield ("prompts", name), f"prompt {name!r} and `gold` must name the same questions."


def _questions(templates: PerQuestion | None) -> set[str]:
    return set(templates) if isinstance(templates, dict) else set()


def for_question(templates: PerQuestion | None, question: str | None) -> str:
    return templates[str(question)] if isinstance(templates, dict) else str(templates)
