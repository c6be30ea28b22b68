"""The backend as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from grounded_bench_llava.options import VisionOptions
from grounded_bench_local import PICTURE_LIBRARIES, LocalBackend

if TYPE_CHECKING:
    from grounded_bench_local import Engine


class LlavaBackend(LocalBackend):
    sees = sees_several = True
    default_model = "HuggingFaceTB/SmolVLM-256M-Instruct"
    libraries = PICTURE_LIBRARIES
    options: VisionOptions

    def parse_options(self, args: Mapping[str, Any]) -> VisionOptions:
        return VisionOptions.from_args(args)

    def load_engine(self) -> Engine:
        from grounded_bench_llava.engine import VisionEngine

        return VisionEngine(self.model_loader())

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        processor: dict[str, Any] = arguments.pop("processor", {})
        return arguments | processor

    def built_on(self) -> list[str]:
        """An adapter's base, and then what the user says, or else the `base_model` of the model card."""
        named = [self.options.built_on] if self.options.built_on else self.checkpoint.base_models()
        return list(dict.fromkeys([*super().built_on(), *named]))
