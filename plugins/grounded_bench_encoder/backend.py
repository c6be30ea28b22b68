"""The backend as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend
from grounded_bench_hf.backend import LIBRARIES, PICTURE_LIBRARIES, HFBackend
from grounded_bench_hf.options import Options, only

if TYPE_CHECKING:
    from grounded_bench_hf.engine import Engine

DEFAULT = "google/siglip-base-patch16-224"
KEYS = ("pretrained", "revision", "dtype", "attn_implementation", "pll", "max_batch_tokens")


class EncoderBackend(HFBackend):
    sees = True
    serves = Backend.serves
    libraries = (*LIBRARIES, *PICTURE_LIBRARIES)

    def _parse(self, args: Mapping[str, Any]) -> Options:
        return super()._parse({"pretrained": DEFAULT, **only(KEYS, args)})

    def _engine_class(self) -> type[Engine]:
        from grounded_bench_encoder.engine import EncoderEngine

        return EncoderEngine
