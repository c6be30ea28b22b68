"""Finding a result's pictures again: by path and hash, or by a small copy of an embedded one."""

import base64
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import Self

from grounded_bench.data.pictures.embedded import kept_at
from grounded_bench.data.pictures.finder import PictureFinder
from grounded_bench.data.pictures.picture import Picture
from grounded_bench.errors import BenchError

PREVIEWS = "previews.jsonl"
PREVIEW_PIXELS = 320


@dataclass(frozen=True, slots=True)
class StoredPicture:
    path: str
    """Of a file, or of a member of a zip file."""
    sha256: str | None
    """None in a result of an earlier release, which has only the file's name."""

    @classmethod
    def of(cls, picture: Picture) -> Self:
        # A file's name need not be UTF-8.
        return cls(str(Path(picture.origin).absolute()).encode(errors="replace").decode(), picture.sha256)


def preview(picture: Picture, pixels: int = PREVIEW_PIXELS) -> bytes:
    """As WebP, with no side longer than `pixels`."""
    image = picture.open()
    image.thumbnail((pixels, pixels))
    image.save(encoded := io.BytesIO(), "WEBP", quality=75, method=1)
    return encoded.getvalue()


def preview_lines(pictures: Iterable[Picture]) -> Iterator[bytes]:
    """The lines of previews.jsonl. A picture that cannot be decoded must not cost a finished run."""
    for picture in pictures:
        with suppress(BenchError, OSError):
            webp = base64.b64encode(preview(picture)).decode()
            yield json.dumps({"sha256": picture.sha256, "webp": webp}).encode() + b"\n"


def embedded(pictures: Iterable[Picture]) -> list[Picture]:
    """Those that came inside a data file. Their only files are in the cache, which may be cleared."""
    return [picture for picture in dict.fromkeys(pictures) if kept_at(Path(picture.origin).name)]


def _file_of(path: Path) -> Path | None:
    """The file itself, or the one that it lies in."""
    for place in (path, *path.parents):
        with suppress(OSError):
            if place.is_file():
                return place
    return None


class PictureSearch:
    """Looks where the run found a picture, among the results' previews, and by name in `image_dirs`."""

    def __init__(self, results: Sequence[Path], image_dirs: Sequence[Path]) -> None:
        self._results = results
        self._finder = cache(lambda *places: PictureFinder(results[0], places))
        self._elsewhere = self._finder(*image_dirs)

    def find(self, stored: StoredPicture) -> Picture | None:
        """None unless it is the very picture that the model saw, as far as the result can tell."""
        for finder, name in self._candidates(stored):
            with suppress(BenchError, OSError):
                if finder.exists(name) and stored.sha256 in (None, (found := finder.picture(name)).sha256):
                    return found
        if content := self._previews.get(stored.sha256):
            return Picture.of(stored.path, len(content), lambda: content)
        return None

    def _candidates(self, stored: StoredPicture) -> Iterator[tuple[PictureFinder, str]]:
        path = Path(stored.path)
        if stored.sha256 and (file := _file_of(path)):
            with suppress(BenchError):
                inside = path.relative_to(file).as_posix()
                yield (self._finder(), stored.path) if file == path else (self._finder(file), inside)
        # Ever more of its folders, since two pictures may share a name.
        for length in range(1, len(path.parts) if stored.sha256 else 2):
            yield self._elsewhere, PurePath(*path.parts[-length:]).as_posix()

    @cached_property
    def _previews(self) -> dict[str | None, bytes]:
        found: dict[str | None, bytes] = {}
        for file in (folder / PREVIEWS for folder in self._results):
            for line in file.read_bytes().splitlines() if file.exists() else ():
                with suppress(ValueError, LookupError, TypeError):  # It is then reported as missing.
                    record = json.loads(line)
                    found[record["sha256"]] = base64.b64decode(record["webp"])
        return found
