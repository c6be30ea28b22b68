"""A result with its samples and items, read from its folder alone."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grounded_bench.errors import BenchError, unknown
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.results.files import ITEMS, SAMPLES, read_item_file
from grounded_bench.results.item_file import StoredItem
from grounded_bench.results.pictures import StoredPicture
from grounded_bench.results.reading import StoredRun, blamed_for_damage, read_runs, read_samples_of
from grounded_bench.tasks.spec import PUBLISHED


class SampledRun(NamedTuple):
    samples: list[Sample]
    items: dict[str, StoredItem]


def runs_with_samples(
    paths: Iterable[Path], tasks: Collection[str] | None, warn: Callable[[str], None]
) -> list[StoredRun]:
    """The results under these folders. Compact ones are left out, with a warning."""
    if not (runs := read_runs(paths)):
        raise BenchError("Name at least one folder of results.")
    known = {name for run in runs for name in (run.task, run.result.task)}
    if absent := [name for name in tasks or () if name not in known]:
        raise unknown("task", absent[0], known)
    runs = [run for run in runs if not tasks or run.task in tasks or run.result.task in tasks]
    compact = [run for run in runs if not (run.folder / SAMPLES).exists()]
    if compact:
        others = f", like {len(compact) - 1} more of the results" * (len(compact) > 1)
        problem = f"{compact[0].folder} has no {SAMPLES}{others}."
        if len(compact) == len(runs):
            raise BenchError(f"{problem} A submitted result is compact: use the folder that the run wrote.")
        warn(f"{problem} Such compact results are left out.")
    return [run for run in runs if run not in compact]


def read_sampled(run: StoredRun) -> SampledRun:
    """A result of an earlier release has no items.jsonl. Its items have their tags, and pictures' names."""
    samples = read_samples_of(run.folder)
    if not (run.folder / ITEMS).exists():
        if _lacks_cells(run, samples):
            raise BenchError(f"{run.folder / SAMPLES} is damaged: some of its lines are missing.")
        return SampledRun(samples, {item: _item_from(own) for item, own in _by_item(samples).items()})
    with blamed_for_damage(run.folder / ITEMS):
        items = {item.item: item for item in read_item_file(run.folder / ITEMS)}
    stated = Counter({name: item.n_samples for name, item in items.items()})
    if not samples or Counter(sample.item for sample in samples) != stated:
        raise BenchError(f"{run.folder} is damaged or edited: {SAMPLES} and {ITEMS} do not match.")
    return SampledRun(samples, items)


def _lacks_cells(run: StoredRun, samples: Sequence[Sample]) -> bool:
    table, cells = run.headline, {(sample.item, sample.prompt) for sample in samples}
    if cells and {item for item, _ in cells}.isdisjoint(table.items):
        return False  # The headline is over pairs of items.
    filled = np.argwhere(~np.isnan(table.values)).tolist()
    return any((table.items[row], table.prompts[column]) not in cells for row, column in filled)


def _by_item(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    items: dict[str, list[Sample]] = {}
    for sample in samples:
        items.setdefault(sample.item, []).append(sample)
    return items


def _item_from(samples: Sequence[Sample]) -> StoredItem:
    pictures = {
        condition: [StoredPicture(name, None) for name in names]
        for condition, own in grouped(samples, "condition").items()
        if (names := dict.fromkeys(name for sample in own for name in sample.pictures))
    }
    return StoredItem(samples[0].item, len(samples), dict(samples[0].tags), pictures)


def prompts_beside_the_bank(run: StoredRun) -> set[str]:
    """The published prompts, where they were run beside a bank, and so are no part of the headline."""
    published = run.outcomes.get(("metrics", PUBLISHED))
    return (
        {*published.prompts} if published and {*published.prompts}.isdisjoint(run.headline.prompts) else set()
    )


def gold_place(sample: Sample) -> int | None:
    """Which of the sample's choices is the right one. None where none is, or the record does not tell."""
    if sample.gold is None or sample.correct is None:
        return None
    if sample.answers:
        return sample.answers.index(sample.gold) if sample.gold in sample.answers else None
    if sample.correct and len(sample.picked) == 1:
        return sample.picked[0]
    if len(sample.choices) == 2 and len(sample.picked) == 1:
        return 1 - sample.picked[0]
    if sample.gold in (texts := [choice.strip() for choice in sample.choices]):
        return texts.index(sample.gold)
    return sample.picked[0] if sample.correct and sample.picked else None  # Sentences tie, the better first.
