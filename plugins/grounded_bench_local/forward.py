"""One forward pass: a batch becomes tensors, and the probes' log-probabilities are read from the output."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import Cache

from grounded_bench_local.attention import Visibility, ancestors, tree_mask
from grounded_bench_local.batching import PLAIN, TREE, Batch
from grounded_bench_local.forking import forking
from grounded_bench_local.layer_types import by_layer_type, temperature_by_position
from grounded_bench_local.logits import SlicedHead
from grounded_bench_local.probes import AnyOf, Input, Probe, Tokens, shared_length
from grounded_bench_local.selective_outputs import first_projections, last_cellwise, once_each, restricted_to

SOFTMAX_ROWS = 64
"""Rows of logits that are widened to float32 at a time."""


@dataclass(frozen=True)
class Layout:
    """A batch's cells, as rows x width."""

    tokens: Tensor
    positions: Tensor
    ends: Tensor
    """The column after each cell's last descendant."""
    cells: Mapping[Input, Sequence[int]]
    """Where each token of each input lies, counting along the rows."""


def lay_out(batch: Batch) -> Layout:
    """Write each row's tree depth first, so that a token's descendants directly follow it."""
    width = max(row.width - len(row.inputs[0].source) for row in batch.rows)
    filler = batch.inputs[0].tokens[-1]
    tokens, positions, ends, cells = [], [], [], {}
    for number, row in enumerate(batch.rows):
        row_tokens, row_positions, row_ends = [filler] * width, [0] * width, list(range(1, width + 1))
        previous: Tokens = ()
        branch: list[int] = []
        used = 0
        for sequence in row.inputs:
            depth = shared_length(previous, sequence.tokens)
            new = slice(used, used := used + len(sequence.tokens) - depth)
            row_tokens[new], row_positions[new] = sequence.tokens[depth:], range(depth, len(sequence.tokens))
            branch = [*branch[:depth], *range(new.start, new.stop)]
            for column in branch:
                row_ends[column] = used
            cells[sequence], previous = [number * width + column for column in branch], sequence.tokens
        tokens.append(row_tokens)
        positions.append(row_positions)
        ends.append(row_ends)
    return Layout(torch.tensor(tokens), torch.tensor(positions), torch.tensor(ends), cells)


def _total(logits: Tensor, members: Tensor) -> Tensor:
    """The log-sum-exp of each row's `members`. Gathering or masking them first takes several times longer."""
    peaks = logits.amax(-1, keepdim=True).float()
    return (logits - peaks).exp_().mul_(members).sum(-1).log() + peaks[:, 0]


