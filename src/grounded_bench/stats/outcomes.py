"""A metric as a table of items by prompts. Every estimate, test and rank is computed from one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from pydantic import BaseModel

from grounded_bench.stats.anova import Codes, TwoWayAnova, codes
from grounded_bench.stats.intervals import Array, Interval, Means

Scale = Literal["share", "signed", "area", "correlation", "difference", "real"]
"""What the mean is. A `signed` cell lies between -1 and 1, as a correlation within one item does.

The cells of an `area` or a `correlation` are pseudo-values, which hold only together."""
BOUNDS: dict[Scale, Interval] = {"share": (0, 1), "signed": (-1, 1), "area": (0, 1), "correlation": (-1, 1)}
FEWEST_FOR_RANGE = 5
"""The range of fewer items than this says little about where the next could lie."""
TIE_DECIMALS = 9
"""Scores are rounded to this many places before they are compared, so that rounding errors break no tie."""
CELLS_IN_A_STACK = 2**16
"""A larger stack no longer fits the processor's cache."""
_Found = TypeVar("_Found")


class Estimate(BaseModel):
    n_items: int
    n_prompts: int
    mean: float
    sd: float | None
    """The sample SD over prompts. One prompt has none."""
    min: float | None
    max: float | None
    ci95: Interval
    by_prompt: dict[str, float]
    """Empty, and with no `sd`, `min` or `max`, where each prompt met too few items to tell it apart."""
    floor: float | None
    """What a model gets without knowing the answer."""


class Precision(BaseModel):
    """Half the width of an interval, and what it would be if new items or prompts varied as these do."""

    limited_by: Literal["items", "prompts"]
    """Which of the two it would help more to double."""
    half_width: float
    with_twice_the_items: float
    with_twice_the_prompts: float | None
    """None with one prompt, which says nothing of how prompts vary."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A cell is NaN where the item did not meet the prompt. No row or column is wholly so.

    The metric is the mean over items, with each class given equal weight, of each item's mean.
    """

    items: Sequence[str]
    prompts: Sequence[str]
    values: Array
    clusters: Codes
    classes: Codes
    scale: Scale = "share"
    floor: float | None = None
    blocks: Codes | None = None
    """In a sparse table, the groups of items that the design gave to every prompt in the same shares."""
    of_pseudo_values: bool = False
    """Whether the cells are differences between pseudo-values, which their scale no longer shows."""
    dyads: Codes | None = None
    """Where items are pairs of objects, a row for each with the codes of its two."""
    design_effect: float = 1
    """By how much the variance that is owed to items exceeds what the table shows, as in cross-validation."""

    @property
    def span(self) -> float:
        """How far one item that was not drawn could plausibly lie from the rest."""
        if self.scale != "real":
            return 1
        low, high = float(np.nanmin(self.values)), float(np.nanmax(self.values))
        size = max(abs(low), abs(high))
        return min(size, high - low) if len(self.values) >= FEWEST_FOR_RANGE and high - low > 1e-9 else size

    @property
    def separable(self) -> bool:
        """Whether each row stands on its own, so that a part of the rows gives that part's figure."""
        return self.scale not in ("area", "correlation") and not self.of_pseudo_values

    @property
    def is_complete(self) -> bool:
        return not np.isnan(self.values).any()

    @property
    def items_per_prompt(self) -> float:
        return float((~np.isnan(self.values)).sum(axis=0).mean())

    @property
    def prompts_per_item(self) -> int:
        """The most that any item met."""
        return int((~np.isnan(self.values)).sum(axis=1).max())

    def analysis(self) -> TwoWayAnova:
        return _Stack([self]).analysis

    def estimate(self) -> Estimate:
        return _Stack([self]).estimates()[0]

    def prompt_means(self) -> Array | None:
        """The mean that each prompt would have on all the items. None where they are too few to tell."""
        return _Stack([self]).prompt_means()[0]

    def precision(self) -> Precision:
        return _Stack([self]).precisions()[0]

    def p_value(self) -> float:
        """Of differences: for a true mean of 0. It is under 0.05 just when the interval excludes 0."""
        return float(self.analysis().each().p_values(self.span)[0])

    def columns(self, prompts: Sequence[str]) -> Array:
        places = {name: place for place, name in enumerate(self.prompts)}
        return self.values[:, [places[name] for name in prompts]]

    def under(self, prompts: Sequence[str]) -> Outcomes:
        """Only these prompts, and the items that met any of them."""
        return replace(self, prompts=prompts, values=self.columns(prompts)).trimmed()

    def among(self, rows: Sequence[int]) -> Outcomes:
        """A part of separable outcomes."""
        return replace(self._rows(list(rows)), floor=None).trimmed()

    def minus(self, other: Outcomes) -> Outcomes:
        """The paired differences from outcomes on the same items, in the cells that both have."""
        if self.items != other.items:
            raise ValueError("A paired difference needs the same items on both sides.")
        shared = [name for name in self.prompts if name in other.prompts]
        values = self.columns(shared) - other.columns(shared)
        scale: Scale = "difference" if self.scale in ("share", "area") else "real"
        return replace(
            self, prompts=shared, values=values, scale=scale, floor=None, of_pseudo_values=not self.separable
        ).trimmed()

    def trimmed(self) -> Outcomes:
        """Without the rows and columns that are wholly empty."""
        filled = ~np.isnan(self.values)
        rows, columns = (np.flatnonzero(filled.any(axis=axis)).tolist() for axis in (1, 0))
        kept = self if len(rows) == len(self.items) else self._rows(rows)
        if len(columns) == len(self.prompts):
            return kept
        return replace(kept, prompts=[self.prompts[j] for j in columns], values=kept.values[:, columns])

    def _rows(self, rows: list[int]) -> Outcomes:
        return replace(
            self,
            items=[self.items[row] for row in rows],
            values=self.values[rows],
            clusters=codes(self.clusters[rows].tolist()),
            classes=codes(self.classes[rows].tolist()),
            blocks=None if self.blocks is None else codes(self.blocks[rows].tolist()),
            dyads=None if self.dyads is None else codes(self.dyads[rows].ravel().tolist()).reshape(-1, 2),
        )


