"""The commands that set results side by side: the site, `compare`, tables, plots and submissions."""

from collections.abc import Callable

import click

from grounded_bench import hookimpl
from grounded_bench_leaderboard import commands


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    for command in (commands.leaderboard, commands.compare, commands.table, commands.plot, commands.submit):
        register(str(command.name), command)
