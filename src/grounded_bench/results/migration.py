"""Bringing a result of an earlier release up to date, in memory. Its files are never rewritten."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grounded_bench.grading.diagnostics import prompt_agreement
from grounded_bench.grading.samples import Sample
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION

Document = dict[str, Any]


def migrated(
    document: Document, outcomes: OutcomeFile, samples: Callable[[], Sequence[Sample]]
) -> tuple[Document, OutcomeFile]:
    """`samples` reads the result's samples, of which a compact result has none."""
    if document["schema_version"] == 1:
        _from_version_1(document, outcomes, samples)
    return document, outcomes


def _from_version_1(
    document: Document, outcomes: OutcomeFile, samples: Callable[[], Sequence[Sample]]
) -> None:
    # A floor of 1 came from a slice that fixes the gold, or from the gold's place in a list that no model
    # saw.
    for figure in _figures(document):
        figure["n_prompts"] = len(figure["by_prompt"])
        figure["floor"] = None if _is(1, figure["floor"]) else figure["floor"]
    for table in outcomes.tables:
        table.floor = None if _is(1, table.floor) else table.floor
    # Where the options are sentences, version 1 took one answer in two frames for two answers.
    is_of_sentences = document["answer_mass"] is None and document["invalid_rate"] is None
    if (
        is_of_sentences
        and document["prompt_agreement"] is not None
        and "sentence" in str(document["prompts"])
    ):
        document["prompt_agreement"] = _agreement(document, outcomes, samples())
    if all(name == f"seed_{template}" for name, template in document["prompts"].items()):
        document["variant"] = "seed"
    document["prompts_per_item"] = document["n_prompts"]
    document["provenance"]["outcomes_sha256"] = outcomes.sha256
    document["schema_version"] = 2


def _is(value: float, floor: float | None) -> bool:
    return floor is not None and round(floor, 9) == value


def _figures(document: Document) -> Iterator[Document]:
    yield document
    groups = [
        document["metrics"],
        document["conditions"],
        *document["slices"].values(),
        *document["gains"].values(),
    ]
    for group in groups:
        yield from group.values()


def _agreement(document: Document, outcomes: OutcomeFile, samples: Sequence[Sample]) -> float | None:
    if samples:
        main = DEFAULT_CONDITION if any(s.condition == DEFAULT_CONDITION for s in samples) else BLIND
        return prompt_agreement([sample for sample in samples if sample.condition == main])
    table = outcomes.read()["metrics", document["metric"]]
    covers_the_run = len(table.prompts) + len(document["merged_prompts"]) == len(document["prompts"])
    if (
        table.scale == "share" and _is(0.5, table.floor) and covers_the_run
    ):  # Of two options, right or wrong says which.
        return float((np.ptp(table.values, axis=1) == 0).mean())
    stated: float = document["prompt_agreement"]
    return stated or None  # The fault made it 0 throughout.
