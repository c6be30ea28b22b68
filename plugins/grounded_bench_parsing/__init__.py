"""Dependency parsing on an encoder, and continuing an encoder's masked-word training."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl
from grounded_bench_parsing.pretraining.command import continue_training

if TYPE_CHECKING:
    from collections.abc import Callable

    import click


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("continue-training", continue_training)
