"""The page's pictures. Each is held once, however many items and models show it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from grounded_bench import BenchError
from grounded_bench.results import PREVIEW_PIXELS, PictureSearch, StoredPicture, preview
from grounded_bench_viewer.blocks import binary_block

AT_FULL_SIZE = 2_000
"""More pictures than this share the pixels of so many, so that a browser can still open the page."""
FEWEST_PIXELS = 96


class Gallery:
    def __init__(self, search: PictureSearch, pixels: int | None) -> None:
        self._search, self._pixels = search, pixels
        self._numbers: dict[str, int] = {}
        self._places: list[dict[StoredPicture, None]] = []
        """For each picture, wherever a run found it."""
        self.missing: list[StoredPicture] = []
        """Filled by `blocks`."""

    def number(self, picture: StoredPicture, task: str) -> int:
        """Without a hash, a picture is known by its name, which another task may use too."""
        number = self._numbers.setdefault(picture.sha256 or f"{task}/{picture.path}", len(self._numbers))
        if number == len(self._places):
            self._places.append({})
        self._places[number][picture] = None
        return number

    @property
    def names(self) -> list[str]:
        """Without their folders, which a page that is passed on should not give away."""
        return [PurePath(next(iter(places)).path).name for places in self._places]

    def blocks(self) -> Iterator[bytes]:
        if self._pixels == 0:
            return
        scale = math.sqrt(AT_FULL_SIZE / max(len(self._places), AT_FULL_SIZE))
        pixels = self._pixels or max(round(PREVIEW_PIXELS * scale), FEWEST_PIXELS)
        for number, places in enumerate(self._places):
            content = None
            with suppress(BenchError, OSError):
                if picture := next(filter(None, map(self._search.find, places)), None):
                    content = preview(picture, pixels)
            if content:
                yield binary_block(f"picture-{number}", "image/webp", content)
            else:
                self.missing.append(next(iter(places)))
