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
from grounded_bench_leaderboard.paper import Entered, PaperTable
from grounded_bench_leaderboard.words import one_line

Cell = str | int | float | None
_SPECIAL_IN_MARKDOWN = re.compile(r"[\\`*<>|&~$!]|(?<![^\W_])_|_(?![^\W_])|\](?=\()|:(?=//)")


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
    return _pipe_table([list(map(_as_text, row)) for row in grid], numeric)


def _as_text(text: str) -> str:
    return _SPECIAL_IN_MARKDOWN.sub(r"\\\g<0>", one_line(text))


def _pipe_table(grid: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    rule = ["---:" if right else "---" for right in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [grid[0], rule, *grid[1:]])


def written_for_a_paper(table: PaperTable, form: str) -> str:
    """As `md` or `tex`."""
    if form == "tex":
        return latex.paper_table(table)

    def cell(entered: Entered) -> str:
        value = f"**{entered.value}**" if entered.is_bold else entered.value
        return f"{value}{entered.marks} {entered.interval}".rstrip()

    header = ["Model", *(_as_text(": ".join(lines)) for lines in table.headings)]
    rows = [[_as_text(name), *map(cell, cells)] for name, cells in table.models]
    rows += [[f"*{name}*", *map(cell, cells)] for name, cells in table.references]
    numeric = [False, *[True] * len(table.headings)]
    # At the start of a paragraph, unlike in a cell, a name could begin a heading or a list.
    legend = re.sub(r"^(\d*)([-#+.)])", r"\1\\\2", _as_text(table.legend))
    return f"{_pipe_table([header, *rows], numeric)}\n{legend}\n"


def _latex(table: Table) -> str:
    return latex.tabular(*_grid(table))
