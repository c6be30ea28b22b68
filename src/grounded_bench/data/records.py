"""JSON, JSON Lines and Parquet: formats in which each row names its own fields."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from grounded_bench.data.rows import Row, Wanted, read_text, require_few, require_small
from grounded_bench.errors import BenchError, first_line


def read_json_lines(path: Path, wanted: Wanted) -> Iterator[Row]:
    lines = ((number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip())
    return _rows(((f"{path}, line {n}", _parsed(line, path, n)) for n, line in lines), wanted)


def read_json(path: Path, wanted: Wanted) -> Iterator[Row]:
    """A list of objects, alone or as the only list in an object."""
    found = _parsed(read_text(path), path, 1)
    lists = [
        each for each in (found.values() if isinstance(found, dict) else [found]) if isinstance(each, list)
    ]
    if len(lists) != 1:
        raise BenchError(f"{path}: expected one list, with an object for each item.")
    return _rows(((f"{path}, item {n}", each) for n, each in enumerate(lists[0], 1)), wanted)


def read_parquet(path: Path, wanted: Wanted) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        names, about = file.schema_arrow.names, file.metadata
        require_few(path, about.num_rows)
        require_small(path, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        columns = [names[place] for place in wanted.locate(names, str(path)).values()]
        batches = map(_widened, file.iter_batches(columns=columns))
        records = (each for batch in batches for each in batch.to_pylist())
        yield from _rows(((f"{path}, row {n}", each) for n, each in enumerate(records, 1)), wanted)
    except pyarrow.ArrowException as error:
        raise BenchError(f"Cannot read {path} as Parquet: {first_line(error)}") from None


def _widened(batch: Any) -> Any:
    """A 32-bit 0.1 goes by way of its text, or it would come out as 0.10000000149."""
    columns = [each.cast("string").cast("double") if each.type == "float" else each for each in batch.columns]
    return batch.from_arrays(columns, batch.schema.names)


def _parsed(text: str, path: Path, line: int) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            raise BenchError(f"{path}, line {line}: an object has {max(keys, key=keys.count)!r} twice.")
        return found

    try:
        return json.loads(
            text,
            parse_int=str,
            parse_float=str,
            parse_constant=lambda _: None,
            object_pairs_hook=without_repeats,
        )
    except json.JSONDecodeError as error:
        advice = " A file with an object on each line ends in .jsonl." * (error.msg == "Extra data")
        raise BenchError(f"{path}, line {line + error.lineno - 1}: not JSON ({error.msg}).{advice}") from None
    except RecursionError:
        raise BenchError(f"{path}, line {line}: nested too deeply.") from None


def _rows(records: Iterable[tuple[str, Any]], wanted: Wanted) -> Iterator[Row]:
    names: list[str] | None = None
    for origin, record in records:
        if not isinstance(record, dict):
            raise BenchError(f"{origin}: expected a JSON object.")
        if all(cell in (None, "") for cell in record.values()):
            continue
        if list(record) != names:
            places = wanted.locate(names := list(record), origin)
        cells = list(record.values())
        yield Row({name: _as_typed(cells[place], origin, name) for name, place in places.items()}, origin)


def _as_typed(value: Any, origin: str, column: str) -> Any:
    match value:
        case str():
            if not value.isascii() and value != value.encode(errors="replace").decode():
                raise BenchError(f"{origin}: {column!r} holds half of a character (a lone surrogate).")
            return value.strip()
        case bool():
            return json.dumps(value)
        case list():
            return [_as_typed(each, origin, column) for each in value]
        case dict():
            return {key: _as_typed(each, origin, column) for key, each in value.items()}
        case bytes():
            raise BenchError(
                f"{origin}: {column!r} holds bytes. Save pictures as files, and give their names."
            )
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else str(value)
