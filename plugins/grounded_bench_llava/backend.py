"""The backend as the core sees it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field

from grounded_bench_hf.backend import LIBRARIES, PICTURE_LIBRARIES, HFBackend
from grounded_bench_hf.options import Options

if TYPE_CHECKING:
    from grounded_bench_hf.engine import Engine


class VisionOptions(Options):
    pretrained: str = "HuggingFaceTB/SmolVLM-256M-Instruct"
    built_on: str | None = Field(default=None, exclude=True)
    processor: dict[str, Any] = Field(default_factory=dict)
    """Every other key of `--model_args`. They are checked against the model's own processor."""


class LlavaBackend(HFBackend):
    sees = True
    libraries = (*LIBRARIES, *PICTURE_LIBRARIES)

    def _parse(self, args: Mapping[str, Any]) -> Options:
        own = {key: value for key, value in args.items() if key in (*Options.model_fields, "built_on")}
        processor = {key: _typed(value) for key, value in args.items() if key not in own}
        return VisionOptions.parse_from({**own, "processor": processor}, "--model_args")

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        processor: dict[str, Any] = arguments.pop("processor", {})
        return arguments | processor

    def built_on(self) -> list[str]:
        """What the user says, or else the `base_model` of the model card."""
        if given := cast(VisionOptions, self._options).built_on:
            return [given]
        return self._checkpoint.base_models()

    def _engine_class(self) -> type[Engine]:
        from grounded_bench_llava.engine import VisionEngine

        return VisionEngine


def _typed(value: Any) -> Any:
    """`False`, `512` or `{"longest_edge": 512}` from the command line as the value that it spells."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    return value
