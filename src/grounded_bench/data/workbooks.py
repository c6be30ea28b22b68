"""Excel workbooks. A cell that Excel shows differently from how it stores it is an error, never a guess."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from grounded_bench.data.merged import Range, merged_ranges, with_covers
from grounded_bench.data.rows import (
    Row,
    WantedColumns,
    WholeRow,
    column_names,
    repeats,
    require_no_error,
    require_small,
)
from grounded_bench.errors import BenchError, first_line, unknown
from grounded_bench.utils import limits
from grounded_bench.utils.text import nfc, stripped

ADVICE = "Format the column as Text and type it again, or save the sheet as CSV UTF-8."
LAST_ROW = 2**20


def read(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            require_small(path, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # About styles and extensions, which are not read.
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            sheet = _find_sheet(path, values, wanted)
            yield from _rows(f"{path}, sheet {sheet.title!r}", sheet, formulas[sheet.title], wanted)
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, ExpatError) as error:
        raise BenchError(f"Cannot read {path} as an xlsx workbook: {first_line(error)}") from None


def _texts(cells: Any) -> list[str]:
    return ["" if cell is None or cell.value is None else str(cell.value).strip() for cell in cells]


def _cells(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    return sheet.iter_rows(min_row=1, min_col=1)


def _headers(sheet: Any, ranges: dict[int, list[Range]]) -> Iterator[list[str]]:
    """Each row as a header. A name that is merged downwards is in every row of a header of several."""
    for cells, covers in with_covers(_cells(sheet), ranges):
        width = max(len(cells), max(covers, default=-1) + 1)
        seen = dict(enumerate(cells)) | {column: cell for column, (_, cell) in covers.items()}
        yield _texts(map(seen.get, range(width)))


def _find_sheet(path: Path, book: Any, wanted: WantedColumns) -> Any:
    sheets = {nfc(sheet.title): sheet for sheet in book.worksheets}
    if wanted.sheet and wanted.sheet not in sheets:
        raise BenchError(f"{path}: {unknown('sheet', wanted.sheet, sheets)}")
    if wanted.sheet or len(sheets) == 1:
        return sheets[wanted.sheet or next(iter(sheets))]
    found = {
        name: wanted.best_header(_headers(sheet, merged_ranges(sheet)))[0] for name, sheet in sheets.items()
    }
    best = max(found.values())
    first, *others = (name for name, matches in found.items() if matches == best)
    if others and best == len(wanted.columns):
        raise BenchError(
            f"{path}: the sheets {first!r} and {others[0]!r} both have the columns. Name one with `sheet`."
        )
    return sheets[first]


def _rows(place: str, values: Any, formulas: Any, wanted: WantedColumns) -> Iterator[Row]:
    ranges = merged_ranges(values)
    top = wanted.best_header(_headers(values, ranges))[1] + 1
    header = next(islice(_headers(values, ranges), top - 1, None), [])
    columns = wanted.locate(header, f"{place}, row {top}")
    both = (list(zip(*pair, strict=True)) for pair in zip(_cells(values), _cells(formulas), strict=True))
    names = column_names(header, columns)
    named = [at for at, name in enumerate(names) if name]
    for number, (cells, all_covers) in enumerate(with_covers(both, ranges, named), 1):
        covers = {at: all_covers[at] for at in columns.values() if at in all_covers}
        texts, origin = _texts(cell for cell, _ in cells), f"{place}, row {number}"
        if number > max(limits.ROWS, LAST_ROW):
            raise BenchError(f"{place} is over the limit of {limits.ROWS:,} rows.")
        above = [area.top for area, _ in covers.values() if area.top < number]
        # A row that only continues the header, or the item above it, is no item.
        if number <= top or (above and (min(above) <= top or len(above) == len({*columns.values()}))):
            continue
        if repeats(texts, header) or not (any(texts) or any(cell.data_type == "f" for _, cell in cells)):
            continue
        if len({area for area, _ in covers.values()}) < len(covers) and sum(map(bool, texts)) == 1:
            raise BenchError(
                f"{origin}: one cell is merged across the columns, like a heading. Delete the row."
            )
        seen = dict(enumerate(cells)) | {at: pair for at, (_, pair) in all_covers.items()}
        found = {}
        for name, at in columns.items():
            found[name] = _as_typed(pair[0], pair[1], f"{origin}: {name!r}") if (pair := seen.get(at)) else ""
        if any(texts):
            yield Row(found, origin, WholeRow(names, [_as_stored(seen.get(at)) for at in range(len(names))]))


def _as_stored(pair: Any) -> str:
    """A cell that nothing reads is no error, whatever it holds."""
    try:
        return _as_typed(pair[0], pair[1], "") if pair else ""
    except (BenchError, TypeError, ValueError, OverflowError, LookupError):
        return _texts(pair[:1])[0]


def _as_typed(cell: Any, written: Any, where: str) -> str:
    value = cell.value
    if value is None:
        if written.data_type == "f" and cell.data_type == "n":
            raise BenchError(f"{where} is a formula that was never calculated. Open the file and save it.")
        return ""
    if cell.data_type == "e":
        raise BenchError(f"{where} holds the error {value}.")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        require_no_error(value.strip(), where)
        return stripped(re.sub(r"\r\n?|_x000D_\n?", "\n", value))
    if not isinstance(value, int | float):
        raise BenchError(f"{where} is stored as a date or a time, so what was typed is lost. {ADVICE}")
    if cell.number_format in ("General", "@"):
        if abs(value) >= 1e15:
            raise BenchError(f"{where} is stored as a number, which has lost its last digits. {ADVICE}")
        return f"{value:.15g}"
    if digits := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format):
        places = len(digits[2] or "")
        shown = f"{value:0{len(cell.number_format) + (value < 0)}.{places}f}"
        if float(shown) == float(f"{value:.15g}"):
            return shown
    raise BenchError(f"{where} is stored as {value}, and shown in the format {cell.number_format}. {ADVICE}")
