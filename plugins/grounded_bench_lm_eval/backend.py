"""The backend as the core sees it."""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from grounded_bench import BackendSettings, BenchError
from grounded_bench.redaction import public_options
from grounded_bench_lm_eval.artifacts import Artifact, find_artifacts
from grounded_bench_lm_eval.classes import HF_CLASSES
from grounded_bench_local import (
    Checkpoint,
    EngineBackend,
    Options,
    find_checkpoint,
    scoring_identity,
    uses_adapter,
)

if TYPE_CHECKING:
    from grounded_bench_lm_eval.engine import LmEvalEngine

OURS = ("apply_chat_template", "start_token")
SHARED = ("pretrained", "revision", "trust_remote_code")


class LmEvalBackend(EngineBackend):
    def __init__(self, settings: BackendSettings) -> None:
        if not find_spec("lm_eval"):
            raise BenchError("--model lm-eval needs lm-eval. Install it with: pip install 'lm-eval>=0.4.13'")
        if settings.distributed:
            raise BenchError(
                "Run --model lm-eval without a launcher: its classes spread over GPUs by themselves."
            )
        super().__init__(settings)
        given = dict(settings.args)
        self._class = str(given.pop("class", "hf"))
        if self._class in HF_CLASSES:
            given = {
                "pretrained": Options().pretrained,
                "dtype": "float32",
                "softmax_dtype": "float32",
                **given,
            }
        if "subfolder" in given:
            raise BenchError("--model_args: in place of subfolder, give the whole path as pretrained.")
        self._options = Options.parse_from(
            {k: given[k] for k in (*OURS, *SHARED) if k in given}, "--model_args"
        )
        self._args = {key: value for key, value in given.items() if key not in OURS}
        self.name = str(given.get("pretrained") or given.get("model") or self._class)

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        if "pretrained" not in self._args:
            return None
        return find_checkpoint(self._options.pretrained, self._options.revision, self.settings.cache_dir)

    @cached_property
    def _artifacts(self) -> dict[str, Artifact]:
        return find_artifacts(self._args, self.settings.cache_dir)

    def load_engine(self) -> LmEvalEngine:
        from grounded_bench_lm_eval.engine import LmEvalEngine

        args = self._args | {key: artifact.path for key, artifact in self._artifacts.items()}
        return LmEvalEngine(self._class, args, self._options, self._checkpoint, self.settings)

    def arguments(self) -> dict[str, Any]:
        ours = self._options.model_dump(include=set(OURS), exclude_defaults=True)
        pinned = {"revision": self._checkpoint.commit} if self._checkpoint and self._checkpoint.commit else {}
        return {"class": self._class, **public_options(self._args), **ours, **pinned}

    def identity(self) -> dict[str, Any]:
        adapted = "peft" in self._artifacts or bool(self._checkpoint and uses_adapter(self._checkpoint))
        libraries = ["lm_eval", "sglang", "vllm", *["peft"] * adapted]
        return {
            "class": self._class,
            "args": public_options(self._args),
            "revision": self._checkpoint and self._checkpoint.fingerprint,
            "files": {key: artifact.fingerprint for key, artifact in self._artifacts.items()},
            "options": self._options.model_dump(include=set(OURS), exclude_defaults=True),
            **scoring_identity(self.settings, str(self._args.get("dtype")), libraries),
        }
