"""The training loop."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from grounded_bench import BenchError
from grounded_bench_parsing.pretraining.batches import Batcher, MaskedBatch
from grounded_bench_parsing.schedule import rate_share

WEIGHT_DECAY = 0.01


@dataclass(frozen=True)
class Settings:
    epochs: int
    max_steps: int | None
    batch_tokens: int
    max_length: int
    rate: float
    mask_share: float
    precision: str
    seed: int


@dataclass
class Progress:
    steps: int = 0
    lines: float = 0
    tokens: int = 0
    predicted: int = 0
    done: float = 0
    """The share of the whole run."""
    loss: float = 0
    """Of the last batch."""


def summed_loss(model: Any, batch: MaskedBatch) -> Tensor:
    """The layer onto the vocabulary, which is the dearest, runs only at the cells to predict."""
    chosen = batch.chosen.to(model.device)
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, args: (args[0][chosen],)):
        inputs, attention = batch.inputs.to(model.device), batch.attention.to(model.device)
        logits = model(input_ids=inputs, attention_mask=attention).logits
    if logits.ndim == 3:  # MobileBERT multiplies by that layer's weights without calling it.
        logits = logits[chosen]
    return nn.functional.cross_entropy(logits.float(), batch.targets.to(model.device), reduction="sum")


@torch.no_grad()
def mean_loss(model: Any, batches: Sequence[MaskedBatch]) -> float | None:
    """In nats for each predicted token, without dropout."""
    model.eval()
    total = sum(float(summed_loss(model, batch)) for batch in batches)
    return round(total / sum(len(batch.targets) for batch in batches), 4) if batches else None


def train(
    model: Any, batcher: Batcher, lines: Sequence[str], settings: Settings, progress: Progress
) -> Iterator[None]:
    """Yields after each update."""
    weights = list(model.requires_grad_().parameters())
    groups = [
        {"params": [w for w in weights if w.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    torch.manual_seed(settings.seed)
    model.train()
    for batch in islice(_epochs(batcher, lines, settings), settings.max_steps):
        by_lines = (progress.lines + batch.lines) / (settings.epochs * len(lines))
        done = min(1, max(by_lines, (progress.steps + 1) / (settings.max_steps or np.inf)))
        for group in optimizer.param_groups:
            group["lr"] = settings.rate * rate_share((progress.done + done) / 2)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=settings.precision == "bfloat16"):
            loss = summed_loss(model, batch) / len(batch.targets)
        loss.backward()
        if not nn.utils.clip_grad_norm_(weights, 1).isfinite():
            raise BenchError(f"The training diverged at step {progress.steps + 1}. Try a lower --rate.")
        optimizer.step()
        optimizer.zero_grad()
        progress.steps += 1
        progress.lines += batch.lines
        progress.tokens += int(batch.attention.sum())
        progress.predicted += len(batch.targets)
        progress.done, progress.loss = done, loss.item()
        yield


def _epochs(batcher: Batcher, lines: Sequence[str], settings: Settings) -> Iterable[MaskedBatch]:
    """`lines` are already shuffled for the first."""
    for epoch in range(settings.epochs):
        chance = np.random.default_rng([settings.seed, 1, epoch])
        yield from batcher.batches(
            [lines[n] for n in chance.permutation(len(lines))] if epoch else lines, chance
        )
