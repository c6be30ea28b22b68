"""Putting back the white space around a cell where two words would otherwise be joined.

While a text is built, that space stands between two noncharacters, which no data may hold.
"""

import re
from typing import Any
from unicodedata import category

from grounded_bench.requests import MARKERS
from grounded_bench.utils.text import Padded, padded

OPEN, CLOSE = "\ufdee", "\ufdef"
_GAP = re.compile(rf"(?:{OPEN}\s*{CLOSE})+|[{OPEN}{CLOSE}]")
_UNMARKED = str.maketrans("", "", OPEN + CLOSE)
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
"""Chinese and Japanese, whose words touch."""


def marked(value: Any) -> Any:
    """A cell, or each of a list's, with its white space."""
    if isinstance(value, Padded):
        before, after = (f"{OPEN}{space}{CLOSE}" if space else "" for space in (value.before, value.after))
        return before + value + after
    return type(value)(map(marked, value)) if type(value) in (list, tuple) else value


def settled(text: str) -> str:
    """Without the marks. The space at either end is remembered, as a cell's is."""
    if OPEN not in text and CLOSE not in text:
        return text
    ends = ["", ""]

    def settle(gap: re.Match[str]) -> str:
        start, end = gap.span()
        space = max(gap[0].split(CLOSE), key=len).translate(_UNMARKED)
        if start == 0 or end == len(text):
            ends[start > 0] = space
            return ""
        return space * _apart(text[max(start - 2, 0) : start], text[end : end + 2])

    return padded(_GAP.sub(settle, text), *ends)


def _apart(left: str, right: str) -> bool:
    """Whether one text ends a word and the other starts one. A straight quote goes by what is beyond it."""
    left, right = left.rstrip("\"'")[-1:], right.lstrip("\"'")[:1]
    if not (left and right) or _UNSPACED.match(left) or _UNSPACED.match(right):
        return False
    return (_in_word(left) or left in ".,;:!?%)]”\u2019»") and (_in_word(right) or right in "([“\u2018«")


def _in_word(character: str) -> bool:
    return category(character).startswith(("L", "M", "N", "Sc", "So")) or bool(MARKERS.match(character))
