"""`evaluate()`: the `run` command as a function."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grounded_bench import registry
from grounded_bench.backend import BackendSettings
from grounded_bench.cli.report import Report
from grounded_bench.run import arguments
from grounded_bench.run.assign import Model
from grounded_bench.run.config import RunConfig
from grounded_bench.run.plan import Plan
from grounded_bench.run.runner import count_requests, run_model
from grounded_bench.tasks.overrides import Overrides
from grounded_bench.tasks.selection import Sampling
from grounded_bench.tasks.spec import BLIND
from grounded_bench.utils import launcher
from grounded_bench.utils.folders import StrPath, cache_folder, data_folder, require_writable


def evaluate(
    tasks: str | Iterable[str],
    model: str = "hf",
    *,
    model_args: str | Mapping[str, Any] | None = None,
    limit: int | None = None,
    prompts: str | Iterable[str] | None = None,
    prompts_per_item: int | str | None = None,
    extra_prompts: StrPath | None = None,
    num_fewshot: int | None = None,
    task_args: str | Mapping[str, Any] | None = None,
    output_path: StrPath | None = "results",
    data_dir: StrPath | None = None,
    include_path: StrPath | Iterable[StrPath] | None = None,
    image_dir: StrPath | Iterable[StrPath] | None = None,
    allow_missing_images: bool = False,
    controls: str | Iterable[str] = BLIND,
    device: str | None = None,
    batch_size: int | str | None = None,
    seed: int = 0,
    no_cache: bool = False,
    dry_run: bool = False,
    verbose: bool = False,
    distributed: bool = False,
) -> dict[str, dict[str, Any]]:
    """Run tasks on a model, and return each task's results.json by the task's name.

    The arguments are the command's flags. With `output_path=None` nothing is written, and with
    `verbose` the command's progress and tables are printed. `dry_run` returns each task's counts in place
    of its result. With `distributed`, the processes of a launcher share the run: all must make the call,
    and only the first gets anything. Bad input raises `BenchError`.
    """
    settings = BackendSettings(
        args=arguments.key_values(model_args, "model_args"),
        device=device,
        batch_size=None if batch_size == "auto" else arguments.count(batch_size, "batch_size"),
        cache_dir=None if no_cache else cache_folder(),
        distributed=distributed and launcher.processes() > 1,
    )
    backend = registry.backend(model)(settings)
    if settings.distributed and not launcher.leads():
        backend.assist()
        return {}
    failed = True
    try:
        config = RunConfig(
            tasks=arguments.names(tasks, "tasks"),
            data_dir=data_folder(data_dir),
            include_path=arguments.paths(include_path),
            prompts=None if prompts is None else arguments.names(prompts, "prompts"),
            sampling=Sampling(
                limit=arguments.count(limit, "limit"),
                seed=seed,
                controls=arguments.controls(controls),
                image_dirs=arguments.paths(image_dir),
                allow_missing_images=allow_missing_images,
            ),
            overrides=Overrides(
                next(iter(arguments.paths(extra_prompts)), None),
                arguments.count(num_fewshot, "num_fewshot", least=0),
                {key: str(value) for key, value in arguments.key_values(task_args, "task_args").items()},
                "all"
                if prompts_per_item == "all"
                else arguments.count(prompts_per_item, "prompts_per_item", least=2),
            ),
            verbose=verbose,
        )
        output = None if output_path is None or dry_run else Path(output_path).expanduser()
        report = Report(verbose, output)
        plan = Plan(config, report)
        report.model(backend.name, model)
        if output:
            require_writable(output, "output folder")
        if dry_run:
            results = dict(count_requests(plan, Model(model, settings, backend)))
            report.counts(results)
        else:
            finished = run_model(plan, Model(model, settings, backend), output)
            results = {result.task: result.model_dump(mode="json") for result in finished}
        failed = False
        return results
    finally:
        backend.close(failed)
