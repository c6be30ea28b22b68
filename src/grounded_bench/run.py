"""A run: check all that can be checked, then answer, grade and write one task after another."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grounded_bench import arguments, launcher, registry
from grounded_bench.answering import Answering
from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.cache import ResponseCache
from grounded_bench.errors import BenchError, unknown
from grounded_bench.folders import StrPath, cache_folder, data_folder, require_writable
from grounded_bench.job import Job
from grounded_bench.report import Report
from grounded_bench.requests import Cloze, Generate
from grounded_bench.results.files import write_result
from grounded_bench.scope import Scope
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.changes import Changes
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.task import Task

CHARACTERS_PER_TOKEN = 4
CHAT_OVERHEAD = 10
"""Tokens that a chat template typically adds to a request."""

Results = dict[str, dict[str, Any]]


def evaluate(
    tasks: str | Iterable[str],
    model: str = "hf",
    *,
    model_args: str | Mapping[str, Any] | None = None,
    limit: int | None = None,
    prompts: str | Iterable[str] | None = None,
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
        scope = Scope(
            data_dir=data_folder(data_dir),
            limit=arguments.count(limit, "limit"),
            seed=seed,
            controls=arguments.controls(controls),
            image_dirs=arguments.paths(image_dir),
            allow_missing_images=allow_missing_images,
            verbose=verbose,
            changes=Changes(
                next(iter(arguments.paths(extra_prompts)), None),
                arguments.count(num_fewshot, "num_fewshot", least=0),
                {key: str(value) for key, value in arguments.key_values(task_args, "task_args").items()},
            ),
        )
        run = _Run(model, backend, settings, arguments.names(tasks, "tasks"), scope, Report(verbose))
        catalog = Catalog(arguments.paths(include_path))
        plan = run.choose(catalog, None if prompts is None else arguments.names(prompts, "prompts"))
        output = None if output_path is None or dry_run else Path(output_path).expanduser()
        if output:
            require_writable(output, "output folder")
        jobs = [Job(task, names, scope, backend.sees, custom) for task, names, custom in plan]
        for job in jobs:
            for line in job.advice:
                run.report.notice(f"Warning: {line}")
        results = run.estimate(jobs) if dry_run else run.complete(jobs, output)
        failed = False
        return results
    finally:
        backend.close(failed)


@dataclass(frozen=True)
class _Run:
    backend_name: str
    backend: Backend
    settings: BackendSettings
    named: Sequence[str]
    scope: Scope
    report: Report

    def choose(
        self, catalog: Catalog, wanted: Sequence[str] | None
    ) -> list[tuple[Task, list[str], list[str]]]:
        """The tasks to run, each with its prompts and the ways in which it is custom."""
        tasks = self.scope.changes.apply(catalog, self.named)
        known = {name for task, _ in tasks for name in task.spec.prompts}
        if absent := [name for name in wanted or () if name not in known]:
            raise unknown("prompt", absent[0], known)
        self.report.model(self.backend.name, self.backend_name)
        for problem in catalog.problems:
            self.report.notice(f"Not loaded: {problem}")
        plan = []
        for task, custom in tasks:
            if names := [name for name in task.spec.prompts if wanted is None or name in wanted]:
                plan.append((task, names, custom))
            else:
                self._skip(task, "it has none of the prompts in --prompts.")
        return plan

    def estimate(self, jobs: Sequence[Job]) -> Results:
        """Counts for each task in its question form, which is what a chat API is sent."""
        counts: Results = {}
        for job in jobs:
            by_echo = sum(len(each.answers) if isinstance(each, Cloze) else 1 for each in job.requests())
            job.ask_as_questions()
            requests = job.requests()
            counts[job.name] = {
                "requests": len(requests),
                "prompt_tokens": sum(
                    len(each.text) // CHARACTERS_PER_TOKEN + CHAT_OVERHEAD for each in requests
                ),
                "requests_by_echo": by_echo,
                "with_picture": sum(each.picture is not None for each in requests),
            }
            self.report.estimate(job.name, counts[job.name])
        return counts

    def complete(self, jobs: Sequence[Job], output: Path | None) -> Results:
        results, failures = {}, []
        with closing(ResponseCache(self.settings.cache_dir)) as cache:
            prepared = (Answering(job, self.backend, self.backend_name, cache) for job in jobs)
            if not (ready := list(filter(self._can_run, prepared))):
                raise BenchError(f"None of these tasks can run on {self.backend.name}.")
            for each in ready:
                described = each.identity | {
                    "device": self.settings.device,
                    "batch_size": self.settings.batch_size,
                }
                responses = each.complete(self.scope.verbose)
                try:
                    finished = each.job.finish(responses, self.backend, described)
                except BenchError as error:  # A task's own fault does not stop the others.
                    failures.append(str(error))
                    continue
                result = finished.result
                if output:
                    write_result(output, *finished)
                self.report.result(result, output)
                results[result.task] = result.model_dump(mode="json")
        if failures:
            raise BenchError("\n".join(failures))
        return results

    def _can_run(self, answering: Answering) -> bool:
        job = answering.job
        if reason := answering.refusal(job.main) or self._unwritable_gold(job):
            self._skip(job.task, reason)
            return False
        if reason := answering.refusal(BLIND):
            job.drop(BLIND)
            self.report.notice(f"No blind control for {job.name}: {reason} Try --controls shuffled.")
        return True

    def _unwritable_gold(self, job: Job) -> str | None:
        """Such an item would score 0 whatever the model knows."""
        written = (trial for trial in job.trials if isinstance(trial.asked.requests[0], Generate))
        items = {str(trial.asked.gold): trial.item.id for trial in written}
        if not (golds := items and self.backend.unwritable(list(items))):
            return None
        more = f", nor {len(golds) - 1} more" * (len(golds) > 1)
        return (
            f"this model's vocabulary cannot write {golds[0]!r}, the gold of item {items[golds[0]]!r}{more}."
        )

    def _skip(self, task: Task, reason: str) -> None:
        """A task of a group is left out and named. One that was asked for by name is an error."""
        if task.name in self.named:
            raise BenchError(f"Cannot run {task.name}: {reason}")
        self.report.notice(f"Skipped {task.name}: {reason}")
