"""The table of samples as a CSV or Parquet file, in parts."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grounded_bench.utils.text import never_a_formula

if TYPE_CHECKING:
    from pandas import DataFrame

ROWS_AT_ONCE = 20_000


def as_csv(frame: DataFrame) -> Iterator[bytes]:
    """Text is quoted, and a tuple is written as JSON."""
    texts = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE].copy()
        for name in texts:
            part[name] = part[name].map(_cell, na_action="ignore")
        header = start == 0 and list(map(never_a_formula, frame.columns))
        yield part.to_csv(
            index=False, header=header, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
        ).encode()


def _cell(value: str | tuple[object, ...]) -> str:
    return never_a_formula(value) if isinstance(value, str) else _JSON.encode(value)


def as_parquet(frame: DataFrame) -> Iterator[bytes]:
    yield frame.to_parquet(index=False)


_JSON = json.JSONEncoder(ensure_ascii=False)
WRITERS = {".csv": as_csv, ".parquet": as_parquet}
