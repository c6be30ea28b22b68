"""Layers that look back only so far, or that count places in a row. In a tree they must go by position."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor

from grounded_bench_local.architectures import MIXED_WINDOW_TYPES, ONE_WINDOW_TYPES
from grounded_bench_local.attention import Visibility

SLIDING, CHUNKED = "sliding_attention", "chunked_attention"


def by_layer_type(config: Any, visible: Tensor, positions: Tensor) -> Visibility:
    """What is left of `visible` within each layer's sliding window or chunk. `config` is the text model's."""
    length = int(positions.max()) + 1
    positions = positions.to(visible.device)

    def within(layer_type: str) -> Tensor:
        if layer_type == SLIDING and length > (config.sliding_window or length):
            return visible.logical_and(positions[:, None] > positions[:, :, None] - config.sliding_window)
        if layer_type == CHUNKED and length > config.attention_chunk_size:
            chunks = positions // config.attention_chunk_size
            return visible.logical_and(chunks[:, None] == chunks[:, :, None])
        return visible

    if config.model_type in MIXED_WINDOW_TYPES:
        return {layer_type: within(layer_type) for layer_type in set(config.layer_types)}
    return within(SLIDING) if config.model_type in ONE_WINDOW_TYPES else visible


@contextmanager
def temperature_by_position(model: Any, positions: Tensor) -> Iterator[None]:
    """Llama 4 scales some layers' queries by their place in the row. This scales them by position instead."""
    config, width = model.config.get_text_config(), positions.shape[1]

    def scale(places: Tensor) -> Tensor:
        factors: Tensor = ((places + 1) // config.floor_scale).log1p() * config.attn_scale + 1
        return factors

    with ExitStack() as stack:
        if getattr(config, "attn_temperature_tuning", False) and width >= config.floor_scale:
            ratios = (scale(positions) / scale(torch.arange(width)))[..., None]

            def rescaled(module: Any, args: Any, queries: Tensor) -> Tensor:
                return (queries * ratios.to(queries.device)).to(queries.dtype)

            for attention in model.modules():
                if hasattr(attention, "floor_scale") and not attention.use_rope:
                    stack.enter_context(attention.q_proj.register_forward_hook(rescaled))
        yield
