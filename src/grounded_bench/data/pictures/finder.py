"""Finding a picture's file from the name that a task gives it."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from fnmatch import filter as matching
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grounded_bench.data.pictures.embedded import kept_at
from grounded_bench.data.pictures.picture import Picture
from grounded_bench.errors import BenchError
from grounded_bench.utils.text import nfc, on_disk


class _File(NamedTuple):
    origin: str
    size: Callable[[], int]
    read: Callable[[], bytes]


class PictureFinder:
    """Looks under `home` by path, then in the user's folders and zip files by file name, at any depth.

    There, letter case does not matter, and `*` in a name matches any text.
    """

    def __init__(self, home: Path, others: Sequence[Path]) -> None:
        self.home, self._others = home, others
        for other in others:
            if not (other.is_dir() or zipfile.is_zipfile(other)):
                raise BenchError(f"--image_dir {other} is neither a folder nor a zip file.")

    def exists(self, name: str) -> bool:
        return bool(self._files(name))

    def picture(self, name: str) -> Picture:
        first, *others = {Picture.of(file.origin, file.size(), file.read): None for file in self._files(name)}
        if others:
            raise BenchError(f"{name!r} could be {first.origin} or {others[0].origin}, which differ.")
        return first

    def _files(self, name: str) -> list[_File]:
        if (path := kept_at(name) or on_disk(self.home, name)).is_file():
            return [_plain_file(path)]
        wanted = _key(PurePosixPath(name).name)
        names = matching(self._index, wanted) if "*" in wanted else [wanted]
        found = [file for candidate in names for file in self._index.get(candidate, [])]
        # `dogs/1.jpg` must not be served by `cats/1.jpg`.
        folder = _key(f"/{PurePosixPath(name).parent}").removesuffix("/.")
        return [file for file in found if _key(Path(file.origin).parent.as_posix()).endswith(folder)]

    @cached_property
    def _index(self) -> dict[str, list[_File]]:
        index: dict[str, list[_File]] = {}
        for other in self._others:
            for file in _folder(other) if other.is_dir() else _archive(other):
                index.setdefault(_key(Path(file.origin).name), []).append(file)
        return index


def _key(name: str) -> str:
    """macOS saves names decomposed, and a task's text is composed."""
    return nfc(name).casefold()


def _plain_file(path: Path) -> _File:
    return _File(str(path), lambda: path.stat().st_size, path.read_bytes)


def _folder(folder: Path) -> Iterator[_File]:
    return (_plain_file(path) for path in sorted(folder.absolute().rglob("*")) if path.is_file())


def _archive(path: Path) -> Iterator[_File]:
    archive = zipfile.ZipFile(path)

    def read(member: zipfile.ZipInfo) -> bytes:
        try:
            return archive.read(member)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise BenchError(f"Cannot read {member.filename} in {path}: {error}") from None

    for member in archive.infolist():
        if not member.is_dir():
            yield _File(f"{path}/{member.filename}", partial(int, member.file_size), partial(read, member))
