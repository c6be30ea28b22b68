"""PROST's own accuracy: the mean over each entry's questions, then over entries, then over concepts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from grounded_bench import Grid, Metric, Sample
from grounded_bench.stats import Outcomes
from grounded_bench.utils import hash_json
from grounded_bench_tasks.prost.entries import NOWHERE

CHANCE = 1 / 4


def macro_accuracy(samples: Sequence[Sample]) -> Outcomes:
    """A row is an entry. Its name holds a hash of its questions, so that only the same ones get paired."""
    entries: defaultdict[str, dict[str, Sample]] = defaultdict(dict)
    for sample in samples:
        entries[sample.cluster][sample.item] = sample
    names = {entry: f"{entry} #{hash_json(sorted(items))[:8]}" for entry, items in entries.items()}
    grid = Grid([replace(sample, item=names[sample.cluster]) for sample in samples])
    return grid.outcomes(
        grid.table(lambda cell: fmean(sample.correct or 0 for sample in cell)),
        floor=_floor([list(items.values()) for items in entries.values()]),
        classes=[sample.get("concept") for sample in grid.items],
    )


def _floor(entries: Sequence[Sequence[Sample]]) -> float:
    """The best of guessing, of one answer, and of one place in the context, with a guess where it lists none.

    A seesaw's context names only two of the four options, so there the first place is right half the time.
    """
    sizes = Counter(entry[0].get("concept") for entry in entries)
    weighted = [
        (sample, 1 / (len(sizes) * sizes[sample.get("concept")] * len(entry)))
        for entry in entries
        for sample in entry
    ]

    def shares(key: Callable[[Sample], str]) -> dict[str, float]:
        found: defaultdict[str, float] = defaultdict(float)
        for sample, weight in weighted:
            found[key(sample)] += weight
        return found

    places = shares(lambda sample: sample.get("position"))
    by_place = places.pop(NOWHERE, 0) * CHANCE + max(places.values(), default=0)
    return max(CHANCE, by_place, *shares(lambda sample: sample.get("gold")).values())


MACRO_ACCURACY = Metric(macro_accuracy)
