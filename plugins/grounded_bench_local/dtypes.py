"""Choosing the type that a checkpoint is loaded in. It is part of the identity, so torch is avoided."""

import sys
from pathlib import Path

from grounded_bench import BackendSettings
from grounded_bench_local.checkpoint import Checkpoint
from grounded_bench_local.options import Options

SIXTEEN_BITS = ("bfloat16", "float16")
GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvmap", "/sys/module/nvidia")
"""On Linux: NVIDIA's, AMD's, that of WSL and that of Jetson."""


def default_dtype(checkpoint: Checkpoint, settings: BackendSettings, options: Options) -> str:
    """The checkpoint's own on a GPU, or if it is quantized. Otherwise float32."""
    if checkpoint.saved_dtype in SIXTEEN_BITS and (checkpoint.quantized or _on_gpu(settings, options)):
        return checkpoint.saved_dtype
    return "float32"


def _on_gpu(settings: BackendSettings, options: Options) -> bool:
    if settings.device:
        return not settings.device.startswith("cpu")
    if sys.platform == "linux" and not any(Path(driver).exists() for driver in GPU_DRIVERS):
        return False  # Which spares a wholly cached run the seconds that torch takes to import.
    from grounded_bench_local.loading import choose_device

    return choose_device(settings, options).type != "cpu"
