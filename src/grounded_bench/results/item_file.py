"""items.jsonl: each item's own columns, and where its pictures were. It holds the dataset's text."""

import json
from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from grounded_bench.grading.samples import COLUMN_PREFIX, Sample
from grounded_bench.results.pictures import StoredPicture
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.selection import Selection
from grounded_bench.utils.text import nfc


@dataclass(frozen=True, slots=True)
class StoredItem:
    item: str
    n_samples: int
    """Its lines in samples.jsonl, by which a reader notices that some are missing."""
    columns: dict[str, str]
    pictures: dict[str, list[StoredPicture]] = field(default_factory=dict)
    """By condition."""


def stored_items(selection: Selection, samples: Sequence[Sample]) -> Iterator[StoredItem]:
    counts = Counter(sample.item for sample in samples)
    for item in selection.items:
        views = selection.views[item.id].items()
        pictures = {name: list(map(StoredPicture.of, view.pictures)) for name, view in views if view.pictures}
        yield StoredItem(item.id, counts[item.id], own_columns(item), pictures)


def own_columns(item: Item) -> dict[str, str]:
    """The plain values of the item's row, in the file's order, and then its `fields`.

    A tag is spelled as in the slices. A column that a field has replaced is kept under the prefix.
    """
    names, cells = item.whole
    columns: dict[str, object] = {}
    for name, cell in zip(names, cells, strict=False):
        numbered = (new for n in count(2) if (new := f"{name}_{n}") not in columns and new not in names)
        columns[next(numbered) if name in columns else name] = cell
    columns |= {**item.values, **item.tags}
    for name, original in item.covered:
        columns[_prefixed(name, columns)] = original
    return {
        _text(name): _text(value)
        for name, value in columns.items()
        if isinstance(value, str | int | float) and name.strip()
    }


def names_beside(ours: Collection[str], columns: Collection[str]) -> list[str]:
    """What a table calls the items' columns. One that clashes with `ours` gets the prefix."""
    taken, names = {*ours, *columns}, []
    for column in columns:
        taken.add(name := _prefixed(column, taken) if column in ours else column)
        names.append(name)
    return names


def _prefixed(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = COLUMN_PREFIX + name
    return name


def _text(value: str | float) -> str:
    """Unread cells were never checked, and may hold half of a character."""
    text = json.dumps(value) if isinstance(value, bool) else str(value).strip()
    return text if text.isascii() else nfc(text.encode(errors="replace").decode())
