"""Running out of memory: work goes on in smaller batches, or ends with advice."""

import gc
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch

from grounded_bench import BenchError

ADVICE = "Try dtype=bfloat16 or, where the backend takes it, device_map=auto in --model_args."
_Done = TypeVar("_Done")


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "allocate memory", "_ALLOC_FAILED", "Invalid buffer size", "bad_alloc")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(s in str(error) for s in signs)


def shrinking(rest: Callable[[], Iterable[_Done]], shrink: Callable[[], bool]) -> Iterator[_Done]:
    """All that `rest` yields, which must be the work that is still to do whenever it is called.

    `shrink` makes its batches smaller, and says whether it could.
    """
    while True:
        try:
            yield from rest()
            return
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback still holds the batch's tensors.
        if not shrink():
            raise BenchError(f"Out of memory, even for one text at a time. {ADVICE}")
        gc.collect()
        torch.cuda.empty_cache()


def fitted(work: Callable[[], _Done], shrink: Callable[[], bool] = lambda: False) -> _Done:
    """As `shrinking`, for work that starts again from nothing."""
    [done] = shrinking(lambda: [work()], shrink)
    return done
