"""A row of data, and finding the wanted columns in a header, whatever the file's format."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from grounded_bench.errors import BenchError, unknown
from grounded_bench.utils import limits
from grounded_bench.utils.text import all_nfc, nfc

HEADER_WITHIN = 50
"""How many rows from the top the header may stand."""
_NUMERIC_NAME = re.compile(r"_\d+")
_ERROR_VALUE = re.compile(
    r"#(N/[AD]|NV|[¡¿]?(VALUE|REF|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG|ZAHL|VALEUR|NOM|NOMBRE|VALORE?)"
    r"[!?])|Err:5\d\d"
)


class WholeRow(NamedTuple):
    """A row's cells in the file's order, unchecked, those that nothing reads too. Results keep them."""

    names: Sequence[str] = ()
    cells: Sequence[str | None] = ()
    """None for what is no plain value."""


@dataclass(frozen=True, slots=True)
class Row:
    values: Mapping[str, Any]
    origin: str
    """The file and line, for error messages."""
    whole: WholeRow = field(default=WholeRow(), compare=False, repr=False)

    def __post_init__(self) -> None:
        for name, cell in self.values.items():
            if not (isinstance(cell, str) and cell.isascii() and name.isascii()):
                object.__setattr__(self, "values", all_nfc(dict(self.values)))
                break

    def __getitem__(self, column: str) -> Any:
        return self.values[column]


class UnknownColumn(BenchError):
    def __init__(self, found: Sequence[tuple[str, str]]) -> None:
        """Each column that is missing, and the message about it."""
        super().__init__("\n".join(message for _, message in found))
        self.found = found


@dataclass(frozen=True)
class WantedColumns:
    """The columns to read. `Sentence A` in a file matches `sentence_a` here, and `0` matches `_0`."""

    columns: Collection[str]
    optional: Collection[str] = ()
    sheet: str | None = None

    def locate(self, header: Sequence[str], origin: str) -> dict[str, int]:
        keys, places, missing = [column_key(name) for name in header], {}, []
        for column in sorted({*self.columns, *self.optional}):
            found = [place for place, name in enumerate(header) if nfc(name) == column]
            found = found or [place for place, key in enumerate(keys) if key == column_key(column)]
            if len(found) > 1:
                raise BenchError(f"{origin}: more than one column is called {column!r}.")
            if found:
                places[column] = found[0]
            elif column in self.columns:
                missing.append((column, f"{origin}: {unknown('column', column, filter(None, keys))}"))
        if missing:
            raise UnknownColumn(missing)
        return places

    def best_header(self, rows: Iterable[Sequence[str]]) -> tuple[int, int]:
        """How many of the columns the best of the first rows names (-1 if all are empty), and its index."""
        wanted, top = {column_key(column) for column in self.columns}, enumerate(islice(rows, HEADER_WITHIN))
        filled = [(index, {*map(column_key, cells)} - {""}) for index, cells in top if any(cells)]

        def matches(index: int, names: set[str]) -> int:
            # A row of data may well hold a 0 and a 1, so among other text those count only in the first row.
            numbers = set(filter(_NUMERIC_NAME.fullmatch, names))
            return 0 if index > filled[0][0] and wanted & names <= numbers < names else len(wanted & names)

        found = ((matches(index, names), index) for index, names in filled)
        return max(found, key=lambda scored: scored[0], default=(-1, 0))


def column_names(header: Sequence[str], places: Mapping[str, int]) -> list[str]:
    """The header, with each column that is read under the name by which it is read."""
    read = {place: name for name, place in places.items()}
    return [read.get(place, name) for place, name in enumerate(header)]


def column_key(name: str) -> str:
    """The name as a template can write it, which may not start with a digit."""
    key = re.sub(r"\W+", "_", nfc(name).strip()).casefold()
    return f"_{key}" if key[:1].isdigit() else key


def repeats(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as where two files were joined."""
    return len(cells) == len(header) and all(
        cell.lstrip("\ufeff").casefold() == name.casefold() for cell, name in zip(cells, header, strict=True)
    )


def require_no_error(cell: str, where: str) -> None:
    """What a spreadsheet shows for a formula that failed, and then saves as text."""
    if _ERROR_VALUE.fullmatch(cell):
        raise BenchError(f"{where} holds the error {cell}.")


def text_size(row: Row) -> int:
    return sum(len(cell) for cell in row.values.values() if isinstance(cell, str))


def require_small(path: Path, size: int) -> None:
    if size > limits.DATA_FILE_BYTES:
        raise BenchError(f"{path} is over the limit of {limits.DATA_FILE_BYTES // 10**6} MB of data.")


def require_few(path: Path, rows: int) -> None:
    if rows > limits.ROWS:
        raise BenchError(f"{path} is over the limit of {limits.ROWS:,} rows.")


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BenchError(
            f"{path}, line {line}: not UTF-8 text. Save it as UTF-8 (Excel: CSV UTF-8)."
        ) from None
    if "\0" in text:
        raise BenchError(f"{path} is not UTF-8 text. Save it as UTF-8 (Excel: CSV UTF-8).")
    return text
