"""Reading a data file into rows. Every cell stays the text that was typed."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from grounded_bench.data import arrow, columnar, delimited, records, workbooks
from grounded_bench.data.rows import Row, WantedColumns, require_few, require_small, text_size
from grounded_bench.errors import BenchError

__all__ = ["Loader", "Row", "read_table"]

Loader = Callable[..., Iterable[Row]]
"""Turns a task's data files, in the order of its `data` key, into a row per item.

The task's `parameters` follow as keyword arguments.
"""

READERS = {
    ".arrow": arrow.read,
    ".json": records.read_json,
    ".jsonl": records.read_json_lines,
    ".ndjson": records.read_json_lines,
    ".parquet": columnar.read,
    ".xlsx": workbooks.read,
    ".xlsm": workbooks.read,
}
WITH_PICTURES = (".arrow", ".parquet")
"""Their readers measure them, since the pictures in them do not count."""
MARKUP = (".xml", ".html", ".htm", ".yaml", ".yml")


def read_table(
    path: Path,
    columns: Collection[str],
    optional: Collection[str] = (),
    sheet: str | None = None,
    *,
    ending: str | None = None,
) -> list[Row]:
    """The named columns of a file, whose ending gives its format, unless `ending` stands in for it."""
    ending = ending or path.suffix.lower()
    if ending in (".xls", ".ods", ".numbers"):
        raise BenchError(f"Cannot read {path}. Save it as xlsx, or as CSV UTF-8.")
    if ending in MARKUP:
        raise BenchError(f"Cannot read {path}: {delimited.NO_MARKUP}")
    rows: list[Row] = []
    size = 0
    try:
        require_small(path, path.stat().st_size * (ending not in WITH_PICTURES))
        for row in READERS.get(ending, delimited.read)(path, WantedColumns(columns, optional, sheet)):
            rows.append(row)
            require_few(path, len(rows))
            # A workbook stores a repeated text once.
            size += text_size(row)
            require_small(path, size)
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror or error}.") from None
    if not rows:
        raise BenchError(f"{path} has no rows of data.")
    return rows
