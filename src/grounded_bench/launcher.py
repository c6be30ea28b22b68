"""This process's place among those that `torchrun` or `accelerate launch` started."""

import os


def processes() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1


def leads() -> bool:
    """The first process alone reads data, keeps the cache, prints and writes."""
    return processes() == 1 or os.environ["RANK"] == "0"


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0)) if processes() > 1 else 0
