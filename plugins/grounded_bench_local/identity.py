"""What, besides the checkpoint and the options, can change a local model's scores."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from grounded_bench import BackendSettings

SCORING_VERSION = 2
"""Raise it with any change to the tokens that a request is scored on, so that cached scores miss."""
LIBRARIES = (
    *("tokenizers", "torch", "transformers", "sentencepiece", "mistral-common"),
    *("bitsandbytes", "compressed-tensors", "gptqmodel", "torchao"),
    *("causal-conv1d", "flash-attn", "flash-linear-attention", "kernels", "mamba-ssm"),
)
"""Those that can change a score. transformers uses most of them wherever they are installed."""
PICTURE_LIBRARIES = ("pillow", "timm", "torchvision")


def scoring_identity(settings: BackendSettings, dtype: str, libraries: Iterable[str] = ()) -> dict[str, Any]:
    """The part of an identity that all local backends share. `libraries` adds to `LIBRARIES`."""
    return {
        "scoring_version": SCORING_VERSION,
        "libraries": _installed((*LIBRARIES, *libraries)),
        **_deciding_settings(settings, dtype),
    }


def _installed(libraries: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in libraries:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def _deciding_settings(settings: BackendSettings, dtype: str) -> dict[str, Any]:
    """The part of an identity that the device and the batch size make.

    They move a float32 score by less than 1e-3, but a batch size of 1 asks for each text to be scored alone.
    """
    given = {"device": settings.device, "batch_size": settings.batch_size}
    if dtype == "float32":
        return {"batch_size": 1} if settings.batch_size == 1 else {}
    return {key: value for key, value in given.items() if value is not None}
