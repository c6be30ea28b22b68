"""The schema of a task file. docs/tasks.md describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from grounded_bench.data.downloads import Download
from grounded_bench.validation import Schema

DEFAULT_CONDITION = "default"

_one_or_more = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Texts = Annotated[list[str], _one_or_more]
PerQuestion = str | dict[str, str]
"""One template, or one for each question that an item asks."""


class MetricSpec(Schema):
    use: str = "accuracy"
    description: str = ""
    where: dict[str, Texts] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)
    human: float | None = None
    published: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Source, then model, then figure."""


class TaskSpec(Schema):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    kind: Literal["choice", "cloze", "minimal_pair"]
    version: int = 1
    description: str = ""
    groups: Texts = Field(default_factory=list)
    source: str = ""
    licence: str = ""
    citation: str = ""

    data: Annotated[list[str | Download], _one_or_more] = Field(min_length=1)
    loader: str | None = None
    fields: dict[str, str] = Field(default_factory=dict)
    id: str | None = None
    cluster: str | None = None
    classes: str | None = None
    slices: Texts = Field(default_factory=list)
    tags: Texts = Field(default_factory=list)

    choices: list[str] = Field(default_factory=list)
    gold: PerQuestion | None = None
    better: str | None = None
    worse: str | None = None
    prompts: dict[str, PerQuestion] = Field(min_length=1)
    conditions: dict[str, dict[str, str]] = Field(default_factory=dict)
    metrics: dict[str, MetricSpec] = Field(default={"accuracy": MetricSpec()}, min_length=1)

    @property
    def questions(self) -> list[str | None]:
        return list(self.gold) if isinstance(self.gold, dict) else [None]

    @property
    def condition_names(self) -> list[str]:
        return [DEFAULT_CONDITION, *self.conditions]

    @property
    def tag_columns(self) -> list[str]:
        """The columns that are copied into the sample records."""
        return list(dict.fromkeys([*filter(None, [self.classes]), *self.slices, *self.tags]))

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for_pairs, for_answers = ("better", "worse"), ("choices", "gold")
        needed, foreign = (
            (for_pairs, for_answers) if self.kind == "minimal_pair" else (for_answers, for_pairs)
        )
        for key in needed:
            if not getattr(self, key):
                raise ValueError(f"a {self.kind} task needs `{key}`.")
        for key in foreign:
            if getattr(self, key):
                raise ValueError(f"a {self.kind} task has no use for `{key}`.")
        if len(self.choices) == 1:
            raise ValueError("`choices` needs at least two answers.")
        if DEFAULT_CONDITION in self.conditions:
            raise ValueError(f"the condition {DEFAULT_CONDITION!r} is the data as it stands.")
        for name, prompt in self.prompts.items():
            if (set(prompt) if isinstance(prompt, dict) else {None}) != set(self.questions):
                raise ValueError(f"prompt {name!r} and `gold` must name the same questions.")
        return self


def for_question(templates: PerQuestion | None, question: str | None) -> str:
    return templates[str(question)] if isinstance(templates, dict) else str(templates)
