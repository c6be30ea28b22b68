"""The `embedding` backend: sentence embedding models, through sentence-transformers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Sentence embedding models, for the similarity tasks."""
    from grounded_bench_embedding.backend import EmbeddingBackend

    return EmbeddingBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("embedding", create)
