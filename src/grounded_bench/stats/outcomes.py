"""A metric as a table of items by prompts. Every estimate, test and rank is computed from one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import BaseModel

from grounded_bench.stats.intervals import Array, Codes, Interval, TwoWay, codes

Scale = Literal["share", "area", "correlation", "difference", "real"]
"""What the mean is. The cells of an `area` or a `correlation` are pseudo-values, which hold only together."""
BOUNDS: dict[Scale, Interval] = {"share": (0, 1), "area": (0, 1), "correlation": (-1, 1)}


class Estimate(BaseModel):
    n_items: int
    mean: float
    sd: float | None
    """The sample SD over prompts. One prompt has none."""
    min: float
    max: float
    ci95: Interval
    by_prompt: dict[str, float]
    floor: float | None
    """What the best constant answer gets."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The metric under a prompt is the mean of its column, with each class given equal weight."""

    items: Sequence[str]
    prompts: Sequence[str]
    values: Array
    clusters: Codes
    classes: Codes
    scale: Scale = "share"
    floor: float | None = None

    @property
    def span(self) -> float:
        """How far one item that was not drawn could plausibly lie from the rest."""
        return float(np.abs(self.values).max()) if self.scale == "real" else 1

    @property
    def separable(self) -> bool:
        """Whether each row stands on its own, so that a part of the rows gives that part's figure."""
        return self.scale not in ("area", "correlation")

    def estimate(self) -> Estimate:
        analysis = TwoWay(self.values[None], self.clusters, self.classes)
        spread, values = analysis.each(), analysis.by_prompt[0].round(12) + 0.0  # No 1.0000001, and no -0.
        mean = round(float(spread.mean[0]), 12) + 0.0
        if self.scale in BOUNDS:
            low, high = spread.wilson(*BOUNDS[self.scale], most=self.values.size)
        else:
            half, limit = float(spread.half_width(self.span)[0]), 1 if self.scale == "difference" else np.inf
            low, high = max(mean - half, -limit), min(mean + half, limit)
        listed = values.tolist()
        return Estimate(
            n_items=len(self.items),
            mean=mean,
            sd=round(float(values.std(ddof=1)), 12) if len(listed) > 1 else None,
            min=min(listed),
            max=max(listed),
            ci95=(round(low, 12), round(high, 12)),
            by_prompt=dict(zip(self.prompts, listed, strict=True)),
            floor=None if self.floor is None else round(self.floor, 12),
        )

    def p_value(self) -> float:
        """Of differences: for a true mean of 0. It is under 0.05 just when the interval excludes 0."""
        return float(TwoWay(self.values[None], self.clusters, self.classes).each().p_values(self.span)[0])

    def under(self, prompts: Sequence[str]) -> Outcomes:
        return replace(self, prompts=prompts, values=self.columns(prompts))

    def columns(self, prompts: Sequence[str]) -> Array:
        return self.values[:, [self.prompts.index(name) for name in prompts]]

    def minus(self, other: Outcomes) -> Outcomes:
        """The paired differences from outcomes on the same items, over the prompts that both have."""
        if self.items != other.items:
            raise ValueError("A paired difference needs the same items on both sides.")
        shared = [name for name in self.prompts if name in other.prompts]
        values = self.columns(shared) - other.columns(shared)
        scale: Scale = "difference" if self.scale in ("share", "area") else "real"
        return replace(self, prompts=shared, values=values, scale=scale, floor=None)

    def among(self, rows: Sequence[int]) -> Outcomes:
        """A part of separable outcomes."""
        return replace(
            self,
            items=[self.items[row] for row in rows],
            values=self.values[list(rows)],
            clusters=codes(self.clusters[list(rows)].tolist()),
            classes=codes(self.classes[list(rows)].tolist()),
            floor=None,
        )
