"""A metric as one task configured it: which samples it selects, and with what options."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from grounded_bench import registry
from grounded_bench.errors import BenchError, blamed_on, unknown
from grounded_bench.grading import best_prompt
from grounded_bench.grading.rules import CALIBRATED, PMI, RULES, ranked_by
from grounded_bench.grading.samples import OWN_FIELDS, Sample, number_in, tag_name
from grounded_bench.stats.anova import codes
from grounded_bench.stats.outcomes import Outcomes
from grounded_bench.tasks.conditions import values_by_condition
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kind import Kind
from grounded_bench.tasks.spec import CONTROLS, DEFAULT_CONDITION, MetricSpec
from grounded_bench.tasks.task import Task
from grounded_bench.utils.text import label_key


class Measure:
    """Creating one checks the metric against all the task's items, before any model runs."""

    def __init__(
        self,
        task: Task,
        name: str,
        spec: MetricSpec,
        items: Sequence[Item],
        main_condition: str,
        prompts: Collection[str] | None,
    ) -> None:
        """`prompts` are those that count unless the metric's `where` names others. None stands for all."""
        self.name, self.spec, self._task = name, spec, task
        self._labels = {item.id: item.label for item in items} if task.spec.prompts_per_item else {}
        self._dyads = {item.id: item.dyad for item in items if item.dyad}
        self.is_automatic = name == CALIBRATED and name not in task.metrics
        with blamed_on(self.origin):
            self.metric = registry.metric(self.spec.use)
            self.rule, self.options = _options(self.spec, self.metric.measure)
            self._higher_is_better = self.metric.higher_is_better
            if spec.best_prompt:
                self.metric = best_prompt.as_a_bound(spec, self.metric, name == task.headline)
            known = _selectable(task, items)
            self._check_tags(known)
            if self.rule == PMI and type(task.kind).baseline is Kind.baseline:
                raise BenchError(
                    f"a {task.spec.kind} task has no context to leave out, and so no rule `pmi`."
                )
            where: dict[str, Collection[str]] = {
                key: _spelled(key, values, known[key]) for key, values in self.spec.where.items()
            }
        conditions = where.get("condition", [DEFAULT_CONDITION])
        self.where: dict[str, Collection[str]] = where | {
            "condition": [main_condition if c == DEFAULT_CONDITION else c for c in conditions]
        }
        if prompts is not None:
            self.where.setdefault("prompt", prompts)
        columns = {tag_name(column): column for column in task.spec.tag_columns}
        for tag in self._tags_in(self.metric.number_options) & columns.keys():
            for item in items:
                with blamed_on(item.origin):
                    number_in(item.tags[columns[tag]], tag)

    def origin(self) -> str:
        return f"{self._task.file.at('metrics', self.name)}, metric {self.name!r}"

    def ranked(self, samples: Sequence[Sample]) -> Sequence[Sample]:
        """All of a run's samples under the metric's rule, which comes before any selection."""
        with blamed_on(self.origin):
            return ranked_by(self.rule, samples, self._task.kind.rule) if self.rule else samples

    def __call__(self, samples: Sequence[Sample], **where: Sequence[str]) -> Outcomes | None:
        """None if the metric is undefined on those of the `ranked` samples that it and `where` select."""
        with blamed_on(self.origin):
            for name, values in {**self.where, **where}.items():
                samples = [sample for sample in samples if sample.get(name) in values]
            found = self.metric.measure(samples, **self.options) if samples else None
            if found is None:
                return None
            if not isinstance(found, Outcomes):
                raise BenchError("it must return `Grid.outcomes(...)` or None.")
            if self.spec.best_prompt:
                found = best_prompt.for_each_item(found, bool(self._higher_is_better))
            if self._dyads:
                objects = [name for row in found.items for name in self._dyad_of(row)]
                found = replace(found, dyads=codes(objects).reshape(-1, 2))
        if not found.is_complete:  # Its columns are in the order in which items happened to meet them.
            order = {name: place for place, name in enumerate(self._task.variants)}
            found = found.under(sorted(found.prompts, key=order.__getitem__))
            if found.separable and (blocks := codes(map(self._labels.get, found.items))).any():
                found = replace(found, blocks=blocks)
        if self.spec.floor is not None:
            return replace(found, floor=self.spec.floor)
        return (
            without_fixed_floor(found) if self.where.keys() - {"prompt", "condition", "question"} else found
        )

    def _dyad_of(self, row: str) -> tuple[str, ...]:
        """A row that joins several items, as `1 + 2`, counts with the objects of the first."""
        if dyad := self._dyads.get(row) or self._dyads.get(row.partition(" + ")[0]):
            return dyad
        raise BenchError(f"its row {row!r} is no item's id, so the objects of its `dyad` are unknown.")

    def _tags_in(self, options: Sequence[str]) -> set[str]:
        given = [self.options.get(option) or [] for option in options]
        return set().union(*([tags] if isinstance(tags, str) else tags for tags in given))

    def _check_tags(self, known: Collection[str]) -> None:
        tags = self._tags_in(self.metric.tag_options)
        if absent := {*self.spec.where, *tags} - {*known}:
            raise unknown("tag", min(absent), known)
        if same_for_all := tags & {*OWN_FIELDS} - {"gold"}:
            raise BenchError(
                f"every item has each {(name := min(same_for_all))}, so it sets none apart. "
                f"A column of that name must be among the `tags`, and is written {tag_name(name)!r}."
            )


