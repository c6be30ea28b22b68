"""results.json: the result of one task on one model, and the name of its folder."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from grounded_bench.grading.diagnostics import Diagnostics
from grounded_bench.grading.summary import Figure, Summary
from grounded_bench.tasks.kind import VariantType
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION
from grounded_bench.utils.hashing import hash_json

SCHEMA_VERSION = 2
PICTURES = "pictures"
"""The entry of `data_sha256` that covers the pictures which were shown."""


class Settings(BaseModel):
    """All that makes one run differ from another. Its hash names the result's folder.

    A new setting needs a default, which the hash leaves out, so that stored results keep their names.
    """

    backend: str
    model: dict[str, Any]
    task_version: int
    task_sha256: str
    data_sha256: dict[str, str]
    prompts_sha256: str
    limit: int | None
    seed: int
    conditions: list[str]
    device: str | None
    batch_size: int | None
    named_prompts: bool = False
    """Whether prompts that were named met every item, in place of the task's sparse design."""


class Provenance(Settings):
    unchanged_task_sha256: str
    """As `task_sha256` would be without the changes that make a run custom."""
    arguments: dict[str, Any]
    command: str
    scoring: dict[str, str]
    libraries: dict[str, str]
    created: str
    outcomes_sha256: str
    asked_revision: str | None = None
    """As the user named it, such as `step1000`. `model` and `arguments` have the commit that it stood for."""


class Checkpoint(BaseModel):
    """A model's place in a list of revisions or checkpoints."""

    series: str
    label: str
    position: int


class _Heading(BaseModel):
    schema_version: int = SCHEMA_VERSION
    task: str
    model: str
    method: str
    metric: str
    variant: VariantType = "prompt"
    """What `by_prompt`, `n_prompts` and `prompts` are of."""


class Result(Summary, Diagnostics, Figure, _Heading):
    """results.json. The headline's figures stand at the top level. docs/results.md lists the keys."""

    prompts_per_item: int
    """How many of the headline's `n_prompts` each item met."""
    partial: list[str]
    custom: list[str]
    sees: bool
    built_on: list[str]
    checkpoint: Checkpoint | None = None
    prompts: dict[str, str | dict[str, str]]
    answer_words: dict[str, list[str]]
    merged_prompts: dict[str, str]
    usage: dict[str, int]
    provenance: Provenance
    folder: str

    @property
    def is_blind(self) -> bool:
        """Whether this is a text model's run of a picture task."""
        return BLIND in self.conditions and DEFAULT_CONDITION not in self.conditions

    @property
    def is_from_replies(self) -> bool:
        """Whether answers were parsed from replies. Some invalid responses among scores do not make it so."""
        return self.invalid_rate is not None and self.answer_mass is None


def hash_prompts(prompts: Mapping[str, object], answer_words: Mapping[str, Sequence[str]]) -> str:
    return hash_json([prompts, answer_words])


def folder_for(task: str, model: str, settings: Settings) -> str:
    """Where a result goes, relative to the output path. Only the very same run gets the same place."""
    readable = re.sub(r"[^\w.-]+", "__", model)[-80:].strip("._-") or "model"
    return f"{readable}/{task}-{hash_json([model, settings.model_dump(exclude_defaults=True)])[:12]}"
