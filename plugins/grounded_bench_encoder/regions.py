"""Region features, read from the user's files and checked against what the model takes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from grounded_bench import BenchError, first_line

DETECTED = 36
"""How many regions Hagström & Johansson's detector gives for a picture."""
OVERHANG = 0.1
"""How far a detector's box may reach beyond the picture, as a share of its side."""


class Regions(NamedTuple):
    """What a model is shown of one picture, with a row for each region or patch."""

    features: Tensor
    boxes: Tensor | None = None


class RegionFormat(NamedTuple):
    """The numbers that a model takes for each region. A model that reads no boxes has a `box_width` of 0."""

    width: int
    box_width: int = 0

    def zeros(self, count: int = DETECTED) -> Regions:
        return Regions(torch.zeros(count, self.width), torch.zeros(count, self.box_width))

    def read(self, file: Path, box_file: Path | None = None) -> Regions:
        """A file is an .npz with the arrays `features` and `boxes`, or one tensor that torch saved."""
        features = _table(file, "features", self.width)
        if not self.box_width:
            return Regions(features)
        if not (box_file or file.suffix == ".npz"):
            raise BenchError(f"This model needs the boxes of {file} too: add filler_boxes=FILE.")
        box_file = box_file or file
        boxes = _table(box_file, "boxes", self.box_width)
        if len(boxes) != len(features):
            raise BenchError(f"{box_file} has {len(boxes)} boxes, for {len(features)} rows of features.")
        if boxes.min() < -OVERHANG or boxes.max() > 1 + OVERHANG:
            raise BenchError(
                f"The boxes in {box_file} run from {boxes.min():g} to {boxes.max():g}, and must lie between "
                "0 and 1. Divide pixels by the picture's width and height."
            )
        return Regions(features, boxes)


def _table(file: Path, name: str, width: int) -> Tensor:
    try:
        table = _stored(file, name)
    except Exception as error:  # A damaged file can fail in zipfile, zlib, numpy or torch, in any way.
        cause = first_line(error) if file.suffix == ".npz" else "it is not one tensor, saved by torch.save."
        raise BenchError(f"Cannot read the {name} in {file}: {cause}") from None
    shape = tuple(table.shape)
    table = table[0] if table.ndim == 3 and len(table) == 1 else table  # Detectors give a batch of one.
    if table.ndim != 2 or table.shape[1] != width or not len(table):
        raise BenchError(
            f"The {name} in {file} have the shape {shape}. "
            f"This model takes a row of {width} numbers for each region, and at least one region."
        )
    if not table.isfinite().all():
        raise BenchError(f"The {name} in {file} hold a number that is not finite.")
    return table


def _stored(file: Path, name: str) -> Tensor:
    """Neither format may run code."""
    if file.suffix != ".npz":
        return Tensor.float(torch.load(file, map_location="cpu", weights_only=True)).detach()
    with file.open("rb") as opened:
        arrays = np.lib.npyio.NpzFile(opened, allow_pickle=False)
        if name not in arrays:
            raise ValueError(f"it has no array of that name, only {sorted(arrays)}.")
        return torch.from_numpy(arrays[name].astype(np.float32, casting="same_kind"))
