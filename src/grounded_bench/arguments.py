"""Reading the settings that the command line gives as text and Python may give as values."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grounded_bench.errors import BenchError, unknown
from grounded_bench.folders import StrPath
from grounded_bench.tasks.spec import CONTROLS


def names(given: str | Iterable[str], flag: str) -> list[str]:
    """`"a, b"` or `["a", "b"]` as a list."""
    parts = given.split(",") if isinstance(given, str) else given
    found = [name for part in parts if (name := part.strip())]
    if not found:
        raise BenchError(f"--{flag} needs at least one name.")
    return found


def paths(given: StrPath | Iterable[StrPath] | None) -> list[Path]:
    several = [given] if isinstance(given, str | os.PathLike) else given or ()
    return [Path(path).expanduser() for path in several]


def controls(given: str | Iterable[str]) -> list[str]:
    wanted = names(given, "controls")
    if absent := [name for name in wanted if name not in (*CONTROLS, "none")]:
        raise unknown("control", absent[0], (*CONTROLS, "none"))
    return [name for name in CONTROLS if name in wanted]


def key_values(given: str | Mapping[str, Any] | None, flag: str) -> dict[str, Any]:
    """`"k=v,..."` or a mapping as a dictionary."""
    if not isinstance(given, str):
        return dict(given or {})
    found: dict[str, Any] = {}
    for part in filter(str.strip, given.split(",")):
        key, equals, value = map(str.strip, part.partition("="))
        if not (key and equals and value):
            # The part itself is not quoted: it may be a key that was pasted in.
            raise BenchError(f"--{flag} takes key=value pairs, and part {len(found) + 1} is not one.")
        if key in found:
            raise BenchError(f"--{flag} gives {key!r} twice.")
        found[key] = value
    return found


def count(given: int | str | None, flag: str, least: int = 1) -> int | None:
    if given is None:
        return None
    if not str(given).isdecimal() or int(given) < least:
        raise BenchError(f"--{flag} takes a whole number of at least {least}; got {given!r}.")
    return int(given)
