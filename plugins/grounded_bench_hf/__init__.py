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


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("hf", create)
