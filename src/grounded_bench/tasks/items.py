"""A task's items: read from its data files, named, tagged and sampled."""

import inspect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from grounded_bench import registry
from grounded_bench.data.rows import Row, UnknownColumn, WholeRow
from grounded_bench.data.splits import Split
from grounded_bench.data.tables import read_table
from grounded_bench.errors import BenchError, blamed_on, each_checked, unknown
from grounded_bench.requests import MARKERS
from grounded_bench.tasks.reshaping import reshaped, source_of
from grounded_bench.tasks.spec import Keys, TaskSpec, texts_in
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.templates import guarded, render, render_field, require_expression, variables
from grounded_bench.utils import limits
from grounded_bench.utils.hashing import hash_json
from grounded_bench.utils.text import label_key, respellings


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    values: Mapping[str, Any]
    origin: str
    cluster: str
    """Items that share a cluster are not independent draws."""
    tags: Mapping[str, str]
    label: tuple[str, ...]
    """The class that `--limit` balances."""
    covered: tuple[tuple[str, Any], ...] = ()
    """The cells that fields of the same name have replaced in `values`."""
    whole: WholeRow = field(default=WholeRow(), compare=False, repr=False)
    dyad: tuple[str, ...] = ()
    """The two objects that it is about, in one spelling and order."""


def read_items(task: Task, files: Sequence[Path | Split]) -> list[Item]:
    spec, file, names = task.spec, task.file, _columns(task)
    columns = _file_columns(task, names)
    try:
        rows = list(islice(_rows(spec, files, {*columns}), limits.ROWS + 1))
    except UnknownColumn as error:
        lines = [f"{file.at(*columns[c])} reads {c!r}. {why}" for c, why in error.found if c in columns]
        raise BenchError("\n".join(lines) or str(error)) from None
    if not rows:
        raise BenchError(f"Task {spec.name} has no items.")
    if len(rows) > limits.ROWS:
        raise BenchError(f"Task {spec.name} is over the limit of {limits.ROWS:,} rows.")
    if not (kept := reshaped(spec, rows, names)):
        raise BenchError(f"{file.at('filter')}: the filter keeps none of the {len(rows):,} rows.")
    items: dict[str, Item] = {}

    def add(numbered: tuple[int, Row]) -> None:
        number, row = numbered
        with blamed_on(row.origin):
            item = _item(task, row, number)
            if (first := items.setdefault(label_key(item.id), item)) is not item:
                raise BenchError(f"the id {item.id!r} is also that of {first.origin}.")

    each_checked(add, kept)
    return _spelled_alike(spec, list(items.values()))


def _spelled_alike(spec: TaskSpec, items: list[Item]) -> list[Item]:
    """With one spelling of each tag, class and cluster, so that `Heat` and `heat` are one slice."""
    tags = {column: respellings(item.tags[column] for item in items) for column in spec.tag_columns}
    clusters = respellings(item.cluster for item in items) if spec.cluster else {}
    if not (clusters or any(tags.values())):
        return items

    def respelled(item: Item) -> Item:
        own = {column: tags[column].get(tag, tag) for column, tag in item.tags.items()}
        label = (own[spec.classes],) if spec.classes else item.label
        return replace(item, tags=own, label=label, cluster=clusters.get(item.cluster, item.cluster))

    return list(map(respelled, items))


def _rows(spec: TaskSpec, sources: Sequence[Path | Split], columns: set[str]) -> Iterator[Row]:
    if not spec.loader:
        for source in sources:
            read = source.read if isinstance(source, Split) else partial(read_table, source)
            yield from read(columns, ["id", *spec.parts], spec.sheet)
        return
    files = [file for source in sources for file in (source.paths if isinstance(source, Split) else [source])]
    load = registry.loader(spec.loader)
    try:
        inspect.signature(load).bind(files, **spec.parameters)
    except TypeError as error:
        raise BenchError(f"The loader {spec.loader!r} does not fit the `parameters`: {error}.") from None
    for row in load(files, **spec.parameters):
        if missing := sorted(columns - row.values.keys()):
            raise UnknownColumn([(c, f"{row.origin}: {unknown('column', c, row.values)}") for c in missing])
        yield row


def _columns(task: Task) -> dict[str, Keys]:
    """The columns that the task reads from its data, each with a key of the task file that reads it."""
    spec, file = task.spec, task.file

    def read_by(keys: Keys, template: str) -> dict[str, Keys]:
        with blamed_on(lambda: file.at(*keys)):
            names = variables(template)
        return dict.fromkeys(names - task.kind.variables if keys[0] == "prompts" else names, keys)

    needed: dict[str, Keys] = dict.fromkeys(task.kind.columns, ("kind",))
    needed |= {column: keys for keys, column in spec.named_columns()}
    prompts = [
        (("prompts", name), text) for name, v in task.variants.items() for text in texts_in(v.templates)
    ]
    for found in reversed(each_checked(lambda pair: read_by(*pair), [*prompts, *spec.item_templates()])):
        needed |= found
    read = set(needed)
    for name, template in reversed(spec.fields.items()):
        needed.pop(name, None)
        needed |= read_by(("fields", name), template)
        read |= needed.keys()
    for condition, changes in spec.conditions.items():
        if unused := changes.keys() - read:
            raise BenchError(
                f"{file.at('conditions', condition)}: condition {condition!r} changes {min(unused)!r}, "
                "which no template reads."
            )
    return needed


