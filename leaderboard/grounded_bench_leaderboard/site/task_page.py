"""What a task's page shows of one board: the figures to compare it with, its prompts and its slices."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from grounded_bench import Task
from grounded_bench.results import Result
from grounded_bench.stats import Estimate
from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.lanes import FEW
from grounded_bench_leaderboard.models import Model, slug_of
from grounded_bench_leaderboard.selection import HEADLINE
from grounded_bench_leaderboard.site.charts import Axis
from grounded_bench_leaderboard.words import capitalised, in_words

MOST_WITH_ALL_PAIRS = 12


class View(NamedTuple):
    """One figure that the reader can switch to, with a board for each way of reading answers."""

    key: str
    title: str
    description: str
    human: float | None
    published: Mapping[str, Mapping[str, float]]
    boards: Sequence[Board]

    def axis(self, board: Board) -> Axis:
        results = [entry.result for entry in board.entries]
        return Axis(
            [board.floor, self.human, *(value for _, _, value in self.quoted)]
            + [value for result in results for value in (*result.ci95, result.min, result.max)]
        )

    @property
    def quoted(self) -> list[tuple[str, str, float]]:
        """Each published figure's model, source and value, the highest first."""
        found = [
            (name, source, value) for source, own in self.published.items() for name, value in own.items()
        ]
        return sorted(found, key=lambda figure: -figure[2])

    @property
    def dots(self) -> dict[str, float]:
        return {f"{name} ({source})": value for name, source, value in self.quoted}

    def quoted_for(self, model: Model) -> list[float]:
        """Those whose source names this very model."""
        names = {model.source.casefold(), model.source.rpartition("/")[2].casefold()}
        return [value for name, _, value in self.quoted if name.casefold() in names]


def views(task: Task | None, headlines: Sequence[Board], others: Sequence[Board]) -> list[View]:
    """The headline comes first. The installed task's word on a metric goes before a result's."""
    grouped = {HEADLINE: list(headlines)} if headlines else {}
    for board in others:
        key = slug_of(board.metric, "a further metric" if board.metric == HEADLINE else None)
        grouped.setdefault(key, []).append(board)
    found = []
    for key, boards in grouped.items():
        first = boards[0].first
        about = (task and task.metrics.get(boards[0].metric)) or first.result
        description = "" if first.is_gain else about.description
        found.append(View(key, capitalised(first.words), description, about.human, about.published, boards))
    return found


def sees_no_prompt(result: Result) -> bool:
    """A dual encoder is given the caption alone, and its score is stored under the task's first prompt."""
    all_alike = len(result.prompts) > 1 and len(result.merged_prompts) == len(result.prompts) - 1
    return all_alike or result.method == "caption_against_opposite"


def extent(figures: Iterable[str]) -> str:
    """The lowest and the highest of some figures, as they are written."""
    ordered = sorted(figures, key=float)
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def listed_pairs(count: int) -> list[tuple[int, int]]:
    """The pairs whose figures a page gives: all among a few models, and else each with the next."""
    return list(combinations(range(count), 2) if count <= MOST_WITH_ALL_PAIRS else pairwise(range(count)))


class Prompt(NamedTuple):
    name: str
    text: str | Mapping[str, str]
    scores: Mapping[Model, float]

    @property
    def mean(self) -> float | None:
        return fmean(self.scores.values()) if self.scores else None

    @property
    def dots(self) -> dict[str, float]:
        return {model.short: score for model, score in self.scores.items()}


class Prompts(NamedTuple):
    entries: Sequence[Entry]
    """Those that have a score under each prompt."""
    inside: Sequence[Prompt]
    """The headline's. A bank runs from its best prompt to its worst."""
    outside: Sequence[Prompt]
    axis: Axis

    def shade(self, score: float, higher_is_better: bool) -> int:
        """From 0 at the axis's worse end to 100 at the other."""
        share = (score - self.axis.ticks[0]) / (self.axis.ticks[-1] - self.axis.ticks[0])
        return round(100 * (share if higher_is_better else 1 - share))


def prompts_of(board: Board) -> Prompts | None:
    """Of the ranked runs, or else of the first run alone: only they are sure to share their prompts."""
    if not (entries := [e for e in board.ranked or board.entries[:1] if not sees_no_prompt(e.result)]):
        return None
    first, scores = entries[0].result, dict[str, dict[Model, float]]()
    for entry in entries:
        for name, value in entry.result.by_prompt.items():
            scores.setdefault(name, {})[entry.model] = value
    in_headline = {name for entry in entries for name in entry.run.headline.prompts}
    found = [Prompt(name, text, scores.get(name, {})) for name, text in first.prompts.items()]
    inside = [prompt for prompt in found if prompt.name in in_headline]
    if len(inside) > FEW:
        sign = -1 if board.higher_is_better else 1
        inside.sort(key=lambda prompt: math.inf if (mean := prompt.mean) is None else sign * mean)
    return Prompts(
        entries=[entry for entry in entries if entry.result.by_prompt],
        inside=inside,
        outside=[p for p in found if p.name not in in_headline and p.name not in first.merged_prompts],
        axis=Axis([board.floor, *(value for own in scores.values() for value in own.values())]),
    )


class Breakdown(NamedTuple):
    tag: str
    items: Mapping[str, int]
    """For each column, how many items its first figure rests on."""
    rows: list[tuple[Entry, Mapping[str, Estimate]]]


def breakdowns(board: Board) -> Iterator[Breakdown]:
    """The headline under each condition and on each slice, in the run that stands for each model."""
    tables: dict[str, list[tuple[Entry, Mapping[str, Estimate]]]] = {}
    for entry in board.cells.values():
        result = entry.result
        conditions = {"condition": result.conditions} if len(result.conditions) > 1 else {}
        for tag, own in (conditions | result.slices).items():
            if own:
                tables.setdefault(tag, []).append((entry, own))
    for tag, rows in tables.items():
        items: dict[str, int] = {}
        for _, estimates in rows:
            items |= {name: each.n_items for name, each in estimates.items() if name not in items}
        yield Breakdown(in_words(tag), items, rows)
