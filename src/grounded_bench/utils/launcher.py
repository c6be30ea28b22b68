"""This process's place among those that `torchrun` or `accelerate launch` started.

A training script has the same variables, so they count only where `BackendSettings.distributed` is set.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE")


def processes() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1


def leads() -> bool:
    """The first process alone reads data, keeps the cache, prints and writes."""
    return processes() == 1 or os.environ["RANK"] == "0"


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


@contextmanager
def hidden() -> Iterator[None]:
    """For a library that would join any launcher that it finds."""
    kept = {name: os.environ.pop(name) for name in VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(kept)
