"""Partial credit for a written answer."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.outcomes import Outcomes


def f1(samples: Sequence[Sample], *, separators: str | list[str] = " ") -> Outcomes:
    """The mean F1 of an answer's parts against its gold's, in any order. A repeated part counts each time."""
    marks = [separators] if isinstance(separators, str) else separators
    if not marks or not all(marks):
        raise BenchError("`separators` must name the text between an answer's parts.")

    def parts(text: str) -> Counter[str]:
        pieces = [text]
        for mark in marks:
            pieces = [part for piece in pieces for part in piece.split(mark)]
        return Counter(filter(None, map(str.strip, pieces)))

    def overlap(sample: Sample) -> float:
        if sample.reply is None or sample.choices or sample.gold is None:
            raise BenchError("only a generation task has written answers to set beside its golds.")
        if sample.truncated or not sample.prediction:
            return 0
        written, gold = parts(sample.prediction), parts(sample.gold)
        return 2 * (written & gold).total() / max(written.total() + gold.total(), 1)

    grid = Grid(samples)
    return grid.outcomes(grid.table(lambda cell: fmean(map(overlap, cell))))
