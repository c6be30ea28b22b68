"""Faster float32 kernels for x86 processors. They compute the same functions."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakTensorKeyDictionary
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.activations import GELUActivation, GELUTanh, NewGELUActivation
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.pytorch_utils import Conv1D

MOST_PACKED_BYTES = 3 * 2**29
_PACKED: Any = WeakTensorKeyDictionary()
"""By weight, its copy in oneDNN's own layout."""

FEED_FORWARDS = {
    **dict.fromkeys(("GPT2MLP", "GPTNeoMLP"), ("c_fc", "act")),
    **dict.fromkeys(
        ("BertIntermediate", "RobertaIntermediate", "XLMRobertaIntermediate"),
        ("dense", "intermediate_act_fn"),
    ),
    **dict.fromkeys(("Idefics3VisionMLP", "SmolVLMVisionMLP", "SiglipMLP"), ("fc1", "activation_fn")),
    **dict.fromkeys(("GemmaMLP", "Gemma2MLP", "Gemma3MLP"), ("gate_proj", "act_fn")),
    "GPTNeoXMLP": ("dense_h_to_4h", "act"),
    "FFN": ("lin1", "activation"),  # DistilBERT's
    "T5DenseGatedActDense": ("wi_0", "act"),
}
"""Classes of transformers, each with a linear layer whose output only the named activation reads."""

PICTURE_ATTENTION = "grounded_bench_patches"
PICTURE_ENCODERS = {"CLIPVisionConfig", "Idefics3VisionConfig", "SiglipVisionConfig", "SmolVLMVisionConfig"}
PATCHES = range(512, 2049)
"""With fewer, a call for each head costs more than it saves. With more, its weights outgrow the cache."""


def use_fast_kernels(model: Any) -> None:
    use_matrix_kernels(model)
    for module in model.modules():
        if type(module) is NewGELUActivation:
            module.__class__ = _FastGELU


def use_matrix_kernels(model: Any) -> None:
    """Send linear layers, and the attention among a picture's patches, to oneDNN.

    torch's default, MKL, runs at under half speed on AMD processors.
    """
    if not (torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")):
        return
    for module in model.modules():
        if type(module) is Conv1D:  # GPT-2 keeps its weights transposed. This changes only their layout.
            module.weight.data = module.weight.data.T.contiguous().T
        if type(module) in (nn.Linear, Conv1D) and type(module.weight) is nn.Parameter:
            # A patched `forward` would refer to its module, and the cycle would keep the weights in memory.
            module.__class__ = _FastConv1D if type(module) is Conv1D else FastLinear
        config: Any = getattr(module, "config", None)
        if type(config).__name__ in PICTURE_ENCODERS and config._attn_implementation == "sdpa":
            config._attn_implementation = PICTURE_ATTENTION


@contextmanager
def packed_weights(model: Any) -> Iterator[None]:
    """Meanwhile, linear layers read copies of their weights in oneDNN's layout, which is about 5% faster.

    The copies double the weights' memory, so only a small model gets them. The weights must not change.
    """
    head = model.get_output_embeddings()
    layers = [module for module in model.modules() if isinstance(module, _OneDNN) and module is not head]
    try:
        if sum(layer.weight.nbytes for layer in layers) <= MOST_PACKED_BYTES:
            for layer in layers:
                _PACKED[layer.weight] = torch.ops.mkldnn._reorder_linear_weight(layer.matrix.detach(), 1024)
        yield
    finally:
        _PACKED.clear()


def is_stock(module: nn.Module) -> bool:
    """Whether nobody has hooked or patched it, to read or change what goes through."""
    return not (module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module))


@contextmanager
def fused_gelus(model: Any) -> Iterator[None]:
    """Meanwhile, a linear layer's kernel applies the GELU that follows it."""
    with ExitStack() as stack:
        for block in list(model.modules()):
            names = FEED_FORWARDS.get(type(block).__name__)
            if not (names and type(block).__module__.startswith("transformers.")):
                continue
            linear, activation = (block._modules.get(name) for name in names)
            is_gelu = isinstance(linear, _OneDNN) and type(activation) in _APPROXIMATIONS
            if is_gelu and all(map(is_stock, (block, linear, activation))):
                stack.callback(setattr, linear, "gelu", None)
                stack.callback(setattr, block, names[1], activation)
                linear.gelu = _APPROXIMATIONS[type(activation)]
                setattr(block, names[1], nn.Identity())
        yield


class _FastGELU(NewGELUActivation):
    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.gelu(input, approximate="tanh")


_APPROXIMATIONS = {GELUActivation: "none", GELUTanh: "tanh", _FastGELU: "tanh"}


class _OneDNN(nn.Module):
    weight: Any
    bias: Any
    gelu: str | None = None
    """If the kernel applies a GELU too, its approximation."""

    @property
    def matrix(self) -> Any:
        """The weights, as outputs x inputs."""
        return self.weight

    def forward(self, input: Tensor) -> Tensor:
        if not input.numel():
            return nn.functional.linear(input, self.matrix, self.bias)
        if torch.is_grad_enabled():
            output: Tensor = _Linear.apply(input, self.matrix, self.bias)  # type: ignore[no-untyped-call]
            return nn.functional.gelu(output, approximate=self.gelu) if self.gelu else output
        return product(input, _PACKED.get(self.weight, self.matrix), self.bias, self.gelu)


class FastLinear(_OneDNN, nn.Linear):
    pass


class _FastConv1D(_OneDNN, Conv1D):
    @property
    def matrix(self) -> Any:
        """GPT-2 keeps its weights transposed."""
        return self.weight.T


def product(values: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: str | None = None) -> Tensor:
    """As `torch.nn.functional.linear`, without gradients."""
    result: Tensor = torch.ops.mkldnn._linear_pointwise(
        values, weight, bias, "gelu" if gelu else "none", [], gelu or ""
    )
    return result


def _attend(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any) -> Any:
    """Tensors are pictures x heads x patches x features."""
    if mask is not None or module.is_causal or query.shape[2] not in PATCHES or torch.is_grad_enabled():
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    output = torch.empty_like(query)
    for picture, head in itertools.product(*map(range, query.shape[:2])):
        weights = product(query[picture, head] * options["scaling"], key[picture, head].contiguous())
        output[picture, head] = product(weights.softmax(-1), value[picture, head].T.contiguous())
    return output.transpose(1, 2), None


AttentionInterface.register(PICTURE_ATTENTION, _attend)
AttentionMaskInterface.register(PICTURE_ATTENTION, sdpa_mask)


class _Linear(torch.autograd.Function):
    """The same kernel for a model that is being tuned."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(values, weight)
        return product(values, weight, bias)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        (values, weight), wanted, rows = ctx.saved_tensors, ctx.needs_input_grad, slopes[0].flatten(0, -2)
        return (
            product(slopes[0], weight.T) if wanted[0] else None,
            product(rows.T, values.flatten(0, -2).T) if wanted[1] else None,
            rows.sum(0) if wanted[2] else None,
        )
