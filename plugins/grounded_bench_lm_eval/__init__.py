"""The `lm-eval` backend: our tasks on lm-evaluation-harness's model classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from grounded_bench import hookimpl
from grounded_bench.cli import options

if TYPE_CHECKING:
    from collections.abc import Callable
    from pathlib import Path

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Any of lm-eval's model classes: vllm, sglang, hf and the rest."""
    from grounded_bench_lm_eval.backend import LmEvalBackend

    return LmEvalBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("lm-eval", create)


@click.command()
@options.tasks(required=True)
@options.output_path(default="lm_eval_tasks", help="where they go (default: lm_eval_tasks)")
@options.comma_list("--prompts", help="only these prompts, each with every item")
@options.limit()
@options.seed()
@options.data_dir()
@options.include_path()
def export_command(
    tasks: list[str],
    output_path: Path,
    prompts: list[str] | None,
    limit: int | None,
    seed: int,
    data_dir: Path,
    include_path: list[Path],
) -> None:
    """Write text tasks as lm-eval tasks, one per prompt."""
    from grounded_bench import Plan, RunConfig, Sampling
    from grounded_bench_lm_eval.export import export_tasks

    config = RunConfig(
        tasks=tasks,
        data_dir=data_dir,
        include_path=include_path,
        prompts=prompts,
        sampling=Sampling(limit, seed),
    )
    for line in export_tasks(Plan(config), output_path):
        print(line)


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("export", export_command)
