"""The `hf` backend: local text models, through transformers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Causal, masked and encoder-decoder models from the Hugging Face Hub or a folder."""
    from grounded_bench_hf.backend import HFBackend

    return HFBackend(settings)


def takes(model: object, tokenizer: object) -> bool:
    """A transformers language model, with its tokenizer, bare or inside PEFT, DDP or torch.compile."""
    from grounded_bench_local import is_transformers_model, takes_pictures

    return is_transformers_model(model) and not takes_pictures(model, tokenizer)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("hf", create)


@hookimpl
def register_model_objects(register: Callable[[str, Callable[[object, object], bool]], None]) -> None:
    register("hf", takes)
