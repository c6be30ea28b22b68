"""Runs sorted into boards, each a ranking of like with like."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np

from grounded_bench import BenchError, Catalog, MetricSpec, Task, unknown
from grounded_bench.results import Figure, Result, StoredRun, read_runs
from grounded_bench.stats import Outcomes, PairedDifferences, PromptSensitivity, prompt_sensitivity
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.comparability import Reading, reasons_against
from grounded_bench_leaderboard.models import Model, models_of
from grounded_bench_leaderboard.verdicts import Verdicts, rank_text

SUPERSEDED = "a newer run of this model is ranked"


@dataclass(frozen=True, eq=False)
class Entry:
    run: StoredRun
    model: Model
    rank: tuple[int, int] | None
    """The best and the worst rank that it could hold."""
    reasons: Sequence[str]
    """Why it has no rank."""

    @property
    def result(self) -> Result:
        return self.run.result

    @property
    def at_floor(self) -> bool:
        return self.result.at_floor

    @property
    def warnings(self) -> Sequence[str]:
        return self.result.warnings

    @property
    def rank_text(self) -> str:
        return rank_text(self.rank, self.at_floor)


class Board:
    """The runs of one task whose answers were read in one way."""

    def __init__(
        self, runs: Sequence[StoredRun], models: Mapping[StoredRun, Model], task: Task | None
    ) -> None:
        """`runs` are oldest first. Of a model's runs, the newest that can be ranked is."""
        self.task, self.reading = runs[0].task, Reading.of(runs[0])
        reasons = reasons_against(runs, task)
        newest = {models[run]: run for run in runs if not reasons[run]}
        self._ranked_runs = sorted(newest.values(), key=lambda run: (-_merit(run.result), models[run].label))
        others = [run for run in reversed(runs) if newest.get(models[run]) is not run]
        others.sort(key=lambda run: -filled_cells(run.headline))
        first = [*self._ranked_runs, *others][0].result
        self.metric, self.variant = first.metric, first.variant
        self.higher_is_better = first.higher_is_better is not False
        self.ranked = [
            Entry(run, models[run], self.verdicts.ranks[row], ()) for row, run in enumerate(self._ranked_runs)
        ]
        """Best first, which is also the order of `differences` and `verdicts`."""
        self.entries = self.ranked + [
            Entry(run, models[run], None, reasons[run] or [SUPERSEDED]) for run in others
        ]
        """The ranked ones, and then the others, fullest and newest first."""
        metrics = metrics_of(task, self.entries)
        humans = {name: metric.human for name, metric in metrics.items() if metric.human is not None}
        self.humans = {self.metric: humans[self.metric]} if self.metric in humans else humans
        """People's level on the headline, or else on each metric that has one."""

    @cached_property
    def differences(self) -> PairedDifferences:
        return PairedDifferences([run.headline for run in self._ranked_runs])

    @cached_property
    def verdicts(self) -> Verdicts:
        at_floor = [run.result.at_floor for run in self._ranked_runs]
        return Verdicts(self.differences.tests(), at_floor, self.higher_is_better)

    @cached_property
    def rows(self) -> dict[Model, int]:
        """Where each ranked model stands in `ranked`."""
        return {entry.model: row for row, entry in enumerate(self.ranked)}

    @property
    def human(self) -> float | None:
        return self.humans.get(self.metric)

    @cached_property
    def by_model(self) -> dict[Model, Entry]:
        """The entry that stands for each model."""
        return {entry.model: entry for entry in reversed(self.entries)}

    @property
    def shown(self) -> list[Entry]:
        """Those same entries, in the board's order."""
        return [entry for entry in self.entries if self.by_model[entry.model] is entry]

    @cached_property
    def caveat(self) -> str:
        """Prompts that give a model the same text count once, so models may have different ones."""
        differ = len({tuple(run.headline.prompts) for run in self._ranked_runs}) > 1
        return (
            f"means are over each model's own {self.variant}s, and tests over those that two share" * differ
        )

    @cached_property
    def floor(self) -> float | None:
        """A partial run's floor holds for its own sample only, so it is not used."""
        floors = [entry.result.floor for entry in self.ranked if entry.result.floor is not None]
        return median(floors) if floors else None

    @cached_property
    def sensitivity(self) -> PromptSensitivity | None:
        return prompt_sensitivity([run.headline for run in self._ranked_runs], self.higher_is_better)


def filled_cells(table: Outcomes) -> int:
    return int(np.count_nonzero(~np.isnan(table.values)))


def metrics_of(task: Task | None, entries: Sequence[Entry]) -> Mapping[str, MetricSpec | Figure]:
    """Descriptions, human levels and published figures: the installed task's word goes before a result's."""
    return task.metrics if task else entries[0].result.metrics


def _merit(result: Result) -> float:
    return result.mean if result.higher_is_better else -result.mean


def in_order(runs: Iterable[StoredRun]) -> list[StoredRun]:
    """Oldest first, whatever their folders are called. Copies of one run count once."""
    distinct = {(run.result.provenance.created, hash_json(run.result.model_dump_json())): run for run in runs}
    return [distinct[key] for key in sorted(distinct)]


class Standings:
    """Every board that some runs give, and the installed tasks."""

    def __init__(self, runs: Iterable[StoredRun], catalog: Catalog, groups: Sequence[str] = ()) -> None:
        """Only `groups` get an overall score, if any are given."""
        runs, self.groups = in_order(runs), {name: catalog.groups[name] for name in groups or catalog.groups}
        models, self.tasks = models_of(runs), dict[str, Task]()
        alike: dict[tuple[str, Reading], list[StoredRun]] = {}
        for run in runs:
            alike.setdefault((run.task, Reading.of(run)), []).append(run)
        for name, file in sorted(catalog.tasks.items()):
            try:
                self.tasks[name] = Task(file)
            except BenchError:
                if any(task == name for task, _ in alike):  # A broken task matters only if it was run.
                    raise
        self.boards = [Board(alike[key], models, self.tasks.get(key[0])) for key in sorted(alike)]
        self.entries = [entry for board in self.boards for entry in board.entries]
        self.models = sorted(set(models.values()), key=lambda model: (model.label.casefold(), model.slug))

    @classmethod
    def read(
        cls, paths: Iterable[Path], include_path: Iterable[str], tasks: Sequence[str] = ()
    ) -> "Standings":
        """With `tasks`, only the runs of those tasks and groups."""
        runs, catalog = read_runs(paths), Catalog(include_path)
        present, wanted = {run.task for run in runs}, set[str]()
        for name in tasks:
            if not (members := present.intersection(catalog.groups.get(name, [name]))):
                raise BenchError(f"Among these results: {unknown('task', name, present)}")
            wanted |= members
        groups = [name for name in tasks if name in catalog.groups]
        return cls([run for run in runs if run.task in (wanted or present)], catalog, groups)
