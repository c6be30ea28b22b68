"""Showing a question's options under letters, in orders that cancel a preference for a letter."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any, TypeVar

from grounded_bench.errors import BenchError

LETTERS = tuple(ascii_uppercase)
VARIABLES = frozenset({"lettered_options", "option_by_letter"})
_REFERS_TO_PLACES = re.compile(
    r"(?i:\b(all|none|both|neither|any) of the (above|below)\b)|\b[A-H]\)? (and|or|nor|&) \(?[A-H]\b"
)
_Entry = TypeVar("_Entry")


def letters_for(letters: Sequence[str], options: Sequence[str]) -> tuple[str, ...]:
    if len(options) > len(letters):
        raise BenchError(f"the item has {len(options)} choices, and there are {len(letters)} `letters`.")
    return tuple(letters[: len(options)])


def rotated(entries: Sequence[_Entry], steps: int) -> tuple[_Entry, ...]:
    """Over all its rotations, each entry of a list stands once in each place."""
    return (*entries[steps:], *entries[:steps])


def listing(letters: Sequence[str], options: Sequence[str]) -> dict[str, Any]:
    """The `VARIABLES`, by which a prompt shows the options."""
    by_letter = dict(zip(letters, options, strict=True))
    lines = "\n".join(f"{letter}. {option}" for letter, option in by_letter.items())
    return {"lettered_options": lines, "option_by_letter": by_letter}


def bound_to_a_place(options: Iterable[str]) -> str | None:
    """An option such as `Both A and B`, which means something else once the options have moved."""
    return next(filter(_REFERS_TO_PLACES.search, options), None)
