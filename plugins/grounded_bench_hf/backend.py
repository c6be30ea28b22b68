"""The backend as the core sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench_local import LocalBackend

if TYPE_CHECKING:
    from grounded_bench_local import LanguageModelEngine


class HFBackend(LocalBackend):
    def load_engine(self) -> LanguageModelEngine:
        from grounded_bench_local import LanguageModelEngine

        return LanguageModelEngine(self.model_loader())
