"""The kind `probe`: can a sentence's label be read from a causal model's state at each position?"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from grounded_bench import (
    Grade,
    Item,
    Kind,
    MetricSpec,
    Question,
    Request,
    Response,
    Sample,
    Task,
    Trial,
    Variant,
    View,
    render_filled,
)
from grounded_bench_probing.positions import Fault
from grounded_bench_probing.probe_spec import Probed, ProbeSpec

ACCURACY, SHUFFLED = "probe_accuracy", "shuffled"
ENOUGH_ITEMS = 60


class ProbeKind(Kind[ProbeSpec]):
    """A seed divides the items into folds. A sample's `extra` has its outcome at each position and layer."""

    spec_type = ProbeSpec
    variant_type = "seed"
    pictures = (0,)

    def ask(self, spec: ProbeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        text, spans = spec.sentence(view.values)
        words = tuple((_last_word(text, start, end), end) for start, end in spans.values())
        [label] = self.golds(spec, view.values)
        request = spec.request(text, words)
        return [Probed((request,), (), label, positions=tuple(spans), seed=variant.seed)]

    def golds(self, spec: ProbeSpec, values: Mapping[str, Any]) -> tuple[str, ...]:
        """`Plural` and `plural` are one label."""
        return (render_filled(spec.label, values).strip().casefold(),)

    def grade_together(
        self, spec: ProbeSpec, trials: Sequence[Trial], responses: Mapping[Request, Response]
    ) -> list[Grade]:
        from grounded_bench_probing.probing import grades  # It imports scikit-learn.

        return grades(spec, trials, responses)

    def metrics(self, spec: ProbeSpec) -> dict[str, MetricSpec]:
        regions = spec.reported_regions
        metrics = {
            name: MetricSpec(
                use=ACCURACY,
                description=f"balanced accuracy of held-out probes at: {', '.join(positions)}",
                options={"positions": positions},
            )
            for name, positions in regions.items()
        }
        metrics[SHUFFLED] = MetricSpec(
            use=ACCURACY,
            description="the headline with the labels shuffled among the items, which should be at chance",
            options={"positions": next(iter(regions.values())), "shuffled": True},
        )
        return spec.metrics or metrics

    def metrics_on(self, task: Task, items: Sequence[Item]) -> dict[str, MetricSpec]:
        """Each metric but the headline, which has slices, again for each set of items with its own probes."""
        spec, metrics = cast(ProbeSpec, task.spec), dict(task.metrics)
        if not spec.separately or len(sets := sorted({item.tags[spec.separately] for item in items})) < 2:
            return metrics
        for name, metric in [*task.metrics.items()][1:]:
            for value in sets:
                where = metric.where | {spec.tag_name(spec.separately): [value]}
                part = MetricSpec(use=metric.use, options=metric.options, where=where)
                metrics.setdefault(f"{name}: {value}", part)
        return metrics

    def faults(self, spec: ProbeSpec) -> Iterator[Fault]:
        yield from spec.unknown_positions("regions", spec.regions)
        if SHUFFLED in spec.reported_regions:
            yield (
                ("regions" if spec.regions else "positions", SHUFFLED),
                f"the name {SHUFFLED!r} is reserved.",
            )
        for name, metric in spec.metrics.items():
            if metric.use != ACCURACY:
                yield ("metrics", name), f"a probe task's metrics need `use: {ACCURACY}`."
            elif isinstance(positions := metric.options.get("positions"), list):
                yield from spec.unknown_positions("metrics", {name: positions})

    def warnings(self, spec: ProbeSpec, items: Sequence[Mapping[str, Any]]) -> Iterator[Fault]:
        if not (spec.cluster or spec.dyad):
            yield (
                ("label",),
                "without `cluster`, sentences that share a word fall on both sides of a split, and a probe "
                "can learn the word in place of the label.",
            )

    def run_warnings(self, samples: Sequence[Sample]) -> Iterator[str]:
        sets = {sample.item: (sample.extra or {})["set"] for sample in samples}
        if (fewest := min(Counter(sets.values()).values())) < ENOUGH_ITEMS:
            yield f"Some probes have only {fewest} items to learn from and be tested on, so they run low."


def _last_word(text: str, start: int, end: int) -> int:
    return start + [found.start() for found in re.finditer(r"\S+", text[start:end])][-1]