def without_fixed_floor(outcomes: Outcomes) -> Outcomes:
    """A part of a task that has just one gold has no floor: to pick that answer, one must know the part."""
    return replace(outcomes, floor=None) if (outcomes.floor or 0) > 1 - 1e-9 else outcomes


def _options(spec: MetricSpec, measure: Any) -> tuple[str | None, dict[str, Any]]:
    """The rule, and the other options as the types that the metric's keyword arguments declare."""
    _, *parameters = inspect.signature(measure, eval_str=True).parameters.values()
    names = [parameter.name for parameter in parameters]
    if extra := spec.options.keys() - {*names, "rule"}:
        raise unknown("option", min(extra), [*names, "rule"])
    rule = str(spec.options["rule"]).lower() if "rule" in spec.options and "rule" not in names else None
    if rule is not None and rule not in RULES:
        raise unknown("rule", rule, RULES)
    options = {}
    for parameter in parameters:
        if parameter.name in spec.options:
            wanted = Any if parameter.annotation is parameter.empty else parameter.annotation
            try:
                options[parameter.name] = TypeAdapter(wanted).validate_python(spec.options[parameter.name])
            except ValidationError as error:
                raise BenchError(f"option {parameter.name!r}: {error.errors()[0]['msg']}.") from None
        elif parameter.default is parameter.empty:
            raise BenchError(f"{spec.use} needs the option {parameter.name!r}.")
    return rule, options


def _selectable(task: Task, items: Sequence[Item]) -> Mapping[str, Collection[str] | None]:
    """The values of each name that `where` may use. None where any may occur."""
    spec = task.spec
    golds = None
    if task.kind.named_options and any("gold" in metric.where for metric in task.metrics.values()):
        views = (values for item in items for values in values_by_condition(task, item).values())
        golds = {gold for values in views for gold in task.kind.golds(spec, values)}
    return {
        **{tag_name(column): {item.tags[column] for item in items} for column in spec.tag_columns},
        "prompt": set(task.variants),
        "condition": {*spec.condition_names, *CONTROLS},
        "question": set(filter(None, task.questions)),
        "gold": golds,
    }


def _spelled(name: str, values: Sequence[str], possible: Collection[str] | None) -> Sequence[str]:
    """The values as the task spells them. One that it lacks is an error, since it would select less."""
    if possible is None:
        return values
    by_key = {label_key(value): value for value in possible}
    for value in values:
        if value not in possible and label_key(value) not in by_key:
            raise unknown(name, value, possible)
    return [value if value in possible else by_key[label_key(value)] for value in values]
