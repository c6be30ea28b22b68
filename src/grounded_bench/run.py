"""A run: check all that can be checked, then answer, grade and write one task after another."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from grounded_bench import arguments, registry
from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.cache import ResponseCache
from grounded_bench.errors import BenchError, unknown
from grounded_bench.folders import StrPath, cache_folder, data_folder, require_writable
from grounded_bench.job import Job, Scope
from grounded_bench.progress import progress_bar
from grounded_bench.report import Report
from grounded_bench.requests import Request, RequestError, Response
from grounded_bench.results import write_result
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.task import Task


def evaluate(
    tasks: str | Iterable[str],
    model: str = "hf",
    *,
    model_args: str | Mapping[str, Any] | None = None,
    limit: int | None = None,
    prompts: str | Iterable[str] | None = None,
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
    verbose: bool = False,
) -> dict[str, dict[str, Any]]:
    """Run tasks on a model, and return each task's results.json by the task's name.

    The arguments are the command's flags. With `output_path=None` nothing is written, and with
    `verbose` the command's progress and tables are printed. Bad input raises `BenchError`.
    """
    report = Report(verbose)
    named = arguments.names(tasks, "tasks")
    scope = Scope(
        data_dir=data_folder(data_dir),
        limit=arguments.count(limit, "limit"),
        seed=seed,
        controls=arguments.controls(controls),
        image_dirs=arguments.paths(image_dir),
        allow_missing_images=allow_missing_images,
        verbose=verbose,
    )
    catalog = Catalog(arguments.paths(include_path))
    chosen = [Task(file) for file in catalog.resolve(named)]
    wanted = None if prompts is None else arguments.names(prompts, "prompts")
    known = {name for task in chosen for name in task.spec.prompts}
    if absent := [name for name in wanted or () if name not in known]:
        raise unknown("prompt", absent[0], known)
    settings = BackendSettings(
        args=arguments.key_values(model_args),
        device=device,
        batch_size=None if batch_size == "auto" else arguments.count(batch_size, "batch_size"),
        cache_dir=None if no_cache else cache_folder(),
    )
    backend = registry.backend(model)(settings)
    report.model(backend.name, model)
    for problem in catalog.problems:
        report.notice(f"Not loaded: {problem}")
    output = None if output_path is None else Path(output_path).expanduser()
    if output:
        require_writable(output, "output folder")

    def skip(task: Task, reason: str) -> None:
        if task.name in named:
            raise BenchError(f"Cannot run {task.name}: {reason}")
        report.notice(f"Skipped {task.name}: {reason}")

    jobs = []
    for task in chosen:
        if names := [name for name in task.spec.prompts if wanted is None or name in wanted]:
            jobs.append(Job(task, names, scope, backend.sees))
        else:
            skip(task, "it has none of the prompts in --prompts.")

    identity = backend.identity()
    described = {"backend": model, "model": identity, "device": device, "batch_size": settings.batch_size}
    results = {}
    with closing(ResponseCache(settings.cache_dir, {"backend": model, "model": identity})) as cache:
        ready = []
        for job in jobs:
            cached = cache.get(job.requests())
            if reason := _refusal(backend, job.requests(job.main), cached):
                skip(job.task, reason)
                continue
            if reason := _refusal(backend, job.requests(BLIND), cached):
                job.drop(BLIND)
                report.notice(f"No blind control for {job.name}: {reason} Try --controls shuffled.")
            ready.append((job, cached))
        if not ready:
            raise BenchError(f"None of these tasks can run on {backend.name}.")
        for job, responses in ready:
            _answer(job, responses, backend, cache, verbose)
            result, samples = job.finish(responses, backend.name, described)
            if output:
                write_result(output, result, samples)
            report.result(result, output)
            results[result.task] = result.model_dump(mode="json")
    return results


def _refusal(backend: Backend, requests: Sequence[Request], cached: Mapping[Request, Response]) -> str | None:
    one_of_each = {type(request): request for request in requests if request not in cached}
    return next(filter(None, map(backend.refusal, one_of_each.values())), None)


def _answer(
    job: Job, responses: dict[Request, Response], backend: Backend, cache: ResponseCache, verbose: bool
) -> None:
    """Complete `responses`, caching each batch as it arrives."""
    requests = job.requests()
    responses |= cache.get(
        request for request in requests if request not in responses
    )  # From an earlier task.
    missing = [request for request in requests if request not in responses]
    if not missing:
        return
    progress = progress_bar(job.name, "requests", len(requests), len(requests) - len(missing), verbose)
    try:
        with progress:
            for batch in backend.respond(missing):
                for request, response in batch.items():
                    if not all(map(math.isfinite, response.scores or ())):
                        raise RequestError(request, f"the model gave the scores {response.scores}.")
                cache.put(batch)
                responses.update(batch)
                progress.update(len(batch))
        for request in missing:
            if request not in responses:
                raise RequestError(request, "the backend gave no response.")
    except RequestError as error:
        raise BenchError(f"{job.origin_of(error.request)}: {error}") from None
