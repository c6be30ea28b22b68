"""Text that is separated by commas, tabs, semicolons or bars."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from grounded_bench.data.rows import (
    Row,
    WantedColumns,
    WholeRow,
    column_names,
    read_text,
    repeats,
    require_no_error,
)
from grounded_bench.errors import BenchError
from grounded_bench.utils import limits
from grounded_bench.utils.text import stripped

SEPARATORS = ",\t;|"
NO_MARKUP = (
    "XML, HTML and YAML are not formats for items. Convert it to CSV or JSON Lines, or write a loader."
)


def read(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    lines = read_text(path).split("\n")
    if re.match(r"\s*<(\?xml|!doctype|html)", lines[0], re.IGNORECASE):
        raise BenchError(f"Cannot read {path}: {NO_MARKUP}")
    separator, skip = _find_header(lines, wanted)
    reader = _split(lines, separator)
    end = 0
    try:
        header = [cell.strip() for cell in next(islice(reader, skip, None), [])]
        places = wanted.locate(header, f"{path}, line {max(reader.line_num, 1)}")
        width = max((index + 1 for index, name in enumerate(header) if name), default=0)
        names = column_names(header, places)
        first_length, end = 0, reader.line_num
        spaced = end > 0 and f"{separator} " in lines[end - 1]  # Then such a space belongs to no cell.
        for raw in reader:
            start, end = end, reader.line_num
            if not spaced and (lines[start].startswith(" ") or f"{separator} " in lines[end - 1]):
                raw = _with_first_spaces(raw, lines[start:end], separator)
            cells = list(map(str.strip if spaced else stripped, raw))
            if not any(cells) or repeats(cells, header):
                continue
            origin, length = f"{path}, line {start + 1}", max(len(cells), len(header))
            # Empty cells past the header are harmless only if every row has them.
            if len(cells) < width or any(cells[width:]) or length != (first_length := first_length or length):
                raise BenchError(
                    f"{origin}: {len(cells)} cells under a header of {width}"
                    + f", where the first row has {first_length}" * (first_length > len(header))
                    + f". A cell that contains {separator!r} needs double quotes around it."
                )
            if end > start + 1 and any(_holds_rows(raw, at, separator, width, spaced) for at in range(width)):
                raise BenchError(
                    f"{origin}: a quotation mark has joined several rows into one cell, down to line {end}. "
                    "If the cell is meant so, save the file as xlsx or JSON Lines."
                )
            for column, place in places.items():
                if cells[place].startswith(("#", "Err:")):
                    require_no_error(cells[place], f"{origin}: {column!r}")
            yield Row(
                {column: cells[place] for column, place in places.items()}, origin, WholeRow(names, cells)
            )
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {limits.TEXT_LENGTH:,} characters"
            if "limit" in str(error)
            else error
        )
        raise BenchError(
            f"{path}, line {end + 1 if end else reader.line_num}: {cause}. Check the quotation marks."
        ) from None


def _with_first_spaces(cells: list[str], lines: list[str], separator: str) -> list[str]:
    """The reader skips the spaces before a cell, to find its opening quote. This puts them back."""
    exact = next(csv.reader((f"{line}\n" for line in lines), delimiter=separator))
    if len(exact) != len(cells):
        return cells
    return [kept if kept.lstrip(" ") == cell else cell for cell, kept in zip(cells, exact, strict=True)]


def _holds_rows(cells: list[str], place: int, separator: str, width: int, spaced: bool) -> bool:
    """Whether a cell's lines are the rest of one row, any whole rows, and the start of another."""
    first, *others = cells[place].split("\n")
    if not others or width == 1:
        return False
    if separator == "\t":
        return separator in cells[place]

    def ends_row(line: str, column: int) -> bool:
        return width - 1 <= column + separators(line) < len(cells)

    def separators(line: str) -> int:  # In prose, a space follows a comma.
        return line.count(separator) - (0 if spaced else line.count(f"{separator} "))

    *inner, last = others
    whole = [ends_row(line, 0) for line in inner if line.strip()]
    ends = ends_row(first, place) and separators(last) == place
    return all(whole) and (ends or bool(whole))


def _find_header(lines: list[str], wanted: WantedColumns) -> tuple[str, int]:
    """The separator and the row that between them name the most of the wanted columns."""
    best, found = -1, (SEPARATORS[0], 0)
    for separator in SEPARATORS:
        matches, index = wanted.best_header(_until_fault(_split(lines, separator)))
        if matches > best:
            best, found = matches, (separator, index)
    return found


def _until_fault(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    with suppress(csv.Error):  # Quotes that make no sense with this separator; the real read reports its own.
        yield from rows


def _split(lines: list[str], separator: str) -> Any:
    return csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
