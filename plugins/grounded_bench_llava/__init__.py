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


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("llava", create)
