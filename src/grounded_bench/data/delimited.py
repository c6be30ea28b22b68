"""Text that is separated by commas, tabs, semicolons or bars."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from grounded_bench import limits
from grounded_bench.data.rows import Row, Wanted, read_text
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
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise BenchError(f"{origin}: a quotation mark has joined several rows into one cell.")
            yield Row({column: cells[place] for column, place in places.items()}, origin)
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {limits.TEXT_LENGTH:,} characters"
            if "limit" in str(error)
            else error
        )
        raise BenchError(f"{path}, line {reader.line_num}: {cause}. Check the quotation marks.") from None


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
