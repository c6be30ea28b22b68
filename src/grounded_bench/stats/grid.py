"""What a metric is, and the table of samples from which it computes its outcomes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from grounded_bench.errors import BenchError
from grounded_bench.stats.anova import codes
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import BOUNDS, Outcomes, Scale


class Observation(Protocol):
    """All that a table needs to know of a sample."""

    @property
    def item(self) -> str: ...
    @property
    def prompt(self) -> str: ...
    @property
    def cluster(self) -> str: ...


_Sample = TypeVar("_Sample", bound=Observation)


@dataclass(frozen=True)
class Metric:
    measure: Callable[..., Outcomes | None]
    """Takes the selected samples and the task's `options`. None means undefined on these samples."""
    higher_is_better: bool | None = True
    """None for a figure that describes and does not rank."""
    tag_options: tuple[str, ...] = ()
    """The options that name tags, which can then be checked before a run."""
    number_options: tuple[str, ...] = ()
    """Those among them whose tags must be numbers."""


class Grid(Generic[_Sample]):
    """Samples as items x prompts. A cell holds every line of one item under one prompt, and may be empty."""

    def __init__(self, samples: Sequence[_Sample]) -> None:
        items: dict[str, dict[str, list[_Sample]]] = {}
        for sample in samples:
            items.setdefault(sample.item, {}).setdefault(sample.prompt, []).append(sample)
        self.prompts = list(dict.fromkeys(sample.prompt for sample in samples))
        self.rows: list[list[Sequence[_Sample]]] = [
            [cells.get(prompt, ()) for prompt in self.prompts] for cells in items.values()
        ]
        self.first_cells = [next(iter(cells.values())) for cells in items.values()]
        """A cell of each item, for what does not depend on the prompt."""
        self.items = [cell[0] for cell in self.first_cells]
        self.filled = np.array([list(map(bool, row)) for row in self.rows], dtype=bool)

    def table(self, value: Callable[[Sequence[_Sample]], ArrayLike]) -> Array:
        """The value of each cell that has samples, and NaN in the others."""
        values = np.array([value(cell) for row in self.rows for cell in row if cell], dtype=np.float64)
        table = np.full((*self.filled.shape, *values.shape[1:]), np.nan)
        table[self.filled] = values
        return table

    def single(self, value: Callable[[_Sample], ArrayLike]) -> Array:
        """The table of a value that needs exactly one line per item and prompt."""
        if any(len(cell) > 1 for cell in self.first_cells):
            raise BenchError("it needs one line per item: pick a question and a condition with `where`.")
        return self.table(lambda cell: value(cell[0]))

    def outcomes(
        self,
        values: Array,
        scale: Scale = "share",
        floor: float | None = None,
        classes: Iterable[Hashable] | None = None,
    ) -> Outcomes:
        """`values` has a row per item and a column per prompt. Those of a `share` lie between 0 and 1."""
        if values.shape != self.filled.shape or not np.isfinite(given := values[self.filled]).all():
            raise BenchError("it must give one finite number for each item and prompt.")
        low, high = BOUNDS["share"]
        if scale == "share" and not low - 1e-9 <= given.min() <= given.max() <= high + 1e-9:
            raise BenchError("its values are not all between 0 and 1, so its scale must be 'real'.")
        return Outcomes(
            items=[sample.item for sample in self.items],
            prompts=self.prompts,
            values=np.where(self.filled, values, np.nan),
            clusters=codes(sample.cluster for sample in self.items),
            classes=codes([0] * len(values) if classes is None else classes),
            scale=scale,
            floor=floor,
        )
