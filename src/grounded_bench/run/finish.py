"""From a task's responses to its result."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from grounded_bench.errors import BenchError
from grounded_bench.grading.diagnostics import diagnose, too_few_items
from grounded_bench.grading.grade import grade_all
from grounded_bench.grading.inputs import check_unknown_tokens, merge_same_prompts
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.grading.summary import summarise
from grounded_bench.requests import Request, Response
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import Result, folder_for
from grounded_bench.run.assign import Assignment, Model
from grounded_bench.run.exclusions import measurable_part
from grounded_bench.run.plan import Plan, TaskRun
from grounded_bench.run.provenance import provenance_of, recorded_variants, settings_of
from grounded_bench.tasks.selection import Selection


class Finished(NamedTuple):
    result: Result
    samples: list[Sample]
    outcomes: OutcomeFile
    selection: Selection
    kind_tables: tuple[str, ...]


def finish(
    plan: Plan, model: Model, assignment: Assignment, responses: Mapping[Request, Response]
) -> Finished:
    task_run, warnings = measurable_part(assignment.task_run, responses)
    backend = model.backend
    task, kind, main = task_run.task, task_run.kind, task_run.selection.main_condition
    warnings += check_unknown_tokens(task_run.trials, responses)
    samples = grade_all(kind, task.spec, task_run.trials, responses)
    merged: dict[str, str] = {}
    for names in _sets_of_prompts(task_run):
        samples, found = merge_same_prompts(samples, names, all_alike=not kind.reads_prompts)
        merged |= found
    try:
        summary, tables = summarise(task_run.scheme, samples)
    except BenchError as error:  # Too few items may be left.
        raise BenchError("\n  ".join([str(error), *warnings])) from None
    if kind.form_name:  # They were measured by likelihood.
        for figure in summary.metrics.values():
            figure.published = {}
    metric, headline = next(iter(summary.metrics.items()))
    diagnostics = diagnose(samples, task_run.scheme, summary, kind.low_mass)
    warnings += too_few_items(task_run.scheme, tables["metrics", metric], samples)
    warnings += kind.run_warnings(samples)
    diagnostics.warnings += warnings + sorted({text for r in responses.values() for text in r.warnings})
    methods = ", ".join(sorted({responses[request].method for request in task_run.requests_under(main)}))
    seed, outcomes = plan.config.sampling.seed, OutcomeFile.of(tables)
    settings = settings_of(plan, model, assignment, conditions=list(grouped(samples, "condition")))
    prompts, answer_words = recorded_variants(task_run)
    result = Result(
        task=task_run.name,
        model=model.name,
        checkpoint=model.checkpoint,
        method=f"{kind.form_name}_by_{methods}" if kind.form_name else methods,
        metric=metric,
        variant=task.kind.variant_type,
        prompts_per_item=tables["metrics", metric].prompts_per_item,
        **dict(headline),
        **dict(diagnostics),
        **dict(summary),
        partial=task_run.partial
        + [f"{diagnostics.truncated} truncated replies"] * bool(diagnostics.truncated),
        custom=[
            *plan.custom[task],
            *[f"examples drawn with seed {seed}"] * bool(seed and task.spec.num_fewshot),
        ],
        sees=backend.sees,
        built_on=backend.built_on(),
        prompts=prompts,
        answer_words=answer_words,
        merged_prompts=merged,
        usage=_total_usage(responses.values()),
        provenance=provenance_of(plan, model, task_run, settings, responses.values(), outcomes),
        folder=folder_for(task_run.name, model.name, settings),
    )
    return Finished(result, samples, outcomes, task_run.selection, kind.tables)


def _sets_of_prompts(task_run: TaskRun) -> list[list[str]]:
    """The bank and the published prompts give separate figures, so neither stands in for the other."""
    names, bank = [variant.name for variant in task_run.variants], task_run.scheme.prompts
    if task_run.task.kind.variant_type == "seed":
        return []
    return [names] if bank is None else [[n for n in names if (n in bank) == side] for side in (True, False)]


def _total_usage(responses: Iterable[Response]) -> dict[str, int]:
    usage: Counter[str] = Counter()
    for response in responses:
        if response.usage:
            usage.update(response.usage)
    return dict(sorted(usage.items()))
