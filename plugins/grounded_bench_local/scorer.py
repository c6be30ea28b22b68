"""Scoring probes by the fastest path that is right for the model, and checking that it is."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import groupby
from operator import attrgetter

import torch

from grounded_bench_local.architectures import rope_thresholds, tree_limits
from grounded_bench_local.batching import (
    PADDED,
    PLAIN,
    TREE,
    Batch,
    Budget,
    Row,
    padded_batches,
    stacked,
    tree_batches,
)
from grounded_bench_local.cpu import fused_gelus, packed_weights
from grounded_bench_local.forward import Forward
from grounded_bench_local.memory import resume_on_oom
from grounded_bench_local.options import Options
from grounded_bench_local.probes import Input, Probe
from grounded_bench_local.rounding import is_rounding

CPU_REPLY_TOKENS, GPU_REPLY_TOKENS = 12288, 32768
"""Generation takes a step at a time, so by default its batches hold more tokens."""

WIDEST_ROW = 4096
CELLS_THAT_REPAY_PACKING = 16384

Scored = tuple[str, dict[Probe, float]]
"""The path that a batch took, and its scores."""


class Scorer:
    """Subclasses override `batches_for`, `spot_checks` and `for_replies`."""

    def __init__(self, forward: Forward, family: str, options: Options, batch_size: int | None) -> None:
        self.forward, model = forward, forward.model
        self.warnings: tuple[str, ...] = ()
        on_cpu = model.device.type == "cpu"
        self.budget = Budget(
            options.max_batch_tokens or (1024 if on_cpu else 8192), batch_size or sys.maxsize
        )
        self._reply_tokens = options.max_batch_tokens or (CPU_REPLY_TOKENS if on_cpu else GPU_REPLY_TOKENS)
        self._may_widen = not options.max_batch_tokens
        self.tree_limits = tree_limits(model) if options.prefix_tree and family == "causal" else None
        self._paths = set() if batch_size == 1 else {TREE, PADDED}
        self._replies_from_trees = True
        self._bidirectional = family == "masked"
        self._thresholds = rope_thresholds(model.config)
        # Per token. In 16 bits, rounding alone moves scores by tenths, so only gross errors can be seen.
        self._tolerance = 1e-3 if model.dtype == torch.float32 else 1.0

    def score(self, probes: Iterable[Probe]) -> Iterator[Scored]:
        wanted: dict[Input, list[Probe]] = {}
        for probe in probes:
            wanted.setdefault(probe.input, []).append(probe)

        def remaining() -> Iterator[Scored]:
            while wanted:
                for batch, scores in self._checked(self._plan(list(wanted)), wanted):
                    for sequence in batch.inputs:
                        del wanted[sequence]
                    yield batch.path, scores

        return resume_on_oom(remaining, self.shrink)

    def unpadded(self, inputs: Sequence[Input], new_tokens: int) -> Iterator[Batch]:
        """Batches of inputs of one length, with room in the budget for each to grow by `new_tokens`."""
        tokens = min(self.budget.tokens, self._reply_tokens) if new_tokens else self.budget.tokens
        for length, group in groupby(sorted(inputs, key=attrgetter("size")), attrgetter("size")):
            budget = Budget(tokens * length // (length + new_tokens), self.budget.inputs)
            yield from padded_batches(list(group), budget, bidirectional=True)

    @property
    def reply_budget(self) -> Budget:
        """For the replies that are written together, their prompts included."""
        return Budget(self._reply_tokens, self.budget.inputs)

    def for_replies(self, token_limits: Mapping[Input, int]) -> Iterator[Batch]:
        """Batches to generate from, given the most tokens that each input may grow by.

        Replies from trees are written together, whichever batch they came from, and so the longest start
        first. Each tree leaves half of `reply_budget` to those that are under way.
        """
        longest = 0
        if self.tree_limits and TREE in self._paths and self._replies_from_trees:
            longest = min([self.tree_limits.reply_length, *self._thresholds])
        for token_limit, group in groupby(
            sorted(token_limits, key=token_limits.__getitem__, reverse=True),
            lambda sequence: _rounded_up(token_limits[sequence]),
        ):
            sizes = {sequence: sequence.size + token_limits[sequence] for sequence in sorted(group)}
            yield from self.unpadded(
                [sequence for sequence in sizes if sizes[sequence] > longest], token_limit
            )
            rows = [Row([sequence], size) for sequence, size in sizes.items() if size <= longest]
            for part in stacked(TREE, rows, Budget(self._reply_tokens // 2, self.budget.inputs)):
                yield from self.batches_for(part.inputs, in_tree=True)

    def confirms_reply(self, probe: Probe, score: float) -> bool:
        """Whether a reply from a tree has the score that it gets alone. If not, no more come from trees."""
        if not self._agrees(probe, score, self._alone(probe), "reply"):
            self._replies_from_trees = False
        return self._replies_from_trees

    def _agrees(self, probe: Probe, score: float, plain: float, path: str) -> bool:
        # `plain != plain` leaves a NaN that no path can cure to be reported as an error.
        if plain != plain or self._tolerates(gap := abs(score - plain), probe):
            return True
        self.warnings += (
            f"The {path} path differed from one-at-a-time scoring by {gap:.2g} nats "
            "on this model, so a slower path was used.",
        )
        return False

    def _plan(self, inputs: Sequence[Input]) -> list[Batch]:
        if not self._paths:
            return [Batch.single(sequence) for sequence in inputs]
        longest = self.tree_limits.width if self.tree_limits and TREE in self._paths else 0
        groups: dict[tuple[bool, int], list[Input]] = {}
        for sequence in inputs:
            side = sum(len(sequence.tokens) > threshold for threshold in self._thresholds)
            groups.setdefault((len(sequence.tokens) <= longest, side), []).append(sequence)
        return [batch for (in_tree, _), group in groups.items() for batch in self.batches_for(group, in_tree)]

    def batches_for(self, inputs: Sequence[Input], in_tree: bool) -> Iterable[Batch]:
        """Divide inputs that may share a batch. `in_tree` says whether a prefix tree is exact for them."""
        if in_tree and self.tree_limits:
            budget = self.budget
            if self._may_widen:  # Each row repeats the prefix that all share, such as few-shot examples.
                trunk = min(sequence.size for sequence in inputs)
                budget = Budget(max(budget.tokens, min(8 * trunk, WIDEST_ROW)), budget.inputs)
            return tree_batches(inputs, budget, self.tree_limits.width, self.tree_limits.attention_cost)
        return padded_batches(inputs, self.budget, self._bidirectional)

    def spot_checks(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Input]]:
        """Inputs to score again alone, with their batches' indices: the longest, and the fullest's ends.

        Errors grow with depth, with distance along a row and with padding, so they would show here.
        """
        for path in (TREE, PADDED):
            if numbers := [index for index, batch in enumerate(batches) if batch.path == path]:
                longest = max(
                    ((n, sequence) for n in numbers for sequence in batches[n].inputs),
                    key=lambda check: check[1].size,
                )
                fullest = max(numbers, key=lambda n: len(batches[n].inputs))
                inputs = batches[fullest].inputs
                yield from dict.fromkeys([longest, (fullest, inputs[-1]), (fullest, inputs[0])])

    def _checked(
        self, batches: Sequence[Batch], wanted: dict[Input, list[Probe]]
    ) -> Iterator[tuple[Batch, dict[Probe, float]]]:
        """Score the batches, but first rescore a few inputs one at a time.

        Nothing is released, and so nothing is cached, before those agree. If one differs, its path is
        given up and nothing is yielded.
        """
        done: dict[int, dict[Probe, float]] = {}
        for index, sequence in self.spot_checks(batches):
            batch = batches[index]
            if index not in done:
                done[index] = self._fused(batch, wanted)
            for probe, plain in self.forward(Batch.single(sequence), wanted).items():
                if not self._agrees(probe, done[index][probe], plain, batch.path):
                    self._paths -= {TREE, batch.path}
                    return
        for index, scores in done.items():
            yield batches[index], scores
        cells = sum(row.width for batch in batches for row in batch.rows)
        with self.packed(cells >= CELLS_THAT_REPAY_PACKING):
            for index, batch in enumerate(batches):
                if index not in done:
                    yield batch, self._fused(batch, wanted)

    def _fused(self, batch: Batch, wanted: Mapping[Input, Sequence[Probe]]) -> dict[Probe, float]:
        """One-at-a-time scoring stays unfused, so that the spot checks cover the fusion too."""
        with nullcontext() if batch.path == PLAIN else fused_gelus(self.forward.model):
            return self.forward(batch, wanted)

    def packed(self, worthwhile: bool) -> AbstractContextManager[None]:
        """Faster copies of the weights for the meantime, unless memory is short."""
        return packed_weights(self.forward.model) if worthwhile and self._may_widen else nullcontext()

    def _alone(self, probe: Probe) -> float:
        return self.forward(Batch.single(probe.input), {probe.input: [probe]})[probe]

    def _tolerates(self, gap: float, probe: Probe) -> bool:
        tokens, alone = len(probe.targets), partial(self._alone, probe)
        return gap <= self._tolerance * tokens or is_rounding(gap, tokens, self.forward.model, alone)

    def shrink(self) -> bool:
        """Halve the batches, if they can be any smaller."""
        tokens, self._may_widen = self.budget.tokens, False
        self.budget = Budget(max(tokens // 2, 1), self.budget.inputs)
        return tokens > 1

    def shrink_replies(self) -> bool:
        """The same for generation, whose larger batches say nothing about those that scoring can hold."""
        tokens, self._reply_tokens = self._reply_tokens, max(self._reply_tokens // 2, 1)
        self._may_widen = False
        return tokens > 1


def _rounded_up(token_limit: int) -> int:
    """To a power of two, so that replies of about one length share a batch."""
    return 1 << (token_limit - 1).bit_length()
