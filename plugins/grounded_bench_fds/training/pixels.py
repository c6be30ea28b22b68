"""Picture features that need no download: a crop's layout, its colours and the directions of its edges."""

from collections.abc import Sequence

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

SIDE, CELLS, LEVELS, DIRECTIONS = 32, 4, 4, 8
VERSION = 1


class PixelFeatures:
    def __init__(self) -> None:
        self.identity = {"name": "pixels", "revision": f"{VERSION}, with Pillow {PIL.__version__}"}

    def __call__(self, crops: Sequence[Image]) -> NDArray[np.floating]:
        return np.stack([_features(crop.resize((SIDE, SIDE), Resampling.BOX)) for crop in crops])


def _features(small: Image) -> NDArray[np.floating]:
    """Three parts, each of length 1 so that none outweighs the others."""
    pixels = np.asarray(small, dtype=np.int64)
    layout = np.asarray(small.reduce(4)).ravel() - 127.5
    colours = np.bincount((pixels * LEVELS // 256 @ LEVELS ** np.arange(3)).ravel(), minlength=LEVELS**3)
    down, across = np.gradient(pixels.mean(axis=2))
    direction = np.round(np.arctan2(down, across) / np.pi * DIRECTIONS).astype(int) % DIRECTIONS
    band = np.arange(SIDE) * CELLS // SIDE
    bins = (band[:, None] * CELLS + band) * DIRECTIONS + direction
    edges = np.bincount(bins.ravel(), np.hypot(down, across).ravel(), CELLS**2 * DIRECTIONS)
    parts = (layout, np.sqrt(colours), np.sqrt(edges))
    return np.concatenate([part / (np.linalg.norm(part) or 1) for part in parts])
