"""A 16-bit model's vocabulary head, computed in float32.

In bfloat16 a logit between 16 and 32 is a multiple of 0.125, so close answers would tie.
"""

from typing import Any

from torch import Tensor, nn

SLICE = 2**24
"""Weights that are widened at a time. A whole copy could take several GB, and would untie the embeddings."""


def use_float32_head(model: Any) -> None:
    """The head may be inside an adapter's layer. One that is quantized is left as it is."""
    head, config = model.get_output_embeddings(), model.config.get_text_config(decoder=True)
    for module in head.modules() if head is not None else ():
        is_plain = type(module) is nn.Linear and type(module.weight) is nn.Parameter
        if is_plain and module.out_features == config.vocab_size and not _is_compressed(module):
            module.__class__ = _Float32Linear
            if hasattr(module, "_old_forward"):  # Under a device map, accelerate calls this.
                module._old_forward = _Float32Linear.forward.__get__(module)


def _is_compressed(module: nn.Linear) -> bool:
    return module.weight.element_size() < 2 or hasattr(module, "quantization_scheme")


class _Float32Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        states, step = input.float(), max(SLICE // self.in_features, 1)
        logits = states.new_empty((*states.shape[:-1], self.out_features))
        for start in range(0, self.out_features, step):
            weights = self.weight[start : start + step].float()
            logits[..., start : start + step] = nn.functional.linear(states, weights)
        return logits if self.bias is None else logits.add_(self.bias)
