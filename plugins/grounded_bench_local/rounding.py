"""How far rounding alone moves a model's scores."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

NUDGES = 4
MARGIN = 4
"""Rounding on another path is one more draw like the nudges, and seldom so many times their largest."""
MOST_PER_TOKEN = 0.02
"""The errors of a wrong mask or position start at about 0.1."""


def is_rounding(gap: float, tokens: int, model: Any, score: Callable[[], float]) -> bool:
    """Whether the plain `score` moves about as far as `gap` when the last bit of the embeddings changes.

    Some models magnify rounding: Pythia's float32 scores lie up to 3e-3 from its float64 ones on any path.
    """
    if not gap <= MOST_PER_TOKEN * tokens:
        return False
    plain, dice = score(), torch.Generator().manual_seed(0)

    def nudged(module: object, inputs: object, embeddings: Tensor) -> Tensor:
        return embeddings.nextafter(embeddings + torch.randn(embeddings.shape, generator=dice).to(embeddings))

    with model.get_input_embeddings().register_forward_hook(nudged):
        return any(gap <= MARGIN * abs(score() - plain) for _ in range(NUDGES))
