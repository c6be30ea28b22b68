"""Reading the settings that the command line gives as text and Python may give as values."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from grounded_bench.errors import BenchError, unknown
from grounded_bench.redaction import holds_key, may_be_key, without_url_secrets
from grounded_bench.tasks.spec import CONTROLS
from grounded_bench.utils.folders import StrPath

_TAKES_A_SECRET = re.compile(r"key|secret|password|header|(?<!start_)token$")
"""An option of such a name is its backend's to refuse, or to keep out of the result."""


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
    """`"k=v,..."` or a mapping as a dictionary. A part is named by its place, since it may be a secret."""
    found: dict[str, Any] = {}
    pairs = _pairs(given) if isinstance(given, str) else (given or {}).items()
    for place, (key, value) in enumerate(pairs, 1):
        if isinstance(given, str) and not (key and value):
            raise BenchError(f"--{flag} takes key=value pairs, and part {place} is not one.")
        if may_be_key(str(key)) or (
            isinstance(value, str)
            and not _TAKES_A_SECRET.search(key)
            and holds_key(without_url_secrets(value))
        ):
            raise BenchError(
                f"Part {place} of --{flag} looks like a secret key, and options are saved with the result. "
                "Keep the key in an environment variable."
            )
        if key in found:
            raise BenchError(f"--{flag} gives {key!r} twice.")
        found[key] = value
    return found


def joined_key_values(values: Mapping[str, Any]) -> str:
    """The text from which `key_values` reads these again. A value that would not survive goes as JSON."""

    def spelled(value: Any) -> str:
        is_plain = isinstance(value, str) and value and [*_pairs(f"k={value}")] == [("k", value)]
        return str(value) if is_plain else json.dumps(value, ensure_ascii=False)

    return ",".join(f"{key}={spelled(value)}" for key, value in values.items())


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    """A value in JSON may hold commas. An object or a list stays as text, and a string loses its quotes."""
    while text := text.lstrip(", \t\n"):
        part, _, rest = text.partition(",")
        key, _, value = map(str.strip, part.partition("="))
        if value.startswith(("{", "[", '"')):
            onward = text.partition("=")[2].lstrip()
            with suppress(ValueError):
                decoded, end = json.JSONDecoder().raw_decode(onward)
                if (after := onward[end:].lstrip())[:1] in ("", ","):
                    value, rest = decoded if isinstance(decoded, str) else onward[:end], after
        yield key, value
        text = rest


def count(given: int | str | None, flag: str, least: int = 1) -> int | None:
    if given is None:
        return None
    if not str(given).isdecimal() or int(given) < least:
        raise BenchError(f"--{flag} takes a whole number of at least {least}; got {given!r}.")
    return int(given)
