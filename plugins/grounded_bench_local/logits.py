"""Log-probabilities from a vocabulary head whose logits are never all in memory.

A batch of sentences has hundreds of megabytes of logits. On a small model, allocating and normalising them
takes longer than all the layers do. A slice of the vocabulary at a time stays in the processor's cache.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from grounded_bench_local.cpu import FastLinear, is_stock, product

FEWEST_CELLS = 48
"""Fewer have so few logits that slices gain nothing."""
SLICE_LOGITS = 2**19


class SlicedHead:
    """It serves a head on the CPU's fast kernels, in a model that returns the head's output unchanged."""

    def __init__(self, model: Any) -> None:
        self._head = model.get_output_embeddings()
        self._unchanged = True
        """Until a pass shows that the model scales, caps or masks the logits."""

    def suits(self, cells: int) -> bool:
        head = self._head
        fast = type(head) is FastLinear and is_stock(head)
        return fast and cells >= FEWEST_CELLS and self._unchanged

    def scores(
        self, logits: Callable[[], Tensor], rows: Sequence[int], tokens: Sequence[int]
    ) -> Tensor | None:
        """Each token's log-probability in its row of `logits()`, or None if the head turns out not to suit.

        `logits` runs the model, and gives the head just the cells that are read.
        """
        head, given = self._head, []
        stand_ins = torch.linspace(-1e4, 1e4, head.out_features)  # Scaling, capping or masking changes them.

        def intercept(states: Tensor) -> Tensor:
            if states.shape[:-1] != (1, max(rows) + 1):
                return FastLinear.forward(head, states)
            given.append(states[0])
            return stand_ins.clone().view(1, 1, -1)

        head.forward = intercept
        try:
            returned = logits()
        finally:
            del head.forward
        self._unchanged = len(given) == 1 and torch.equal(returned, stand_ins[None])
        return self._sliced(given[0], torch.tensor(rows), torch.tensor(tokens)) if self._unchanged else None

    def _sliced(self, states: Tensor, rows: Tensor, tokens: Tensor) -> Tensor:
        weight, bias = self._head.weight, self._head.bias
        width = max(SLICE_LOGITS // len(states) // 64, 4) * 64
        columns, chosen, peaks, shares = tokens % width, [], [], []
        for start in range(0, len(weight), width):
            part = slice(start, start + width)
            logits = product(states, weight[part], None if bias is None else bias[part])
            chosen.append(logits[rows, columns.clamp(max=logits.shape[1] - 1)])
            # The difference of these two is the slice's log-sum-exp, which torch's own takes twice as long
            # for.
            peaks.append(logits.amax(-1))
            shares.append(logits.log_softmax(-1).amax(-1))
        totals = (torch.stack(peaks).double() - torch.stack(shares)).logsumexp(0)
        return torch.stack(chosen).gather(0, tokens[None] // width)[0] - totals[rows]
