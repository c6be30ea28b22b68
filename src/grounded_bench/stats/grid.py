"""What a metric is, and the table of samples from which it computes its outcomes."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grounded_bench.errors import BenchError
from grounded_bench.samples import Sample
from grounded_bench.stats.intervals import Array, codes
from grounded_bench.stats.outcomes import BOUNDS, Outcomes, Scale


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

    def table(self, value: Callable[[Sequence[Sample]], ArrayLike]) -> Array:
        return np.array([[value(cell) for cell in row] for row in self.rows], dtype=np.float64)

    def single(self, value: Callable[[Sample], ArrayLike]) -> Array:
        """The table of a value that needs exactly one line per item and prompt."""
        if any(len(row[0]) > 1 for row in self.rows):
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
        if values.shape != (len(self.rows), len(self.prompts)) or not np.isfinite(values).all():
            raise BenchError("it must give one finite number for each item and prompt.")
        low, high = BOUNDS["share"]
        if scale == "share" and not low - 1e-9 <= values.min() <= values.max() <= high + 1e-9:
            raise BenchError("its values are not all between 0 and 1, so its scale must be 'real'.")
        return Outcomes(
            items=[sample.item for sample in self.items],
            prompts=self.prompts,
            values=values,
            clusters=codes(sample.cluster for sample in self.items),
            classes=codes(classes or [0] * len(values)),
            scale=scale,
            floor=floor,
        )
