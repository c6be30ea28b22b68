"""What the results say of seeing, wording, size and bias. The site's method page gives the rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from grounded_bench.results import CONTROLS, PICTURES
from grounded_bench.stats import ALPHA, Interval, holm
from grounded_bench_leaderboard.boards import Board, Entry, Standings
from grounded_bench_leaderboard.comparing import Comparison
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.overall import Score, group_tasks, has_scale, pooled_scores, pooled_tests
from grounded_bench_leaderboard.words import capitalised, counted, in_words

CALIBRATED = "calibrated"
ANSWERS = {
    "better": "Yes, where it was tested.",
    "better unclear": "In some cases.",
    "better worse": "It cuts both ways.",
    "better unclear worse": "It cuts both ways.",
    "unclear": "Not clearly.",
    "unclear worse": "No, and it can hurt.",
    "worse": "No, it hurt where it was tested.",
}
"""By the outcomes that a finding's rows have, in alphabetical order."""
ANSWERS_ON_BIAS = {
    **dict.fromkeys(
        ["hidden", "absent hidden", "hidden shown", "absent hidden shown"], "Bias hides some knowledge."
    ),
    **dict.fromkeys(["shown", "absent shown"], "No hidden knowledge shows."),
    "absent": "No knowledge shows, hidden or not.",
}
_SIZE = re.compile(
    r"(?i)(?<![a-z\d.])(\d+(\.\d+)?[kmbt]|tiny|mini|small|base|medium|large|x{1,2}l(arge)?)(?![a-z\d])"
)


class Contrast(NamedTuple):
    """A paired difference, where more is better."""

    models: tuple[Model, ...]
    subject: str
    detail: str
    difference: float
    ci95: Interval
    p_value: float
    task: str | None = None
    outcome: str = "unclear"
    """`better` or `worse` if it holds after Holm's correction over its finding."""


def judged(contrasts: Iterable[Contrast]) -> list[Contrast]:
    rows = [row for row in contrasts if not np.isnan(row.difference)]
    corrected = holm(np.array([row.p_value for row in rows]))
    return [
        row._replace(outcome="better" if row.difference > 0 else "worse") if p_value < ALPHA else row
        for row, p_value in zip(rows, corrected, strict=True)
    ]


def gains_from_seeing(standings: Standings) -> list[Contrast]:
    """Each ranked run against its first control."""
    rows = []
    for board in standings.boards:
        for entry in board.ranked:
            gains = entry.run.gains()
            control = next((name for name in CONTROLS if name in gains), None)
            if control and (result := gains[control].result).higher_is_better:
                detail = f"{standings.titles[board.task]}, against {control}"
                figures = (result.mean, result.ci95, gains[control].headline.p_value())
                rows.append(Contrast((entry.model,), entry.model.short, detail, *figures, board.task))
    return judged(sorted(rows, key=lambda row: row.subject.casefold()))


def _ranking_all(boards: Iterable[Board], models: Sequence[Model]) -> list[Board]:
    """A board for each task that ranks all these models and runs from a floor to 1."""
    found: dict[str, Board] = {}
    for board in boards:
        if not board.reading.blind and all(
            model in board.rows and has_scale(board.by_model[model].run) for model in models
        ):
            found.setdefault(board.task, board)
    return list(found.values())


def _main(standings: Standings, boards: Sequence[Board]) -> tuple[Board, ...]:
    """Those of the main group, if there are any: the other tasks include controls and copies of them."""
    return tuple([board for board in boards if board.task in standings.main_tasks] or boards)


def gains_from_training(standings: Standings, bases: Sequence[Comparison]) -> list[Contrast]:
    """Each model that sees, less the one that it was built on, in each domain of text."""
    rows = []
    for pair in (comparison.models for comparison in bases):
        boards = _ranking_all(standings.boards, pair)
        of_text = [board for board in boards if PICTURES not in board.first.result.provenance.data_sha256]
        tasks = group_tasks(standings, _main(standings, of_text), pair)
        for domain in sorted({task.domain for task in tasks}):
            own = [task for task in tasks if task.domain == domain]
            difference, low, high, p_value = (float(part[0, 1]) for part in pooled_tests(own))
            title = standings.titles.get(domain) or capitalised(in_words(domain))
            subject = f"{title}, {counted(len(own), 'task')}"
            detail = f"{pair[0].short} less {pair[1].short}"
            rows.append(Contrast(pair, subject, detail, difference, (low, high), p_value))
    return judged(rows)


