"""The result of one task on one model, and its folder on disk."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from grounded_bench.folders import write_atomically
from grounded_bench.hashing import hash_json
from grounded_bench.outcome_files import Key, OutcomeFile
from grounded_bench.samples import Sample
from grounded_bench.stats.diagnostics import Diagnostics
from grounded_bench.stats.outcomes import Outcomes
from grounded_bench.stats.summary import Figure, Summary
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION

SCHEMA_VERSION = 1
PICTURES = "pictures"
"""The entry of `data_sha256` that covers the pictures which were shown."""
_SAMPLE = TypeAdapter(Sample)


class Settings(BaseModel):
    """All that makes one run differ from another. Its hash names the result's folder."""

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


class Provenance(Settings):
    unchanged_task_sha256: str
    """As `task_sha256` would be without the changes that make a run custom."""
    arguments: dict[str, Any]
    command: str
    scoring: dict[str, str]
    libraries: dict[str, str]
    created: str


class _Heading(BaseModel):
    schema_version: int = SCHEMA_VERSION
    task: str
    model: str
    method: str
    metric: str


class Result(Summary, Diagnostics, Figure, _Heading):
    """results.json. The headline's figures stand at the top level. docs/results.md lists the keys."""

    partial: list[str]
    custom: list[str]
    sees: bool
    built_on: list[str]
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


def hash_prompts(prompts: Mapping[str, object], answer_words: Mapping[str, Sequence[str]]) -> str:
    return hash_json([prompts, answer_words])


def folder_for(task: str, model: str, settings: Settings) -> str:
    """Where a result goes, relative to the output path. Only the very same run gets the same place."""
    readable = re.sub(r"[^\w.-]+", "__", model)[-80:].strip("._-") or "model"
    return f"{readable}/{task}-{hash_json([model, settings.model_dump()])[:12]}"


def write_result(
    output_path: Path, result: Result, samples: Sequence[Sample], outcomes: Mapping[Key, Outcomes]
) -> None:
    """Write results.json last, so that a folder with a results.json is complete."""
    folder = output_path / result.folder
    folder.mkdir(parents=True, exist_ok=True)
    lines = (_SAMPLE.dump_json(sample, exclude_defaults=True) + b"\n" for sample in samples)
    write_atomically(folder / "samples.jsonl", lines)
    tables = OutcomeFile.of(outcomes).model_dump_json(exclude_none=True)
    write_atomically(folder / "outcomes.json", [tables.encode(), b"\n"])
    write_atomically(folder / "results.json", [result.model_dump_json(indent=2).encode(), b"\n"])


def read_result(folder: Path) -> tuple[Result, list[Sample]]:
    result = Result.model_validate_json((folder / "results.json").read_bytes())
    return result, [
        _SAMPLE.validate_json(line) for line in (folder / "samples.jsonl").read_bytes().splitlines()
    ]
