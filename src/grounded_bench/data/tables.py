"""Reading delimited text and JSON Lines into rows. Every cell stays the text that was typed."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from grounded_bench.errors import BenchError, unknown

SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
"""How many rows from the top the header may stand."""


@dataclass(frozen=True, slots=True)
class Row:
    values: Mapping[str, Any]
    origin: str
    """The file and line, for error messages."""

    def __getitem__(self, column: str) -> Any:
        return self.values[column]


Loader = Callable[[Sequence[Path]], Iterable[Row]]
"""Turns a task's data files, in the order of its `data` key, into a row per item."""


def read_table(path: Path, columns: Collection[str], optional: Collection[str] = ()) -> list[Row]:
    """The named columns of a file. `Sentence A` in the file matches `sentence_a` here."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BenchError(f"{path}, line {line}: not UTF-8 text. Save it as CSV UTF-8.") from None
    if "\0" in text:
        raise BenchError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.")
    read = _json_lines if path.suffix.lower() in (".jsonl", ".ndjson") else _delimited
    rows = list(read(path, text, columns, optional))
    if not rows:
        raise BenchError(f"{path} has no rows of data.")
    return rows


def _key(name: str) -> str:
    return re.sub(r"\W+", "_", name.strip()).casefold()


def _locate(
    header: Sequence[str], columns: Collection[str], optional: Collection[str], origin: str
) -> dict[str, int]:
    keys = [_key(name) for name in header]
    places = {}
    for column in sorted({*columns, *optional}):
        found = [place for place, name in enumerate(header) if name == column]
        found = found or [place for place, key in enumerate(keys) if key == _key(column)]
        if len(found) > 1:
            raise BenchError(f"{origin}: more than one column is called {column!r}.")
        if found:
            places[column] = found[0]
        elif column in columns:
            raise BenchError(f"{origin}: {unknown('column', column, filter(None, keys))}")
    return places


def _find_header(text: str, columns: Collection[str]) -> tuple[str, int]:
    """The separator and the row that between them name the most of the wanted columns."""
    wanted = {_key(column) for column in columns}
    best, found = -1, (SEPARATORS[0], 0)
    for separator in SEPARATORS:
        try:
            for index, cells in enumerate(islice(_split(text, separator), HEADER_WITHIN)):
                if any(cells) and (matches := len(wanted & set(map(_key, cells)))) > best:
                    best, found = matches, (separator, index)
        except csv.Error:
            continue  # Quotes that make no sense with this separator; the real read reports its own.
    return found


def _split(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)


def _delimited(path: Path, text: str, columns: Collection[str], optional: Collection[str]) -> Iterator[Row]:
    separator, skip = _find_header(text, columns)
    reader = _split(text, separator)
    try:
        header = [cell.strip() for cell in next(islice(reader, skip, None), [])]
        places = _locate(header, columns, optional, f"{path}, line {max(reader.line_num, 1)}")
        width = max((index + 1 for index, name in enumerate(header) if name), default=0)
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if not any(cells) or cells == header:
                continue
            origin = f"{path}, line {reader.line_num}"
            if len(cells) < width or any(cells[width:]):
                raise BenchError(
                    f"{origin}: {len(cells)} cells under a header of {width}. "
                    f"A cell that contains {separator!r} needs double quotes around it."
                )
            yield Row({column: cells[place] for column, place in places.items()}, origin)
    except csv.Error as error:
        raise BenchError(f"{path}, line {reader.line_num}: {error}. Check the quotation marks.") from None


def _json_lines(path: Path, text: str, columns: Collection[str], optional: Collection[str]) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        origin = f"{path}, line {number}"
        try:
            record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
        except json.JSONDecodeError as error:
            raise BenchError(f"{origin}: not JSON ({error.msg}).") from None
        if not isinstance(record, dict):
            raise BenchError(f"{origin}: expected a JSON object on each line.")
        cells = list(record.values())
        places = _locate(list(record), columns, optional, origin)
        yield Row({column: _as_typed(cells[place]) for column, place in places.items()}, origin)


def _as_typed(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else value
