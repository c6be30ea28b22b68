"""Functional Distributional Semantics: the backend `fds`, and commands that train and question its models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl
from grounded_bench_fds.commands import ask_fds, train_fds

if TYPE_CHECKING:
    from collections.abc import Callable

    import click

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Functional Distributional Semantics: a model from train-fds, on the similarity tasks."""
    from grounded_bench_fds.backend import FdsBackend

    return FdsBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("fds", create)


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("train-fds", train_fds)
    register("ask-fds", ask_fds)
