"""Errors that a user can act on. The command prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BenchError(Exception):
    """Bad input, or a run that cannot go on. The message names the cause."""


def unknown(what: str, name: str, known: Iterable[str]) -> BenchError:
    """The error for a mistyped name: it suggests the nearest one, or lists them all."""
    names = {candidate.casefold(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.casefold(), names, n=1)
    if nearest:
        return BenchError(f"Unknown {what} {name!r}. Did you mean {names[nearest[0]]!r}?")
    return BenchError(f"Unknown {what} {name!r}. Known: {', '.join(names.values()) or 'none'}.")


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
