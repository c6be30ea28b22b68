"""Runs sorted into boards, each a ranking of like with like."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np

from grounded_bench import BenchError, Catalog, MetricSpec, Task, unknown
from grounded_bench.results import CONTROLS, Figure, Result, StoredRun, read_runs
from grounded_bench.stats import Outcomes, PairedDifferences, PromptSensitivity, prompt_sensitivity
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.comparability import NO_DIRECTION, Reading, reasons_against
from grounded_bench_leaderboard.models import Model, models_of
from grounded_bench_leaderboard.selection import (
    STORED_HEADLINE,
    SelectedRun,
    Selection,
    explained,
    other_figures_of,
    select,
    select_all,
)
from grounded_bench_leaderboard.verdicts import Verdicts, rank_text
from grounded_bench_leaderboard.words import task_titles

SUPERSEDED = "a newer run of this model is ranked"


@dataclass(frozen=True, eq=False)
class Entry:
    run: SelectedRun
    model: Model
    rank: tuple[int, int] | None
    """The best and the worst rank that it could hold."""
    reasons: Sequence[str]
    """Why it has no rank."""

    @property
    def result(self) -> Result:
        return self.run.result

    @property
    def faults(self) -> list[str]:
        """What keeps it from being the model's whole run of the current task."""
        return [reason for reason in self.reasons if reason != NO_DIRECTION]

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
    """One figure of the runs of one task whose answers were read in one way."""

    def __init__(
        self, runs: Sequence[SelectedRun], models: Mapping[StoredRun, Model], task: Task | None
    ) -> None:
        """`runs` are oldest first. Of a model's runs, the newest that can be ranked is."""
        self.task, self.reading = runs[0].task, Reading.of(runs[0])
        reasons = reasons_against(runs, task)
        newest = {models[run.stored]: run for run in runs if not reasons[run]}
        self._ranked_runs = sorted(
            newest.values(), key=lambda run: (-_merit(run.result), models[run.stored].label)
        )
        others = [run for run in reversed(runs) if newest.get(models[run.stored]) is not run]
        others.sort(key=lambda run: (reasons[run] != [NO_DIRECTION], -filled_cells(run.headline)))
        self.first = [*self._ranked_runs, *others][0]
        """The run that says what the figure is."""
        first = self.first.result
        self.metric, self.variant = first.metric, first.variant
        self.higher_is_better = first.higher_is_better is not False
        self.ranked = [
            Entry(run, models[run.stored], self.verdicts.ranks[row], ())
            for row, run in enumerate(self._ranked_runs)
        ]
        """Best first, which is also the order of `differences` and `verdicts`."""
        self.entries = self.ranked + [
            Entry(run, models[run.stored], None, reasons[run] or [SUPERSEDED]) for run in others
        ]
        """The ranked ones, and then the others, fullest and newest first."""
        metrics = metrics_of(task, self.entries)
        humans = {name: metric.human for name, metric in metrics.items() if metric.human is not None}
        humans = {} if self.first.selection.slices else humans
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
    def cells(self) -> dict[Model, Entry]:
        """Those same entries, but for any on an edition of the task that had another metric."""
        return {entry.model: entry for entry in self.shown if entry.result.metric == self.metric}

    @property
    def representative(self) -> list[Entry]:
        """The cells that are whole runs of the current task, or all of them if there is none."""
        return [entry for entry in self.cells.values() if not entry.faults] or list(self.cells.values())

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


def among_tasks(runs: Sequence[StoredRun], names: Sequence[str], catalog: Catalog) -> list[str]:
    """The tasks of these runs that `--tasks` names, in its order. All of them if it names none."""
    present, wanted = {run.task for run in runs}, list[str]()
    for name in names:
        if not (members := present.intersection(catalog.groups.get(name, [name]))):
            raise BenchError(f"Among these results: {unknown('task', name, present)}")
        wanted += sorted(members)
    return list(dict.fromkeys(wanted or sorted(present)))


