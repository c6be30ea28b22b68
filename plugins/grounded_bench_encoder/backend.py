"""The backend as the core sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import Backend, OpenCloze
from grounded_bench_local import PICTURE_LIBRARIES, LocalBackend

if TYPE_CHECKING:
    from grounded_bench_local import Engine


class EncoderBackend(LocalBackend):
    sees = True
    serves = (*Backend.serves, OpenCloze)
    default_model = "google/siglip-base-patch16-224"
    option_keys = ("pretrained", "revision", "dtype", "attn_implementation", "pll", "max_batch_tokens")
    float32_by_default = True
    libraries = PICTURE_LIBRARIES

    def load_engine(self) -> Engine:
        from grounded_bench_encoder.engine import EncoderEngine

        return EncoderEngine(self.model_loader())
