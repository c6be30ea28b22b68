"""Text that is separated by commas, tabs, semicolons or bars."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from grounded_bench import limits
from grounded_bench.data.rows import Row, Wanted, read_text, repeats
from grounded_bench.errors import BenchError

SEPARATORS = ",\t;|"


def read(path: Path, wanted: Wanted) -> Iterator[Row]:
    lines = io.StringIO(read_text(path))
    separator, skip = _find_header(lines, wanted)
    reader = _split(lines, separator)
    try:
        header = [cell.strip() for cell in next(islice(reader, skip, None), [])]
        places = wanted.locate(header, f"{path}, line {max(reader.line_num, 1)}")
        width = max((index + 1 for index, name in enumerate(header) if name), default=0)
        first_length = 0
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if not any(cells) or repeats(cells, header):
                continue
            origin, length = f"{path}, line {reader.line_num}", max(len(cells), len(header))
            # Empty cells past the header are harmless only if every row has them.
            if len(cells) < width or any(cells[width:]) or length != (first_length := first_length or length):
                raise BenchError(
                    f"{origin}: {len(cells)} cells under a header of {width}"
                    + f", where the first row has {first_length}" * (first_length > len(header))
                    + f". A cell that contains {separator!r} needs double quotes around it."
                )
            if any("\n" in cell and _holds_rows(cell, separator, width) for cell in cells):
                raise BenchError(f"{origin}: a quotation mark has joined several rows into one cell.")
            yield Row({column: cells[place] for column, place in places.items()}, origin)
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {limits.TEXT_LENGTH:,} characters"
            if "limit" in str(error)
            else error
        )
        raise BenchError(f"{path}, line {reader.line_num}: {cause}. Check the quotation marks.") from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """In prose, a space follows a comma."""
    inner = cell.split("\n")[1:-1]
    if separator == "\t" or width == 1 or not inner:
        return separator == "\t" and separator in cell
    return all(line.count(separator) == width - 1 and f"{separator} " not in line for line in inner)


def _find_header(lines: io.StringIO, wanted: Wanted) -> tuple[str, int]:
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


def _split(lines: io.StringIO, separator: str) -> Any:
    lines.seek(0)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
