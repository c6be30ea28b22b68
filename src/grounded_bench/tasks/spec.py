"""The schema of a task file. docs/tasks.md describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from grounded_bench.data.downloads import DataPath, Download
from grounded_bench.validation import Schema

DEFAULT_CONDITION = "default"
BLIND, SHUFFLED = CONTROLS = ("blind", "shuffled")
"""The conditions that a picture task gets for nothing: no picture, and another item's picture."""
GAIN_FROM_SEEING = "gain from seeing"
MATCHING_QUESTIONS = ["picture_1", "picture_2", "sentence_1", "sentence_2", "own_picture"]
KEYS_OF_KIND = {
    "choice": ("choices", "gold"),
    "cloze": ("choices", "gold"),
    "minimal_pair": ("better", "worse"),
    "matching": ("sentences",),
}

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


MATCHING_METRICS = {
    "group": MetricSpec(
        description="the share of items with both pictures and both sentences matched",
        where={"question": MATCHING_QUESTIONS[:4]},
        floor=1 / 6,
        gain="",  # Blind, it is 0 by construction, so mere noise from the picture would pass for a gain.
    ),
    "text": MetricSpec(
        description="each picture gives its own sentence the higher score",
        where={"question": MATCHING_QUESTIONS[:2]},
    ),
    "image": MetricSpec(
        description="each sentence scores higher with its own picture",
        where={"question": MATCHING_QUESTIONS[2:4]},
    ),
    "comparisons": MetricSpec(
        description="the share of those four comparisons that are right",
        where={"question": MATCHING_QUESTIONS[:4]},
        options={"partly": True},
        floor=0.5,
        gain=GAIN_FROM_SEEING,
    ),
}
"""Winoground's three scores (Thrush et al. 2022). Four random scores pass the group test one time in six."""


class ImageDownload(Schema):
    url: str
    folder: DataPath


class TaskSpec(Schema):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Literal["choice", "cloze", "minimal_pair", "matching"]
    version: int = 1
    description: str = ""
    groups: Texts = Field(default_factory=list)
    source: str = ""
    licence: str = ""
    citation: str = ""

    data: Annotated[list[str | Download], _one_or_more] = Field(default_factory=list)
    loader: str | None = None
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
    prompts: dict[str, PerQuestion] = Field(min_length=1)
    conditions: dict[str, dict[str, str]] = Field(default_factory=dict)
    metrics: dict[str, MetricSpec] = Field(default_factory=dict)

    @property
    def questions(self) -> list[str | None]:
        if self.kind == "matching":
            return [*MATCHING_QUESTIONS]
        return list(self.gold) if isinstance(self.gold, dict) else [None]

    @property
    def all_metrics(self) -> dict[str, MetricSpec]:
        """The first is the headline."""
        if self.kind == "matching":
            return MATCHING_METRICS | self.metrics
        return self.metrics or {"accuracy": MetricSpec()}

    @property
    def condition_names(self) -> list[str]:
        return [DEFAULT_CONDITION, *self.conditions]

    @property
    def tag_columns(self) -> list[str]:
        """The columns that are copied into the sample records."""
        return list(dict.fromkeys([*filter(None, [self.classes]), *self.slices, *self.tags]))

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for key in dict.fromkeys(key for keys in KEYS_OF_KIND.values() for key in keys):
            if bool(getattr(self, key)) != (key in KEYS_OF_KIND[self.kind]):
                verb = "has no use for" if getattr(self, key) else "needs"
                raise ValueError(f"a {self.kind} task {verb} `{key}`.")
        if not (self.data or self.loader):
            raise ValueError("a task needs `data`.")
        if len(self.choices) == 1:
            raise ValueError("`choices` needs at least two answers.")
        if self.statements and (self.kind != "choice" or len(self.statements) != len(self.choices)):
            raise ValueError("`statements` gives one sentence for each answer of a choice task.")
        if self.kind == "matching" and not len(self.image) == len(self.sentences) == 2:
            raise ValueError("a matching task needs two entries in `image`, and two in `sentences`.")
        if self.kind != "matching" and len(self.image) > 1:
            raise ValueError(f"a {self.kind} task takes one `image`.")
        if self.image_download and len(self.image) != 1:
            raise ValueError("`image_download` needs exactly one `image`.")
        if reserved := self.conditions.keys() & {DEFAULT_CONDITION, *CONTROLS}:
            raise ValueError(f"the condition name {min(reserved)!r} is reserved.")
        for name, prompt in self.prompts.items():
            if _questions(prompt) != _questions(self.gold):
                raise ValueError(f"prompt {name!r} and `gold` must name the same questions.")
        return self


def _questions(templates: PerQuestion | None) -> set[str]:
    return set(templates) if isinstance(templates, dict) else set()


def for_question(templates: PerQuestion | None, question: str | None) -> str:
    return templates[str(question)] if isinstance(templates, dict) else str(templates)
