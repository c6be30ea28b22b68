"""All the figures that a task declares: its metrics, slices and conditions."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from grounded_bench import registry
from grounded_bench.errors import BenchError, blamed_on, unknown
from grounded_bench.outcome_files import Key
from grounded_bench.samples import Sample, grouped, number_in
from grounded_bench.stats.outcomes import Estimate, Outcomes
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.spec import CONTROLS, DEFAULT_CONDITION, GAIN_FROM_SEEING, MetricSpec
from grounded_bench.tasks.task import Task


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

    def figures(self) -> Iterator[tuple[Key, Estimate]]:
        """Every estimate, and the way to it."""
        yield from ((("metrics", name), each) for name, each in self.metrics.items())
        yield from ((("conditions", name), each) for name, each in self.conditions.items())
        for section, groups in (("slices", self.slices), ("gains", self.gains)):
            for group, estimates in groups.items():
                yield from (((section, group, name), each) for name, each in estimates.items())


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

    def named(self, options: Sequence[str]) -> set[str]:
        """The tags that these options name."""
        given = [self.options.get(option) or [] for option in options]
        return set().union(*([each] if isinstance(each, str) else each for each in given))

    def __call__(self, samples: Sequence[Sample], **where: list[str]) -> Outcomes | None:
        with blamed_on(f"Metric {self.name!r}"):
            selected = self._select(samples, **where)
            found = self.metric.measure(selected, **self.options) if selected else None
        return replace(found, floor=self.spec.floor) if found and self.spec.floor is not None else found

    def _select(self, samples: Sequence[Sample], **where: list[str]) -> Sequence[Sample]:
        for name, values in (self.where | where).items():
            samples = [sample for sample in samples if sample.get(name) in values]
        return samples


class Summariser:
    """Checks a task's metrics before any model runs, and computes them afterwards."""

    def __init__(self, task: Task, main: str = DEFAULT_CONDITION) -> None:
        """`main` is the condition that stands for the task: `blind`, for a model that cannot see."""
        self._spec, self._file, self._main = task.spec, task.file, main
        self._measures = []
        for name, metric in task.spec.all_metrics.items():
            with self._blamed_on(name):
                self._measures.append(_Measure(name, metric, main))

    def _blamed_on(self, metric: str) -> blamed_on:
        return blamed_on(lambda: f"{self._file.at('metrics', metric)}, metric {metric!r}")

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
            with self._blamed_on(measure.name):
                if absent := {*measure.where, *measure.named(measure.metric.tag_options)} - known.keys():
                    raise unknown("tag", min(absent), known)
                for name, values in measure.where.items():
                    if (possible := known[name]) is not None and (absent := set(values) - possible):
                        raise unknown(name, min(absent), possible)
            for tag in measure.named(measure.metric.number_options):
                for item in items:
                    with blamed_on(item.origin):
                        number_in(item.tags[tag], tag)

    def __call__(self, samples: Sequence[Sample]) -> tuple[Summary, dict[Key, Outcomes]]:
        """The figures, and the outcomes from which each is computed."""
        headline, tables = self._measures[0], dict[Key, Outcomes]()
        summary = Summary(metrics={}, undefined=[], slices={}, conditions={}, gains={})

        def kept(outcomes: Outcomes, *key: str) -> Estimate:
            tables[key] = outcomes
            return outcomes.estimate()

        for measure in self._measures:
            if found := measure(samples):
                summary.metrics[measure.name] = Figure(
                    **dict(kept(found, "metrics", measure.name)),
                    higher_is_better=measure.metric.higher_is_better,
                    **measure.spec.model_dump(include={"description", "human", "published"}),
                )
            elif measure is headline:
                raise BenchError(f"The headline metric {measure.name!r} is undefined on these samples.")
            else:
                summary.undefined.append(measure.name)
        for tag in self._spec.slices:
            summary.slices[tag] = {
                value: kept(found, "slices", tag, value)
                for value, group in sorted(grouped(samples, tag).items())
                if (found := headline(group))
            }
        for name in grouped(samples, "condition"):
            own = headline.where["condition"] == [name]
            if found := tables["metrics", headline.name] if own else headline(samples, condition=[name]):
                summary.conditions[name] = kept(found, "conditions", name)
        controls = [name for name in summary.conditions if name in CONTROLS and name != self._main]
        for measure, control in product(self._measures, controls):
            label = (
                GAIN_FROM_SEEING if measure is headline and measure.spec.gain is None else measure.spec.gain
            )
            seen, unseen = (label and measure(samples, condition=[c]) for c in (DEFAULT_CONDITION, control))
            if label and seen and unseen:
                summary.gains.setdefault(measure.name, {})[control] = Gain(
                    **dict(kept(seen.minus(unseen), "gains", measure.name, control)),
                    description=label,
                    control_mean=unseen.estimate().mean,
                )
        return summary, tables
