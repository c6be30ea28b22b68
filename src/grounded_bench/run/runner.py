"""One model on a plan: check all that can be checked, then answer, grade and write one task after another."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.requests import Request
from grounded_bench.results.files import write_result
from grounded_bench.results.schema import Result
from grounded_bench.run.assign import Model, assign
from grounded_bench.run.cache import ResponseCache
from grounded_bench.run.collect import collect
from grounded_bench.run.finish import finish
from grounded_bench.run.plan import Plan

CHARACTERS_PER_TOKEN = 4
CHAT_OVERHEAD = 10
"""Tokens that a chat template typically adds to a request."""


def run_model(plan: Plan, model: Model, output: Path | None) -> list[Result]:
    plan.lint(model.backend.sees)
    results, failures, asked = [], [], set[Request]()
    with closing(ResponseCache(model.settings.cache_dir)) as cache:
        if not (assignments := list(filter(None, (assign(plan, task, model, cache) for task in plan.tasks)))):
            raise BenchError(f"None of these tasks can run on {model.name}.")
        for assignment in assignments:
            responses = collect(assignment, cache, asked, plan.config.verbose)
            asked.update(responses)
            try:
                finished = finish(plan, model, assignment, responses)
            except BenchError as error:  # A task's own fault does not stop the others.
                failures.append(str(error))
                continue
            if output:
                write_result(output, *finished)
            plan.listener.finished(finished.result)
            results.append(finished.result)
    if failures:
        raise BenchError("\n".join(failures))
    return results


def count_requests(plan: Plan, model: Model) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each task's name, and counts for its question form, which is what a chat API is sent."""
    plan.lint(model.backend.sees)
    for task in plan.tasks:
        task_run = plan.served_run(task, model.backend.sees, model.backend.serves)
        is_own = task_run.kind is task.kind
        requests = (plan.task_run(task, model.backend.sees, True) if is_own else task_run).requests
        counts = {
            "requests": len(requests),
            "prompt_tokens": sum(len(r.text) // CHARACTERS_PER_TOKEN + CHAT_OVERHEAD for r in requests),
            "with_picture": sum(request.picture is not None for request in requests),
            "notes": list(model.backend.cost_notes(task_run.requests)),
        }
        yield task_run.name, counts