def _file_columns(task: Task, names: Mapping[str, Keys]) -> dict[str, Keys]:
    """The columns behind those names, and the ones that select and join rows."""
    spec, pivot = task.spec, task.spec.pivot
    needed = {source_of(pivot, name)[0]: keys for name, keys in names.items()}
    if pivot:
        needed |= dict.fromkeys([*pivot.by, pivot.column], ("pivot",))
    if spec.filter is not None:
        with blamed_on(lambda: task.file.at("filter")):
            require_expression(spec.filter)
            needed |= dict.fromkeys(variables(spec.filter), ("filter",))
    return needed


def _item(task: Task, row: Row, number: int) -> Item:
    spec = task.spec
    for name, cell in row.values.items():
        if name in spec.parts:
            raise BenchError(f"{name!r} names both a column and one of the `parts`.")
        if isinstance(cell, str) and len(cell) > limits.TEXT_LENGTH:
            raise BenchError(f"{name!r} is over the limit of {limits.TEXT_LENGTH:,} characters.")
        if isinstance(cell, str) and MARKERS.search(cell):
            raise BenchError(f"{name!r} contains a Unicode noncharacter (U+FDD0 to U+FDEF).")
    values = guarded(row.values)
    covered = tuple((name, values[name]) for name in spec.fields if name in values)
    _add_fields(spec.fields, values)
    for column in filter(None, [spec.id, spec.cluster, *spec.dyad, spec.classes, spec.keep_together]):
        if values[column] == "":
            raise BenchError(f"{column!r} is empty.")
    for column in spec.slices:
        if values[column] == "":
            raise BenchError(
                f"{column!r} is empty, and each item needs a slice. Give it one, such as 'other'."
            )
    item_id = str(values.get(spec.id or "id", "")) or str(number)
    golds = task.kind.golds(spec, values)
    names = [render(image, values) for image in spec.image]
    # Items that show the same pictures in another order are not independent.
    pictures = " ".join(sorted(names) if task.kind.pictures is None else names)
    dyad = tuple(sorted(label_key(str(values[column])) for column in spec.dyad))
    return Item(
        id=item_id,
        values=values,
        origin=row.origin,
        cluster=str(values[spec.cluster]) if spec.cluster else " & ".join(dyad) or pictures or item_id,
        tags={column: str(values[column]) for column in spec.tag_columns},
        label=(str(values[spec.classes]),) if spec.classes else golds,
        covered=covered,
        whole=row.whole,
        dyad=dyad,
    )


def _add_fields(fields: Mapping[str, str], values: dict[str, Any]) -> None:
    for name, template in fields.items():
        values[name] = render_field(template, values)


def changed_values(spec: TaskSpec, item: Item, changes: Mapping[str, str]) -> dict[str, Any]:
    """The item's values under a condition. Each field that the condition does not set is made anew."""
    values = {**item.values, **dict(item.covered)}
    values |= {name: render_field(template, item.values) for name, template in changes.items()}
    _add_fields({name: each for name, each in spec.fields.items() if name not in changes}, values)
    return values


def dealt(items: Sequence[Item], seed: int | str) -> list[Item]:
    """The items in a seeded order that takes from each class in turn.

    Ordering by hash gives the same order on every platform and Python release.
    """
    classes: dict[tuple[str, ...], list[Item]] = {}
    for item in sorted(items, key=lambda item: hash_json([seed, item.id])):
        classes.setdefault(item.label, []).append(item)
    return [item for turn in zip_longest(*classes.values()) for item in turn if item is not None]


def sample_items(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """`limit` items, in the data's order. A smaller sample is part of a larger, and shares its cache."""
    if limit is None:
        return list(items)
    chosen = {item.id for item in dealt(items, seed)[:limit]}
    return [item for item in items if item.id in chosen]


def sample_together(items: Sequence[Item], limit: int | None, seed: int, column: str) -> list[Item]:
    """Whole groups of the items that are equal in `column`, until there are at least `limit` items."""
    if limit is None:
        return list(items)
    group_of = {item.id: label_key(str(item.values[column])) for item in items}
    sizes, chosen = Counter(group_of.values()), set()
    for group in dealt(_one_for_each_group(items, group_of), seed):
        if limit <= 0:
            break
        chosen.add(group.id)
        limit -= sizes[group.id]
    return [item for item in items if group_of[item.id] in chosen]


def sample_clusters(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """All the items of `limit` clusters."""
    clusters = _one_for_each_group(items, {item.id: item.cluster for item in items})
    chosen = {cluster.id for cluster in sample_items(clusters, limit, seed)}
    return [item for item in items if item.cluster in chosen]


def _one_for_each_group(items: Sequence[Item], group_of: Mapping[str, str]) -> list[Item]:
    """Each group's first item under the group's name, so that a group has the class of that item."""
    firsts = {group_of[item.id]: item for item in reversed(items)}
    return [replace(first, id=name) for name, first in firsts.items()]
