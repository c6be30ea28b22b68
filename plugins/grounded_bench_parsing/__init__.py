"""Dependency parsing on an encoder, and continuing an encoder's masked-word training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from grounded_bench import hookimpl
from grounded_bench_parsing.pretraining.command import continue_training

if TYPE_CHECKING:
    from collections.abc import Callable

    import click


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("continue-training", continue_training)


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent)


@hookimpl
def register_loaders(register: Callable[[str, str], None]) -> None:
    register("conllu", f"{__name__}.items:load")


@hookimpl
def register_kinds(register: Callable[[str, str], None]) -> None:
    register("dependency_parsing", f"{__name__}.kind:ParsingKind")


@hookimpl
def register_metrics(register: Callable[[str, str], None]) -> None:
    for name in ("las", "uas", "upos"):
        register(name, f"{__name__}.metrics:{name.upper()}")
