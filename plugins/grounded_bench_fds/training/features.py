"""The features of each picture's boxes. They are kept on disk, since Visual Genome's exceed most memories."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from grounded_bench import BenchError
from grounded_bench.utils import hash_json, require_writable, write_atomically
from grounded_bench_fds.training.genome import Boxed

CROPS_AT_ONCE = 16
FORMAT_VERSION = 1


class Extractor(Protocol):
    @property
    def identity(self) -> Mapping[str, str]: ...

    def __call__(self, crops: Sequence[Image]) -> NDArray[np.floating]: ...


class UnreadablePicture(BenchError):
    pass


class Seen(NamedTuple):
    features: NDArray[np.float16]
    """A row for each distinct box."""
    rows: NDArray[np.int32]
    """Triples by roles: the row of each pixie."""
    kept: NDArray[np.bool_]
    """Which of the picture's triples these are. The others have a box with no pixel in it."""


class FeatureStore:
    def __init__(self, extractor: Extractor, event_box: str, folder: Path) -> None:
        self._extractor, self._event_box = extractor, event_box
        self._folder = folder / hash_json([FORMAT_VERSION, extractor.identity, event_box])[:16]
        require_writable(self._folder, "cache folder")

    def __call__(self, boxed: Boxed) -> Seen:
        path = self._folder / f"{hash_json([boxed.picture.sha256, boxed.boxes.tolist()])}.npz"
        with suppress(Exception), path.open("rb") as file:  # One that is absent or damaged is made again.
            arrays = np.load(file, allow_pickle=False)
            return Seen(*(arrays[name] for name in Seen._fields))
        seen = self._extracted(boxed)
        np.savez(written := io.BytesIO(), **seen._asdict())
        write_atomically(path, [written.getvalue()], durable=False)
        return seen

    def _extracted(self, boxed: Boxed) -> Seen:
        try:
            image = boxed.picture.open()
        except BenchError as error:
            raise UnreadablePicture(str(error)) from None
        boxes = boxed.boxes.clip(0, [*image.size, *image.size])
        kept = np.asarray((boxes[..., 2:] > boxes[..., :2]).all(axis=(1, 2)))
        boxes = boxes[kept]
        events = np.concatenate([boxes[..., :2].min(axis=1), boxes[..., 2:].max(axis=1)], axis=1)
        if self._event_box == "picture":
            events[:] = (0, 0, *image.size)
        by_role = np.stack([boxes[:, 0], events, boxes[:, 1]], axis=1)
        distinct, rows = np.unique(by_role.reshape(-1, 4), axis=0, return_inverse=True)
        parts = [
            self._extractor([image.crop(box) for box in distinct[start : start + CROPS_AT_ONCE].tolist()])
            for start in range(0, len(distinct), CROPS_AT_ONCE)
        ]
        features = np.concatenate(parts or [np.empty((0, 0))]).astype(np.float16)
        if not np.isfinite(features).all():
            raise BenchError(f"The features of {boxed.picture.origin} are not finite.")
        return Seen(features, rows.reshape(-1, 3).astype(np.int32), kept)
