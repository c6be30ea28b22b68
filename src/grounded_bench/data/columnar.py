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
PICTURES_AT_ONCE = 16
MOST_REPEATS = 100
"""Pictures that are stored once may be written out to this many times the file's size, beyond the limit."""


def read(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
        names = file.schema_arrow.names
        require_few(path, file.metadata.num_rows)
        places = wanted.locate(names, str(path))
        columns = [names[place] for place in places.values()]
        for size in _sizes_so_far(path, file, columns):
            require_small(path, size)
        batches = map(widened, _batches(path, file, columns))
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


def _leaves(file: Any, columns: list[str]) -> dict[int, Any]:
    starts = tuple(f"{column}." for column in columns)
    leaves = (file.schema.column(n) for n in range(file.metadata.num_columns))
    return {n: leaf for n, leaf in enumerate(leaves) if f"{leaf.path}.".startswith(starts)}


def _holds_bytes(leaf: Any) -> bool:
    return bool(leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type == "NONE")


def _batches(path: Path, file: Any, columns: list[str]) -> Iterator[Any]:
    """Rows with pictures come a few at a time. One stored picture may stand for any number of them."""
    from pyarrow import parquet

    if not (pictures := {n: leaf for n, leaf in _leaves(file, columns).items() if _holds_bytes(leaf)}):
        yield from file.iter_batches(columns=columns)
        return
    lists = [leaf.path for leaf in pictures.values() if leaf.max_repetition_level]
    packed = parquet.ParquetFile(path, read_dictionary=lists, buffer_size=2**20, pre_buffer=False)
    spare = MOST_REPEATS * path.stat().st_size
    for group in range(file.metadata.num_row_groups):
        largest = sum(file.metadata.row_group(group).column(n).total_uncompressed_size for n in pictures)
        rows = min(max(BATCH_BYTES // max(largest, 1), 1), PICTURES_AT_ONCE)
        for batch in packed.iter_batches(rows, [group], lists) if lists else ():
            require_small(path, sum(map(text_bytes, batch.columns)))
        for batch in file.iter_batches(rows, [group], columns, use_threads=False):
            require_small(path, -(spare := spare - batch.nbytes))
            yield batch


def _sizes_so_far(path: Path, file: Any, columns: list[str]) -> Iterator[int]:
    """Ever better lower bounds on the unpacked size. A text that is stored once is not yet repeated.

    The room that pictures take in the file does not count.
    """
    from pyarrow import parquet

    groups = [file.metadata.row_group(n) for n in range(file.metadata.num_row_groups)]
    pictures = [n for n in range(file.metadata.num_columns) if _holds_bytes(file.schema.column(n))]
    stored = sum(group.column(n).total_compressed_size for group in groups for n in pictures)
    yield sum(group.total_byte_size for group in groups) - min(stored, path.stat().st_size)
    used = _leaves(file, columns)
    chunks = [(leaf, group.column(n)) for group in groups for n, leaf in used.items()]
    yield (size := sum(chunk.num_values * (VALUE_BYTES + max(leaf.length, 0)) for leaf, chunk in chunks))
    if used.keys() & pictures:
        used = {n: leaf for n, leaf in used.items() if n not in pictures}
        chunks = [(leaf, chunk) for leaf, chunk in chunks if not _holds_bytes(leaf)]
        columns = [leaf.path for leaf in used.values()]
    # Arrow cannot read these as a dictionary, so it takes few of their values at a time.
    deltas = [(leaf.path, chunk) for leaf, chunk in chunks if any("DELTA" in e for e in chunk.encodings)]
    texts = {leaf.path for leaf in used.values()} - {name for name, _ in deltas}
    largest = max(
        (c.total_uncompressed_size for _, c in deltas if c.physical_type == "BYTE_ARRAY"), default=1
    )
    packed = parquet.ParquetFile(path, read_dictionary=sorted(texts))
    for batch in packed.iter_batches(min(max(BATCH_BYTES // largest, 16), 65_536), columns=columns):
        yield (size := size + sum(map(text_bytes, batch.columns)))


def text_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_struct(array.type):
        return sum(map(text_bytes, array.flatten()))
    if types.is_nested(array.type):
        return text_bytes(array.values)
    if not types.is_dictionary(array.type):
        return 0 if types.is_primitive(array.type) else int(array.nbytes)
    if types.is_primitive(array.type.value_type):
        return 0
    return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0


def widened(batch: Any) -> Any:
    """A 32-bit 0.1 goes by way of its text, or it would come out as 0.10000000149."""
    columns = [
        column.cast("string").cast("double") if column.type == "float" else column for column in batch.columns
    ]
    return batch.from_arrays(columns, batch.schema.names)
