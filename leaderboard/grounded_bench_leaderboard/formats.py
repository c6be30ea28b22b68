"""Writing a table as Markdown, LaTeX, CSV or JSON. Text stays text in each."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grounded_bench import unknown
from grounded_bench.utils import never_a_formula
from grounded_bench_leaderboard import latex

Cell = str | int | float | None


class Table(NamedTuple):
    records: Sequence[Mapping[str, Cell | Mapping[str, object]]]
    """For programs, at full precision. A mapping goes into JSON only."""
    shown: Sequence[Mapping[str, Cell]]
    """For readers."""
    explanation: str = ""
    """How to read `shown`. It is no part of any format."""


def written(table: Table, form: str) -> str:
    writers = {"md": _markdown, "tex": _latex, "csv": _csv, "json": _json}
    if form not in writers:
        raise unknown("format", form, writers)
    return writers[form](table)


def one_line(text: str) -> str:
    """With single spaces, and no control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def _json(table: Table) -> str:
    return json.dumps(table.records, indent=1) + "\n"


def _csv(table: Table) -> str:
    if not table.records:
        return ""
    columns = [name for name, cell in table.records[0].items() if not isinstance(cell, Mapping)]
    rows: list[Sequence[object]] = [
        columns,
        *([record[name] for name in columns] for record in table.records),
    ]
    csv.writer(text := io.StringIO()).writerows(
        [never_a_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _grid(table: Table) -> tuple[list[list[str]], list[bool]]:
    """The header and rows as lines of text, and which columns hold numbers. Empty columns are left out."""
    columns = [name for name in table.shown[0] if any(row[name] not in (None, "") for row in table.shown)]
    rows = [
        [
            f"{cell:.3f}" if isinstance(cell := row[name], float) else "" if cell is None else str(cell)
            for name in columns
        ]
        for row in table.shown
    ]
    numeric = [not any(isinstance(row[name], str) for row in table.shown) for name in columns]
    return [list(map(one_line, row)) for row in [columns, *rows]], numeric


def _markdown(table: Table) -> str:
    grid, numeric = _grid(table)
    special = re.compile(r"[\\`*<>|&~$!]|(?<![^\W_])_|_(?![^\W_])|\](?=\()|:(?=//)")
    header, *rows = ([special.sub(r"\\\g<0>", cell) for cell in row] for row in grid)
    rule = ["---:" if right else "---" for right in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def _latex(table: Table) -> str:
    return latex.tabular(*_grid(table))
