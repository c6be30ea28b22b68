"""One score for a whole group of tasks, on a scale from each task's floor (0) to a perfect score (1)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from grounded_bench_leaderboard.boards import Board, Standings
from grounded_bench_leaderboard.models import Model


@dataclass(frozen=True)
class Score:
    mean: float
    ci95: tuple[float, float]
    """The tasks' own intervals, added as independent errors."""
    worst: float
    """With each task's worst prompt."""


@dataclass(frozen=True)
class Overall:
    group: str
    reading: str
    tasks: Sequence[str]
    """Those that count: a task without a floor has no such scale."""
    scores: dict[Model, Score]


def overall_scores(standings: Standings) -> Iterator[Overall]:
    """Models share a column only if they are ranked on the very same boards."""
    for (group, tasks), replied in product(sorted(standings.groups.items()), (False, True)):
        open_to = [b for b in standings.boards if b.reading.replied == replied and not b.reading.blind]
        members: dict[tuple[Board, ...], list[Model]] = {}
        for model in standings.models:
            ran = {b.task: b for b in reversed(open_to) if (each := b.by_model.get(model)) and each.rank}
            if ran.keys() >= set(tasks):
                members.setdefault(tuple(ran[task] for task in sorted(tasks)), []).append(model)
        for boards, models in members.items():
            if scaled := [b for b in boards if b.higher_is_better and b.floor is not None and b.floor < 1]:
                reading = "; ".join(dict.fromkeys(str(board.reading) for board in boards))
                scored = ((model, _score(scaled, model)) for model in models)
                scores = dict(sorted(scored, key=lambda pair: -pair[1].mean))
                yield Overall(group, reading, [board.task for board in scaled], scores)


def _score(boards: Sequence[Board], model: Model) -> Score:
    rows = []
    for board in boards:
        result, floor = board.by_model[model].result, board.floor or 0
        worst = result.mean if result.worst is None else result.worst
        rows.append([(each - floor) / (1 - floor) for each in (result.mean, worst, *result.ci95)])
    mean, worst = (fmean(row[place] for row in rows) for place in (0, 1))
    below, above = (math.hypot(*(row[place] - row[0] for row in rows)) / len(rows) for place in (2, 3))
    return Score(mean, (mean - below, mean + above), worst)
