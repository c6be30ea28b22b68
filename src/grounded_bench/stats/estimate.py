"""A metric's value over prompts, and the table of samples from which metrics compute it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from grounded_bench.errors import BenchError
from grounded_bench.samples import Sample
from grounded_bench.stats.intervals import Array, Interval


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

    @classmethod
    def over(cls, prompts: Sequence[str], values: Array, ci95: Interval, n: int, floor: float | None) -> Self:
        values = values.round(12)  # A weighted sum of ones must not come out above 1.
        return cls(
            n_items=n,
            mean=round(float(values.mean()), 12),
            sd=round(float(values.std(ddof=1)), 12) if len(values) > 1 else None,
            min=float(values.min()),
            max=float(values.max()),
            ci95=(round(ci95[0], 12), round(ci95[1], 12)),
            by_prompt=dict(zip(prompts, values.tolist(), strict=True)),
            floor=None if floor is None else round(floor, 12),
        )


@dataclass(frozen=True)
class Metric:
    measure: Callable[..., Estimate | None]
    """Takes the selected samples and the task's `options`. None means undefined on these samples."""
    higher_is_better: bool | None
    """None for a figure that describes and does not rank."""
    tag_options: tuple[str, ...] = ()
    """The options that name tags, which can then be checked before a run."""
    difference: Callable[..., Estimate] | None = None
    """Takes two selections of the same items and prompts, and the options: the first less the second."""


class Grid:
    """Samples as items x prompts. A cell holds every line of one item under one prompt."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        items: dict[str, dict[str, list[Sample]]] = {}
        for sample in samples:
            items.setdefault(sample.item, {}).setdefault(sample.prompt, []).append(sample)
        self.prompts = list(dict.fromkeys(sample.prompt for sample in samples))
        self.rows = [[cells[prompt] for prompt in self.prompts] for cells in items.values()]
        self.items = [row[0][0] for row in self.rows]
        """A sample of each item, for what does not depend on the prompt."""
        self.clusters = [sample.cluster for sample in self.items]

    def table(self, value: Callable[[Sequence[Sample]], ArrayLike]) -> Array:
        return np.array([[value(cell) for cell in row] for row in self.rows], dtype=np.float64)

    def single(self, value: Callable[[Sample], ArrayLike]) -> Array:
        """The table of a value that needs exactly one line per item and prompt."""
        if any(len(row[0]) > 1 for row in self.rows):
            raise BenchError("it needs one line per item: pick a question and a condition with `where`.")
        return self.table(lambda cell: value(cell[0]))
