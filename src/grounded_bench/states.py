"""The request for a model's hidden states, with one vector for each word, and its response."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grounded_bench.errors import BenchError
from grounded_bench.requests import Request, Response, Span

STORED = np.dtype("<f2")
LARGEST_STORED = 2**15


@dataclass(frozen=True, slots=True)
class WordStates(Response):
    """The response to `HiddenStates`. It has no `choices` and no `scores`, and no sample stores its vectors.

    Each number takes two bytes, in memory and in the cache, and so keeps about three significant digits.
    """

    __pydantic_config__: ClassVar[dict[str, str]] = {"ser_json_bytes": "base64", "val_json_bytes": "base64"}

    layers: tuple[int, ...] = ()
    """Those that were read, counted from 0 for the embeddings."""
    shape: tuple[int, int, int] = (0, 0, 0)
    packed: bytes = b""
    scale: float = 1
    """What `packed` was divided by, for a model whose numbers are too large for 16 bits."""

    def __post_init__(self) -> None:
        if len(self.packed) != math.prod(self.shape) * STORED.itemsize:
            raise ValueError("the vectors do not have the stated shape")

    @classmethod
    def of(cls, vectors: ArrayLike, layers: Sequence[int], text: str, **fields: Any) -> Self:
        """For a backend. `vectors` are layers x words x features, and `fields` are those of `Response`."""
        values = np.asarray(vectors, dtype=np.float32)
        if not math.isfinite(largest := float(np.abs(values).max(initial=0))):
            raise BenchError("the model's hidden states are not finite numbers.")
        scale = 2 ** math.ceil(math.log2(max(largest / LARGEST_STORED, 1)))
        count, words, features = values.shape
        packed = (values / scale).astype(STORED).tobytes()
        stored = {
            "layers": tuple(layers),
            "shape": (count, words, features),
            "packed": packed,
            "scale": scale,
        }
        return cls(text, (), None, None, "hidden_states", **stored | fields)

    def vectors(self) -> NDArray[np.float32]:
        """Layers x words x features. With `mean_of_layers`, the first axis has one entry."""
        return np.frombuffer(self.packed, STORED).reshape(self.shape).astype(np.float32) * np.float32(
            self.scale
        )


@dataclass(frozen=True, slots=True)
class HiddenStates(Request):
    """Give the hidden states of some `words` of `text`. A word's tokens are those that end in it."""

    response_type: ClassVar[type[Response]] = WordStates
    unserved_advice: ClassVar[str] = "It reads a model's hidden states, so use --model hf."

    text: str
    words: tuple[Span, ...]
    """Where each word starts and ends, in characters."""
    layers: tuple[int, ...] = ()
    """0 is the embeddings, and -1 the last. With neither these nor `depths`, every layer is read."""
    depths: tuple[float, ...] = ()
    """More layers, as shares of the model's depth: 0.5 is the middle one, whatever the model."""
    subwords: Literal["first", "last", "mean"] = "mean"
    """Which of a word's tokens stand for it."""
    mean_of_layers: bool = False
    causal_only: bool = False
    """Whether to refuse a model in which a word's state depends on the words after it."""

    @classmethod
    def of_words(cls, words: Sequence[str], **options: Any) -> Self:
        """For all the words of a sentence that is already split. Single spaces join them."""
        spans, start = [], 0
        for word in words:
            spans.append((start, start + len(word)))
            start += len(word) + 1
        return cls(" ".join(words), tuple(spans), **options)

    def layers_of(self, depth: int) -> tuple[int, ...]:
        """For a backend: which layers to read, in a model that has `depth` of them after the embeddings."""
        asked = [*self.layers, *(math.floor(share * depth + 0.5) for share in self.depths)]
        for layer in asked:
            if not -depth - 1 <= layer <= depth:
                raise BenchError(f"this model's layers are 0 to {depth}, and not {layer}.")
        return tuple(layer % (depth + 1) for layer in asked) or tuple(range(depth + 1))
