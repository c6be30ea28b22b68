"""Arranging boards for the pages: the overview's tables, a plot's axis, and a task's breakdowns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from grounded_bench.stats import Estimate
from grounded_bench_leaderboard.boards import Board, Entry, Standings
from grounded_bench_leaderboard.models import Model

EVERYTHING = "all"
OTHER = "other tasks"
FEW = 16
"""Up to so many prompts each get a column of figures, and a dot of full size."""
MOST_WITH_ALL_PAIRS = 12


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
        Section(title, boards, list({entry.model: None for board in boards for entry in board.entries}))
        for title, boards in sorted(grouped.items(), key=lambda pair: (pair[0] == OTHER, pair[0]))
    ]


class Axis:
    """Round ticks around all that a board's plot shows."""

    def __init__(self, board: Board) -> None:
        values = [
            v for entry in board.entries for v in (*entry.result.ci95, *entry.result.by_prompt.values())
        ]
        values += [value for value in (board.floor, board.human) if value is not None]
        low, high = min(values), max(values)
        rough = max(high - low, abs(high) * 1e-6, 1e-6) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
        first = math.floor(low / step)
        self.ticks = [
            round(step * n, 9) + 0.0 for n in range(first, max(math.ceil(high / step), first + 1) + 1)
        ]

    def __call__(self, value: float) -> str:
        return f"{4 + 92 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}%"


def dot_lanes(values: Sequence[float]) -> list[float]:
    """A height from -1 to 1 for each dot. Many dots take five lanes in turn, so that neighbours part."""
    lanes = [0.0] * len(values)
    if len(values) > FEW:
        for turn, place in enumerate(sorted(range(len(values)), key=values.__getitem__)):
            lanes[place] = (0, -1, 0.5, -0.5, 1)[turn % 5]
    return lanes


def listed_pairs(count: int) -> list[tuple[int, int]]:
    """The pairs whose figures a page gives: all among a few models, and else each with the next."""
    return list(combinations(range(count), 2) if count <= MOST_WITH_ALL_PAIRS else pairwise(range(count)))


class HeatMap(NamedTuple):
    prompts: Mapping[str, str | Mapping[str, str]]
    """The headline's prompts and their texts, in the order of the columns."""
    means: Mapping[str, float]
    """Each prompt's mean over the models. Given only for many prompts, which are then in its order."""
    rows: list[tuple[Entry, list[tuple[float, int] | str]]]
    """For each prompt, its value and its shade from 0 (worst) to 100, or else why there is none."""
    is_estimated: bool
    outside: Mapping[str, str | Mapping[str, str]]
    """The prompts that were run and are not in the headline."""


def heat_map(board: Board) -> HeatMap:
    """Of the ranked runs, or else of the first run alone: only they are sure to share their prompts."""
    entries = board.ranked or board.entries[:1]
    texts, merged = entries[0].result.prompts, entries[0].result.merged_prompts
    in_headline = {name for entry in entries for name in entry.run.headline.prompts}
    names = [name for name in texts if name in in_headline]
    by_prompt: dict[str, list[float]] = {}
    for entry in entries:
        for name, value in entry.result.by_prompt.items():
            by_prompt.setdefault(name, []).append(value)
    sign = 1 if board.higher_is_better else -1
    means = {name: fmean(values) for name, values in by_prompt.items()} if len(names) > FEW else {}
    names.sort(key=lambda name: -sign * means[name] if name in means else math.inf)
    merits = [sign * value for values in by_prompt.values() for value in values]
    worst, best = min(merits, default=0), max(merits, default=0)
    numbers = {name: number for number, name in enumerate(names, 1)}

    def cell(entry: Entry, prompt: str) -> tuple[float, int] | str:
        if (value := entry.result.by_prompt.get(prompt)) is None:
            return f"as {twin}" if (twin := numbers.get(entry.result.merged_prompts.get(prompt, ""))) else ""
        return value, round(100 * (sign * value - worst) / (best - worst)) if best != worst else 50

    return HeatMap(
        prompts={name: texts[name] for name in names},
        means=means,
        rows=[(entry, [cell(entry, name) for name in names]) for entry in entries if entry.result.by_prompt],
        is_estimated=not all(entry.run.headline.is_complete for entry in entries),
        outside={name: text for name, text in texts.items() if name not in numbers and name not in merged},
    )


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
            name: figure for name, figure in result.metrics.items() if name != result.metric
        }
        found["By condition", False] = result.conditions if len(result.conditions) > 1 else {}
        found |= {(f"By {tag}", False): estimates for tag, estimates in result.slices.items()}
        for key, estimates in found.items():
            if estimates:
                tables.setdefault(key, []).append((entry, estimates))
    for (title, signed), rows in tables.items():
        yield Breakdown(
            title, list({name: None for _, estimates in rows for name in estimates}), rows, signed
        )
