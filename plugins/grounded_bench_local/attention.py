"""Attention over a packed tree.

A token sees only its ancestors, so nearly all of a wide row's mask is empty. Where the model takes a
pluggable attention function, each block of queries is given just the keys that one of them can see.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

NAME = "grounded_bench_tree"
SMALLEST_BLOCK = 64
Visibility = Tensor | dict[str, Tensor]
"""Rows x queries x keys, for all attention layers or for each of the config's `layer_types`."""
_KEYS: ContextVar[Tensor] = ContextVar("keys")
"""For the pass under way: rows x blocks x the columns that each block may see."""


def can_attend_in_blocks(model: Any) -> bool:
    implementation = model.config.get_text_config()._attn_implementation
    return bool(implementation == "sdpa" and model._supports_attention_backend)


def ancestors(ends: Tensor) -> Tensor:
    """Rows x queries x keys: whether the key is the query's own cell or one of its ancestors."""
    column = torch.arange(ends.shape[1], device=ends.device)
    return (column[:, None] >= column) & (column[:, None] < ends[:, None, :])


@contextmanager
def tree_mask(model: Any, visible: Visibility, depth: int) -> Iterator[Visibility]:
    """The attention mask, or masks, for a pass in which each query sees what `visible` says."""
    distinct = {id(one): one for one in (visible.values() if isinstance(visible, dict) else [visible])}

    def masks(seen: Callable[[Tensor], Tensor]) -> Visibility:
        made = {key: _additive(seen(one), model.dtype) for key, one in distinct.items()}
        if isinstance(visible, dict):
            return {layer_type: made[id(one)] for layer_type, one in visible.items()}
        return made[id(visible)]

    if not can_attend_in_blocks(model):
        yield masks(lambda one: one)
        return
    anywhere = reduce(torch.logical_or, distinct.values())
    width = anywhere.shape[1]
    count = max(width // max(SMALLEST_BLOCK, depth // 2), 1)  # Larger blocks copy a deep trunk less often.

    def in_blocks(one: Tensor) -> Tensor:
        return torch.unflatten(pad(one, (0, 0, 0, -width % count)), 1, (count, -1))

    needed = in_blocks(anywhere).any(dim=2)
    keys = needed.byte().argsort(dim=-1, descending=True, stable=True)[..., : int(needed.sum(-1).max())]
    config, token = model.config.get_text_config(), _KEYS.set(keys)
    config._attn_implementation = NAME
    try:
        yield masks(lambda one: in_blocks(one).take_along_dim(keys[:, :, None, :], dim=-1).flatten(0, 1))
    finally:
        config._attn_implementation = "sdpa"
        _KEYS.reset(token)


def _additive(visible: Tensor, dtype: torch.dtype) -> Tensor:
    """Eager attention adds whatever mask it gets, so a boolean one would be silently wrong."""
    mask = torch.zeros(visible.shape, dtype=dtype, device=visible.device)
    return mask.masked_fill_(~visible, torch.finfo(dtype).min)[:, None]


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    scaling: float | None = None,
    **_: Any,
) -> Any:
    """Stock attention, with the blocks as its batch. Tensors are rows x heads x cells x features.

    Query heads that share their keys go in as one longer head, which saves copying those keys.
    """
    keys = _KEYS.get().to(query.device)
    (rows, count, _size), (heads, width), shared = keys.shape, query.shape[1:3], key.shape[1]
    row = torch.arange(rows, device=keys.device)[:, None, None]
    key, value = (states.transpose(1, 2)[row, keys].flatten(0, 1).transpose(1, 2) for states in (key, value))
    query = pad(query, (0, 0, 0, -width % count)).unflatten(2, (count, -1)).transpose(1, 2)
    query = query.reshape(rows * count, shared, -1, query.shape[-1])
    output = scaled_dot_product_attention(
        query, key, value, mask.repeat(1, 1, heads // shared, 1), scale=scaling
    )
    output = output.reshape(rows, count, heads, -1, output.shape[-1]).transpose(2, 3)
    return output.flatten(1, 2)[:, :width].contiguous(), None


AttentionInterface.register(NAME, _attend)
