"""The CSV files that a kind adds to a result's folder. They hold the dataset's text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from grounded_bench.grading.samples import Sample
from grounded_bench.results.item_file import StoredItem, names_beside
from grounded_bench.results.numbers import numbers_in
from grounded_bench.utils.text import never_a_formula


def table_lines(name: str, samples: Sequence[Sample], items: Sequence[StoredItem]) -> Iterator[bytes]:
    """A row for each record in a sample's `extra[name]`, after the item's own columns and the prompt."""
    keys = ["prompt", *(key for key in ("condition", "question") if _varies(samples, key))]
    fields = [*{field: None for sample in samples for record in _records(sample, name) for field in record}]
    own = [*{column: None for item in items for column in item.columns}]
    header = names_beside([*keys, *fields], own)
    numeric = {column for column in own if numbers_in(item.columns.get(column, "") for item in items)}
    cells = {
        item.item: [(str if c in numeric else never_a_formula)(item.columns.get(c, "")) for c in own]
        for item in items
    }
    yield _written([map(never_a_formula, [*header, *keys, *fields])])
    for sample in samples:
        start = [*cells[sample.item], *(_cell(getattr(sample, key)) for key in keys)]
        yield _written([*start, *(_cell(record.get(f)) for f in fields)] for record in _records(sample, name))


def _varies(samples: Sequence[Sample], key: str) -> bool:
    return len({getattr(sample, key) for sample in samples}) > 1


def _records(sample: Sample, name: str) -> Sequence[Mapping[str, object]]:
    records: Sequence[Mapping[str, object]] = (sample.extra or {}).get(name, ())
    return records


def _cell(value: object) -> object:
    return never_a_formula(value) if isinstance(value, str) else value


def _written(rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()
