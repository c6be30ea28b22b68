"""All the figures that a task declares: its metrics, slices and conditions."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from grounded_bench import registry
from grounded_bench.errors import BenchError, unknown
from grounded_bench.samples import Sample, grouped
from grounded_bench.stats.estimate import Estimate
from grounded_bench.tasks.items import Item, blamed_on
from grounded_bench.tasks.spec import CONTROLS, DEFAULT_CONDITION, GAIN_FROM_SEEING, MetricSpec, TaskSpec


class Figure(Estimate):
    """An estimate, with what a reader needs beside it."""

    description: str
    higher_is_better: bool | None
    human: float | None
    published: dict[str, dict[str, float]]


class Gain(Estimate):
    """A metric with the pictures, less the same under a control."""

    description: str
    control_mean: float


class Summary(BaseModel):
    metrics: dict[str, Figure]
    """The first is the headline."""
    undefined: list[str]
    """Metrics that these samples cannot give, such as an AUROC of replies."""
    slices: dict[str, dict[str, Estimate]]
    conditions: dict[str, Estimate]
    gains: dict[str, dict[str, Gain]]
    """By metric, then by control."""


class _Measure:
    """A metric as one task configured it."""

    def __init__(self, name: str, spec: MetricSpec, main: str) -> None:
        self.name, self.spec = name, spec
        self.metric = registry.metric(spec.use)
        conditions = spec.where.get("condition", [DEFAULT_CONDITION])
        self.where = {
            **spec.where,
            "condition": [main if name == DEFAULT_CONDITION else name for name in conditions],
        }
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

    @property
    def tags(self) -> set[str]:
        named = [self.options.get(option) or [] for option in self.metric.tag_options]
        return set(self.where).union(*([each] if isinstance(each, str) else each for each in named))

    def __call__(self, samples: Sequence[Sample], **where: list[str]) -> Estimate | None:
        with blamed_on(f"Metric {self.name!r}"):
            selected = self._select(samples, **where)
            estimate = self.metric.measure(selected, **self.options) if selected else None
        if estimate and self.spec.floor is not None:
            estimate.floor = self.spec.floor
        return estimate

    def gains(self, samples: Sequence[Sample], controls: Sequence[str]) -> Iterator[tuple[str, Gain]]:
        for control in controls:
            if self.metric.difference and (baseline := self(samples, condition=[control])):
                pair = (self._select(samples, condition=[name]) for name in (DEFAULT_CONDITION, control))
                estimate = self.metric.difference(*pair, **self.options)
                label = self.spec.gain or GAIN_FROM_SEEING
                yield control, Gain(**dict(estimate), description=label, control_mean=baseline.mean)

    def _select(self, samples: Sequence[Sample], **where: list[str]) -> Sequence[Sample]:
        for name, values in (self.where | where).items():
            samples = [sample for sample in samples if sample.get(name) in values]
        return samples


class Summariser:
    """Checks a task's metrics before any model runs, and computes them afterwards."""

    def __init__(self, spec: TaskSpec, main: str = DEFAULT_CONDITION) -> None:
        """`main` is the condition that stands for the task: `blind`, for a model that cannot see."""
        self._spec, self._main = spec, main
        self._measures = []
        for name, metric in spec.all_metrics.items():
            with blamed_on(f"Task {spec.name}, metric {name!r}"):
                self._measures.append(_Measure(name, metric, main))

    def check_selections(self, items: Sequence[Item]) -> None:
        """Refuse a `where` that names a value which the task does not have: it would select less."""
        spec = self._spec
        known: Mapping[str, set[str] | None] = {
            **{tag: {item.tags[tag] for item in items} for tag in spec.tag_columns},
            "prompt": set(spec.prompts),
            "condition": {*spec.condition_names, *CONTROLS},
            "question": set(filter(None, spec.questions)),
            "gold": None,
        }
        for measure in self._measures:
            with blamed_on(f"Task {spec.name}, metric {measure.name!r}"):
                if absent := measure.tags - known.keys():
                    raise unknown("tag", min(absent), known)
                for name, values in measure.where.items():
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
        controls = [name for name in conditions if name in CONTROLS and name != self._main]
        gains = {
            measure.name: found
            for measure in self._measures
            if (measure.spec.gain or (measure is headline and measure.spec.gain is None))
            and (found := dict(measure.gains(samples, controls)))
        }
        undefined = [measure.name for measure in self._measures if measure.name not in figures]
        return Summary(
            metrics=figures, undefined=undefined, slices=slices, conditions=conditions, gains=gains
        )
