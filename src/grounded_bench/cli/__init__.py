"""The two ways in, the command and `evaluate()`, and what they print."""

from grounded_bench.cli.entry import main

__all__ = ["main"]
