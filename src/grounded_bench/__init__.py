"""grounded-bench: what language and vision-language models know about the world."""

from typing import TYPE_CHECKING

from grounded_bench.errors import BenchError
from grounded_bench.hookspecs import hookimpl

if TYPE_CHECKING:
    from grounded_bench.run import evaluate

__all__ = ["BenchError", "evaluate", "hookimpl"]


def __getattr__(name: str) -> object:
    # Imported late, so that `list` and `--help` do not pay for the statistics libraries.
    if name == "evaluate":
        from grounded_bench.run import evaluate

        return evaluate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
