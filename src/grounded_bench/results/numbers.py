"""Which of the items' columns become numbers. Cells are text, and a column is changed only without loss."""

import math
import re
from collections.abc import Iterable

from grounded_bench.utils.text import label_key

MISSING = frozenset({"", "NA", "N/A", "#N/A", "NaN", "nan"})
_WHOLE = r"(0|[1-9][0-9]{0,14})"
"""No leading zero, and no more digits than a float holds."""
_INTEGER = re.compile(rf"[-+]?{_WHOLE}")
_NUMBER = re.compile(rf"[-+]?({_WHOLE}([eE][-+][0-9]{{1,3}})?|{_WHOLE}?\.[0-9]+([eE][-+]?[0-9]{{1,3}})?)")
"""`12e3` is more likely a code than a number. R and Python write `1e+05`."""


def numbers_in(cells: Iterable[str]) -> dict[str, int | float] | None:
    """The number in each cell that is not missing. None if the column is text."""
    texts = {*cells} - MISSING
    if not texts or not all(map(_NUMBER.fullmatch, texts)):
        return None
    numbers = {text: int(text) if _INTEGER.fullmatch(text) else float(text) for text in texts}
    # Sections 1.1 and 1.10 would become one. Rounding gives both 0.00 and -0.00, which are.
    spellings = {label_key(text) for text, number in numbers.items() if number}
    merges = len(spellings) > len({*numbers.values()} - {0})
    return None if merges or not all(map(math.isfinite, numbers.values())) else numbers
