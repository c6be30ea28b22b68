"""The `cooccurrence` backend and the `leakage` command: what text alone gives away."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from grounded_bench import hookimpl
from grounded_bench.cli import options

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """No model: a baseline that answers from which words occur together in a corpus."""
    from grounded_bench_cooccurrence.backend import CooccurrenceBackend

    return CooccurrenceBackend(settings)


@click.command()
@options.results(metavar="[DIR]...")
@click.option(
    "--corpus",
    metavar="PATH",
    required=True,
    help="a UTF-8 text file, which may be gzipped or zipped, or a folder of them",
)
@click.option(
    "--lines", metavar="FILE", type=options.path, help="write the lines that state an answer to a new file"
)
@options.tasks(help="tasks or groups (default: those of the results)")
@options.data_dir()
@options.include_path()
@options.no_cache()
def leakage(**flags: Any) -> None:
    """List the items whose answer a corpus gives away, and split results by that.

    Each DIR holds results to split.
    """
    from grounded_bench_cooccurrence.leaks import report

    for line in report(**flags):
        print(line)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("cooccurrence", create)


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("leakage", leakage)
