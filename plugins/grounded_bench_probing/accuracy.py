"""The metric `probe_accuracy`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from grounded_bench import BenchError, Grid, Metric, Sample
from grounded_bench.stats import Outcomes

CROSS_VALIDATION = 2
"""Each of two items helps to fit the probe that is tested on the other, and their outcomes count that
twice. At chance, this doubles the variance that the spread of the outcomes shows."""


def probe_accuracy(
    samples: Sequence[Sample], *, positions: list[str], shuffled: bool = False, layer: int | None = None
) -> Outcomes | None:
    """The share of the held-out probes at these positions that are right, with equal weight for each label.

    `layer` is one of those that were probed, by its number. An item without any of the positions is left out.
    """

    def credits(sample: Sample) -> list[float]:
        extra = _extra(sample)
        if shuffled:
            return [extra["shuffled"][name] for name in positions if name in extra["shuffled"]]
        if (wanted := extra["layer"] if layer is None else layer) not in extra["layers"]:
            raise BenchError(f"the layers that were probed are {extra['layers']}, and not {layer}.")
        return [
            extra["right"][name][extra["layers"].index(wanted)]
            for name in positions
            if name in extra["right"]
        ]

    if shuffled and layer is not None:
        raise BenchError("the labels are shuffled only at the task's own `layer`.")
    if not (grid := Grid([sample for sample in samples if credits(sample)])).items:
        return None
    classes = [(_extra(s)["set"], _extra(s)["shuffled_label"] if shuffled else s.gold) for s in grid.items]
    chances = {own: 1 / _extra(sample)["labels"] for own, sample in zip(classes, grid.items, strict=True)}
    # Where a part of the items lacks a label, a probe's liking for the others would pass for skill.
    whole = abs(sum(chances.values()) - len({name for name, _ in chances})) < 1e-9
    table = grid.single(lambda sample: fmean(credits(sample)))
    outcomes = grid.outcomes(table, floor=fmean(chances.values()) if whole else None, classes=classes)
    return replace(outcomes, design_effect=CROSS_VALIDATION)


def _extra(sample: Sample) -> Mapping[str, Any]:
    if not sample.extra or "shuffled_label" not in sample.extra:
        raise BenchError("it needs a task of the kind `probe`.")
    return sample.extra


PROBE_ACCURACY = Metric(probe_accuracy)
