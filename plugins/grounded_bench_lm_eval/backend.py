"""The backend as the core sees it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.errors import BenchError
from grounded_bench.hashing import hash_file
from grounded_bench.requests import Request, Response
from grounded_bench_hf.backend import SCORING_VERSION
from grounded_bench_hf.checkpoint import Checkpoint, find_checkpoint, hash_folder
from grounded_bench_hf.options import Options

if TYPE_CHECKING:
    from grounded_bench_lm_eval.bridge import Bridge

OURS = ("apply_chat_template", "start_token")
SHARED = ("pretrained", "revision", "trust_remote_code")
HF_CLASSES = ("hf", "hf-auto", "huggingface")
SECRET = re.compile(r"key|secret|password|header|(^|auth_|access_|api_|hf_)token$")


class LmEvalBackend(Backend):
    def __init__(self, settings: BackendSettings) -> None:
        if not find_spec("lm_eval"):
            raise BenchError("--model lm-eval needs lm-eval. Install it with: pip install 'lm-eval>=0.4.13'")
        if settings.distributed:
            raise BenchError(
                "Run --model lm-eval without a launcher: its classes spread over GPUs by themselves."
            )
        self._settings, given = settings, dict(settings.args)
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
        return find_checkpoint(self._options.pretrained, self._options.revision, self._settings.cache_dir)

    @cached_property
    def _bridge(self) -> Bridge:
        from grounded_bench_lm_eval.bridge import Bridge

        return Bridge(self._class, self._args, self._options, self._checkpoint, self._settings)

    def _public(self) -> dict[str, str]:
        return {
            key: re.sub(r"(?<=://)[^/]*@|\?.*", "", str(value))
            for key, value in self._args.items()
            if not SECRET.search(key)
        }

    def arguments(self) -> dict[str, Any]:
        ours = self._options.model_dump(include=set(OURS), exclude_defaults=True)
        pinned = {"revision": self._checkpoint.commit} if self._checkpoint and self._checkpoint.commit else {}
        return {"class": self._class, **self._public(), **ours, **pinned}

    def identity(self) -> dict[str, Any]:
        public = self._public()
        return {
            "class": self._class,
            "args": public,
            "revision": self._checkpoint and self._checkpoint.fingerprint,
            "files": {
                key: self._hash(Path(public[key]))
                for key in ("peft", "delta", "lora_local_path", "tokenizer")
                if key in public
            },
            "options": self._options.model_dump(include=set(OURS), exclude_defaults=True),
            "scoring_version": SCORING_VERSION,
            "libraries": {name: version(name) for name in ("lm_eval", "tokenizers", "torch", "transformers")},
        }

    def _hash(self, path: Path) -> str | None:
        """An adapter that is saved again in the same place must miss the cache too."""
        if path.is_dir():
            return hash_folder(path, self._settings.cache_dir)
        return hash_file(path) if path.is_file() else None

    def refusal(self, request: Request) -> str | None:
        return self._bridge.refusal(request)

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        return self._bridge.respond(requests)
