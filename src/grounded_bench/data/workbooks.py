"""Excel workbooks. A cell that Excel shows differently from how it stores it is an error, never a guess."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from grounded_bench.data.rows import Row, Wanted, repeats, require_small
from grounded_bench.errors import BenchError, first_line, unknown

ADVICE = "Format the column as Text and type it again, or save the sheet as CSV UTF-8."


def read(path: Path, wanted: Wanted) -> Iterator[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            require_small(path, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # About styles and extensions, which are not read.
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            name, skip = _find_header(path, values, wanted)
            yield from _rows(f"{path}, sheet {name!r}", values[name], formulas[name], skip, wanted)
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise BenchError(f"Cannot read {path} as an xlsx workbook: {first_line(error)}") from None


def _texts(cells: Any) -> list[str]:
    return ["" if cell.value is None else str(cell.value).strip() for cell in cells]


def _cells(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    return sheet.iter_rows(min_row=1, min_col=1)


def _find_header(path: Path, book: Any, wanted: Wanted) -> tuple[str, int]:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if wanted.sheet and wanted.sheet not in sheets:
        raise BenchError(f"{path}: {unknown('sheet', wanted.sheet, sheets)}")
    names = [wanted.sheet] if wanted.sheet else list(sheets)
    found = {name: wanted.best_header(map(_texts, _cells(sheets[name]))) for name in names}
    best = max(matches for matches, _ in found.values())
    first, *others = (name for name, (matches, _) in found.items() if matches == best)
    if others and best == len(wanted.columns):
        raise BenchError(
            f"{path}: the sheets {first!r} and {others[0]!r} both have the columns. Name one with `sheet`."
        )
    return first, found[first][1]


def _rows(place: str, values: Any, formulas: Any, skip: int, wanted: Wanted) -> Iterator[Row]:
    header: list[str] = []
    for number, (cells, written) in enumerate(zip(_cells(values), _cells(formulas), strict=True), 1):
        texts, origin = _texts(cells), f"{place}, row {number}"
        if number == skip + 1:
            header, columns = texts, wanted.locate(texts, origin)
        elif (
            number > skip
            and not repeats(texts, header)
            and (any(texts) or any(c.data_type == "f" for c in written))
        ):
            found = {
                name: _as_typed(cells[at], written[at], f"{origin}: {name!r}") if at < len(cells) else ""
                for name, at in columns.items()
            }
            if any(texts):
                yield Row(found, origin)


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
        return re.sub(r"\r\n?|_x000D_\n?", "\n", value).strip()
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
