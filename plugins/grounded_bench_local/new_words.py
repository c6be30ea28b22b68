"""New words for a masked model: their embeddings, and passes that do not depend on them."""

from collections.abc import Hashable
from typing import Any

import torch
from torch import Tensor, nn

from grounded_bench_local.batching import PLAIN, Batch
from grounded_bench_local.forward import Forward, Layout


class NewWords(nn.Module):
    """Embeddings that are kept apart from the model's matrix, so that they can be trained without it."""

    def __init__(self, model: Any, ids: list[int]) -> None:
        super().__init__()
        reader, writer = model.get_input_embeddings(), model.get_output_embeddings()
        self.first = ids[0]
        self.read = self._drawn(reader.weight, len(ids))
        self.written = self.read if writer.weight is reader.weight else self._drawn(writer.weight, len(ids))
        reader.register_forward_pre_hook(self._hide)
        reader.register_forward_hook(self._embed)

    @staticmethod
    def _drawn(matrix: Tensor, count: int) -> nn.Parameter:
        old = matrix.detach()
        return nn.Parameter(torch.randn(count, old.shape[1]).to(old.device) * old.std() + old.mean())

    def _hide(self, _: Any, args: tuple[Tensor, ...]) -> tuple[Tensor]:
        self._ids = args[0]
        return (args[0].masked_fill(args[0] >= self.first, 0),)

    def _embed(self, _: Any, args: Any, vectors: Tensor) -> Tensor:
        new = self._ids - self.first
        return torch.where((new >= 0)[..., None], self.read[new.clamp(min=0)], vectors)

    def predict(self, _: Any, args: tuple[Tensor, ...], logits: Tensor) -> Tensor:
        """As a hook on the vocabulary head, it adds the new words' logits."""
        return torch.cat([logits[..., : self.first], args[0] @ self.written.T], dim=-1)

    def log_likelihood(self, states: Tensor, logits: Tensor, cells: Tensor, tokens: Tensor) -> Tensor:
        """Of each token at its cell, given what went into the head and the old words' logits that came out.

        Those stay apart from the new words', so that no gradient is as wide as the vocabulary unless the
        model itself is learning.
        """
        old, new = logits[:, : self.first], states @ self.written.T
        chosen = torch.where(
            tokens < self.first,
            old[cells, tokens.clamp(max=self.first - 1)],
            new[cells, (tokens - self.first).clamp(min=0)],
        )
        return chosen - torch.logaddexp(old.logsumexp(-1), new.logsumexp(-1))[cells]


HeadInputs = dict[Hashable, Tensor]
"""By batch, what the vocabulary head was given."""


class SharingForward(Forward):
    """For one of several copies of a model that differ only in their new words.

    A text without those words gives the head the same states in every copy, so only the first reads it.
    """

    def __init__(self, model: Any, first_new: int, known: HeadInputs) -> None:
        super().__init__(model)
        self._first_new, self._known = first_new, known

    def logits(self, batch: Batch, layout: Layout, cells: Tensor, cache: Any = None) -> Tensor:
        if batch.path == PLAIN or layout.tokens.max() >= self._first_new:
            return super().logits(batch, layout, cells, cache)
        head, key = self.model.get_output_embeddings(), (tuple(batch.inputs), tuple(cells.tolist()))
        if key in self._known:
            logits: Tensor = head(self._known[key].to(head.weight.device))[0]
            return logits

        def keep(_: Any, args: tuple[Tensor, ...], output: Tensor) -> None:
            if args[0].shape[:-1] == (1, len(cells)):
                self._known[key] = args[0].cpu()

        with head.register_forward_hook(keep):
            return super().logits(batch, layout, cells, cache)
