"""From a file's rows to one row for each item: the keys `filter` and `pivot`."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from grounded_bench.data.rows import Row, WholeRow
from grounded_bench.errors import BenchError, blamed_on, each_checked
from grounded_bench.tasks.spec import Pivot, TaskSpec
from grounded_bench.tasks.templates import guarded, value_of
from grounded_bench.utils.text import label_key

Numbered = list[tuple[int, Row]]
"""Rows with their numbers from before the filter, so that a change of filter renames no item."""
_Group = dict[str, Row]


def source_of(pivot: Pivot | None, name: str) -> tuple[str, str | None]:
    """The file's column behind a name such as `sentence_good`, and the row that it is taken from."""
    for row in sorted(pivot.rows if pivot else (), key=len, reverse=True):
        if name.endswith(f"_{row}") and len(name) > len(row) + 1:
            return name.removesuffix(f"_{row}"), row
    return name, None


def reshaped(spec: TaskSpec, rows: Sequence[Row], names: Collection[str]) -> Numbered:
    """`names` are those that the task reads from each item."""
    kept = each_checked(lambda row: _passes(spec.filter, row), rows)
    if (pivot := spec.pivot) is None:
        return [(number, row) for number, row in enumerate(rows, 1) if kept[number - 1]]
    groups = list((_matched if pivot.by else _in_turn)(pivot, list(zip(rows, kept, strict=True))))
    differing = {name for _, group in groups for name in _differing(group)}
    return each_checked(lambda found: (found[0], _joined(pivot, found[1], names, differing)), groups)


def _passes(template: str | None, row: Row) -> bool:
    if template is None:
        return True
    with blamed_on(row.origin):
        verdict = value_of(template, guarded(row.values))
        if not isinstance(verdict, bool):
            raise BenchError(
                f"the filter gives {str(verdict)[:80]!r}. It must be a comparison, as in "
                "{{ split == 'test' }}."
            )
    return verdict


def _role(pivot: Pivot, row: Row, required: bool = True) -> str | None:
    value = str(row[pivot.column])
    role = next((name for name, own in pivot.rows.items() if label_key(own) == label_key(value)), None)
    if role is None and required:
        raise BenchError(
            f"{row.origin}: {pivot.column!r} is {value!r}, and `pivot` has rows for "
            f"{list(pivot.rows.values())}. Correct the cell, or leave such rows out with `filter`."
        )
    return role


def _matched(pivot: Pivot, rows: Sequence[tuple[Row, bool]]) -> Iterator[tuple[int, _Group]]:
    groups: dict[tuple[str, ...], _Group] = {}

    def add(row: Row) -> None:
        key, role = tuple(label_key(str(row[column])) for column in pivot.by), str(_role(pivot, row))
        if "" in key:
            raise BenchError(f"{row.origin}: {pivot.by[key.index('')]!r} is empty.")
        if (first := groups.setdefault(key, {}).setdefault(role, row)) is not row:
            raise BenchError(
                f"{row.origin}: {first.origin} is the {role!r} row of this item already. "
                "`by` must name every column that tells items apart."
            )

    each_checked(add, (row for row, is_kept in rows if is_kept))
    return enumerate(groups.values(), 1)


def _in_turn(pivot: Pivot, rows: Sequence[tuple[Row, bool]]) -> Iterator[tuple[int, _Group]]:
    """A lost row would pair all that follow with the wrong partners, so each item keeps the first's order.

    For the same reason, rows that the filter drops keep their places.
    """
    placed = [(role, row, is_kept) for row, is_kept in rows if (role := _role(pivot, row, is_kept))]
    size = len(pivot.rows)
    order = list(dict.fromkeys(role for role, _, _ in placed))
    for number, start in enumerate(range(0, len(placed), size), 1):
        members = placed[start : start + size]
        for place, (role, row, _) in enumerate(members):
            if order[place : place + 1] != [role]:
                raise BenchError(
                    f"{row.origin}: this {role!r} row is out of turn. Without `by`, every item has its rows "
                    f"in one order: {', '.join(order)}."
                )
        if group := {role: row for role, row, is_kept in members if is_kept}:
            yield number, group


def _joined(pivot: Pivot, group: _Group, names: Collection[str], differing: Collection[str]) -> Row:
    if absent := [role for role in pivot.rows if role not in group]:
        raise BenchError(
            f"{next(iter(group.values())).origin}: the item has no {absent[0]!r} row, in which "
            f"{pivot.column!r} is {pivot.rows[absent[0]]!r}. Add it, or filter out the whole item."
        )
    first, *others = (group[role] for role in pivot.rows)  # The order of the file's rows decides nothing.
    values: dict[str, Any] = {"id": "/".join(str(first[column]) for column in pivot.by)} if pivot.by else {}
    for name in names:
        column, role = source_of(pivot, name)
        values[name] = (group[role] if role else first)[column]
        for other in () if role else others:
            if label_key(str(other[column])) != label_key(str(first[column])):
                raise BenchError(
                    f"{first.origin}: {name!r} is {first[column]!r} here and {other[column]!r} in "
                    f"{other.origin}. Name one row's: {' or '.join(f'{name}_{row}' for row in pivot.rows)}."
                )
    return Row(values, _origin(first, others), _whole(pivot, group, differing))


def _origin(first: Row, others: Sequence[Row]) -> str:
    file = first.origin.rpartition(", ")[0]
    return " and ".join([first.origin, *(row.origin.removeprefix(f"{file}, ") for row in others)])


def _cells(row: Row) -> dict[str, str | None]:
    return dict(zip(row.whole.names, row.whole.cells, strict=False))


def _differing(group: _Group) -> set[str]:
    first, *others = map(_cells, group.values())
    return {name for other in others for name in {*first, *other} if first.get(name) != other.get(name)}


def _whole(pivot: Pivot, group: _Group, differing: Collection[str]) -> WholeRow:
    """A column that differs within any item becomes one column for each row."""
    cells = {
        f"{name}_{role}" if name in differing else name: cell
        for role in pivot.rows
        for name, cell in _cells(group[role]).items()
        if name
    }
    return WholeRow(list(cells), list(cells.values()))
