"""The parser as a head for the request `LabelWords`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from grounded_bench_local import Head, TrainedHead
from grounded_bench_parsing.recipe import Lessons, Settings

if TYPE_CHECKING:
    from grounded_bench_local import WordEncoder

VERSION = 1
"""Raise it with any change to the network, its training or the decoding, so that cached parses miss."""


@dataclass(frozen=True, eq=False)
class Parser(Head):
    """It labels a word with its tag, its head's number and its relation."""

    lessons: Lessons
    settings: Settings
    seed: int = 0

    def identity(self) -> object:
        return [VERSION, self.lessons.sha256, self.settings.model_dump()]

    def train(self, encoder: WordEncoder) -> TrainedHead:
        from grounded_bench_parsing.training import Trainer

        trainer = Trainer(self.lessons, self.settings, encoder)
        epoch, score = trainer.fit()
        return TrainedHead(
            trainer.parse, {f"seed_{self.seed}": f"epoch {epoch} with held-out LAS {score:.3f}"}
        )
