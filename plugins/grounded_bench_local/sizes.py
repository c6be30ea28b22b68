"""How large a model is, and whether a device has room for it. No weight is downloaded to find out."""

import copy
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import torch
from huggingface_hub import get_local_safetensors_metadata, get_safetensors_metadata
from transformers import PreTrainedModel
from transformers.quantizers.auto import AutoHfQuantizer

from grounded_bench import BenchError
from grounded_bench_local.checkpoint import Checkpoint
from grounded_bench_local.options import Options

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def unquantized_parameters(build: Callable[[Any], Any], config: Any) -> int:
    """Those of the model that `build` makes from the config. Tied weights count once."""
    with torch.device("meta"):
        return sum(weights.numel() for weights in build(copy.deepcopy(config)).parameters())


def count_parameters(model: Any) -> int:
    """A quantized tensor packs several weights into one element, or keeps scales beside them."""
    if isinstance(model, PreTrainedModel) and getattr(model.config, "quantization_config", None):
        return unquantized_parameters(type(model), model.config)
    return sum(weights.numel() for weights in model.parameters())


def weight_bytes(
    checkpoint: Checkpoint, build: Callable[[Any], Any], config: Any, dtype: str, on: Any
) -> int:
    """What the weights take once they are loaded with the device map `on`."""
    if checkpoint.quantized:
        scheme = getattr(config, "quantization_config", None) or config.get_text_config().quantization_config
        quantizer = AutoHfQuantizer.from_config(scheme, pre_quantized=True)
        quantizer.validate_environment(device_map=on)  # Without their kernels, some formats are unpacked.
        if not getattr(quantizer.quantization_config, "dequantize", False):
            return _stored_bytes(checkpoint)
    return unquantized_parameters(build, config) * int(getattr(torch, dtype).itemsize)


def _stored_bytes(checkpoint: Checkpoint) -> int:
    if checkpoint.commit:
        found = get_safetensors_metadata(checkpoint.source, revision=checkpoint.commit)
    else:
        found = get_local_safetensors_metadata(checkpoint.source)
    spans = (
        tensor.data_offsets for file in found.files_metadata.values() for tensor in file.tensors.values()
    )
    return sum(end - start for start, end in spans)


def room_on(device: torch.device) -> int:
    """A GPU's free bytes. Otherwise all of the machine's, since other programs may give way."""
    if device.type == "cuda":
        kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + kept
    total = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):  # It says "max" if there is none.
        total = min(total, int(CONTAINER_LIMIT.read_text()))
    return total


def require_room(name: str, needed: int, device: torch.device, options: Options) -> None:
    """Refuse weights that one device cannot hold. With a device map, only warn."""
    needs = f"The weights of {name} take {needed / 1e9:.1f} GB"
    if options.device_map:
        gpus = [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
        if needed > (room := sum(map(room_on, gpus or [device]))):
            logging.getLogger("grounded_bench").warning(
                f"{needs}, and there is room for {room / 1e9:.1f} GB on {'the GPUs' if gpus else device}. "
                "Loading will be slow, or will fail."
            )
    elif needed > (room := room_on(device)):
        half_fits = options.dtype == "float32" and needed <= 2 * room
        halve = " dtype=bfloat16 in --model_args halves them." * half_fits
        spread = " device_map=auto spreads them over all GPUs and the CPU." * (device.type == "cuda")
        raise BenchError(
            f"{needs}, and there is room for {room / 1e9:.1f} GB on {device}.{halve}{spread} "
            "A smaller or quantized checkpoint may fit."
        )
