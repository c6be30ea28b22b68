"""From lines of text to masked batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from grounded_bench_local import by_size

POOL = 50
"""So many batches' worth of lines are sorted by length together, so that little of a batch is padding."""
CHARACTERS_PER_TOKEN = 3
HIDDEN, SWAPPED = 0.8, 0.1
"""The shares of the chosen tokens that BERT's recipe masks, and replaces at random. The rest stay."""


class Window(NamedTuple):
    """A line, or a part of a long one."""

    tokens: list[int]
    maskable: list[int]
    share: float
    """How much of its line it is."""


@dataclass(frozen=True)
class MaskedBatch:
    inputs: Tensor
    attention: Tensor
    chosen: Tensor
    """True at the cells to predict."""
    targets: Tensor
    """The true tokens of those cells, row by row."""
    lines: float


class Batcher:
    def __init__(self, tokenizer: Any, max_length: int, batch_tokens: int, mask_share: float) -> None:
        self.tokenizer, self.max_length = tokenizer, max_length
        self.batch_tokens, self.mask_share = batch_tokens, mask_share
        added = tokenizer.added_tokens_decoder
        self._special = {*tokenizer.all_special_ids, *(n for n, token in added.items() if token.special)}
        self._ordinary = np.setdiff1d(np.arange(len(tokenizer)), list(self._special))

    def batches(self, lines: Sequence[str], chance: np.random.Generator) -> Iterator[MaskedBatch]:
        """Every line once. Lines are tokenized a pool at a time, so a short run reads few of them."""
        for pool in self._pools(lines):
            groups = list(by_size(self._windows(pool), lambda window: len(window.tokens), self.batch_tokens))
            for place in chance.permutation(len(groups)):
                yield self._masked(groups[place], chance)

    def _pools(self, lines: Sequence[str]) -> Iterator[Sequence[str]]:
        start = size = 0
        for end, line in enumerate(lines, 1):
            size += len(line)
            if size >= POOL * self.batch_tokens * CHARACTERS_PER_TOKEN or end == len(lines):
                yield lines[start:end]
                start, size = end, 0

    def _windows(self, lines: Sequence[str]) -> Iterator[Window]:
        """A `[MASK]` that is written in the corpus stays text. Unknown tokens are never targets."""
        encoded = self.tokenizer(
            list(lines),
            truncation=True,
            max_length=self.max_length,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        origins = encoded["overflow_to_sample_mapping"]
        parts = np.bincount(origins)
        for tokens, origin in zip(encoded["input_ids"], origins, strict=True):
            if maskable := [place for place, token in enumerate(tokens) if token not in self._special]:
                yield Window(tokens, maskable, 1 / int(parts[origin]))

    def _masked(self, group: Sequence[Window], chance: np.random.Generator) -> MaskedBatch:
        """Every row gets at least one target, since a row without any costs as much and teaches nothing."""
        tokens = np.full((len(group), len(group[-1].tokens)), self.tokenizer.pad_token_id or 0)
        real, chosen = np.zeros((2, *tokens.shape), bool)
        for row, window in enumerate(group):
            tokens[row, : len(window.tokens)], real[row, : len(window.tokens)] = window.tokens, True
            count = max(1, int(self.mask_share * len(window.maskable) + chance.random()))
            chosen[row, chance.choice(window.maskable, count, replace=False)] = True
        targets = tokens[chosen]
        fate, others = chance.random(len(targets)), chance.choice(self._ordinary, len(targets))
        tokens[chosen] = np.select(
            [fate < HIDDEN, fate < HIDDEN + SWAPPED], [self.tokenizer.mask_token_id, others], targets
        )
        inputs, attention, cells, truth = map(torch.from_numpy, (tokens, real.astype(int), chosen, targets))
        return MaskedBatch(inputs, attention, cells, truth, sum(window.share for window in group))
