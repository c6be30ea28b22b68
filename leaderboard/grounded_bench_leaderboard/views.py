"""Arranging boards for the pages: the overview's tables, a plot's axis, and a task's breakdowns."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grounded_bench.stats import Estimate
from grounded_bench_leaderboard.boards import Board, Entry, Standings
from grounded_bench_leaderboard.models import Model

EVERYTHING = "all"
OTHER = "other tasks"


class Section(NamedTuple):
    title: str
    boards: list[Board]
    models: list[Model]
    """In the order of the first board, then of the second, and so on."""


def sections(standings: Standings) -> list[Section]:
    """Each task goes under its first group. Within one, the fullest boards come first."""
    grouped: dict[str, list[Board]] = {}
    for board in sorted(standings.boards, key=lambda board: -len(board.ranked)):
        groups = task.spec.groups if (task := standings.tasks.get(board.task)) else []
        grouped.setdefault(next((name for name in groups if name != EVERYTHING), OTHER), []).append(board)
    return [
        Section(title, boards, list({each.model: None for board in boards for each in board.entries}))
        for title, boards in sorted(grouped.items(), key=lambda pair: (pair[0] == OTHER, pair[0]))
    ]


class Axis:
    """Round ticks around all that a board's plot shows."""

    def __init__(self, board: Board) -> None:
        values = [v for each in board.entries for v in (*each.result.ci95, *each.result.by_prompt.values())]
        values += [value for value in (board.floor, board.human) if value is not None]
        low, high = min(values), max(values)
        rough = max(high - low, abs(high) * 1e-6, 1e-6) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * each for each in (1, 2, 5, 10, 20) if unit * each >= rough)
        first = math.floor(low / step)
        self.ticks = [
            round(step * n, 9) + 0.0 for n in range(first, max(math.ceil(high / step), first + 1) + 1)
        ]

    def __call__(self, value: float) -> str:
        return f"{4 + 92 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}%"


class HeatMap(NamedTuple):
    prompts: Mapping[str, str | Mapping[str, str]]
    rows: list[tuple[Entry, list[tuple[float, float] | str]]]
    """For each prompt, its value and its shade from 0 (worst) to 1, or else why there is none."""


def heat_map(board: Board) -> HeatMap:
    """Of the ranked runs, or else of the first run alone: only they are sure to share their prompts."""
    entries = board.ranked or board.entries[:1]
    prompts = {
        name: text
        for name, text in entries[0].result.prompts.items()
        if any(name in each.result.by_prompt for each in entries)
    }
    values = [value for each in entries for value in each.result.by_prompt.values()]
    worst, best = min(values, default=0), max(values, default=0)
    if not board.higher_is_better:
        worst, best = best, worst
    numbers = {name: number for number, name in enumerate(prompts, 1)}

    def cell(entry: Entry, prompt: str) -> tuple[float, float] | str:
        if (value := entry.result.by_prompt.get(prompt)) is None:
            return f"as {twin}" if (twin := numbers.get(entry.result.merged_prompts.get(prompt, ""))) else ""
        return value, (value - worst) / (best - worst) if best != worst else 0.5

    return HeatMap(prompts, [(entry, [cell(entry, prompt) for prompt in prompts]) for entry in entries])


class Breakdown(NamedTuple):
    title: str
    columns: list[str]
    rows: list[tuple[Entry, Mapping[str, Estimate]]]
    signed: bool = False


def breakdowns(board: Board) -> Iterator[Breakdown]:
    """The gains, other metrics, conditions and slices of the run that stands for each model."""
    tables: dict[tuple[str, bool], list[tuple[Entry, Mapping[str, Estimate]]]] = {}
    for entry in board.shown:
        result = entry.result
        found: dict[tuple[str, bool], Mapping[str, Estimate]] = {}
        for metric, gains in result.gains.items():
            title = f"{next(iter(gains.values())).description.capitalize()} ({metric})" if gains else ""
            found[title, True] = {f"against {control}": gain for control, gain in gains.items()}
        found["Other metrics", False] = {
            name: each for name, each in result.metrics.items() if name != result.metric
        }
        found["By condition", False] = result.conditions if len(result.conditions) > 1 else {}
        found |= {(f"By {tag}", False): estimates for tag, estimates in result.slices.items()}
        for key, estimates in found.items():
            if estimates:
                tables.setdefault(key, []).append((entry, estimates))
    for (title, signed), rows in tables.items():
        yield Breakdown(title, list({name: None for _, each in rows for name in each}), rows, signed)