class _Stack:
    """Tables that differ in their values alone, whose analysis takes little longer than that of one."""

    def __init__(self, tables: Sequence[Outcomes]) -> None:
        self._tables, self._values = tables, np.stack([table.values for table in tables])
        self._first = first = tables[0]
        self._limits = BOUNDS.get(first.scale, (-1, 1) if first.scale == "difference" else (-np.inf, np.inf))
        self.analysis = TwoWayAnova(
            self._values, first.clusters, first.classes, dyads=first.dyads, design_effect=first.design_effect
        )

    def estimates(self) -> list[Estimate]:
        means = self.analysis.each()
        # Where noise could explain all their differences, the prompts are shrunk to one value. To report
        # that would say that wording does not matter, when these items could not show whether it does.
        is_noisy = (means.from_residual > 1e-18) & (not self._first.is_complete)
        rounded = [
            [] if own is None or (noisy and np.ptp(own) < 1e-12) else _rounded(own)
            for own, noisy in zip(self.prompt_means(), is_noisy, strict=True)
        ]
        sds = [float(np.std(values, ddof=1)) if len(values) > 1 else None for values in rounded]
        return [
            Estimate(
                n_items=len(table.items),
                n_prompts=len(table.prompts),
                mean=mean,
                sd=None if sd is None else round(sd, 12),
                min=min(values, default=None),
                max=max(values, default=None),
                ci95=ci95,
                by_prompt=dict(zip(table.prompts, values, strict=False)),
                floor=None if table.floor is None else round(table.floor, 12),
            )
            for table, mean, sd, values, ci95 in zip(
                self._tables, _rounded(means.values), sds, rounded, self._intervals(means), strict=True
            )
        ]

    def prompt_means(self) -> Sequence[Array | None]:
        """A prompt's liking for one answer helps it on one block and costs it on another.

        All prompts met the blocks alike, so that is no noise, where the cells suffice to fit it.
        """
        first, analysis = self._first, self.analysis
        if first.blocks is not None and first.items_per_prompt >= 2 * (first.blocks.max() + 1):
            analysis = TwoWayAnova(self._values, first.clusters, first.classes, first.blocks)
        found = analysis.prompt_means()
        return [None] * len(self._tables) if found is None else list(found.clip(*self._limits))

    def precisions(self) -> list[Precision]:
        means, several = self.analysis.each(), len(self._first.prompts) > 1
        larger = (means, means.with_twice_the_items(), means.with_twice_the_prompts())
        halves = ([round((high - low) / 2, 12) for low, high in self._intervals(each)] for each in larger)
        return [
            Precision(
                limited_by="items" if several and items <= prompts else "prompts",
                half_width=now,
                with_twice_the_items=items,
                with_twice_the_prompts=prompts if several else None,
            )
            for now, items, prompts in zip(*halves, strict=True)
        ]

    def _intervals(self, means: Means) -> list[Interval]:
        if self._first.scale in BOUNDS:
            ends = means.bounded_intervals(*self._limits)
        else:
            half = means.half_width(np.array([table.span for table in self._tables]))
            ends = means.values - half, means.values + half
        lows, highs = (_rounded(end.clip(*self._limits)) for end in ends)
        return list(zip(lows, highs, strict=True))


def estimate_all(tables: Iterable[Outcomes]) -> dict[Outcomes, Estimate]:
    """As `estimate` gives for each."""
    return _in_stacks(tables, _Stack.estimates)


def precision_of_all(tables: Iterable[Outcomes]) -> dict[Outcomes, Precision]:
    return _in_stacks(tables, _Stack.precisions)


def prompt_means_of_all(tables: Iterable[Outcomes]) -> dict[Outcomes, Array | None]:
    return _in_stacks(tables, _Stack.prompt_means)


def _in_stacks(
    tables: Iterable[Outcomes], find: Callable[[_Stack], Sequence[_Found]]
) -> dict[Outcomes, _Found]:
    designs: dict[Hashable, list[Outcomes]] = {}
    for table in dict.fromkeys(tables):
        parts = (
            np.packbits(np.isnan(table.values)),
            table.clusters,
            table.classes,
            table.blocks,
            table.dyads,
        )
        design = (
            table.scale,
            table.values.shape,
            table.design_effect,
            *(None if part is None else part.tobytes() for part in parts),
        )
        designs.setdefault(design, []).append(table)
    found: dict[Outcomes, _Found] = {}
    for alike in designs.values():
        size = max(CELLS_IN_A_STACK // alike[0].values.size, 1)
        for start in range(0, len(alike), size):
            found |= zip(stack := alike[start : start + size], find(_Stack(stack)), strict=True)
    return found


def _rounded(values: Array) -> list[float]:
    """No 1.0000001, and no -0."""
    rounded: list[float] = (values.round(12) + 0.0).tolist()
    return rounded
