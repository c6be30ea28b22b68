"""The `lm-eval` backend: our tasks on lm-evaluation-harness's model classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.backend import Backend, BackendFactory, BackendSettings


def create(settings: BackendSettings) -> Backend:
    """Any of lm-eval's model classes: vllm, sglang, hf and the rest."""
    from grounded_bench_lm_eval.backend import LmEvalBackend

    return LmEvalBackend(settings)


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("lm-eval", create)
