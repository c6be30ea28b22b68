"""The `view` command: one self-contained page of a run's items."""

from collections.abc import Callable

import click

from grounded_bench import hookimpl
from grounded_bench_viewer.command import view


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("view", view)
