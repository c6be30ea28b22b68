"""What a run of a task measures: the metrics that it declares, and the calibrated headline."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from grounded_bench.grading.measures import Measure
from grounded_bench.grading.rules import CALIBRATED
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.spec import MetricSpec
from grounded_bench.tasks.task import Task


class Scheme(NamedTuple):
    measures: Sequence[Measure]
    """The first is the headline."""
    slices: Sequence[str]
    main_condition: str
    """The condition that stands for the task: `blind`, for a model that cannot see."""
    prompts: Collection[str] | None
    """Those of the bank, where published prompts are run beside it."""


def scheme_of(task: Task, items: Sequence[Item], main_condition: str, prompts_were_named: bool) -> Scheme:
    has_bank = len(task.headline_variants) < len(task.variants) and not prompts_were_named
    prompts = frozenset(task.headline_variants) if has_bank else None
    (name, headline), *others = task.kind.metrics_on(task, items).items()
    specs = {name: headline, **_calibrated(task, headline), **dict(others)}
    measures = [Measure(task, name, spec, items, main_condition, prompts) for name, spec in specs.items()]
    return Scheme(measures, task.spec.slices, main_condition, prompts)


def _calibrated(task: Task, headline: MetricSpec) -> dict[str, MetricSpec]:
    """Whether the items share their answers shows only in the samples."""
    kinds = filter(None, [task.kind, task.kind.question_form])
    if CALIBRATED in task.metrics or not any(kind.named_options for kind in kinds):
        return {}
    base, name = (headline, task.headline) if headline.use == "accuracy" else (MetricSpec(), "accuracy")
    description = f"{name}, once each prompt's preference among the answers is taken out"
    return {
        CALIBRATED: MetricSpec(
            description=description, where=base.where, options=base.options | {"rule": CALIBRATED}
        )
    }
