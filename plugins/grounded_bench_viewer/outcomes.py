"""What the page filters by: each item's outcome under each prompt, and whether its answers disagree."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from grounded_bench import Sample
from grounded_bench.results import StoredRun, all_right, prompt_agreement

ALL_QUESTIONS = ""
DECIMALS = 6


class Record(NamedTuple):
    """Of one item, under one condition, for one question or for all together."""

    prompts: list[int]
    outcomes: list[float | None]
    disagrees: bool


def records_of(
    samples: Sequence[Sample], prompts: Mapping[str, int], beside_the_bank: Collection[str]
) -> dict[tuple[str, str], Record]:
    """By condition and question. `samples` are one item's, and `prompts` numbers the task's prompts."""
    scopes: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        for question in dict.fromkeys([ALL_QUESTIONS, sample.question or ALL_QUESTIONS]):
            scopes.setdefault((sample.condition, question), []).append(sample)
    records = {}
    for scope, own in scopes.items():
        cells = cells_of(own)
        agreement = prompt_agreement([sample for sample in own if sample.prompt not in beside_the_bank])
        records[scope] = Record(
            [prompts[name] for name in cells], [*map(outcome, cells.values())], agreement == 0
        )
    return records


def cells_of(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    cells: dict[str, list[Sample]] = {}
    for sample in samples:
        cells.setdefault(sample.prompt, []).append(sample)
    return cells


def outcome(cell: Sequence[Sample]) -> float | None:
    """As `accuracy` counts it. Where no answer is right, it is the mean `value`."""
    if graded := [sample for sample in cell if sample.correct is not None]:
        return round(all_right(graded, lambda sample: sample.correct or 0), DECIMALS)
    values = [sample.value for sample in cell if sample.value is not None]
    return round(fmean(values), DECIMALS) if values else None


def headline_records(
    run: StoredRun, records: Mapping[str, Record], prompts: Mapping[str, int]
) -> dict[str, Record] | None:
    """The items' `records`, with the outcomes of the headline. None where its rows are no single items."""
    table = run.headline
    if not (table.separable and records.keys() >= {*table.items}):
        return None
    found = {}
    for item, row in zip(table.items, table.values.tolist(), strict=True):
        cells = {
            prompts[name]: value
            for name, value in zip(table.prompts, row, strict=True)
            if not math.isnan(value)
        }
        found[item] = Record([*cells], [*cells.values()], records[item].disagrees)
    return found


def is_part_of(part: Record, whole: Record) -> bool:
    outcomes = dict(zip(whole.prompts, whole.outcomes, strict=True))
    pairs = zip(part.outcomes, map(outcomes.get, part.prompts), strict=True)
    return all(a is not None and b is not None and abs(a - b) < 1e-4 for a, b in pairs)
