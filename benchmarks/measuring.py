"""Timing in a fresh process, so that each contender has its own peak memory and no warm cache."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

COMMAND = [sys.executable, "-m", "grounded_bench"]
MODEL_LIBRARIES = [
    f"transformers.{name}"
    for name in (
        "modeling_utils",
        "generation.utils",
        "models.auto.modeling_auto",
        "models.auto.processing_auto",
    )
]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    found: Any


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def timed(work: Callable[[], Any]) -> Timing:
    """The peak is the GPU's if one was used, and else that of this process."""
    start, found = time.perf_counter(), work()
    seconds, torch = time.perf_counter() - start, sys.modules.get("torch")
    on_gpu = torch.cuda.max_memory_allocated() / 2**20 if torch and torch.cuda.is_initialized() else 0
    return Timing(seconds, on_gpu or megabytes(resource.getrusage(resource.RUSAGE_SELF)), found)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it in a process of its own, which starts with the model libraries imported."""
    multiprocessing.set_forkserver_preload(MODEL_LIBRARIES)
    return afresh(function, *arguments, start_method="forkserver")


def afresh(function: Callable[..., Any], *arguments: Any, start_method: str = "spawn") -> Any:
    """Call it in a process of its own, whose memory holds no library that it does not import."""
    with ProcessPoolExecutor(1, multiprocessing.get_context(start_method)) as pool:
        return pool.submit(function, *arguments).result()


def timed_command(command: Sequence[str], folder: Path) -> Timing:
    """A whole command, run in `folder` with its caches there. `found` is what it printed."""
    caches = {"GROUNDED_BENCH_CACHE": str(folder / "cache"), "HF_DATASETS_CACHE": str(folder / "datasets")}
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | caches, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
        return Timing(seconds, megabytes(usage), log.read())
