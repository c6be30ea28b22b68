"""Faster float32 kernels for x86 processors. They compute the same functions."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D


def use_fast_kernels(model: Any) -> None:
    use_matrix_kernels(model)
    for module in model.modules():
        if type(module) is NewGELUActivation and "forward" not in vars(module):
            module.forward = partial(nn.functional.gelu, approximate="tanh")  # type: ignore[method-assign]


def use_matrix_kernels(model: Any) -> None:
    """Send linear layers to oneDNN. torch's default, MKL, runs at under half speed on AMD processors."""
    if not (torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")):
        return
    for module in model.modules():
        if type(module) is Conv1D:  # GPT-2 keeps its weights transposed. This changes only their layout.
            module.weight.data = module.weight.data.T.contiguous().T
        if type(module) in (nn.Linear, Conv1D) and type(module.weight) is nn.Parameter:
            # A patched `forward` would refer to its module, and the cycle would keep the weights in memory.
            module.__class__ = _FastConv1D if type(module) is Conv1D else _FastLinear


class _FastLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return _linear(input, self.weight, self.bias)


class _FastConv1D(Conv1D):
    def forward(self, x: Tensor) -> Tensor:
        return _linear(x, self.weight.T, self.bias)


def _linear(values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if not values.numel():
        return nn.functional.linear(values, weight, bias)
    result: Tensor = (_Linear.apply if torch.is_grad_enabled() else _product)(values, weight, bias)
    return result


def _product(values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(values, weight, bias, "none", [], "")
    return result


class _Linear(torch.autograd.Function):
    """The same kernel for a model that is being tuned."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(values, weight)
        return _product(values, weight, bias)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        (values, weight), wanted, rows = ctx.saved_tensors, ctx.needs_input_grad, slopes[0].flatten(0, -2)
        return (
            _product(slopes[0], weight.T) if wanted[0] else None,
            _product(rows.T, values.flatten(0, -2).T) if wanted[1] else None,
            rows.sum(0) if wanted[2] else None,
        )
