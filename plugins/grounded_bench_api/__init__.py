"""The `api` backend: OpenAI, and servers that speak its protocol."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """OpenAI and compatible servers: vLLM, llama.cpp, Ollama, transformers serve."""
    from grounded_bench_api.backend import ApiBackend

    return ApiBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("api", create)
