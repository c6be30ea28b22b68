"""The hooks through which every plugin, built in or not, adds to the suite.

Each is called only when its kind of thing is needed, so a plugin can put slow imports inside it. A loader,
metric or kind may be given as "module:name". It is then imported only for a task that uses it, so that its
failure stops no other.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import pluggy

if TYPE_CHECKING:
    from argparse import ArgumentParser
    from collections.abc import Callable
    from pathlib import Path

    import click

    from grounded_bench.backend import BackendFactory
    from grounded_bench.data.tables import Loader
    from grounded_bench.stats.grid import Metric
    from grounded_bench.tasks.kind import Kind

Command: TypeAlias = "click.Command | Callable[[ArgumentParser, list[str]], None]"

hookspec = pluggy.HookspecMarker("grounded_bench")
hookimpl = pluggy.HookimplMarker("grounded_bench")


@hookspec
def register_tasks(register: Callable[[Path], None]) -> None:
    """Call `register(folder)` for each folder that holds task files, at any depth."""


@hookspec
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    """Call `register(name, factory)`. The factory's docstring describes the backend in `list`."""


@hookspec
def register_model_objects(register: Callable[[str, Callable[[object, object], bool]], None]) -> None:
    """Call `register(backend_name, takes)` for a backend that can run a model that is already in memory.

    `takes(model, tokenizer)` says whether it can run these. Its docstring says what it takes, for errors.
    """


@hookspec
def register_loaders(register: Callable[[str, Loader | str], None]) -> None:
    """Call `register(name, loader)` for data that is not already a table with a row per item."""


@hookspec
def register_metrics(register: Callable[[str, Metric | str], None]) -> None:
    """Call `register(name, metric)` for each metric that task files may `use`."""


@hookspec
def register_kinds(register: Callable[[str, Kind[Any] | str], None]) -> None:
    """Call `register(name, kind)` for each new way of turning an item and a prompt into requests."""


@hookspec
def register_commands(register: Callable[[str, Command], None]) -> None:
    """Call `register(name, command)`. The first line of the command's docstring describes it in `--help`.

    It is a `click.Command`, or a function of an `argparse.ArgumentParser` and the words that follow the name.
    """
