"""Registers the built-in commands."""

from collections.abc import Callable

import click

from grounded_bench.cli import run_command, samples_command, task_commands
from grounded_bench.hookspecs import hookimpl


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("run", run_command.run)
    register("samples", samples_command.samples)
    register("list", task_commands.list_)
    register("show", task_commands.show)
    register("validate", task_commands.validate)
    register("new-task", task_commands.new_task)
