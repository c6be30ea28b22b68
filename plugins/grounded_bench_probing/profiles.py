"""A stored probe result as estimates by position and layer."""

import csv
import io
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from grounded_bench import BenchError, Sample
from grounded_bench.results import DEFAULT_CONDITION, StoredRun, read_sampled, runs_with_samples
from grounded_bench.stats import Estimate
from grounded_bench.utils import never_a_formula
from grounded_bench_probing.accuracy import probe_accuracy


@dataclass(frozen=True)
class Profile:
    """The probes of one set of items in one result."""

    run: StoredRun
    name: str
    condition: str
    positions: Sequence[str]
    layer: int
    """The one that the result's figures are from."""
    by_layer: dict[int, dict[str, Estimate]]
    shuffled: dict[str, Estimate]

    @property
    def title(self) -> str:
        condition = self.condition * (self.condition != DEFAULT_CONDITION)
        return ", ".join(filter(None, [self.name.replace("_", " "), condition]))


def read_profiles(
    paths: Sequence[Path], tasks: Collection[str] | None, warn: Callable[[str], None]
) -> list[Profile]:
    runs = (run for run in runs_with_samples(paths, tasks, warn) if run.result.method == "hidden_states")
    if not (profiles := [profile for run in runs for profile in _profiles_of(run)]):
        raise BenchError("These folders hold no result of a probe task, such as number_probe.")
    return profiles


def _profiles_of(run: StoredRun) -> Iterator[Profile]:
    sets: dict[tuple[str, str], list[Sample]] = {}
    for sample in read_sampled(run).samples:
        if sample.extra and "shuffled_label" in sample.extra:
            sets.setdefault((sample.extra["set"], sample.condition), []).append(sample)
    for (name, condition), samples in sets.items():
        extras = [sample.extra or {} for sample in samples]
        positions = _in_order({tuple(extra["right"]) for extra in extras})
        by_layer = {layer: _estimates(samples, positions, layer=layer) for layer in extras[0]["layers"]}
        shuffled = _estimates(samples, positions, shuffled=True)
        yield Profile(run, name, condition, positions, extras[0]["layer"], by_layer, shuffled)


def _in_order(sentences: set[tuple[str, ...]]) -> list[str]:
    """All the positions, given those that each sentence has."""
    order = TopologicalSorter[str]({name: () for names in sorted(sentences) for name in names})
    for names in sorted(sentences):
        for earlier, later in pairwise(names):
            order.add(later, earlier)
    return list(order.static_order())


def _estimates(samples: Sequence[Sample], positions: Sequence[str], **options: Any) -> dict[str, Estimate]:
    """With the intervals that the same figures would have as a task's metrics."""
    dyads, found = {sample.item: (sample.extra or {})["dyad"] for sample in samples}, {}
    for position in positions:
        if outcomes := probe_accuracy(samples, positions=[position], **options):
            if objects := [name for item in outcomes.items for name in dyads[item]]:
                outcomes = replace(outcomes, dyads=np.unique(objects, return_inverse=True)[1].reshape(-1, 2))
            found[position] = outcomes.estimate()
    return found


def as_csv(profiles: Sequence[Profile]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    names = ["model", "task", "set", "condition", "position", "labels"]
    writer.writerow([*names, "layer", "n_items", "accuracy", "low", "high", "floor"])
    for profile in profiles:
        result = profile.run.result
        lines = [("true", layer, estimates) for layer, estimates in profile.by_layer.items()]
        for labels, layer, estimates in [*lines, ("shuffled", profile.layer, profile.shuffled)]:
            for position, each in estimates.items():
                words = (result.model, result.task, profile.name, profile.condition, position, labels)
                writer.writerow(
                    [*map(never_a_formula, words), layer, each.n_items, each.mean, *each.ci95, each.floor]
                )
    return text.getvalue().encode()
