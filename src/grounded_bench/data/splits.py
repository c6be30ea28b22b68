"""The rows of one split of a dataset, whose files are at hand."""

import gzip
import posixpath
import tempfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from grounded_bench.data.layouts import METADATA, PICTURE_FOLDER, Layout, class_names
from grounded_bench.data.pictures.embedded import keep_file
from grounded_bench.data.rows import Row, WantedColumns, column_key, require_small, text_size
from grounded_bench.data.tables import read_table
from grounded_bench.errors import BenchError, first_line
from grounded_bench.utils.hashing import hash_file, hash_json
from grounded_bench.utils.text import nfc

NAME_ENDING = "_name"
"""After the name of a column of class numbers, it gives the classes' names."""


@dataclass(frozen=True)
class Split:
    layout: Layout
    paths: Sequence[Path]
    """Where each of the layout's files is."""

    @property
    def sha256(self) -> str:
        """Of all that decides the rows, and not of where the files lie. A picture's path may be its label."""
        apart = set() if self.layout.format == PICTURE_FOLDER else {"files"}
        return hash_json([self.layout.model_dump(exclude=apart), [*map(hash_file, self.paths)]])

    def read(self, columns: Collection[str], optional: Collection[str], sheet: str | None) -> Iterator[Row]:
        """As `read_table`. The limit on size holds for all the files together."""
        sources = {name: name.removesuffix(NAME_ENDING) for name in columns if name.endswith(NAME_ENDING)}
        named = {name: source for name, source in sources.items() if column_key(source) in self._classes}
        wanted = WantedColumns(
            {*columns, *named.values()} - named.keys(), {*optional, *named}, sheet or self.layout.field
        )
        size = 0
        for row in self._pictures(wanted) if self.layout.format == PICTURE_FOLDER else self._tables(wanted):
            require_small(self.paths[0].parent, size := size + text_size(row))
            added = {name: self._class_of(row, named[name]) for name in named.keys() - row.values.keys()}
            yield replace(row, values={**row.values, **added}) if added else row

    @cached_property
    def _classes(self) -> Mapping[str, Sequence[str]]:
        classes = self.layout.classes
        if not classes and self.layout.format == "parquet":
            classes = _classes_in(self.paths[0])
        return {column_key(column): names for column, names in classes.items()}

    def _class_of(self, row: Row, column: str) -> str:
        names, value = self._classes[column_key(column)], str(row[column])
        if value.isdecimal() and int(value) < len(names):
            return names[int(value)]
        if value not in names:
            raise BenchError(f"{row.origin}: {column!r} is {value!r}, which is none of {len(names)} classes.")
        return value

    def _tables(self, wanted: WantedColumns) -> Iterator[Row]:
        for path in self.paths:
            if path.suffix == ".gz":
                yield from _unzipped(path, wanted)
            else:
                yield from _table(path, wanted)

    def _pictures(self, wanted: WantedColumns) -> Iterator[Row]:
        files = dict(zip(map(nfc, self.layout.files), self.paths, strict=True))
        if tables := [name for name in files if PurePosixPath(name).name in METADATA]:
            for name in tables:
                yield from _described(name, files, wanted)
            return
        numbers = {nfc(label): str(number) for number, label in enumerate(self._classes.get("label", ()))}
        places = wanted.locate(["image", "label", "file_name"], str(self.paths[0].parent))
        for name, path in files.items():
            cells = keep_file(path), numbers.get(PurePosixPath(name).parent.name, ""), name
            yield Row({column: cells[place] for column, place in places.items()}, str(path))


def _table(path: Path, wanted: WantedColumns) -> list[Row]:
    lines = ".jsonl" if path.suffix == ".json" and _has_an_object_per_line(path) else None
    return read_table(path, wanted.columns, wanted.optional, wanted.sheet, ending=lines)


def _has_an_object_per_line(path: Path) -> bool:
    """`datasets` reads such a file, and writes one, whatever its ending."""
    with path.open("rb") as file:
        first, second = (file.readline(10**7).strip() for _ in range(2))
    return first.startswith(b"{") and first.endswith(b"}") and second.startswith(b"{")


def _unzipped(path: Path, wanted: WantedColumns) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.stem)
        try:
            with gzip.open(path) as packed, copy.open("wb") as unpacked:
                while block := packed.read(2**20):
                    require_small(path, unpacked.tell() + len(block))
                    unpacked.write(block)
            rows = _table(copy, wanted)
        except (OSError, EOFError, zlib.error) as error:
            raise BenchError(f"Cannot unpack {path}: {first_line(error)}") from None
        except BenchError as error:
            raise BenchError(str(error).replace(str(copy), str(path))) from None
    return [replace(row, origin=row.origin.replace(str(copy), str(path))) for row in rows]


def _classes_in(path: Path) -> dict[str, list[str]]:
    """Those that `datasets` recorded in a Parquet file that it wrote."""
    import datasets
    from pyarrow import ArrowException, parquet

    try:
        return class_names(datasets.Features.from_arrow_schema(parquet.read_schema(path)))
    except (ArrowException, ValueError, OSError):  # Reading its rows then names the fault.
        return {}


def _described(table: str, files: Mapping[str, Path], wanted: WantedColumns) -> Iterator[Row]:
    """A picture folder's metadata. `file_name` gives the picture `image`, and `left_file_name` `left`."""
    sources = {name: "file_name" if name == "image" else f"{name}_file_name" for name in wanted.columns}
    sources |= {"images": "file_names"} if "images" in sources else {}

    def kept(name: Any, origin: str) -> Any:
        if isinstance(name, list):
            return [kept(entry, origin) for entry in name]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(table), str(name).replace("\\", "/")))
        if path not in files:
            raise BenchError(f"{origin}: the split has no picture {name!r}.")
        return keep_file(files[path])

    optional = {*wanted.columns, *wanted.optional, *sources.values()}
    for row in read_table(files[table], (), optional):
        pictures = {name: kept(row[own], row.origin) for name, own in sources.items() if own in row.values}
        values = {**row.values, **pictures}
        if not values.keys() >= {*wanted.columns}:
            wanted.locate([*values, *(name for name in row.whole.names if name not in values)], row.origin)
        yield replace(row, values=values)
