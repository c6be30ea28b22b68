"""The `encoder` backend: picture-text models that generate no text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Picture-text encoders: CLIP, SigLIP, FLAVA, VisualBERT, LXMERT and ViLT."""
    from grounded_bench_encoder.backend import EncoderBackend

    return EncoderBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("encoder", create)
