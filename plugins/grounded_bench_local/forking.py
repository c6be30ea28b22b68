"""Prefix sharing for recurrent layers, which no mask can give a tree.

Such a layer reads a shared prefix once, and each branch goes on from a fork of its cache. Its projections
and the rest of the model treat every cell alike, so they still run once over the packed tree.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from itertools import groupby, pairwise
from math import ceil
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from transformers.cache_utils import Cache, LinearAttentionLayer

from grounded_bench_local.architectures import RECURRENT_LAYERS
from grounded_bench_local.probes import Tokens, shared_length

LONGEST_CHUNK = 64
_Cache = TypeVar("_Cache")


def forked(cache: _Cache, rows: Sequence[int]) -> _Cache:
    """A copy of a transformers cache, or of one of its layers, with these rows. A row may be repeated."""
    fork: Any = deepcopy(cache)  # Recurrent states are updated in place.
    fork.reorder_cache(torch.tensor(rows))
    return fork  # type: ignore[no-any-return]


def concatenated(layers: Sequence[LinearAttentionLayer]) -> LinearAttentionLayer:
    """A recurrent layer's cache with all the rows of these."""
    whole = deepcopy(layers[0])
    for name in ("conv_states", "recurrent_states"):
        for key, state in getattr(whole, name).items():
            if state is not None:
                getattr(whole, name)[key] = torch.cat([getattr(layer, name)[key] for layer in layers])
    return whole


class Sizes(NamedTuple):
    """In tokens."""

    worth_a_fork: int
    """What a fork must save, to repay a further call of the layer."""
    per_call: int
    padded: bool = True
    """Whether texts of different lengths share a call. Padding spoils the states that they end in."""


CPU_SIZES, GPU_SIZES = Sizes(48, 512), Sizes(2048, 16384)


class Step(NamedTuple):
    """One call of a recurrent layer."""

    cells: Tensor
    """Texts x tokens, padded on the right."""
    sources: Tensor
    targets: Tensor
    """Which of the call's outputs are kept, and the cells that they belong to."""
    forks: Sequence["Step"]
    """For a shared prefix, the steps that go on from it."""


def leaves(paths: Iterable[Sequence[int]]) -> list[Tokens]:
    """Those that begin no other, sorted."""
    ordered = sorted(map(tuple, paths))
    return [path for path, after in pairwise([*ordered, ()]) if after[: len(path)] != path]


