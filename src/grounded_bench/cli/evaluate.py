"""`evaluate()`: the `run` command as a function."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from grounded_bench import registry
from grounded_bench.backend import BackendSettings
from grounded_bench.cli.report import Report
from grounded_bench.errors import BenchError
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
from grounded_bench.utils.process_state import process_state_kept, seldom_collecting

Results = dict[str, dict[str, Any]]


@process_state_kept()
def evaluate(
    tasks: str | Iterable[str],
    model: str | object = "hf",
    *,
    tokenizer: object = None,
    backend: str | None = None,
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
) -> Results:
    """Run tasks on a model, and return each task's results.json by the task's name.

    The arguments are the command's flags. With `output_path=None` nothing is written, and with
    `verbose` the command's progress and tables are printed. `dry_run` returns each task's counts in place
    of its result. With `distributed`, the processes of a launcher share the run: all must make the call,
    and only the first gets anything. Bad input raises `BenchError`.

    `model` is a backend's name, or a model in memory with its `tokenizer` or processor, which are handed
    back as they were. `backend` chooses among several backends that take such a model.
    """
    chosen = model_from(
        model,
        model_args,
        device,
        batch_size,
        no_cache=no_cache,
        distributed=distributed,
        tokenizer=tokenizer,
        backend=backend,
    )
    report = Report(verbose, None if output_path is None or dry_run else Path(output_path).expanduser())

    def plan() -> Plan:
        config = run_config_from(
            tasks,
            limit=limit,
            seed=seed,
            prompts=prompts,
            prompts_per_item=prompts_per_item,
            extra_prompts=extra_prompts,
            num_fewshot=num_fewshot,
            task_args=task_args,
            data_dir=data_dir,
            include_path=include_path,
            image_dir=image_dir,
            allow_missing_images=allow_missing_images,
            controls=controls,
            verbose=verbose,
        )
        return Plan(config, report)

    return evaluate_model(chosen, plan, report, dry_run)


@seldom_collecting()
def evaluate_model(model: Model, plan: Callable[[], Plan], report: Report, dry_run: bool) -> Results:
    """Under a launcher, only the first process calls `plan`, and the others hear if that fails."""
    if model.settings.distributed and not launcher.leads():
        model.backend.assist()
        return {}
    failed = True
    try:
        tasks = plan()
        report.model(model.name, model.backend_name)
        if report.output_path:
            require_writable(report.output_path, "output folder")
        if dry_run:
            results = dict(count_requests(tasks, model))
            report.counts(results)
        else:
            finished = run_model(tasks, model, report.output_path)
            results = {result.task: result.model_dump(mode="json") for result in finished}
        failed = False
        return results
    finally:
        model.backend.close(failed)


def model_from(
    model: str | object = "hf",
    model_args: str | Mapping[str, Any] | None = None,
    device: str | None = None,
    batch_size: int | str | None = None,
    *,
    no_cache: bool,
    distributed: bool,
    tokenizer: object = None,
    backend: str | None = None,
) -> Model:
    if not isinstance(model, str):
        name = registry.backend_for(model, tokenizer, backend)
    elif tokenizer is None and backend is None:
        name = model
    else:
        raise BenchError(f"tokenizer and backend go with a model in memory, and model is the name {model!r}.")
    settings = BackendSettings(
        args=arguments.key_values(model_args, "model_args"),
        device=device,
        batch_size=None if batch_size == "auto" else arguments.count(batch_size, "batch_size"),
        cache_dir=None if no_cache else cache_folder(),
        distributed=distributed and launcher.processes() > 1,
        model=None if isinstance(model, str) else model,
        tokenizer=tokenizer,
    )
    return Model(name, settings, registry.backend(name)(settings))


def run_config_from(tasks: str | Iterable[str], *, verbose: bool, **flags: Any) -> RunConfig:
    """`flags` are those of `evaluate` that say what to run. One that is absent has its default."""
    prompts, per_item = flags.pop("prompts", None), flags.pop("prompts_per_item", None)
    task_args = arguments.key_values(flags.pop("task_args", None), "task_args")
    config = RunConfig(
        tasks=arguments.names(tasks, "tasks"),
        data_dir=data_folder(flags.pop("data_dir", None)),
        include_path=arguments.paths(flags.pop("include_path", None)),
        prompts=None if prompts is None else arguments.names(prompts, "prompts"),
        sampling=Sampling(
            limit=arguments.count(flags.pop("limit", None), "limit"),
            seed=flags.pop("seed", 0),
            controls=arguments.controls(flags.pop("controls", BLIND)),
            image_dirs=arguments.paths(flags.pop("image_dir", None)),
            allow_missing_images=flags.pop("allow_missing_images", False),
        ),
        overrides=Overrides(
            next(iter(arguments.paths(flags.pop("extra_prompts", None))), None),
            arguments.count(flags.pop("num_fewshot", None), "num_fewshot", least=0),
            {key: str(value) for key, value in task_args.items()},
            "all" if per_item == "all" else arguments.count(per_item, "prompts_per_item", least=2),
        ),
        verbose=verbose,
    )
    if flags:
        raise BenchError(f"{min(flags)!r} is no flag of a run.")
    return config