class Forward:
    """Subclasses override `arguments` and `visibility`."""

    _reader: Callable[[Probe, Tensor], None] | None = None

    def __init__(self, model: Any) -> None:
        self.model = model
        takes_cache = "use_cache" in inspect.signature(model.forward).parameters
        self._fixed = {"use_cache": False} if takes_cache else {}
        self._first_projections, self._last_cellwise = first_projections(model), last_cellwise(model)
        self._sliced_head = SlicedHead(model)
        self._masks: dict[AnyOf, Tensor] = {}

    @torch.inference_mode()
    def __call__(self, batch: Batch, wanted: Mapping[Input, Sequence[Probe]]) -> dict[Probe, float]:
        layout = lay_out(batch)
        probes = [probe for sequence in batch.inputs for probe in wanted[sequence]]
        reads: dict[int, int] = {}
        rows, targets = [], []
        for probe in probes:
            cells = layout.cells[probe.input]
            for position, token in probe.targets:
                rows.append(reads.setdefault(cells[position], len(reads)))
                targets.append(token)
        run = partial(self.logits, batch, layout, torch.tensor(list(reads)))
        tokens, found = [target for target in targets if isinstance(target, int)], None
        whole = batch.path == PLAIN or self._reader or len(tokens) < len(targets)
        if not whole and self._sliced_head.suits(len(reads)):
            found = self._sliced_head.scores(run, rows, tokens)
        if found is None:
            logits = run()
            if self._reader:
                owners = [probe for probe in probes for _ in probe.targets]
                for owner, row in zip(owners, rows, strict=True):
                    self._reader(owner, logits[row])
            totals = torch.cat([part.float().logsumexp(-1) for part in logits.split(SOFTMAX_ROWS)])
            found = self._chosen(logits, rows, targets) - totals[rows]
        values = iter(found.tolist())
        return {probe: sum(next(values) for _ in probe.targets) for probe in probes}

    @contextmanager
    def reading(self, reader: Callable[[Probe, Tensor], None]) -> Iterator[None]:
        """Meanwhile, `reader` gets each probe with the whole vocabulary's logits at each of its targets."""
        self._reader = reader
        try:
            yield
        finally:
            self._reader = None

    def _chosen(self, logits: Tensor, rows: list[int], targets: Sequence[int | AnyOf]) -> Tensor:
        """Each target's logit in its row. That of several tokens is their log-sum-exp."""
        chosen = logits[rows, [0 if isinstance(target, AnyOf) else target for target in targets]].float()
        for group in {target for target in targets if isinstance(target, AnyOf)}:
            if group not in self._masks:
                members = torch.isin(torch.arange(logits.shape[1]), torch.tensor(list(group.tokens)))
                self._masks[group] = members.float().to(logits.device)
            totals = torch.cat([_total(part, self._masks[group]) for part in logits.split(SOFTMAX_ROWS)])
            places = [place for place, target in enumerate(targets) if target is group]
            chosen[places] = totals[[rows[place] for place in places]]
        return chosen

    def logits(self, batch: Batch, layout: Layout, cells: Tensor, cache: Cache | None = None) -> Tensor:
        """The logits at `cells`. A tree leaves in `cache` what its texts need in order to go on.

        The vocabulary head is given those cells only. It still runs inside the model's own forward, so
        any scaling or capping around it applies.
        """
        applied: list[bool] = []
        shape = layout.tokens.shape
        with ExitStack() as stack:
            if batch.path != PLAIN and (head := self.model.get_output_embeddings()) is not None:
                applied = stack.enter_context(restricted_to(cells, shape, head, restore=False))
                for module in self._last_cellwise if 2 * len(cells) < shape.numel() else ():
                    stack.enter_context(restricted_to(cells, shape, module, restore=True))
                stack.enter_context(once_each(layout.tokens, self._first_projections))
            arguments = self.arguments(batch, layout)
            if batch.path == TREE:
                arguments["attention_mask"] = stack.enter_context(self.as_tree(batch, layout, cache))
            arguments |= self._fixed if cache is None else {"cache": cache, "use_cache": True}
            logits: Tensor = self.model(**arguments).logits.flatten(0, 1)
        return logits if applied else logits[cells.to(logits.device)]

    @contextmanager
    def as_tree(self, batch: Batch, layout: Layout, cache: Cache | None = None) -> Iterator[Visibility]:
        """Meanwhile, every kind of layer reads the batch's rows as trees, given the mask that is yielded."""
        visible, depth = self.layer_visibility(batch, layout), int(layout.positions.max())
        with (
            forking(self.model, list(layout.cells.values()), cache),
            temperature_by_position(self.model, layout.positions),
            tree_mask(self.model, visible, depth) as mask,
        ):
            yield mask

    def layer_visibility(self, batch: Batch, layout: Layout) -> Visibility:
        """`visibility` within the window or chunk of each type of layer. Where types differ, it is a dict."""
        config = self.model.config.get_text_config()
        return by_layer_type(config, self.visibility(batch, layout), layout.positions)

    def visibility(self, batch: Batch, layout: Layout) -> Tensor:
        """For a tree, rows x queries x keys: which cells each cell attends to."""
        return ancestors(layout.ends.to(self.model.device))

    def arguments(self, batch: Batch, layout: Layout) -> dict[str, Any]:
        """What the model is called with, a tree's mask aside."""
        device = self.model.device
        tokens = layout.tokens.to(device)
        if batch.path == TREE:
            return {"input_ids": tokens, "position_ids": layout.positions.to(device)}
        if not batch.inputs[0].source:
            return {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
        sources: dict[Tokens, int] = {}
        index = [sources.setdefault(sequence.source, len(sources)) for sequence in batch.inputs]
        source = torch.tensor(list(sources), device=device)
        if batch.path == PLAIN:
            return {"input_ids": source, "decoder_input_ids": tokens}
        encoded = self.model.get_encoder()(input_ids=source)  # Once per text, however many answers it has.
        states = type(encoded)(last_hidden_state=encoded.last_hidden_state[index])
        return {"encoder_outputs": states, "decoder_input_ids": tokens}
