"""The request for what a head says of each word, once it has been trained on the model's hidden states."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from grounded_bench import Request, Response
from grounded_bench.utils import hash_json

if TYPE_CHECKING:
    from grounded_bench_local.word_encoder import WordEncoder

Words = tuple[str, ...]
Labels = tuple[tuple[str, ...], ...]
"""For each word of a sentence, as many labels as the head gives."""


class TrainedHead(NamedTuple):
    predict: Callable[[Sequence[Words]], Sequence[Labels]]
    details: Mapping[str, str]
    """Facts about the training, for the result's provenance."""


class Head(ABC):
    """A recipe for training something on a model. Its module must not import torch before `train`."""

    seed: int = 0
    """torch's random state is set to it before `train`."""

    @abstractmethod
    def identity(self) -> object:
        """All else that can change a prediction, as JSON values: the data, the settings and a version."""

    @abstractmethod
    def train(self, encoder: WordEncoder) -> TrainedHead: ...

    @cached_property
    def sha256(self) -> str:
        return hash_json([type(self).__qualname__, self.seed, self.identity()])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Head) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)


@dataclass(frozen=True, slots=True)
class WordLabels(Response):
    labels: Labels = ()
    unknown: tuple[int, ...] = ()
    """The places of the words that the model's vocabulary cannot spell."""


@dataclass(frozen=True, slots=True)
class LabelWords(Request):
    """Train `tuning` on the model, and have it label these words. One training serves all its requests."""

    response_type: ClassVar[type[Response]] = WordLabels
    unserved_advice: ClassVar[str] = "It trains a head on a model's hidden states, so use --model hf."

    words: Words
    tuning: Head
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", " ".join(self.words))
