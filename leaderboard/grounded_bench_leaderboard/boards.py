"""Runs sorted into boards, each a ranking of like with like."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from grounded_bench import BenchError, Catalog, MetricSpec, Task, unknown
from grounded_bench.results import Figure, Result, StoredRun, read_runs
from grounded_bench.run import arguments
from grounded_bench.stats import Stability, rank_ranges, stability
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.comparability import Reading, reasons_against
from grounded_bench_leaderboard.models import Model, models_of

SUPERSEDED = "a newer run of this model is ranked"


@dataclass(frozen=True, eq=False)
class Entry:
    run: StoredRun
    model: Model
    rank: tuple[int, int] | None
    """The best and the worst place that it could hold."""
    reasons: Sequence[str]
    """Why it has no rank."""

    @property
    def result(self) -> Result:
        return self.run.result

    @property
    def place(self) -> str:
        return "\N{EN DASH}".join(map(str, dict.fromkeys(self.rank))) if self.rank else "unranked"


@dataclass(frozen=True, eq=False)
class Board:
    task: str
    reading: Reading
    entries: Sequence[Entry]
    """The ranked ones, best first, and then the others, fullest and newest first."""
    humans: Mapping[str, float]
    """People's level on the headline, or else on each metric that has one."""

    @classmethod
    def of(cls, runs: Sequence[StoredRun], models: Mapping[StoredRun, Model], task: Task | None) -> "Board":
        """`runs` are of one task and reading, oldest first. A model's newest run that can be ranked is."""
        reasons = reasons_against(runs, task)
        newest = {models[run]: run for run in runs if not reasons[run]}
        ranked = sorted(newest.values(), key=lambda run: (-_merit(run.result), models[run].label))
        upwards = not ranked or bool(ranked[0].result.higher_is_better)
        ranks = rank_ranges([run.headline for run in ranked], upwards) if ranked else []
        others = [run for run in reversed(runs) if newest.get(models[run]) is not run]
        entries = [Entry(run, models[run], rank, ()) for run, rank in zip(ranked, ranks, strict=True)] + [
            Entry(run, models[run], None, reasons[run] or [SUPERSEDED])
            for run in sorted(others, key=lambda run: -run.headline.values.size)
        ]
        first = entries[0].result
        metrics = metrics_of(task, entries)
        humans = {name: each.human for name, each in metrics.items() if each.human is not None}
        humans = {first.metric: humans[first.metric]} if first.metric in humans else humans
        return cls(runs[0].task, Reading.of(runs[0]), entries, humans)

    @property
    def human(self) -> float | None:
        return self.humans.get(self.metric)

    @cached_property
    def ranked(self) -> list[Entry]:
        return [each for each in self.entries if each.rank]

    @cached_property
    def by_model(self) -> dict[Model, Entry]:
        """The entry that stands for each model."""
        return {each.model: each for each in reversed(self.entries)}

    @property
    def shown(self) -> list[Entry]:
        """Those same entries, in the board's order."""
        return [each for each in self.entries if self.by_model[each.model] is each]

    @property
    def metric(self) -> str:
        return self.entries[0].result.metric

    @property
    def higher_is_better(self) -> bool:
        return self.entries[0].result.higher_is_better is not False

    @cached_property
    def caveat(self) -> str:
        """Prompts that give a model the same text count once, so models may have different ones."""
        differ = len({tuple(each.result.by_prompt) for each in self.ranked}) > 1
        return "means are over each model's own prompts, and places over those that two share" * differ

    @cached_property
    def floor(self) -> float | None:
        """A partial run's floor holds for its own sample only, so it is not used."""
        floors = [each.result.floor for each in self.ranked if each.result.floor is not None]
        return median(floors) if floors else None

    @cached_property
    def stability(self) -> Stability | None:
        tables = [each.run.headline for each in self.ranked]
        return stability(tables, self.higher_is_better) if tables else None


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

    def __init__(self, runs: Iterable[StoredRun], catalog: Catalog) -> None:
        runs, self.groups = in_order(runs), catalog.groups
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
        self.boards = [Board.of(alike[key], models, self.tasks.get(key[0])) for key in sorted(alike)]
        self.entries = [each for board in self.boards for each in board.entries]
        self.models = sorted(set(models.values()), key=lambda model: (model.label.casefold(), model.slug))

    @classmethod
    def read(
        cls, paths: Iterable[Path], include_path: Iterable[str], tasks: str | None = None
    ) -> "Standings":
        runs, catalog = read_runs(paths), Catalog(include_path)
        if tasks is not None:
            present, wanted = {run.task for run in runs}, set[str]()
            for name in arguments.names(tasks, "tasks"):
                if not (members := present.intersection(catalog.groups.get(name, [name]))):
                    raise BenchError(f"Among these results: {unknown('task', name, present)}")
                wanted |= members
            runs = [run for run in runs if run.task in wanted]
        return cls(runs, catalog)
