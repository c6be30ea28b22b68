"""outcomes.json: the table behind each figure of a result, by item id and with no dataset text."""

from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt

from grounded_bench.grading.summary import FigureKey
from grounded_bench.stats.anova import Codes
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes, Scale
from grounded_bench.utils.hashing import hash_json

DECIMALS = 6
EMPTY = "."
_Column = str | list[FiniteFloat] | dict[NonNegativeInt, FiniteFloat]


class _Table(BaseModel):
    figures: list[FigureKey]
    scale: Scale
    floor: FiniteFloat | None = None
    rows: list[int] | None = None
    """Places in the file's `items`. None stands for the first so many."""
    clusters: list[int] | None = None
    """None where each item is its own."""
    classes: list[int] | None = None
    blocks: list[int] | None = None
    dyads: list[int] | None = None
    """The two objects of the first row, then those of the second, and so on."""
    design_effect: Annotated[FiniteFloat, Field(ge=1)] | None = None
    values: dict[str, _Column] = Field(min_length=1)
    """By prompt. A column of noughts and ones is a string of those digits, with a dot for an empty cell.
    Any other is a list, or with empty cells a mapping from each filled row to its value."""


class OutcomeFile(BaseModel):
    items: list[str]
    tables: list[_Table]

    @classmethod
    def of(cls, figures: Mapping[FigureKey, Outcomes]) -> Self:
        places: dict[str, int] = {}
        tables: dict[str, _Table] = {}
        for key, outcomes in figures.items():
            rows = [places.setdefault(item, len(places)) for item in outcomes.items]
            in_order = list(range(len(rows)))
            table = _Table(
                figures=[],
                scale=outcomes.scale,
                floor=outcomes.floor,
                rows=None if rows == in_order else rows,
                clusters=None if (clusters := outcomes.clusters.tolist()) == in_order else clusters,
                classes=outcomes.classes.tolist() if outcomes.classes.any() else None,
                blocks=None if outcomes.blocks is None else outcomes.blocks.tolist(),
                dyads=None if outcomes.dyads is None else outcomes.dyads.ravel().tolist(),
                design_effect=None if outcomes.design_effect == 1 else outcomes.design_effect,
                values=dict(zip(outcomes.prompts, map(_written, outcomes.values.T), strict=True)),
            )
            tables.setdefault(table.model_dump_json(), table).figures.append(key)
        return cls(items=list(places), tables=list(tables.values()))

    @property
    def sha256(self) -> str:
        """Of the content, so that line endings and a new optional key change nothing."""
        return hash_json(self.model_dump(mode="json", exclude_defaults=True))

    def read(self) -> dict[FigureKey, Outcomes]:
        """A table that does not hold together raises ValueError or IndexError."""
        figures: dict[FigureKey, Outcomes] = {}
        if len(set(self.items)) < len(self.items):
            raise ValueError("two items have one id")
        for table in self.tables:
            count = len(table.rows) if table.rows else max(map(_length, table.values.values()))
            values = _read_table(list(table.values.values()), min(count, len(self.items)))
            if (empty := np.isnan(values)).any() and (empty.all(axis=0).any() or empty.all(axis=1).any()):
                raise ValueError("a table has an empty row or column")
            items = self.items[:count] if table.rows is None else [self.items[row] for row in table.rows]
            clusters = _codes(table.clusters) if table.clusters else np.arange(count)
            classes = _codes(table.classes) if table.classes else np.zeros(count, dtype=np.intp)
            blocks = _codes(table.blocks) if table.blocks else None
            if (
                not 0
                < count
                == len(table.blocks or values)
                == len(values)
                == len(items)
                == len(clusters)
                == len(classes)
            ):
                raise ValueError("a table's columns differ in length")
            dyads = _codes(table.dyads).reshape(count, 2) if table.dyads else None
            found = Outcomes(
                items,
                list(table.values),
                values,
                clusters,
                classes,
                table.scale,
                table.floor,
                blocks,
                dyads=dyads,
                design_effect=table.design_effect or 1,
            )
            figures |= dict.fromkeys(table.figures, found)
        return figures


def _written(column: Array) -> _Column:
    filled = ~np.isnan(column)
    if np.isin(column[filled], (0, 1)).all():
        return np.where(filled, column + ord("0"), ord(EMPTY)).astype(np.uint8).tobytes().decode()
    rounded: list[float] = (column[filled].round(DECIMALS) + 0.0).tolist()
    return rounded if filled.all() else dict(zip(np.flatnonzero(filled).tolist(), rounded, strict=True))


def _length(column: _Column) -> int:
    return max(column, default=-1) + 1 if isinstance(column, dict) else len(column)


def _read_table(columns: list[_Column], length: int) -> Array:
    """Columns of digits are read in one piece."""
    digits = [column for column in columns if isinstance(column, str) and len(column) == length]
    if len(digits) == len(columns):
        return _read("".join(digits), length).reshape(len(columns), length).T.copy()
    return np.column_stack([_read(column, length) for column in columns])


def _read(column: _Column, length: int) -> Array:
    if isinstance(column, list):
        return np.array(column, dtype=np.float64)
    if isinstance(column, dict):
        values = np.full(length, np.nan)
        values[list(column)] = list(column.values())
        return values
    if (encoded := column.encode()).translate(None, f"01{EMPTY}".encode()):
        raise ValueError("a column holds something other than 0, 1 and dots")
    characters = np.frombuffer(encoded, np.uint8)
    return np.where(characters == ord(EMPTY), np.nan, characters == ord("1"))


def _codes(labels: list[int]) -> Codes:
    found = np.array(labels, dtype=np.intp)
    if found.max() >= len(found) or not np.bincount(found).all():
        raise ValueError("clusters and classes must be numbered from 0, without gaps")
    return found