class Standings:
    """Every board that some runs give, and the installed tasks."""

    def __init__(self, runs: Iterable[StoredRun], catalog: Catalog, tasks: Sequence[str] = ()) -> None:
        """With `tasks`, only the runs of those tasks and groups, and overall scores of only those groups."""
        runs = in_order(runs)
        self._order = among_tasks(runs, tasks, catalog)
        self._runs = [run for run in runs if run.task in self._order]
        groups = [name for name in tasks if name in catalog.groups]
        self.groups = {name: catalog.groups[name] for name in groups or catalog.groups}
        self._models, self.tasks = models_of(self._runs), dict[str, Task]()
        for name, file in sorted(catalog.tasks.items()):
            try:
                self.tasks[name] = Task(file)
            except BenchError:
                if name in self._order:  # A broken task matters only if it was run.
                    raise
        self.titles = task_titles(self._order, self.tasks)
        self.models = sorted(
            set(self._models.values()), key=lambda model: (model.label.casefold(), model.slug)
        )

    @classmethod
    def read(
        cls, paths: Iterable[Path], include_path: Iterable[str], tasks: Sequence[str] = ()
    ) -> "Standings":
        return cls(read_runs(paths), Catalog(include_path), tasks)

    @cached_property
    def groups_of_domains(self) -> dict[str, dict[str, list[str]]]:
        """The groups in which every task names its domain, with the tasks of each domain."""
        found: dict[str, dict[str, list[str]]] = {}
        for group, names in sorted(self.groups.items()):
            domains = {
                name: self.tasks[name].spec.domain if name in self.tasks else "" for name in sorted(names)
            }
            if all(domains.values()):
                found[group] = {
                    domain: [name for name in domains if domains[name] == domain]
                    for domain in sorted(set(domains.values()))
                }
        return found

    @cached_property
    def main_tasks(self) -> set[str]:
        """Those of the group with the most domains, among the groups of domains that have any result."""
        run = [own for group, own in self.groups_of_domains.items() if {*self.groups[group]} & {*self._order}]
        widest: Mapping[str, list[str]] = max(run, key=len, default={})
        return {name for names in widest.values() for name in names}

    @cached_property
    def boards(self) -> list[Board]:
        """Of the headlines."""
        return self._boards_of([select(run, STORED_HEADLINE) for run in self._runs])

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for board in self.boards for entry in board.entries]

    def selected(self, selections: Sequence[Selection]) -> tuple[list[Board], list[str]]:
        """The boards of these figures, and a line on what was left out for lack of one."""
        boards, left_out = list[Board](), list[str]()
        for selection in selections:
            runs, lacking = select_all(self._runs, selection)
            served = {run.task for run in runs}
            subjects = [
                (str(run.folder) if run.task in served else run.task, why) for run, why in lacking.items()
            ]
            lines = explained(subjects, briefly=bool(runs))
            if not runs:
                raise BenchError("\n  ".join(["None of these results has that figure.", *lines]))
            boards += self.boards if selection == STORED_HEADLINE else self._boards_of(runs)
            left_out += lines
        return boards, left_out

    def with_gains(self, boards: Sequence[Board]) -> list[Board]:
        """In the order of `--tasks`, each followed by its gain from seeing against the first control run."""
        found = []
        for board in sorted(boards, key=lambda board: (self._order.index(board.task), board.reading)):
            gains = [entry.run.gains() for entry in board.entries]
            control = next((name for name in CONTROLS if any(name in own for own in gains)), None)
            runs = [own[control] for own in gains if control in own]
            found += [board, *self._boards_of(sorted(runs, key=lambda run: self._runs.index(run.stored)))]
        return found

    @cached_property
    def other_figures(self) -> list[Board]:
        """Of every further metric and gain that a run has."""
        runs: dict[str, list[SelectedRun]] = {}
        for run in self._runs:
            for name in other_figures_of(run.result):
                runs.setdefault(name, []).append(select(run, Selection(name)))
        return [board for alike in runs.values() for board in self._boards_of(alike)]

    def _boards_of(self, runs: Sequence[SelectedRun]) -> list[Board]:
        alike: dict[tuple[str, Reading], list[SelectedRun]] = {}
        for run in runs:
            alike.setdefault((run.task, Reading.of(run)), []).append(run)
        return [Board(alike[key], self._models, self.tasks.get(key[0])) for key in sorted(alike)]
