"""Telling models in memory apart: a hash of all that decides their scores."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from functools import partial
from typing import Any

import torch
import xxhash
from torch import Tensor, nn
from transformers import PreTrainedConfig

from grounded_bench.utils import hash_json
from grounded_bench_local.loan import scoring_state
from grounded_bench_local.wrappers import unwrapped

CHUNK = 2**24
"""Elements that are copied off a GPU at a time."""
KNOWN_CODE = ("torch", "transformers", "kernels", "peft", "accelerate")
"""The libraries whose layers and hooks depend on nothing but what is hashed here."""
IDLE_KEYS = frozenset(
    {
        *("_name_or_path", "name_or_path", "architectures", "dtype", "transformers_version", "use_cache"),
        *("training", "gradient_checkpointing", "_gradient_checkpointing_func", "_is_hf_initialized"),
        *("_output_capturing_hooks_installed", "_require_grads_hook", "_require_grads_hooks"),
        *("_is_accelerate_prepared", "_kernels_mode", "generation_config", "peft_config"),
        *("init_kwargs", "deprecation_warnings", "padding_side"),
        *("_vocab", "_merges"),  # What a tokenizer was built from. What it now holds is hashed.
    }
)
"""What training or saving sets, and no score depends on."""
TORCH_KEYS = frozenset(vars(nn.Module())) - {"_parameters", "_buffers"}


def fingerprint(model: Any, processor: Any) -> str:
    """It reads every weight each time: an update through `.data` or a fused optimizer leaves no other mark.

    A layer's plain attributes count too, since they hold such things as LoRA's scale and whether it is on.
    """
    hashes: dict[int, str] = {}
    layers = [
        [name, type(module).__name__, {key: state[key] for key in state.keys() - TORCH_KEYS}]
        for name, module, state in _layers(model)
    ]
    parts = [getattr(processor, name, None) for name in ("tokenizer", "image_processor")]
    tokenizer = parts[0] or processor
    described = [
        layers,
        getattr(getattr(model, "generation_config", None), "eos_token_id", None),
        [[type(part).__name__, vars(part)] for part in (processor, *parts) if part is not None],
        {name: str(token) for name, token in tokenizer.special_tokens_map.items()},
        tokenizer.backend_tokenizer.to_str() if tokenizer.is_fast else tokenizer.get_vocab(),
    ]
    return xxhash.xxh3_128_hexdigest(json.dumps(_plain(described, hashes)).encode())


def is_opaque(model: Any, processor: Any) -> bool:
    """Whether scores may depend on something that `fingerprint` cannot see, such as a hook's variables."""
    tokenizer = getattr(processor, "tokenizer", processor)
    code: list[Any] = [type(tokenizer), type(processor), *nn.modules.module._global_forward_hooks.values()]
    code += nn.modules.module._global_forward_pre_hooks.values()
    for _, module, state in _layers(model):
        tensors = [*state["_parameters"].values(), *state["_buffers"].values()]
        if not all(tensor is None or _is_readable(tensor) for tensor in tensors):
            return True
        code += [type(module), type(module).forward]
        code += [*state["_forward_hooks"].values(), *state["_forward_pre_hooks"].values()]
        code += [value for key, value in state.items() if callable(value) and key not in IDLE_KEYS]
        if implementation := getattr(state.get("config"), "_attn_implementation", None):
            code.append(_attention_function(implementation))
    return not (tokenizer.is_fast and all(map(_is_known, code)))


def _layers(module: nn.Module, name: str = "") -> Iterator[tuple[str, nn.Module, dict[str, Any]]]:
    state = scoring_state(module)
    yield name, module, state
    for key, child in state["_modules"].items():
        if child is not None:
            yield from _layers(unwrapped(child), f"{name}.{key}")


def _attention_function(implementation: str) -> Any:
    from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

    return ALL_ATTENTION_FUNCTIONS.get(implementation, nn.Module)  # Eager attention is the model's own code.


def _is_known(code: Any) -> bool:
    """A function is judged by where it was written, since `functools.wraps` copies its `__module__`."""
    if isinstance(code, partial):
        return _is_known(code.func)
    function = getattr(code, "__func__", code)
    home = getattr(function, "__globals__", {}).get("__name__") or getattr(function, "__module__", None)
    inner = getattr(function, "__wrapped__", None)
    return str(home).partition(".")[0] in KNOWN_CODE and (inner is None or _is_known(inner))


def _is_readable(tensor: Tensor) -> bool:
    """Quantized weights keep a part of their value outside their own bytes."""
    return (
        type(tensor) in (Tensor, nn.Parameter) and tensor.layout == torch.strided and not tensor.is_quantized
    )


def _plain(value: Any, hashes: dict[int, str]) -> Any:
    """`value` as JSON. `hashes` remembers tensors and configs, so that shared ones are read once."""
    if isinstance(value, Tensor):
        if id(value) not in hashes:
            hashes[id(value)] = _hash_tensor(value) if _is_readable(value) else type(value).__name__
        return hashes[id(value)]
    if isinstance(value, Mapping):
        return [
            [str(key), _plain(value[key], hashes)] for key in sorted(value, key=str) if key not in IDLE_KEYS
        ]
    if isinstance(value, list | tuple):
        return [_plain(part, hashes) for part in value]
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PreTrainedConfig) or (is_dataclass(value) and not isinstance(value, type)):
        if id(value) not in hashes:
            hashes[id(value)] = hash_json(_plain(getattr(value, "__dict__", {}), hashes))
        return hashes[id(value)]
    return getattr(value, "__qualname__", type(value).__qualname__)


def _hash_tensor(tensor: Tensor) -> str:
    digest = xxhash.xxh3_128(f"{tensor.dtype} {tuple(tensor.shape)}".encode())
    for chunk in tensor.detach().contiguous().view(-1).split(CHUNK) if tensor.numel() else ():
        digest.update(chunk.cpu().view(torch.uint8).numpy().data)
    return digest.hexdigest()
