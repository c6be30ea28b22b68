"""Dividing inputs into batches. A batch is a list of rows, and a row holds one input or a tree of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

from grounded_bench_local.probes import Input, shared_length

TREE, PADDED, PLAIN = "prefix_tree", "padded", "one_at_a_time"
ROW_WIDTHS = (64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096, 8192)


@dataclass(frozen=True)
class Budget:
    tokens: int
    """Per batch, padding included. An input that is longer gets a batch of its own."""
    inputs: int


@dataclass(frozen=True)
class Row:
    inputs: Sequence[Input]
    width: int


@dataclass(frozen=True)
class Batch:
    path: str
    rows: Sequence[Row]

    @property
    def inputs(self) -> list[Input]:
        return [sequence for row in self.rows for sequence in row.inputs]

    @classmethod
    def single(cls, sequence: Input, path: str = PLAIN) -> "Batch":
        return cls(path, [Row([sequence], sequence.size)])


def padded_batches(inputs: Sequence[Input], budget: Budget, bidirectional: bool) -> Iterator[Batch]:
    """A row per input, shortest first.

    Padding goes only on the right of text that is read left to right, where it can affect nothing.
    Text that is read both ways shares a batch only with text of the same length.
    """

    def exact_length(sequence: Input) -> int:
        return len(sequence.tokens if bidirectional else sequence.source)

    ordered = sorted(
        inputs, key=lambda sequence: (exact_length(sequence), sequence.source, len(sequence.tokens))
    )
    for _, group in groupby(ordered, exact_length):
        yield from stacked(PADDED, [Row([sequence], sequence.size) for sequence in group], budget)


def tree_batches(
    inputs: Sequence[Input], budget: Budget, widest: int, attention_cost: float
) -> Iterator[Batch]:
    """Rows in which sorted inputs share their prefixes.

    A wide row repeats fewer prefixes, but each of its tokens may attend over more cells, at
    `attention_cost` a cell (as a share of the rest of its pass). The width with the least work wins.
    """
    ordered = sorted(inputs)
    shared = [0, *(shared_length(a.tokens, b.tokens) for a, b in pairwise(ordered))]
    widths = {min(width, widest, budget.tokens) for width in ROW_WIDTHS}
    rows = min(
        (list(_packed(ordered, shared, width, budget.inputs)) for width in sorted(widths)),
        key=lambda rows: sum(row.width * (1 + attention_cost * row.width) for row in rows),
    )
    return stacked(TREE, sorted(rows, key=lambda row: row.width), budget)


def _packed(ordered: Sequence[Input], shared: Sequence[int], width: int, most: int) -> Iterator[Row]:
    first = used = 0
    for index, sequence in enumerate(ordered):
        if index > first and (used + len(sequence.tokens) - shared[index] > width or index - first >= most):
            yield Row(ordered[first:index], used)
            first, used = index, 0
        used += len(sequence.tokens) - (shared[index] if index > first else 0)
    if ordered:
        yield Row(ordered[first:], used)


def stacked(path: str, rows: Sequence[Row], budget: Budget) -> Iterator[Batch]:
    taken: list[Row] = []
    width = count = 0
    for row in rows:
        width, count = max(width, row.width), count + len(row.inputs)
        if taken and (width * (len(taken) + 1) > budget.tokens or count > budget.inputs):
            yield Batch(path, taken)
            taken, width, count = [], row.width, len(row.inputs)
        taken.append(row)
    if taken:
        yield Batch(path, taken)


_Row = TypeVar("_Row")


def by_size(rows: Iterable[_Row], size: Callable[[_Row], int], cells: int) -> Iterator[list[_Row]]:
    """Batches of rows of like size, shortest first.

    Once padded, each has at most `cells`, or just one row.
    """
    batch: list[_Row] = []
    for row in sorted(rows, key=size):
        if batch and size(row) * (len(batch) + 1) > cells:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
