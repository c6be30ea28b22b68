"""JSON and JSON Lines: formats in which each row names its own fields."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from grounded_bench.data.pictures import embedded
from grounded_bench.data.rows import HEADER_WITHIN, Row, WantedColumns, WholeRow, column_names, read_text
from grounded_bench.errors import BenchError, unknown
from grounded_bench.utils.text import stripped


def read_json_lines(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    lines = ((number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip())
    return as_rows(((f"{path}, line {n}", _parsed(line, path, n)) for n, line in lines), wanted)


def read_json(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    """The list of objects, or object of objects, that has the columns. It may lie inside other objects."""
    found = dict(_groups(_parsed(read_text(path), path, 1), "", wanted))
    if wanted.sheet and list(found) != [""]:
        if wanted.sheet not in found:
            raise BenchError(f"{path}: {unknown('sheet', wanted.sheet, found)}")
        found = {wanted.sheet: found[wanted.sheet]}
    scores = {name: _matches(group, wanted) for name, group in found.items()}
    best = max(scores.values(), default=-1)
    if best < 0 and not (len(found) == 1 and [] in found.values()):
        raise BenchError(
            f"{path}: expected an object for each item, in a list or under its own key, that has "
            f"{', '.join(map(repr, sorted(wanted.columns)))}."
        )
    first, *others = (name for name in found if scores[name] == best)
    if others and best == len(wanted.columns):
        raise BenchError(f"{path}: {first!r} and {others[0]!r} both have the columns. Name one with `sheet`.")
    if isinstance(group := found[first], list):
        return as_rows(((f"{path}, item {n}", record) for n, record in enumerate(group, 1)), wanted)
    return as_rows(((f"{path}, item {key!r}", record) for key, record in group.items()), wanted)


def _groups(value: Any, name: str, wanted: WantedColumns) -> Iterator[tuple[str, Any]]:
    """What might be the items, each by the keys that lead to it, as in `data.test`."""
    if isinstance(value, list):
        yield name, value
    elif isinstance(value, dict):
        lists = (child for child in value.values() if isinstance(child, list))
        everything, matches = len(wanted.columns), _matches(value, wanted)
        if matches > 0 and all(_matches(child, wanted) < everything for child in lists):
            yield name, value
            if matches == everything:
                return
        for key, child in value.items():
            yield from _groups(child, f"{name}.{key}" if name else key, wanted)


def _matches(group: Any, wanted: WantedColumns) -> int:
    """How many of the columns the best of a group's first objects has, or -1 if it starts with none."""
    members = islice(group.values() if isinstance(group, dict) else group, HEADER_WITHIN)
    return wanted.best_header([*record] for record in members if isinstance(record, dict))[0]


def _parsed(text: str, path: Path, line: int) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            raise BenchError(f"{path}, line {line}: an object has {max(keys, key=keys.count)!r} twice.")
        return found

    try:
        return json.loads(
            text,
            parse_int=str,
            parse_float=str,
            parse_constant=lambda _: None,
            object_pairs_hook=without_repeats,
        )
    except json.JSONDecodeError as error:
        hint = " A file with an object on each line ends in .jsonl." * (error.msg == "Extra data")
        raise BenchError(f"{path}, line {line + error.lineno - 1}: not JSON ({error.msg}).{hint}") from None
    except RecursionError:
        raise BenchError(f"{path}, line {line}: nested too deeply.") from None


def as_rows(
    records: Iterable[tuple[str, Any]], wanted: WantedColumns, wholes: Iterable[WholeRow] | None = None
) -> Iterator[Row]:
    """`wholes` is for a format whose records hold only the wanted columns."""
    names: list[str] | None = None
    for (origin, record), whole in zip(records, wholes or repeat(WholeRow()), strict=False):
        if not isinstance(record, dict):
            raise BenchError(f"{origin}: expected a JSON object.")
        if all(cell in (None, "") for cell in record.values()):
            continue
        if list(record) != names:
            places = wanted.locate(names := list(record), origin)
            header = column_names(names, places)
        cells = list(record.values())
        values = {name: _as_typed(cells[place], origin, name) for name, place in places.items()}
        yield Row(values, origin, whole if wholes else WholeRow(header, list(map(_plain, cells))))


def _plain(value: Any) -> str | None:
    if isinstance(value, list | dict | bytes):
        return None
    return value if isinstance(value, str) else _as_typed(value, "", "")


def _as_typed(value: Any, origin: str, column: str) -> Any:
    match value:
        case str():
            if not value.isascii() and value != value.encode(errors="replace").decode():
                raise BenchError(f"{origin}: {column!r} holds half of a character (a lone surrogate).")
            return stripped(value)
        case bool():
            return json.dumps(value)
        case list():
            return [_as_typed(entry, origin, column) for entry in value]
        case {"bytes": bytes(content), "path": _}:  # How `datasets` stores a picture.
            return embedded.keep(content, f"in {origin}")
        case {"bytes": None, "path": str() | None as name}:
            return name or ""
        case dict():
            return {key: _as_typed(entry, origin, column) for key, entry in value.items()}
        case bytes():
            if embedded.ending_of(value) == embedded.UNKNOWN_FORMAT:
                raise BenchError(f"{origin}: {column!r} holds bytes that are no picture.")
            return embedded.keep(value, f"in {origin}")
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)
