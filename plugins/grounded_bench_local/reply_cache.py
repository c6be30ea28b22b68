"""One cache for the replies that are being written together, which rows join and leave at any step.

Keys are padded on the left, so every row writes its next token's into the same column.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers.cache_utils import Cache, DynamicLayer, LinearAttentionLayer

from grounded_bench_local.forking import concatenated

SPARE_COLUMNS = 32


class ReadPrompts(NamedTuple):
    """What a pass over a prefix tree leaves."""

    cache: Cache
    """Attention layers hold the tree's cells. Recurrent ones hold a row for each prompt."""
    paths: Sequence[Sequence[int]]
    """Each prompt's cells."""


class _RoomyLayer(DynamicLayer):
    """Writes into spare columns. transformers' own layer copies all its keys and values at every step."""

    def __init__(self, parts: Sequence[Sequence[Tensor]]) -> None:
        """Each part has keys and values, as rows x heads x columns x features."""
        super().__init__()  # type: ignore[no-untyped-call]
        self.lazy_initialization(*parts[0])
        rows, self._width = sum(len(keys) for keys, _ in parts), max(keys.shape[2] for keys, _ in parts)
        self._stores = [
            like.new_zeros(rows, like.shape[1], self._width + SPARE_COLUMNS, like.shape[3])
            for like in parts[0]
        ]
        first = 0
        for part in parts:
            count, _, width, _ = part[0].shape
            for store, states in zip(self._stores, part, strict=True):
                store[first : first + count, :, self._width - width : self._width] = states
            first += count
        self._show()

    def _show(self) -> tuple[Tensor, Tensor]:
        keys, values = self.keys, self.values = [store[:, :, : self._width] for store in self._stores]
        return keys, values

    def update(self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if self._width == self._stores[0].shape[2]:
            self._stores = [pad(store, (0, 0, 0, SPARE_COLUMNS)) for store in self._stores]
        for store, states in zip(self._stores, (key_states, value_states), strict=True):
            store[:, :, self._width : self._width + 1] = states
        self._width += 1
        return self._show()

    def keep(self, order: Sequence[int], width: int) -> None:
        """Only the rows that change their place are copied."""
        places = [place for place, row in enumerate(order) if place != row]
        for store in self._stores:
            store[places] = store[[order[place] for place in places]]
        self._stores = [store[: len(order), :, self._width - width :] for store in self._stores]
        self._width = width
        self._show()


def joined(cache: Cache | None, newcomers: Sequence[ReadPrompts]) -> Cache:
    """The cache's rows, and then one for each new prompt. The caches that it is given are used up."""
    layers: list[Any] = []
    indices = [_left_padded(read.paths) for read in newcomers]
    while newcomers[0].cache.layers:  # Each old layer is freed as soon as its new one is made.
        old: list[Any] = [cache.layers.pop(0)] if cache else []
        new: list[Any] = [read.cache.layers.pop(0) for read in newcomers]
        if isinstance(new[0], LinearAttentionLayer):
            layers.append(concatenated([*old, *new]))
        elif new[0].is_initialized:
            gathered = [
                [_along(cells, layer.keys), _along(cells, layer.values)]
                for layer, cells in zip(new, indices, strict=True)
            ]
            layers.append(_RoomyLayer([*([layer.keys, layer.values] for layer in old), *gathered]))
        else:  # It attends to an earlier layer's keys.
            layers.append(new[0])
    return Cache(layers=layers)


def keep_rows(cache: Cache, order: Sequence[int], width: int) -> None:
    """Keep these rows, in this order, and their last `width` columns."""
    for layer in cache.layers:
        if isinstance(layer, _RoomyLayer):
            layer.keep(order, width)
        elif isinstance(layer, LinearAttentionLayer):
            layer.reorder_cache(torch.LongTensor(order))
            layer.cumulative_length_linear.fill_(width)  # Attention masks may be offset by it.


def _left_padded(paths: Sequence[Sequence[int]]) -> Tensor:
    width = max(map(len, paths))
    return torch.tensor([[path[0]] * (width - len(path)) + list(path) for path in paths])


def _along(cells: Tensor, states: Tensor) -> Tensor:
    """A tree's keys or values, as a row for each path of `cells`."""
    cells, width = cells.to(states.device), states.shape[2]
    return states[cells // width, :, cells % width].transpose(1, 2)
