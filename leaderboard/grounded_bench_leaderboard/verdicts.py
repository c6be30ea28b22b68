"""The one rule by which a model is called better than another, in every command and page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grounded_bench.stats import Interval, PairedTests, rank_ranges

AT_FLOOR = "not clearly above the floor"
RANKS_AND_VERDICTS = (
    "A verdict is the pair's own paired test. A rank range corrects for all of that model's comparisons, so "
    "two ranges that do not overlap imply a verdict, but two that overlap do not rule one out."
)


@dataclass(frozen=True)
class Verdict:
    """On the first model less the second."""

    difference: float
    ci95: Interval
    p_value: float
    leader: int | None
    """Which of the two is significantly ahead."""
    is_win: bool
    at_floor: tuple[bool, bool]
    is_directed: bool = True
    """False for a metric with no better or worse. Its `leader` is the higher of the two, and wins nothing."""

    @property
    def is_compared(self) -> bool:
        return not math.isnan(self.difference)

    def sentence(self, labels: Sequence[str]) -> str:
        if self.leader is None:
            return "no clear difference" if self.is_compared else "not compared"
        leader = labels[self.leader]
        if not self.is_directed:
            return f"{leader} is higher, which is neither better nor worse"
        return f"{leader} is better" if self.is_win else f"no win, since {leader} is ahead but {AT_FLOOR}"

    def floor_notes(self, labels: Sequence[str]) -> list[str]:
        return [
            f"{label} is {AT_FLOOR}" for label, marked in zip(labels, self.at_floor, strict=True) if marked
        ]


class Opponents(NamedTuple):
    """The other rows of a ranking, by one row's verdict against them, as in "#2-5, #7"."""

    better_than: str
    worse_than: str
    no_clear_difference: str
    no_win: str
    """One of the two is significantly ahead, but is at the floor."""
    not_compared: str


class Verdicts:
    """The verdict on every pair among some models, and the ranks that follow from them."""

    def __init__(
        self, tests: PairedTests, at_floor: Sequence[bool], higher_is_better: bool | None = True
    ) -> None:
        self.tests, self._at_floor, self._is_directed = tests, at_floor, higher_is_better is not None
        self.leads = tests.leads(higher_is_better is not False)
        self.wins = self.leads & ~np.array(at_floor, dtype=bool)[:, None] & self._is_directed

    @cached_property
    def ranks(self) -> list[tuple[int, int]]:
        return rank_ranges(self.wins, self.tests.p_values)

    def between(self, first: int, second: int) -> Verdict:
        difference, low, high, p_value = (round(float(part[first, second]), 12) + 0.0 for part in self.tests)
        return Verdict(
            difference=difference,
            ci95=(low, high),
            p_value=p_value,
            leader=0 if self.leads[first, second] else 1 if self.leads[second, first] else None,
            is_win=bool(self.wins[first, second] or self.wins[second, first]),
            at_floor=(self._at_floor[first], self._at_floor[second]),
            is_directed=self._is_directed,
        )

    @cached_property
    def opponents(self) -> list[Opponents]:
        others, compared = ~np.eye(len(self.wins), dtype=bool), ~np.isnan(self.tests.differences)
        differ, decided = self.leads | self.leads.T, self.wins | self.wins.T
        kinds = (self.wins, self.wins.T, compared & ~differ, differ & ~decided, ~compared)
        return [
            Opponents(*(", ".join(_stretches(marks.tobytes())) for marks in row))
            for row in np.stack(kinds, axis=1) & others[:, None]
        ]


def _stretches(marks: bytes) -> Iterator[str]:
    """Rows are in order of their means, so like verdicts come in stretches, and 200 rows take a few."""
    end = 0
    while (start := marks.find(1, end)) >= 0:
        end = (marks + b"\0").find(0, start)
        yield f"#{end}" if end == start + 1 else f"#{start + 1}-{end}"


def rank_text(rank: tuple[int, int] | None, at_floor: bool) -> str:
    """A model at the floor is first alone only if it has no rival, and that must not pass for a win."""
    if rank is None:
        return "unranked"
    return "1 of 1" if at_floor and rank == (1, 1) else "\N{EN DASH}".join(map(str, dict.fromkeys(rank)))
