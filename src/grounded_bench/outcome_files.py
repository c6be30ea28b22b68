"""outcomes.json: the table behind each figure of a result, by item id and with no dataset text."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from grounded_bench.stats.intervals import Array, Codes
from grounded_bench.stats.outcomes import Outcomes, Scale

DECIMALS = 6
Key = tuple[str, ...]
"""The way to a figure in results.json, such as ("slices", "voice", "passive")."""


class _Table(BaseModel):
    figures: list[Key]
    scale: Scale
    floor: FiniteFloat | None = None
    rows: list[int] | None = None
    """Places in the file's `items`. None stands for the first so many."""
    clusters: list[int] | None = None
    """None where each item is its own."""
    classes: list[int] | None = None
    values: dict[str, str | list[FiniteFloat]] = Field(min_length=1)
    """By prompt. A column of noughts and ones is written as a string of those digits."""


class OutcomeFile(BaseModel):
    items: list[str]
    tables: list[_Table]

    @classmethod
    def of(cls, figures: Mapping[Key, Outcomes]) -> Self:
        places: dict[str, int] = {}
        tables: dict[str, _Table] = {}
        for key, each in figures.items():
            rows = [places.setdefault(item, len(places)) for item in each.items]
            in_order = list(range(len(rows)))
            table = _Table(
                figures=[],
                scale=each.scale,
                floor=each.floor,
                rows=None if rows == in_order else rows,
                clusters=None if (clusters := each.clusters.tolist()) == in_order else clusters,
                classes=each.classes.tolist() if each.classes.any() else None,
                values=dict(zip(each.prompts, map(_written, each.values.T), strict=True)),
            )
            tables.setdefault(table.model_dump_json(), table).figures.append(key)
        return cls(items=list(places), tables=list(tables.values()))

    def read(self) -> dict[Key, Outcomes]:
        """A table that does not hold together raises ValueError or IndexError."""
        figures: dict[Key, Outcomes] = {}
        if len(set(self.items)) < len(self.items):
            raise ValueError("two items have one id")
        for table in self.tables:
            values = np.column_stack([_read(column) for column in table.values.values()])
            count = len(values)
            items = self.items[:count] if table.rows is None else [self.items[row] for row in table.rows]
            clusters = _codes(table.clusters) if table.clusters else np.arange(count)
            classes = _codes(table.classes) if table.classes else np.zeros(count, dtype=np.intp)
            if not 0 < count == len(items) == len(clusters) == len(classes):
                raise ValueError("a table's columns differ in length")
            found = Outcomes(items, list(table.values), values, clusters, classes, table.scale, table.floor)
            figures |= dict.fromkeys(table.figures, found)
        return figures


def _written(column: Array) -> str | list[float]:
    if np.isin(column, (0, 1)).all():
        return (column.astype(np.uint8) + ord("0")).tobytes().decode()
    rounded: list[float] = (column.round(DECIMALS) + 0.0).tolist()
    return rounded


def _read(column: str | list[float]) -> Array:
    if not isinstance(column, str):
        return np.array(column, dtype=np.float64)
    digits = np.frombuffer(column.encode(), np.uint8) - ord("0")
    if digits.max(initial=0) > 1:
        raise ValueError("a column holds something other than 0 and 1")
    return digits.astype(np.float64)


def _codes(labels: list[int]) -> Codes:
    found = np.array(labels, dtype=np.intp)
    if found.max() >= len(found) or not np.bincount(found).all():
        raise ValueError("clusters and classes must be numbered from 0, without gaps")
    return found
