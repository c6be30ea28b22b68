"""What all the templates of one task may take between them. Each may be modest, and their sum still vast."""

import sys
from contextlib import ContextDecorator
from contextvars import ContextVar

from grounded_bench.errors import BenchError
from grounded_bench.utils import limits

FREE = 1_000
"""The bytes, and the steps, that each rendering has for nothing. The limit on samples bounds those."""


class Allowance(ContextDecorator):
    """A block, or a function, whose renderings are added up."""

    def __enter__(self) -> None:
        self._bytes = self._steps = 0
        _CURRENT.set(self)

    def __exit__(self, *error: object) -> None:
        _CURRENT.set(None)

    def add(self, text: str, steps: int) -> None:
        self._bytes += max(sys.getsizeof(text) - FREE, 0)
        self._steps += max(steps - FREE - len(text), 0)
        self._check()

    def _check(self) -> None:
        if self._bytes > limits.TASK_TEXT_BYTES:
            over = f"{limits.TASK_TEXT_BYTES // 10**6} MB of long texts"
        elif self._steps > limits.TASK_STEPS:
            over = f"{limits.TASK_STEPS:,} steps"
        else:
            return
        raise BenchError(f"the task's templates are over the limit of {over} in all.")


_CURRENT: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def charge(text: str, steps: int) -> None:
    """Count a rendering against the task in hand, if there is one."""
    if allowance := _CURRENT.get():
        allowance.add(text, steps)
