"""Errors that a user can act on. The command prints them without a traceback."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TypeVar

from grounded_bench.redaction import without_keys

MOST_LISTED = 20
_From = TypeVar("_From")
_To = TypeVar("_To")


class BenchError(Exception):
    """Bad input, or a run that cannot go on. The message names the cause."""


class Terminated(SystemExit):
    """SIGTERM arrived while responses were being collected. Those at hand are cached."""


def unknown(what: str, name: str, known: Iterable[str]) -> BenchError:
    """The error for a mistyped name: it suggests the nearest one, or lists them all."""
    names = {candidate.casefold(): candidate for candidate in sorted(known)}
    name = without_keys(name)
    nearest = get_close_matches(name.casefold(), names, n=1)
    if nearest:
        return BenchError(f"Unknown {what} {name!r}. Did you mean {names[nearest[0]]!r}?")
    return BenchError(f"Unknown {what} {name!r}. Known: {', '.join(names.values()) or 'none'}.")


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


class blamed_on:
    """A block whose errors get `origin` put before their message."""

    def __init__(self, origin: str | Callable[[], str]) -> None:
        self._origin = origin

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, BenchError):
            origin = self._origin if isinstance(self._origin, str) else self._origin()
            raise BenchError(f"{origin}: {error}") from None


def each_checked(convert: Callable[[_From], _To], things: Iterable[_From]) -> list[_To]:
    """Convert every thing. One error then lists the failures, so that they can be mended in one go."""
    converted, failures = [], []
    for thing in things:
        try:
            converted.append(convert(thing))
        except BenchError as error:
            failures.append(str(error))
            if len(failures) == MOST_LISTED:
                failures.append("There may be more.")
                break
    if failures:
        raise BenchError("\n".join(dict.fromkeys(failures)))
    return converted
