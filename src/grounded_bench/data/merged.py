"""Merged cells of a workbook. Only the first holds the value that a person sees across them all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.parsers import expat


class Range(NamedTuple):
    """Rows count from 1, as in a spreadsheet, and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


def merged_ranges(sheet: Any) -> dict[int, list[Range]]:
    """By their top row. openpyxl gives them only if it first builds every cell of the sheet in memory."""
    from openpyxl.utils import range_boundaries

    found: dict[int, list[Range]] = {}

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            left, top, right, bottom = range_boundaries(attributes["ref"])
            area = Range(top or 1, bottom or 2**20, (left or 1) - 1, (right or 2**14) - 1)
            found.setdefault(area.top, []).append(area)

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return found


def with_covers(
    rows: Iterable[Sequence[Any]], ranges: dict[int, list[Range]], columns: Collection[int] | None = None
) -> Iterator[tuple[Sequence[Any], dict[int, tuple[Range, Any]]]]:
    """Each row, and for each of these columns that a range covers there, the range and its first cell.

    Without `columns`, each range is taken to cover only its first column.
    """
    covers: dict[int, tuple[Range, Any]] = {}
    for number, row in enumerate(rows, 1):
        covers = {column: cover for column, cover in covers.items() if cover[0].bottom >= number}
        for area in ranges.get(number, ()):
            inside = [area.left] if columns is None else [c for c in columns if area.left <= c <= area.right]
            covers |= dict.fromkeys(inside, (area, row[area.left] if area.left < len(row) else None))
        yield row, covers
