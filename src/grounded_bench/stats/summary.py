"""All the figures that a task declares: its metrics, slices and conditions."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from grounded_bench import registry
from grounded_bench.errors import BenchError, unknown
from grounded_bench.samples import Sample, grouped
from grounded_bench.stats.estimate import Estimate
from grounded_bench.tasks.items import Item, blamed_on
from grounded_bench.tasks.spec import DEFAULT_CONDITION, MetricSpec, TaskSpec


class Figure(Estimate):
    """An estimate, with what a reader needs beside it."""

    description: str
    higher_is_better: bool | None
    human: float | None
    published: dict[str, dict[str, float]]


class Summary(BaseModel):
    metrics: dict[str, Figure]
    """The first is the headline. One that is undefined on these samples is left out."""
    slices: dict[str, dict[str, Estimate]]
    conditions: dict[str, Estimate]


class _Measure:
    """A metric as one task configured it."""

    def __init__(self, name: str, spec: MetricSpec) -> None:
        self.name, self.spec = name, spec
        self.metric = registry.metric(spec.use)
        self.where = {"condition": [DEFAULT_CONDITION], **spec.where}
        _, *parameters = inspect.signature(self.metric.measure, eval_str=True).parameters.values()
        self.options: dict[str, Any] = {}
        if extra := spec.options.keys() - {parameter.name for parameter in parameters}:
            raise unknown("option", min(extra), [parameter.name for parameter in parameters])
        for parameter in parameters:
            if parameter.name in spec.options:
                wanted = Any if parameter.annotation is parameter.empty else parameter.annotation
                try:
                    self.options[parameter.name] = TypeAdapter(wanted).validate_python(
                        spec.options[parameter.name]
                    )
                except ValidationError as error:
                    raise BenchError(f"option {parameter.name!r}: {error.errors()[0]['msg']}.") from None
            elif parameter.default is parameter.empty:
                raise BenchError(f"{spec.use} needs the option {parameter.name!r}.")

    def __call__(self, samples: Sequence[Sample], **where: list[str]) -> Estimate | None:
        with blamed_on(f"Metric {self.name!r}"):
            for name, values in (self.where | where).items():
                samples = [sample for sample in samples if sample.get(name) in values]
            return self.metric.measure(samples, **self.options) if samples else None


class Summariser:
    """Checks a task's metrics before any model runs, and computes them afterwards."""

    def __init__(self, spec: TaskSpec) -> None:
        self._spec = spec
        self._measures = []
        for name, metric in spec.metrics.items():
            with blamed_on(f"Task {spec.name}, metric {name!r}"):
                self._measures.append(_Measure(name, metric))

    def check_selections(self, items: Sequence[Item]) -> None:
        """Refuse a `where` that names a value which the task does not have: it would select less."""
        spec = self._spec
        known: Mapping[str, set[str] | None] = {
            **{tag: {item.tags[tag] for item in items} for tag in spec.tag_columns},
            "prompt": set(spec.prompts),
            "condition": set(spec.condition_names),
            "question": set(filter(None, spec.questions)),
            "gold": None,
        }
        for measure in self._measures:
            with blamed_on(f"Task {spec.name}, metric {measure.name!r}"):
                for name, values in measure.where.items():
                    if name not in known:
                        raise unknown("tag", name, known)
                    if (possible := known[name]) is not None and (absent := set(values) - possible):
                        raise unknown(name, min(absent), possible)

    def __call__(self, samples: Sequence[Sample]) -> Summary:
        headline = self._measures[0]
        figures = {
            measure.name: Figure(
                **dict(estimate),
                higher_is_better=measure.metric.higher_is_better,
                **measure.spec.model_dump(include={"description", "human", "published"}),
            )
            for measure in self._measures
            if (estimate := measure(samples))
        }
        if headline.name not in figures:
            raise BenchError(
                f"The headline metric {headline.name!r} is undefined on these items and prompts."
            )
        slices = {
            tag: {
                value: estimate
                for value, group in sorted(grouped(samples, tag).items())
                if (estimate := headline(group))
            }
            for tag in self._spec.slices
        }
        conditions = {
            condition: estimate
            for condition in grouped(samples, "condition")
            if (estimate := headline(samples, condition=[condition]))
        }
        return Summary(metrics=figures, slices=slices, conditions=conditions)
