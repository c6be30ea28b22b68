"""Arrow files, which `datasets` writes with `save_to_disk`. They are read a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grounded_bench.data.columnar import PICTURES_AT_ONCE, VALUE_BYTES, text_bytes, widened
from grounded_bench.data.records import as_rows
from grounded_bench.data.rows import Row, WantedColumns, WholeRow, column_names, require_few, require_small
from grounded_bench.errors import BenchError, first_line


def read(path: Path, wanted: WantedColumns) -> Iterator[Row]:
    import pyarrow

    rows = size = 0
    try:
        with pyarrow.OSFile(str(path)) as file:
            for batch in _batches(file):
                places = wanted.locate(batch.schema.names, str(path))
                used = batch.select(sorted({*places.values()}))
                require_few(path, rows + batch.num_rows)
                require_small(path, batch.nbytes - file.size())
                require_small(path, size := size + sum(map(_unpacked_size, used.columns)))
                header = column_names(batch.schema.names, places)
                unread = [_as_texts(column) for column in batch.columns]
                wholes = (WholeRow(header, cells) for cells in zip(*unread, strict=True))
                origins = (f"{path}, row {rows + n + 1}" for n in range(batch.num_rows))
                yield from as_rows(zip(origins, _records(used), strict=True), wanted, wholes)
                rows += batch.num_rows
    except pyarrow.ArrowException as error:
        raise BenchError(f"Cannot read {path} as Arrow: {first_line(error)}") from None


def _batches(file: Any) -> Iterator[Any]:
    from pyarrow import ipc

    is_stream = file.read(6) != b"ARROW1"
    file.seek(0)
    if is_stream:
        yield from ipc.open_stream(file)
    else:
        reader = ipc.open_file(file)
        yield from map(reader.get_batch, range(reader.num_record_batches))


def _records(batch: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, batch.num_rows, PICTURES_AT_ONCE):
        yield from widened(batch.slice(start, PICTURES_AT_ONCE)).to_pylist()


def _unpacked_size(array: Any) -> int:
    """Pictures aside."""
    from pyarrow import types

    if types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    if types.is_nested(array.type):
        return _unpacked_size(array.values)
    is_picture = types.is_binary(array.type) or types.is_large_binary(array.type)
    return len(array) * VALUE_BYTES + (0 if is_picture else text_bytes(array))


def _as_texts(array: Any) -> list[str | None]:
    from pyarrow import types

    if types.is_primitive(array.type) or types.is_string(array.type) or types.is_large_string(array.type):
        return list(array.cast("string").fill_null("").to_pylist())
    return [None] * len(array)
