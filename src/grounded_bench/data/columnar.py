"""Parquet files, which can hold gigabytes in a few kilobytes, and so are measured before they are read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from grounded_bench.data.records import as_rows
from grounded_bench.data.rows import Row, WantedColumns, WholeRow, column_names, require_few, require_small
from grounded_bench.errors import BenchError, first_line

VALUE_BYTES = 25
"""What a value counts for beside its text, since a run of a billion nulls is stored in a few bytes."""
BATCH_BYTES = 100_000_000


def read(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        names = file.schema_arrow.names
        require_few(path, file.metadata.num_rows)
        places = wanted.locate(names, str(path))
        columns = [names[place] for place in places.values()]
        for size in _sizes_so_far(path, file, columns):
            require_small(path, size)
        batches = map(_widened, file.iter_batches(columns=columns))
        records = (record for batch in batches for record in batch.to_pylist())
        header, unread = column_names(names, places), _unread_columns(path, file, columns)
        wholes = (WholeRow(header, cells) for cells in zip(*unread, strict=False))
        yield from as_rows(
            ((f"{path}, row {n}", record) for n, record in enumerate(records, 1)), wanted, wholes
        )
    except pyarrow.ArrowException as error:
        raise BenchError(f"Cannot read {path} as Parquet: {first_line(error)}") from None


def _unread_columns(path: Path, file: Any, read: list[str]) -> Iterator[Iterable[str | None]]:
    """Each column's cells as text. Nones for one that is read anyway, not plain, damaged or too large."""
    from pyarrow import ArrowException, types

    spent = 0
    for column in file.schema_arrow:
        cells: Iterable[str | None] = repeat(None)
        if not (column.name in read or types.is_nested(column.type) or "binary" in str(column.type)):
            with suppress(ArrowException, BenchError, OSError, ValueError):
                for size in islice(_sizes_so_far(path, file, [column.name]), 1, None):
                    require_small(path, spent + size)
                texts = file.read([column.name]).column(0).cast("string")
                cells, spent = texts.fill_null("").to_pylist(), spent + size
        yield cells


def _sizes_so_far(path: Path, file: Any, columns: list[str]) -> Iterator[int]:
    """Ever better lower bounds on the unpacked size. A text that is stored once is not yet repeated."""
    from pyarrow import parquet

    groups = [file.metadata.row_group(n) for n in range(file.metadata.num_row_groups)]
    yield sum(group.total_byte_size for group in groups)
    leaves = [file.schema.column(n) for n in range(file.metadata.num_columns)]
    starts = tuple(f"{column}." for column in columns)
    used = {n: leaf for n, leaf in enumerate(leaves) if f"{leaf.path}.".startswith(starts)}
    chunks = [(leaf, group.column(n)) for group in groups for n, leaf in used.items()]
    yield (size := sum(chunk.num_values * (VALUE_BYTES + max(leaf.length, 0)) for leaf, chunk in chunks))
    # Arrow cannot read these as a dictionary, so it takes few of their values at a time.
    deltas = [(leaf.path, chunk) for leaf, chunk in chunks if any("DELTA" in e for e in chunk.encodings)]
    texts = {leaf.path for leaf in used.values()} - {name for name, _ in deltas}
    largest = max(
        (c.total_uncompressed_size for _, c in deltas if c.physical_type == "BYTE_ARRAY"), default=1
    )
    packed = parquet.ParquetFile(path, read_dictionary=sorted(texts))
    for batch in packed.iter_batches(min(max(BATCH_BYTES // largest, 16), 65_536), columns=columns):
        yield (size := size + sum(map(_text_bytes, batch.columns)))


def _text_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    if types.is_nested(array.type):
        return _text_bytes(array.values)
    if not types.is_dictionary(array.type):
        return 0 if types.is_primitive(array.type) else int(array.nbytes)
    if types.is_primitive(array.type.value_type):
        return 0
    return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0


def _widened(batch: Any) -> Any:
    """A 32-bit 0.1 goes by way of its text, or it would come out as 0.10000000149."""
    columns = [
        column.cast("string").cast("double") if column.type == "float" else column for column in batch.columns
    ]
    return batch.from_arrays(columns, batch.schema.names)
