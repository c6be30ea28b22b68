"""Going on in smaller batches when memory runs out, and giving it back at the end."""

import gc
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar
from weakref import WeakSet

import torch

from grounded_bench import BenchError

MEMORY_HINT = "Try dtype=bfloat16 or, where the backend takes it, device_map=auto in --model_args."
_Done = TypeVar("_Done")


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "allocate memory", "_ALLOC_FAILED", "Invalid buffer size", "bad_alloc")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(s in str(error) for s in signs)


def resume_on_oom(remaining: Callable[[], Iterable[_Done]], shrink: Callable[[], bool]) -> Iterator[_Done]:
    """All that `remaining` yields, which must be the work that is still to do whenever it is called.

    `shrink` makes its batches smaller, and says whether it could.
    """
    while True:
        try:
            yield from remaining()
            return
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback still holds the batch's tensors.
        if not shrink():
            raise BenchError(f"Out of memory, even for one text at a time. {MEMORY_HINT}")
        gc.collect()
        torch.cuda.empty_cache()


def retry_on_oom(work: Callable[[], _Done], shrink: Callable[[], bool] = lambda: False) -> _Done:
    """As `resume_on_oom`, for work that starts again from nothing."""
    [done] = resume_on_oom(lambda: [work()], shrink)
    return done


def free(modules: WeakSet[torch.nn.Module], failed: bool) -> None:
    """Give back the memory of modules that nothing should refer to any longer."""
    if failed:  # The traceback's frames hold the model, and a notebook keeps its last traceback.
        for module in modules:
            for name, _ in list(module.named_parameters(recurse=False, remove_duplicate=False)):
                setattr(module, name, None)
    elif modules:  # A hook or a patched method made a cycle. A collection is slow, so it runs only then.
        gc.collect()
    torch.cuda.empty_cache()
