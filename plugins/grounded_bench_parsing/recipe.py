"""What a parser is trained with: its settings and its sentences."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import Field, NonNegativeInt, PositiveInt

from grounded_bench import Schema
from grounded_bench.utils import hash_json
from grounded_bench_parsing.treebank import Tree


class Settings(Schema):
    """docs/parsing.md describes each."""

    tune: bool = False
    epochs: PositiveInt = 20
    batch_words: PositiveInt = 300
    rate: float = Field(default=2e-3, gt=0, le=1)
    encoder_rate: float = Field(default=3e-5, gt=0, le=1)
    dropout: float = Field(default=0.33, ge=0, lt=1)
    arc_size: PositiveInt = 256
    label_size: PositiveInt = 64
    lstm_layers: NonNegativeInt = 0
    lstm_size: PositiveInt = 400


@dataclass(frozen=True, eq=False)
class Lessons:
    training: tuple[Tree, ...]
    held_out: tuple[Tree, ...]
    """They choose the epoch that is kept."""

    @cached_property
    def sha256(self) -> str:
        parts = (self.training, self.held_out)
        return hash_json([[(t.words, t.tags, t.heads, t.relations) for t in part] for part in parts])
