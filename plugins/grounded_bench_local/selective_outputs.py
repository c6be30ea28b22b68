"""Running parts of a model on only some of a batch's cells.

After the last layer's keys and values, no cell affects another, so the rest runs only where a score is read.
Before the first attention none has yet affected another, so equal cells are projected once.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Size, Tensor, nn

from grounded_bench_local.architectures import MASKED_TYPES, TREE_TYPES

QUERY = r"q_proj|q_lin|self\.query"
ATTENTION_OUTPUT = r"o_proj|out_proj|c_proj|out_lin|dense|output\.dense"
FEED_FORWARD = r"mlp|ffn|feed_forward|intermediate|output\.dense"


def last_cellwise(model: Any) -> list[nn.Module]:
    """The last layer's query, attention output and feed-forward parts.

    Only model types whose layers are known to run once each have any.
    """
    config = model.config.get_text_config()
    if config.model_type not in TREE_TYPES | MASKED_TYPES:
        return []
    # Gemma 4's last layers attend to the keys of earlier ones, so no cell affects another in those either.
    count = config.num_hidden_layers
    layers = "|".join(map(str, range(count - 1 - getattr(config, "num_kv_shared_layers", 0), count)))
    attention = rf"(self_att(n|ention)|attn|(attn\.)?attention)\.({QUERY}|{ATTENTION_OUTPUT})"
    return _named(model, rf"\.(h|layers?)\.({layers})\.({attention}|{FEED_FORWARD})$")


def first_projections(model: Any) -> list[nn.Module]:
    """A masked model's first query, key and value projections, which read only a token and its position."""
    if model.config.model_type not in MASKED_TYPES:
        return []
    return _named(model, r"\.layer\.0\.attention\.(self\.(query|key|value)|[qkv]_lin)$")


def _named(model: Any, pattern: str) -> list[nn.Module]:
    return [
        module
        for name, module in model.named_modules()
        if re.search(pattern, name) and not re.search("vision|visual|audio", name)
    ]


@contextmanager
def restricted_to(cells: Tensor, shape: Size, module: nn.Module, restore: bool) -> Iterator[list[bool]]:
    """Give the module just these cells of a rows x width input, and yield a list that says if it took them.

    With `restore`, its output gets the input's shape again, with zeros in the other cells.
    """
    applied: list[bool] = []

    def select(_: Any, args: tuple[Any, ...]) -> tuple[Any, ...] | None:
        if not args or args[0].shape[:-1] != shape:
            return None
        applied.append(True)
        return (args[0].flatten(0, 1)[cells.to(args[0].device)][None], *args[1:])

    def scatter(_: Any, args: Any, output: Any) -> Any:
        if not (restore and applied):
            return None
        if isinstance(output, tuple):  # Some mixtures of experts also give their router's scores.
            return (scatter(_, args, output[0]), *output[1:])
        whole = output.new_zeros(shape.numel(), output.shape[-1])
        return whole.index_copy_(0, cells.to(output.device), output.flatten(0, -2)).view(*shape, -1)

    with ExitStack() as stack:
        stack.enter_context(module.register_forward_pre_hook(select))
        stack.enter_context(module.register_forward_hook(scatter))
        yield applied


@contextmanager
def once_each(tokens: Tensor, modules: Sequence[nn.Module]) -> Iterator[None]:
    """Give the modules each distinct token of a column once. A text's masked copies repeat most of theirs."""
    with ExitStack() as stack:
        if modules:
            width = tokens.shape[1]
            distinct, places = (tokens * width + torch.arange(width)).unique(return_inverse=True)
            cells = torch.empty_like(distinct).scatter_(0, places.flatten(), torch.arange(tokens.numel()))
            for module in modules:
                stack.enter_context(restricted_to(cells, tokens.shape, module, restore=False))
                stack.enter_context(module.register_forward_hook(lambda _, args, output: output[0, places]))
        yield
