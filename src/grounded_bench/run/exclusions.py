"""Leaving out the items that a model's responses show it cannot be measured on."""

from collections.abc import Mapping
from dataclasses import replace

from grounded_bench.errors import BenchError
from grounded_bench.requests import Request, Response
from grounded_bench.run.plan import TaskRun
from grounded_bench.tasks.trials import Trial

MOST_NAMED = 10


def measurable_part(task_run: TaskRun, responses: Mapping[Request, Response]) -> tuple[TaskRun, list[str]]:
    """The run without such items, marked as partial, and warnings that name them.

    An item goes as a whole, so that all prompts and conditions are measured on the same items.
    """
    spec, selection = task_run.task.spec, task_run.selection
    by_reason: dict[str, dict[str, Trial]] = {}
    for trial in task_run.trials:
        if reason := task_run.kind.left_out(spec, [responses[request] for request in trial.asked.requests]):
            by_reason.setdefault(reason, {}).setdefault(trial.item.id, trial)
    if not by_reason:
        return task_run, []
    gone, total = set().union(*by_reason.values()), len(selection.items)
    if len(gone) == total:
        reason, trials = next(iter(by_reason.items()))
        first = next(iter(trials.values()))
        example = "the item" if first.asked.gold is None else repr(first.asked.gold)
        raise BenchError(
            f"Task {task_run.name} has no item left to measure: {reason}, such as {example} at "
            f"{first.item.origin}, under {first.variant!r}."
        )
    partial, warnings = [*selection.partial], []
    for reason, trials in by_reason.items():
        partial.append(f"{len(trials)} of {total} items left out, as {reason}")
        named = ", ".join(map(repr, [*trials][:MOST_NAMED])) + " and more" * (len(trials) > MOST_NAMED)
        warnings.append(
            f"{len(trials)} of {total} items are left out, as {reason}: {named} (the first under "
            f"{next(iter(trials.values())).variant!r}). Other models may keep other items, so use `compare`."
        )
    kept = replace(
        selection, items=[item for item in selection.items if item.id not in gone], partial=partial
    )
    trials_kept = [trial for trial in task_run.trials if trial.item.id not in gone]
    return replace(task_run, selection=kept, trials=trials_kept), warnings
