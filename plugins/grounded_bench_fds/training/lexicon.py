"""Fitting a classifier for each word, so that a pixie's own word takes a large share of all its truths."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch.nn.functional import cross_entropy, logsigmoid

from grounded_bench_fds.training.examples import Examples
from grounded_bench_fds.world import Array

BATCH, RATE, STAGES, DECAY = 1024, 0.01, 5, 0.3
EPOCHS, FEWEST_STEPS = 20, 2000


def default_epochs(pairs: int) -> int:
    return max(EPOCHS, math.ceil(FEWEST_STEPS / math.ceil(pairs / BATCH)))


def fit_lexicon(
    examples: Examples,
    epochs: int,
    weight_decay: float,
    seed: int,
    device: torch.device | str = "cpu",
    watched: Callable[[range], Iterable[int]] = iter,
) -> Array:
    """Words by dimensions. The words of `examples` are numbered from 0."""
    pixies, rows, words = (
        torch.from_numpy(each).to(device)
        for each in (examples.pixies, examples.rows.ravel(), examples.words.ravel())
    )
    vectors = torch.zeros(int(words.max()) + 1, pixies.shape[1], device=device, requires_grad=True)
    optimizer = torch.optim.Adam([vectors], weight_decay=weight_decay)
    chance = np.random.default_rng(seed)
    for epoch in watched(range(epochs)):
        optimizer.param_groups[0]["lr"] = RATE * DECAY ** (epoch * STAGES // epochs)
        # Batches of one size, since a last one of a few pairs would count as much as any other.
        order = torch.from_numpy(chance.permutation(len(rows))).to(device)
        for batch in order.tensor_split(math.ceil(len(rows) / BATCH)):
            optimizer.zero_grad()
            cross_entropy(logsigmoid(pixies[rows[batch]] @ vectors.T), words[batch]).backward()
            optimizer.step()
    return vectors.detach().cpu().numpy().astype(np.float64)
