"""The `cooccurrence` backend and the `leakage` command: what text alone gives away."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl
from grounded_bench.cli.parser import Joined

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from grounded_bench import Backend, BackendFactory, BackendSettings
    from grounded_bench.cli.parser import Command, Parser


def create(settings: BackendSettings) -> Backend:
    """No model: a baseline that answers from which words occur together in a corpus."""
    from grounded_bench_cooccurrence.backend import CooccurrenceBackend

    return CooccurrenceBackend(settings)


def leakage(parser: Parser, words: Sequence[str]) -> None:
    """List the items whose answer a corpus gives away, and split results by that."""
    parser.positional("results", "DIR", "results to split", nargs="*")
    parser.flag(
        "--corpus", "a UTF-8 text file, gzipped or not, or a folder of them", metavar="PATH", required=True
    )
    parser.flag("--tasks", "tasks or groups (default: those of the results)", metavar="A,B", action=Joined)
    parser.data_dir()
    parser.include_path()
    parser.flag("--no_cache", "neither read nor write the response cache", action="store_true")
    options = parser.read(words)

    from grounded_bench_cooccurrence.leaks import report

    for line in report(**options):
        print(line)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("cooccurrence", create)


@hookimpl
def register_commands(register: Callable[[str, Command], None]) -> None:
    register("leakage", leakage)
