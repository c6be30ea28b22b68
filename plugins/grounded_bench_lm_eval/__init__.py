"""The `lm-eval` backend: our tasks on lm-evaluation-harness's model classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl
from grounded_bench.cli.parser import Command, Joined, Parser

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Any of lm-eval's model classes: vllm, sglang, hf and the rest."""
    from grounded_bench_lm_eval.backend import LmEvalBackend

    return LmEvalBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("lm-eval", create)


def export_command(parser: Parser, words: Sequence[str]) -> None:
    """Write text tasks as lm-eval tasks, one per prompt."""
    parser.flag("--tasks", "tasks or groups", metavar="A,B", action=Joined, required=True)
    parser.flag("--output_path", "where they go (default: lm_eval_tasks)", metavar="DIR")
    parser.sample()
    parser.data_dir()
    parser.include_path()
    options = parser.read(words)

    from grounded_bench import Plan, RunConfig, Sampling
    from grounded_bench.run import arguments
    from grounded_bench.utils import data_folder
    from grounded_bench_lm_eval.export import export_tasks

    config = RunConfig(
        tasks=arguments.names(options["tasks"], "tasks"),
        data_dir=data_folder(options.get("data_dir")),
        include_path=arguments.paths(options.get("include_path")),
        sampling=Sampling(arguments.count(options.get("limit"), "limit"), options.get("seed", 0)),
    )
    [output] = arguments.paths(options.get("output_path", "lm_eval_tasks"))
    for line in export_tasks(Plan(config), output):
        print(line)


@hookimpl
def register_commands(register: Callable[[str, Command], None]) -> None:
    register("export", export_command)