def gains_from_size(standings: Standings) -> list[Contrast]:
    """Each model less the smallest of its series. Pairs that share the same tasks are tested together."""
    alike: dict[tuple[Board, ...], list[tuple[Model, Model]]] = {}
    for pair in (pairs := list(_larger_and_smallest(standings.models))):
        if boards := _main(standings, _ranking_all(standings.boards, pair)):
            alike.setdefault(boards, []).append(pair)
    rows = {}
    for boards, own in alike.items():
        models = list({model: None for pair in own for model in pair})
        tests = pooled_tests(group_tasks(standings, boards, models))
        for pair in own:
            place = models.index(pair[0]), models.index(pair[1])
            difference, low, high, p_value = (float(part[place]) for part in tests)
            detail = f"less {pair[1].short}, on {counted(len(boards), 'task')}"
            rows[pair] = Contrast(pair, pair[0].short, detail, difference, (low, high), p_value)
    return judged(rows[pair] for pair in pairs if pair in rows)


def _larger_and_smallest(models: Sequence[Model]) -> Iterator[tuple[Model, Model]]:
    """A series is of one type and the same options, and its names differ only in the size that they give."""
    series: dict[tuple[object, ...], list[Model]] = {}
    for model in models:
        if model.parameters:
            words = tuple(re.findall(r"[^\W_]+", _SIZE.sub("", model.source).casefold()))
            series.setdefault((words, model.family, model.short.partition(" (")[2]), []).append(model)
    for members in series.values():
        smallest, *others = sorted(members, key=lambda model: model.parameters or 0)
        yield from ((model, smallest) for model in others if model.parameters != smallest.parameters)


class Spread(NamedTuple):
    model: Model
    score: Score
    tasks: int
    outcome: str = "described"

    @property
    def gap(self) -> float:
        return _gap(self.score)


class Wording(NamedTuple):
    spreads: Sequence[Spread]
    """The models with the most tasks come first, and then the best."""
    by_task: Mapping[str, float]
    """The median model's gap on each task, the widest first."""

    @property
    def median(self) -> float:
        return median(row.gap for row in self.spreads)


def wording(standings: Standings) -> Wording:
    """Each model's score with the worst and with the best prompt of each task."""
    worded = {
        model: [
            board for board in _ranking_all(standings.boards, [model]) if _has_spread(board.by_model[model])
        ]
        for model in standings.models
    }
    pooled = set(_main(standings, [board for own in worded.values() for board in own]))
    alike: dict[tuple[Board, ...], list[Model]] = {}
    for model, own in worded.items():
        alike.setdefault(tuple(filter(pooled.__contains__, own)), []).append(model)
    spreads, gaps = list[Spread](), dict[str, list[float]]()
    for boards, models in alike.items():
        if tasks := group_tasks(standings, boards, models):
            spreads += map(Spread, models, pooled_scores(tasks), [len(tasks)] * len(models))
        for board, task in zip(boards, tasks, strict=True):
            gaps.setdefault(board.task, []).extend(map(_gap, pooled_scores([task])))
    by_task = sorted(((name, median(own)) for name, own in gaps.items()), key=lambda pair: -pair[1])
    return Wording(sorted(spreads, key=lambda row: (-row.tasks, -row.score.mean)), dict(by_task))


def _gap(score: Score) -> float:
    return score.best - score.worst


def _has_spread(entry: Entry) -> bool:
    return entry.result.variant == "prompt" and entry.result.n_prompts > 1


class Knowledge(NamedTuple):
    board: Board
    models: Mapping[str, Sequence[Model]]
    """`shown` clears the floor as it stands, `hidden` only once calibrated, and `absent` neither way."""


def bias(standings: Standings) -> list[Knowledge]:
    """Many results are searched for hidden knowledge, so those tests get Holm's correction."""
    entries = [
        (board, entry)
        for board in standings.boards
        for entry in (() if board.reading.blind else board.ranked)
        if entry.result.floor is not None and entry.result.metric != CALIBRATED
        if (figure := entry.result.metrics.get(CALIBRATED)) and figure.floor is not None
    ]
    searched = [entry for _, entry in entries if entry.at_floor]
    corrected = holm(np.array([_p_once_calibrated(entry) for entry in searched]))
    outcomes = {e: "hidden" if p < ALPHA else "absent" for e, p in zip(searched, corrected, strict=True)}
    found: dict[Board, dict[str, list[Model]]] = {}
    for board, entry in entries:
        own = found.setdefault(board, {"shown": [], "hidden": [], "absent": []})
        own[outcomes.get(entry, "shown")].append(entry.model)
    return sorted(map(Knowledge, found, found.values()), key=lambda row: -len(row.models["hidden"]))


def _p_once_calibrated(entry: Entry) -> float:
    if not entry.result.metrics[CALIBRATED].clears_floor:
        return 1
    table = entry.run.outcomes["metrics", CALIBRATED]
    return replace(table, values=table.values - (table.floor or 0), floor=None).p_value()


def tally(rows: Sequence[Contrast | Spread | Knowledge]) -> Counter[str]:
    counts = Counter[str]()
    for row in rows:
        counts.update(
            {k: len(own) for k, own in row.models.items()} if isinstance(row, Knowledge) else [row.outcome]
        )
    return counts
