"""All the figures that a task declares: its metrics, slices, conditions and gains."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from grounded_bench.errors import BenchError
from grounded_bench.grading.calibration import FEWEST_ITEMS, fewest_scored, share_their_answers
from grounded_bench.grading.measures import Measure, without_fixed_floor
from grounded_bench.grading.samples import Sample, grouped, tag_name
from grounded_bench.grading.scheme import Scheme
from grounded_bench.stats.intervals import clears_floor
from grounded_bench.stats.outcomes import Estimate, Outcomes, Precision
from grounded_bench.tasks.spec import CONTROLS, GAIN_FROM_SEEING

FigureKey = tuple[str, ...]
"""The way to a figure in results.json, such as ("slices", "voice", "passive")."""
FEWEST_RANKED = 15


class Figure(Estimate):
    """An estimate, with what a reader needs beside it."""

    description: str
    higher_is_better: bool | None
    human: float | None
    published: dict[str, dict[str, float]]

    @property
    def clears_floor(self) -> bool | None:
        return clears_floor(self.ci95, self.floor, self.higher_is_better)

    @property
    def at_floor(self) -> bool:
        return self.clears_floor is False

    @property
    def worst(self) -> float | None:
        return self.max if self.higher_is_better is False else self.min

    @property
    def best(self) -> float | None:
        return self.min if self.higher_is_better is False else self.max


class Gain(Estimate):
    """A metric under the main condition, less the same under another."""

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
    """By metric, then by the other condition."""
    precision: Precision | None = None
    """Of the headline."""

    def figures(self) -> Iterator[tuple[FigureKey, Estimate]]:
        """Every estimate, and the way to it."""
        yield from ((("metrics", name), each) for name, each in self.metrics.items())
        yield from ((("conditions", name), each) for name, each in self.conditions.items())
        for section, groups in (("slices", self.slices), ("gains", self.gains)):
            for group, estimates in groups.items():
                yield from (((section, group, name), each) for name, each in estimates.items())


def summarise(scheme: Scheme, samples: Sequence[Sample]) -> tuple[Summary, dict[FigureKey, Outcomes]]:
    """The figures, and the outcomes from which each is computed."""
    headline, tables = scheme.measures[0], dict[FigureKey, Outcomes]()
    summary = Summary(metrics={}, undefined=[], slices={}, conditions={}, gains={})

    def kept(outcomes: Outcomes, *key: str) -> Estimate:
        tables[key] = outcomes
        return outcomes.estimate()

    # Calibration is automatic only where it means something, and left out where items are too few.
    measures = [m for m in scheme.measures if not m.is_automatic or _can_be_calibrated(samples)]
    too_few = len(measures) > 1 and measures[1].is_automatic and fewest_scored(samples) < FEWEST_ITEMS
    ranked_by = {m.rule: m for m in reversed(measures) if not (m.is_automatic and too_few)}
    by_rule = {rule: measure.ranked(samples) for rule, measure in ranked_by.items()}
    samples = by_rule[headline.rule]
    for measure in measures:
        found = None if measure.is_automatic and too_few else measure(by_rule[measure.rule])
        if found and (measure is headline or not ranks_too_few(found)):
            summary.metrics[measure.name] = Figure(
                **dict(kept(found, "metrics", measure.name)),
                higher_is_better=measure.metric.higher_is_better,
                **measure.spec.model_dump(include={"description", "human", "published"}),
            )
        elif measure is headline:
            raise BenchError(f"{measure.origin()}: this headline is undefined on these samples.")
        else:
            summary.undefined.append(measure.name)
    for column in scheme.slices:
        summary.slices[column] = {
            value: kept(without_fixed_floor(found), "slices", column, value)
            for value, group in sorted(grouped(samples, tag_name(column)).items())
            if (found := headline(group))
        }
    conditions = list(grouped(samples, "condition"))
    for name in conditions:
        own = headline.where["condition"] == [name]
        if found := tables["metrics", headline.name] if own else headline(samples, condition=[name]):
            summary.conditions[name] = kept(found, "conditions", name)
    for measure in (measure for measure in measures if measure.name in summary.metrics):
        for other, label, main, control in _gains(scheme, measure, by_rule[measure.rule], conditions):
            summary.gains.setdefault(measure.name, {})[other] = Gain(
                **dict(kept(main.minus(control), "gains", measure.name, other)),
                description=label,
                control_mean=control.estimate().mean,
            )
    summary.precision = tables["metrics", headline.name].precision()
    return summary, tables


def _can_be_calibrated(samples: Sequence[Sample]) -> bool:
    return any(sample.scores for sample in samples) and share_their_answers(samples)


def ranks_too_few(outcomes: Outcomes) -> bool:
    """Whether it is a rank statistic of a sparse table in which each prompt met only a handful of items."""
    return not (outcomes.separable or outcomes.is_complete) and outcomes.items_per_prompt < FEWEST_RANKED


def _gains(
    scheme: Scheme, measure: Measure, samples: Sequence[Sample], conditions: Sequence[str]
) -> Iterator[tuple[str, str, Outcomes, Outcomes]]:
    """A labelled metric is set against every other condition, and the headline against the controls."""
    label, others = measure.spec.gain, [name for name in conditions if name != scheme.main_condition]
    if label is None and measure is scheme.measures[0]:
        label, others = GAIN_FROM_SEEING, [name for name in others if name in CONTROLS]
    if not (label and others and (main := measure(samples, condition=[scheme.main_condition]))):
        return
    for other in others:
        if control := measure(samples, condition=[other]):
            if control.items != main.items:
                raise BenchError(
                    f"{measure.origin()}: its `where` selects other items under {other!r}, so `gain` "
                    "cannot pair them. Select by a tag, and not by the gold."
                )
            yield other, label, main, control
