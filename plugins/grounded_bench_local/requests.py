"""The requests that only a backend with the weights at hand can serve."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import ClassVar

from grounded_bench import Infill, Request
from grounded_bench.requests import Span
from grounded_bench.utils import hash_json

__all__ = ["AttentionKnockout", "FineTuning", "TunedInfill"]


@dataclass(frozen=True, slots=True)
class AttentionKnockout(Request):
    """Score each answer at the BLANK, as for a `Cloze`, with parts of the text hidden from attention.

    They are hidden in every layer and head, from just those positions that predict a token of an answer.
    """

    unserved_advice: ClassVar[str] = "It changes a model's attention mask, so use --model hf."

    text: str
    answers: tuple[str, ...]
    hidden: tuple[Span, ...] = ()
    """Where each part starts and ends, in characters."""


@dataclass(frozen=True)
class FineTuning:
    """New words, and sentences that teach them to a copy of the model, in one batch a step."""

    new_words: tuple[str, ...]
    sentences: tuple[str, ...]
    masked_words: tuple[str, ...]
    steps: int
    rate: float
    seed: int = 0
    all_weights: bool = False
    """Otherwise only the new words' embeddings change."""
    anchor: tuple[str, ...] = ()
    """Sentences on which the model's KL divergence from its old self is added to the loss."""
    anchor_weight: float = 0
    anchor_batch: int = 0

    @cached_property
    def sha256(self) -> str:
        return hash_json(asdict(self))

    def __hash__(self) -> int:
        return hash(self.sha256)


@dataclass(frozen=True, slots=True)
class TunedInfill(Infill):
    """An `Infill` for a copy of the model that was first fine-tuned."""

    tuning: FineTuning
