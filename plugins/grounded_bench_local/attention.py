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
QUERY_TILE, KEY_TILE = 32, 16
"""torch's kernels work in tiles, and take nearly as long over part of one as over the whole."""
Visibility = Tensor | dict[str, Tensor]
"""Rows x queries x keys, for all attention layers or for each of the config's `layer_types`."""
_KEYS: ContextVar[Tensor] = ContextVar("keys")
"""For the pass under way: the cells that each block may see, counted along the rows."""


def can_attend_in_blocks(model: Any) -> bool:
    config = model.config.get_text_config()
    # gpt-oss is eager only because stock attention has no sinks.
    stock = "eager" if config.model_type == "gpt_oss" else "sdpa"
    return bool(config._attn_implementation == stock and model._supports_attention_backend)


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
    rows, width = anywhere.shape[:2]
    size = QUERY_TILE * max(depth // (4 * QUERY_TILE), 1)  # Larger blocks copy a deep trunk less often.

    def in_blocks(one: Tensor) -> Tensor:
        return torch.unflatten(pad(one, (0, 0, 0, -width % size)), 1, (-1, size))

    needed = in_blocks(anywhere).any(dim=2)
    most = int(needed.sum(-1).max())
    keys = needed.byte().argsort(dim=-1, descending=True, stable=True)[..., : most + -most % KEY_TILE]
    cells = keys + width * torch.arange(rows, device=keys.device)[:, None, None]
    config, token = model.config.get_text_config(), _KEYS.set(cells.flatten(0, 1))
    stock, config._attn_implementation = config._attn_implementation, NAME
    try:
        yield masks(lambda one: in_blocks(one).take_along_dim(keys[:, :, None, :], dim=-1).flatten(0, 1))
    finally:
        config._attn_implementation = stock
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
    s_aux: Tensor | None = None,
    **_: Any,
) -> Any:
    """Stock attention, with the blocks as its batch. Tensors are rows x heads x cells x features.

    Query heads that share their keys go in as one longer head, which saves copying those keys.
    """
    keys = _KEYS.get().to(query.device)
    (rows, heads, width, _size), shared, size = query.shape, key.shape[1], mask.shape[2]
    # In memory the cells come before the heads, both in the projections and in the kernel's output.
    key, value = (
        states.transpose(1, 2).flatten(0, 1).index_select(0, keys.flatten()).unflatten(0, keys.shape)
        for states in (key, value)
    )
    query = pad(query.transpose(1, 2), (0, 0, 0, 0, 0, -width % size))
    query = query.reshape(len(keys), size, shared, heads // shared, -1).transpose(2, 3).flatten(1, 2)
    mask = mask if heads == shared else mask.repeat_interleave(heads // shared, 2)
    if s_aux is not None:  # A head's sink is a further key, with a fixed score and a value of zero.
        key, value = (pad(states, (0, 0, 0, 0, 0, 1)) for states in (key, value))
        mask = pad(mask.expand(-1, shared, -1, -1), (0, 1))
        mask[..., -1] = s_aux.view(shared, -1).repeat(1, size)
    output = scaled_dot_product_attention(
        query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2), mask, scale=scaling
    )
    output = output.transpose(1, 2).unflatten(1, (size, -1)).transpose(2, 3)
    return output.reshape(rows, -1, heads, output.shape[-1])[:, :width].contiguous(), None


AttentionInterface.register(NAME, _attend)
