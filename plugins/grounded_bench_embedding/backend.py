"""The backend as the core sees it."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from grounded_bench import BackendSettings, BenchError, Similarity
from grounded_bench_local import LocalBackend

if TYPE_CHECKING:
    from grounded_bench_local import Engine


class EmbeddingBackend(LocalBackend):
    serves = (Similarity,)
    default_model = "sentence-transformers/all-MiniLM-L6-v2"
    option_keys = ("pretrained", "revision", "dtype", "trust_remote_code")
    float32_by_default = True
    libraries = ("sentence-transformers",)

    def __init__(self, settings: BackendSettings) -> None:
        if not find_spec("sentence_transformers"):
            raise BenchError("--model embedding needs another library: pip install sentence-transformers")
        super().__init__(settings)

    def load_engine(self) -> Engine:
        from grounded_bench_embedding.engine import EmbeddingEngine

        return EmbeddingEngine(self.model_loader())
