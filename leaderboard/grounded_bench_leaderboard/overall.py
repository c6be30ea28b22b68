"""One score for a whole group of tasks: the mean over its domains of the mean over each domain's tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from grounded_bench import Task
from grounded_bench.results import StoredRun
from grounded_bench.stats import (
    Interval,
    PairedDifferences,
    PairedTests,
    Scores,
    clears_floor,
    domain_weights,
    overall_scores,
    overall_tests,
)
from grounded_bench_leaderboard.boards import Board, Standings
from grounded_bench_leaderboard.comparability import Reading
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.verdicts import Verdicts, rank_text


class GroupTask(NamedTuple):
    """A task of a group, with each model's run of it and its row in the task's paired differences."""

    task: Task | None
    runs: Sequence[StoredRun]
    differences: PairedDifferences
    rows: Sequence[int]

    @property
    def domain(self) -> str:
        return (self.task and self.task.spec.domain) or self.runs[0].task


class Score(NamedTuple):
    """On the scale from the floor (0) to a perfect score (1)."""

    mean: float
    ci95: Interval
    worst: float
    """With each task's worst prompt. A task whose prompts could not be told apart gives its mean."""
    best: float

    @property
    def at_floor(self) -> bool:
        return not clears_floor(self.ci95, 0, higher_is_better=True)


@dataclass(frozen=True)
class GroupEntry:
    model: Model
    score: Score
    by_domain: dict[str, Score]
    rank: tuple[int, int]
    warnings: Sequence[str]

    @property
    def at_floor(self) -> bool:
        return self.score.at_floor

    @property
    def rank_text(self) -> str:
        return rank_text(self.rank, self.at_floor)


def has_scale(run: StoredRun) -> bool:
    """Whether the headline runs upwards from a floor to 1."""
    floor = run.result.floor
    return (
        bool(run.result.higher_is_better) and run.headline.scale != "real" and floor is not None and floor < 1
    )


def reason_for_no_score(runs: Sequence[StoredRun]) -> str | None:
    """What keeps ranked runs that cover a group's tasks from giving its overall score."""
    if blind := [run.task for run in runs if run.result.is_blind]:
        return f"{blind[0]} was run without its pictures"
    if len({run.result.is_from_replies for run in runs}) > 1:
        return "some of its tasks were read from scores and some from parsed replies"
    if {run.task for run in runs} == {run.task for run in runs if not has_scale(run)}:
        return "none of its tasks runs from a floor to 1"
    return None


class GroupRanking:
    """The overall scores of some models on one group, in the order given, and the verdicts between them."""

    def __init__(self, group: str, models: Sequence[Model], tasks: Sequence[GroupTask]) -> None:
        counted = _counted(tasks)
        self.group, self.tasks = group, [task.runs[0].task for task in counted]
        self.reading = "; ".join(dict.fromkeys(str(Reading.of(task.runs[0])) for task in tasks))
        self.uncounted = [task.runs[0].task for task in tasks if task.runs[0].task not in self.tasks]
        members = {
            domain: [task for task in counted if task.domain == domain]
            for domain in sorted({task.domain for task in counted})
        }
        self.domains = {domain: [task.runs[0].task for task in own] for domain, own in members.items()}
        scores = pooled_scores(counted)
        by_domain = {domain: pooled_scores(own) for domain, own in members.items()}
        self.verdicts = Verdicts(pooled_tests(counted), [score.at_floor for score in scores])
        self.ranked = [
            GroupEntry(
                model=model,
                score=scores[row],
                by_domain={domain: own[row] for domain, own in by_domain.items()},
                rank=self.verdicts.ranks[row],
                warnings=[
                    f"on {task.runs[row].task}: {warning}"
                    for task in counted
                    for warning in task.runs[row].result.warnings
                ],
            )
            for row, model in enumerate(models)
        ]


def _counted(tasks: Sequence[GroupTask]) -> list[GroupTask]:
    return [task for task in tasks if all(map(has_scale, task.runs))]


def _floors(tasks: Sequence[GroupTask]) -> np.ndarray:
    """Each run's own, so that no score depends on which other models there are."""
    return np.array([[run.result.floor for run in task.runs] for task in tasks], dtype=float)


def pooled_scores(tasks: Sequence[GroupTask]) -> list[Score]:
    """Each model's mean over the domains of these tasks, all of which run from a floor to 1."""
    results = [[run.result for run in task.runs] for task in tasks]
    figures = np.array([[(r.mean, *r.ci95, r.worst, r.best) for r in own] for own in results], dtype=float)
    figures = np.where(np.isnan(figures), figures[..., :1], figures)
    means, lows, highs, *extremes = np.moveaxis(figures, 2, 0)
    floors, weights = _floors(tasks), domain_weights([task.domain for task in tasks])
    pooled = [
        *overall_scores(Scores(means, lows, highs), floors, weights),
        *(overall_scores(Scores(each, each, each), floors, weights).means for each in extremes),
    ]
    return [
        Score(mean, (low, high), *ends) for mean, low, high, *ends in np.transpose(pooled).round(12).tolist()
    ]


def pooled_tests(tasks: Sequence[GroupTask]) -> PairedTests:
    """The paired differences between those same scores."""
    differences, rows = [task.differences for task in tasks], [task.rows for task in tasks]
    return overall_tests(differences, rows, _floors(tasks), domain_weights([task.domain for task in tasks]))


def group_rankings(standings: Standings) -> list[GroupRanking]:
    """The group that spans the most domains comes first, and each has its best model first."""

    def breadth(ranking: GroupRanking) -> tuple[int, int, int]:
        named = [domain for domain, tasks in ranking.domains.items() if tasks != [domain]]
        return len(named), len(ranking.tasks), len(ranking.ranked)

    return sorted(_rankings(standings), key=breadth, reverse=True)


def _rankings(standings: Standings) -> Iterator[GroupRanking]:
    """Models share a ranking only if they are ranked on the very same boards, and the same tasks count."""
    for (group, names), replied in product(sorted(standings.groups.items()), (False, True)):
        boards = [board for board in standings.boards if board.reading.replied == replied]
        alike: dict[tuple[tuple[Board, bool], ...], list[Model]] = {}
        for model in standings.models:
            ran = {board.task: board for board in reversed(boards) if model in board.rows}
            if ran.keys() >= set(names):
                runs = {ran[name]: ran[name].by_model[model].run for name in sorted(names)}
                if not reason_for_no_score(list(runs.values())):
                    key = tuple((board, has_scale(run)) for board, run in runs.items())
                    alike.setdefault(key, []).append(model)
        for key, models in alike.items():
            own = [board for board, _ in key]
            counted = _counted(group_tasks(standings, own, models))
            scores = dict(zip(models, pooled_scores(counted), strict=True))
            ordered = sorted(models, key=lambda model: -scores[model].mean)
            yield GroupRanking(group, ordered, group_tasks(standings, own, ordered))


def group_tasks(standings: Standings, boards: Sequence[Board], models: Sequence[Model]) -> list[GroupTask]:
    return [
        GroupTask(
            standings.tasks.get(board.task),
            [board.by_model[model].run for model in models],
            board.differences,
            [board.rows[model] for model in models],
        )
        for board in boards
    ]
