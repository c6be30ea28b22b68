"""Cells as templates see them. They are text, and refuse a use that takes them for anything else."""

import math
import re
from collections.abc import Mapping
from typing import Any, NoReturn

from grounded_bench.utils.text import Padded

_NUMBER_OR_TRUTH = re.compile(r"true|false|yes|no|[-+]?\d+(\.\d*)?", re.IGNORECASE)


class NotANumber(Padded):
    """A cell such as `0` or `false`. It is text, so `if label` and `label == 1` would be silently wrong."""

    __hash__ = str.__hash__

    def __bool__(self) -> bool:
        if re.fullmatch(r"false|no|[-+]?0*\.?0*", self, re.IGNORECASE):
            refuse(self)
        return True

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            refuse(self)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: object) -> NoReturn:
        refuse(self)

    __le__ = __gt__ = __ge__ = __lt__


def refuse(cell: str) -> NoReturn:
    raise ValueError(f"cells are text. Write == '{cell}', or make this one a number with | float.")


def guard(value: Any) -> Any:
    if not (isinstance(value, str) and _NUMBER_OR_TRUTH.fullmatch(value)):
        return value
    cell = NotANumber(value)
    if isinstance(value, Padded):
        cell.before, cell.after = value.before, value.after
    return cell


def guarded(values: Mapping[str, Any]) -> dict[str, Any]:
    """The same cells, made to refuse a use that takes them for numbers or truth values."""
    return {name: guard(value) for name, value in values.items()}


def number(value: Any) -> float:
    """Jinja's own filter turns 6,5 or NA into 0. Python's reads pandas' `nan`, which is less than nothing."""
    if not math.isfinite(found := float(value)):
        raise ValueError(f"{value!r} is no number.")
    return found
