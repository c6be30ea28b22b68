"""After the last attention, no cell affects another. So what follows it runs only where a score is read."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Size, Tensor, nn

from grounded_bench_local.architectures import MASKED_TYPES, TREE_TYPES


def last_feed_forward(model: Any) -> list[nn.Module]:
    """Its parts, for model types whose layers are known to run once each. Experts are left alone."""
    config = model.config.get_text_config()
    if config.model_type not in TREE_TYPES | MASKED_TYPES:
        return []
    # Gemma 4's last layers attend to the keys of earlier ones, so no cell affects another in those either.
    count = config.num_hidden_layers
    layers = "|".join(map(str, range(count - 1 - getattr(config, "num_kv_shared_layers", 0), count)))
    last = re.compile(rf"\.(h|layers?)\.({layers})\.(mlp|ffn|feed_forward|intermediate|output\.dense)$")
    return [
        module
        for name, module in model.named_modules()
        if last.search(name) and not re.search("vision|visual|audio", name) and not hasattr(module, "experts")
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

    def scatter(_: Any, args: Any, output: Tensor) -> Tensor | None:
        if not (restore and applied):
            return None
        whole = output.new_zeros(shape.numel(), output.shape[-1])
        return whole.index_copy_(0, cells.to(output.device), output[0]).view(*shape, -1)

    with ExitStack() as stack:
        stack.enter_context(module.register_forward_pre_hook(select))
        stack.enter_context(module.register_forward_hook(scatter))
        yield applied
