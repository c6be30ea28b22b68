"""Reading a cell as a label, so that a respelled or missing one never takes the `else` branch unseen."""

import re
from collections.abc import Iterable
from typing import Any

from grounded_bench.tasks.jinja.cells import refuse
from grounded_bench.utils.text import label_key, nfc

MISSING = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N"})
"""What R, pandas and databases write for a value that is absent."""
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?")
_OPPOSITE = {"yes": "no", "no": "yes", "y": "n", "n": "y", "t": "f", "f": "t"}
_YES_OR_NO = {"1", "0", *_OPPOSITE}


class Labels:
    """All that one template compares a column with."""

    def __init__(self, labels: Iterable[Any], name: str = "a cell") -> None:
        labels = list(labels)
        self._name = name
        self._texts = {label: label_key(nfc(label)) for label in labels if isinstance(label, str)}
        self._numbers_only = not self._texts and any(isinstance(label, int | float) for label in labels)
        self._spelled: dict[str, list[str]] = {}
        for label, key in self._texts.items():
            self._spelled.setdefault(key, []).append(label)
        self._numbers = {_value(key) for key in self._spelled if _NUMBER.fullmatch(key)}

    def read(self, value: Any, whole: bool = True) -> Any:
        """The label that a value spells, or else the value. A doubtful one is an error.

        Without `whole`, the labels are letters or parts of a text, so any text may rightly fail to match.
        """
        if not isinstance(value, str) or value in self._texts:
            return value
        if self._numbers_only:
            refuse(value)
        same = self._spelled.get(key := label_key(value), []) if whole or len(value) > 1 else []
        if len(same) == 1:
            return same[0]
        # A template that only asks whether a cell is empty has no labels to be missed.
        if any(self._texts) and (same or value in MISSING or (whole and self._doubtful(key))):
            raise ValueError(
                f"{self._name} is {repr(value) if value else 'empty'}, and is compared with "
                f"{list(self._texts)}. Correct the cell, or compare it with {value!r} too."
            )
        return value

    def _doubtful(self, key: str) -> bool:
        """Whether a cell that spells no label may yet stand for one, or for none at all."""
        if _NUMBER.fullmatch(key):  # 1.10 may be the number 1.1, or the section after 1.9.
            if _value(key) in self._numbers:
                return True
        elif self._numbers and (self._spelled.keys() <= {"0", "1", ""} or not any(map(str.isalpha, key))):
            return True
        words = _OPPOSITE.keys() & self._spelled.keys()
        return key in _YES_OR_NO and 0 < len(words) == len(self._spelled) and _OPPOSITE.get(key) not in words


def _value(number: str) -> float:
    return float(number.replace(",", "."))


def read_beside(value: Any, other: Any, name: str, other_name: str) -> Any:
    """For two columns that are compared: the other's value, where this one only respells that number."""
    if not (isinstance(value, str) and isinstance(other, str)) or value == other:
        return value
    alike = label_key(value) == label_key(other)
    if alike and _NUMBER.fullmatch(label_key(value)):
        return other
    if alike or "" in (value, other):
        raise ValueError(
            f"{name!r} is {value!r} and {other_name!r} is {other!r}. Correct the cell, or compare them as "
            "typed with | string, or in any case with | lower."
        )
    return value
