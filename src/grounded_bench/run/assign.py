"""Fitting a task to a model: the form that it takes, what is cached, and whether it can run at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.requests import Generate, Request, Response
from grounded_bench.results.schema import Checkpoint
from grounded_bench.run.cache import ResponseCache
from grounded_bench.run.plan import Plan, TaskRun
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.task import Task


@dataclass(frozen=True)
class Model:
    """A backend, and how the user asked for it."""

    backend_name: str
    settings: BackendSettings
    backend: Backend
    display_name: str | None = None
    checkpoint: Checkpoint | None = None

    @property
    def name(self) -> str:
        return self.display_name or self.backend.name


@dataclass(frozen=True)
class Assignment:
    task_run: TaskRun
    backend: Backend
    """The one for this task, whose method may depend on its requests."""
    identity: Mapping[str, Any]
    cached: Mapping[Request, Response]

    def refusal(self, condition: str) -> str | None:
        """Why the model cannot run a condition. It is not asked about responses that are cached."""
        missing = (
            request for request in self.task_run.requests_under(condition) if request not in self.cached
        )
        one_of_each = {type(request): request for request in missing}
        return next(filter(None, map(self.backend.refusal, one_of_each.values())), None)


def assign(plan: Plan, task: Task, model: Model, cache: ResponseCache) -> Assignment | None:
    """None for a task that the model cannot run, which the plan then reports."""
    task_run = plan.served_run(task, model.backend.sees, model.backend.serves)
    main = task_run.selection.main_condition
    if unserved := {type(request) for request in task_run.requests} - {*model.backend.serves}:
        needed = unserved.pop()
        plan.skip(
            task, f"this backend serves no {needed.__name__} requests. {needed.unserved_advice}".strip()
        )
        return None
    shown = max(len(request.pictures) for request in task_run.requests)
    if shown > 1 and not model.backend.sees_several:
        plan.skip(task, f"it shows {shown} pictures in one question, and this backend takes only one.")
        return None
    if model.backend.needs_questions(task_run.requests[0]):
        task_run = plan.task_run(task, model.backend.sees, as_questions=True)
    backend = model.backend.for_task(task_run.requests)
    identity = {"backend": model.backend_name, "model": backend.identity()}
    if cached := cache.get(identity, task_run.requests):
        backend.check_cached(cached)
    assignment = Assignment(task_run, backend, identity, cached)
    if reason := assignment.refusal(main) or _unwritable_gold(task_run, model.backend):
        plan.skip(task, reason)
        return None
    if reason := assignment.refusal(BLIND):
        plan.listener.notice(f"No blind control for {task_run.name}: {reason} Try --controls shuffled.")
        return replace(assignment, task_run=task_run.without(BLIND))
    return assignment


def _unwritable_gold(task_run: TaskRun, backend: Backend) -> str | None:
    """Such an item would score 0 whatever the model knows."""
    written = (trial for trial in task_run.trials if isinstance(trial.asked.requests[0], Generate))
    items = {trial.asked.gold: trial.item.id for trial in written if trial.asked.gold is not None}
    golds: Sequence[str] = backend.unwritable(list(items)) if items else ()
    if not golds:
        return None
    more = f", nor {len(golds) - 1} more" * (len(golds) > 1)
    return f"this model's vocabulary cannot write {golds[0]!r}, the gold of item {items[golds[0]]!r}{more}."
