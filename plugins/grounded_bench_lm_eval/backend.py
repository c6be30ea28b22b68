"""The backend as the core sees it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend, BackendSettings, BenchError
from grounded_bench.requests import Request, Response
from grounded_bench_hf.backend import LIBRARIES, SCORING_VERSION, deciding_settings, installed
from grounded_bench_hf.checkpoint import Checkpoint, find_checkpoint
from grounded_bench_hf.options import Options
from grounded_bench_lm_eval.companions import Companion, find_companions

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
    def _companions(self) -> dict[str, Companion]:
        return find_companions(self._args, self._settings.cache_dir)

    @cached_property
    def _bridge(self) -> Bridge:
        from grounded_bench_lm_eval.bridge import Bridge

        args = self._args | {key: each.path for key, each in self._companions.items()}
        return Bridge(self._class, args, self._options, self._checkpoint, self._settings)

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
        return {
            "class": self._class,
            "args": self._public(),
            "revision": self._checkpoint and self._checkpoint.fingerprint,
            "files": {key: each.fingerprint for key, each in self._companions.items()},
            "options": self._options.model_dump(include=set(OURS), exclude_defaults=True),
            "scoring_version": SCORING_VERSION,
            "libraries": installed(("lm_eval", *LIBRARIES, "sglang", "vllm")),
            **deciding_settings(self._settings, str(self._args.get("dtype"))),
        }

    def refusal(self, request: Request) -> str | None:
        return self._bridge.refusal(request)

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        return self._bridge.respond(requests)
