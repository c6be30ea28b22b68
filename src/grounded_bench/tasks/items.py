"""A task's items: read from its data files, named, tagged and sampled."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from grounded_bench import registry
from grounded_bench.data.tables import Row, read_table
from grounded_bench.errors import BenchError, unknown
from grounded_bench.hashing import hash_json
from grounded_bench.tasks.kinds import KINDS
from grounded_bench.tasks.spec import TaskSpec, for_question
from grounded_bench.tasks.templates import guarded, render, variables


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


@contextmanager
def blamed_on(origin: str) -> Iterator[None]:
    """Put `origin` before the message of an error raised inside."""
    try:
        yield
    except BenchError as error:
        raise BenchError(f"{origin}: {error}") from None


def read_items(spec: TaskSpec, files: Sequence[Path]) -> list[Item]:
    with blamed_on(f"Task {spec.name}"):
        columns = _columns(spec)
    if spec.loader:
        rows = list(registry.loader(spec.loader)(files))
    else:
        rows = [row for file in files for row in read_table(file, columns, optional=["id"])]
    if not rows:
        raise BenchError(f"Task {spec.name} has no items.")
    items: dict[str, Item] = {}
    for number, row in enumerate(rows, 1):
        with blamed_on(row.origin):
            if missing := columns - row.values.keys():
                raise unknown("column", min(missing), row.values)
            item = _item(spec, row, number)
            if item.id in items:
                raise BenchError(f"the id {item.id!r} is also that of {items[item.id].origin}.")
        items[item.id] = item
    return list(items.values())


def _columns(spec: TaskSpec) -> set[str]:
    """The columns that the task reads from its data."""
    prompts = [for_question(prompt, q) for prompt in spec.prompts.values() for q in spec.questions]
    others = [*spec.choices, *spec.statements, *spec.sentences, *spec.image]
    others += filter(
        None, [spec.better, spec.worse, spec.image_download.url if spec.image_download else None]
    )
    others += [for_question(spec.gold, question) for question in spec.questions if spec.gold]
    others += [template for changes in spec.conditions.values() for template in changes.values()]
    needed = {name for prompt in prompts for name in variables(prompt)} - KINDS[spec.kind].provides
    needed.update(*map(variables, others), spec.tag_columns, filter(None, [spec.id, spec.cluster]))
    for condition, changes in spec.conditions.items():
        if unused := changes.keys() - needed:
            raise BenchError(f"condition {condition!r} changes {min(unused)!r}, which no template reads.")
    for name, template in reversed(spec.fields.items()):
        needed = (needed - {name}) | variables(template)
    return needed


def _item(spec: TaskSpec, row: Row, number: int) -> Item:
    values = guarded(row.values)
    for name, template in spec.fields.items():
        values[name] = render(template, values)
    for column in filter(None, [spec.id, spec.cluster, spec.classes]):
        if values[column] == "":
            raise BenchError(f"{column!r} is empty.")
    item_id = str(values.get(spec.id or "id", "")) or str(number)
    golds = KINDS[spec.kind].label(spec, values)
    pictures = " ".join(render(image, values) for image in spec.image)
    return Item(
        id=item_id,
        values=values,
        origin=row.origin,
        cluster=str(values[spec.cluster]) if spec.cluster else pictures or item_id,
        tags={column: str(values[column]) for column in spec.tag_columns},
        label=(str(values[spec.classes]),) if spec.classes else golds,
    )


def sample_items(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """`limit` items, dealt from each class in turn, in the data's order.

    Ordering by hash gives the same sample on every platform and Python release, and makes a smaller
    sample part of a larger one, which can then reuse its cached responses.
    """
    if limit is None:
        return list(items)
    classes: dict[tuple[str, ...], list[str]] = {}
    for item in sorted(items, key=lambda item: hash_json([seed, item.id])):
        classes.setdefault(item.label, []).append(item.id)
    dealt = [name for turn in zip_longest(*classes.values()) for name in turn if name is not None]
    chosen = set(dealt[:limit])
    return [item for item in items if item.id in chosen]
