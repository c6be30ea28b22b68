"""What the two kinds of training share: how batches are filled, and how the rate changes."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

WARM_UP = 0.06
_Row = TypeVar("_Row")


def rate_share(done: float) -> float:
    """Of the peak rate, when this share of a run is done. It rises linearly, and then falls linearly to 0."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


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
