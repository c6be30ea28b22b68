"""The `llava` backend: local vision-language models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Vision-language models: LLaVA, SmolVLM, Qwen-VL, Gemma 3, PaliGemma and the like."""
    from grounded_bench_llava.backend import LlavaBackend

    return LlavaBackend(settings)


def takes(model: object, tokenizer: object) -> bool:
    """A transformers vision-language model, with its processor, bare or inside PEFT, DDP or torch.compile."""
    from grounded_bench_local import is_transformers_model, takes_pictures

    return is_transformers_model(model) and takes_pictures(model, tokenizer)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("llava", create)


@hookimpl
def register_model_objects(register: Callable[[str, Callable[[object, object], bool]], None]) -> None:
    register("llava", takes)