def plan(paths: Sequence[Tokens], start: int, sizes: Sizes, device: torch.device) -> list[Step]:
    """The steps that read `paths` of cells, as `leaves` gives them, from `start` on."""
    steps: list[Step] = []
    unshared: list[Tokens] = []
    waiting = [list(paths)]
    while waiting:
        group = waiting.pop()
        end = shared_length(group[0], group[-1])
        if len(group) == 1:
            unshared.append(group[0][start:])
        elif (len(group) - 1) * (end - start) >= sizes.worth_a_fork:
            steps.append(_step([group[0][start:end]], plan(group, end, sizes, device), device))
        else:
            waiting += [list(branch) for _, branch in groupby(group, itemgetter(end))]
    unshared.sort(key=len, reverse=True)
    while unshared:
        count = max(sizes.per_call // len(unshared[0]), 1)
        if not sizes.padded:
            count = sum(len(run) == len(unshared[0]) for run in unshared[:count])
        steps.append(_step(unshared[:count], (), device))
        del unshared[:count]
    return steps


def _step(runs: Sequence[Tokens], forks: Sequence[Step], device: torch.device) -> Step:
    """The first run is the longest."""
    width = len(runs[0])
    source_of = {cell: row * width + at for row, run in enumerate(runs) for at, cell in enumerate(run)}
    cells = [run + run[-1:] * (width - len(run)) for run in runs]
    padded, sources, targets = (
        torch.tensor(numbers, device=device) for numbers in (cells, [*source_of.values()], [*source_of])
    )
    return Step(padded, sources, targets, forks)


@contextmanager
def forking(model: Any, paths: Sequence[Sequence[int]], cache: Cache | None = None) -> Iterator[None]:
    """Meanwhile, the model's recurrent layers read a packed tree along `paths`, the cells of each text.

    Each leaves in `cache` the states that the paths end in, a row for each.
    """
    with ExitStack() as stack:
        if name := RECURRENT_LAYERS.get(model.config.get_text_config().model_type):
            sizes = (CPU_SIZES if model.device.type == "cpu" else GPU_SIZES)._replace(padded=cache is None)
            longest = leaves(paths)
            steps = plan(longest, 0, sizes, model.device)
            if cache is not None:  # A text that begins another still needs a step that ends with it.
                steps += [
                    _step([path], (), model.device) for path in sorted({*map(tuple, paths)} - {*longest})
                ]
            for layer in model.get_decoder().layers:
                if hasattr(layer, name):
                    stand_in = _Forking(getattr(layer, name), steps, cache, [path[-1] for path in paths])
                    stack.enter_context(_replaced(layer, name, stand_in))
        yield


@contextmanager
def _replaced(parent: nn.Module, name: str, module: nn.Module) -> Iterator[None]:
    original = getattr(parent, name)
    setattr(parent, name, module)
    try:
        yield
    finally:
        setattr(parent, name, original)


class _Projected(nn.Module):
    """Stands in for a projection that has already run over the tree. It is given cells, not states."""

    def __init__(self, values: Tensor) -> None:
        super().__init__()
        self.values = values

    def forward(self, cells: Tensor) -> Tensor:
        return nn.functional.embedding(cells[..., 0], self.values)


class _Forking(nn.Module):
    """Stands in for a recurrent layer, whose own code still does the reading."""

    def __init__(
        self, recurrent: Any, steps: Sequence[Step], cache: Cache | None, ends: Sequence[int]
    ) -> None:
        super().__init__()
        self.recurrent, self.steps, self.cache, self.ends = recurrent, steps, cache, ends
        self._ended: list[tuple[LinearAttentionLayer, list[int]]] = []
        """For `cache`: the states after each step, and the cell at which each of their rows stands."""

    def forward(self, hidden_states: Tensor, **_: Any) -> Tensor:
        layer, states = self.recurrent, hidden_states.flatten(0, 1)
        inputs = {name: part(states) for name, part in layer.named_children() if name.startswith("in_proj")}
        read = states.new_zeros(len(states), layer.out_proj.in_features)
        with ExitStack() as stack:
            for name, values in inputs.items():
                stack.enter_context(_replaced(layer, name, _Projected(values)))
            stack.enter_context(_replaced(layer, "out_proj", nn.Identity()))
            self._read(self.steps, None, read)
        if self.cache is not None:
            rows = {cell: row for row, cell in enumerate(cell for _, cells in self._ended for cell in cells)}
            whole = concatenated([state for state, _ in self._ended])
            self.cache.layers[layer.layer_idx] = forked(whole, [rows[cell] for cell in self.ends])
            self._ended.clear()
        output: Tensor = layer.out_proj(read.unflatten(0, hidden_states.shape[:2]))
        return output

    def _read(self, steps: Sequence[Step], before: LinearAttentionLayer | None, read: Tensor) -> None:
        for step in steps:
            cells, sources, targets = (numbers.to(read.device) for numbers in step[:3])
            state = forked(before, [0] * len(cells)) if before else LinearAttentionLayer()
            cache = Cache(layers=[state] * (self.recurrent.layer_idx + 1))
            outputs = self.recurrent(cells[..., None], cache=cache, **self._chunking(cells))
            read[targets] = outputs.flatten(0, 1)[sources].to(read)
            if self.cache is not None:
                self._ended.append((state, cells[:, -1].tolist()))
            self._read(step.forks, state, read)

    def _chunking(self, cells: Tensor) -> dict[str, int]:
        """The delta rule's CPU code pads each text to whole chunks, so these are made to fit."""
        if not (cells.is_cpu and hasattr(self.recurrent, "A_log")):
            return {}
        length = cells.shape[1]
        return {"chunk_size": ceil(length / ceil(length / LONGEST_CHUNK))}
