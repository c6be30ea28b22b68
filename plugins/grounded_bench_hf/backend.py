"""The backend as the core sees it. torch and transformers load only when a response is not cached."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend, BackendSettings
from grounded_bench.requests import Choice, Cloze, Generate, Infill, Request, Response, Sentence, Similarity
from grounded_bench.utils import remembered
from grounded_bench_hf.checkpoint import Checkpoint, find_checkpoint
from grounded_bench_hf.options import Options
from grounded_bench_hf.requests import TunedInfill
from grounded_bench_hf.vocabulary import unwritable

if TYPE_CHECKING:
    from grounded_bench_hf.engine import Engine

SCORING_VERSION = 2
"""Raise it with any change to the tokens that a request is scored on, so that cached scores miss."""
LIBRARIES = (
    *("tokenizers", "torch", "transformers", "sentencepiece", "mistral-common", "peft"),
    *("bitsandbytes", "compressed-tensors", "gptqmodel", "torchao"),
    *("causal-conv1d", "flash-attn", "flash-linear-attention", "kernels", "mamba-ssm"),
)
"""Those that can change a score. transformers uses most of them wherever they are installed."""
PICTURE_LIBRARIES = ("pillow", "timm", "torchvision")


def installed(libraries: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in libraries:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def deciding_settings(settings: BackendSettings, dtype: str) -> dict[str, Any]:
    """The part of an identity that the device and the batch size make.

    They move a float32 score by less than 1e-3, but a batch size of 1 asks for scores off every fast path.
    """
    given = {"device": settings.device, "batch_size": settings.batch_size}
    if dtype == "float32":
        return {"batch_size": 1} if settings.batch_size == 1 else {}
    return {key: value for key, value in given.items() if value is not None}


class HFBackend(Backend):
    serves: tuple[type[Request], ...] = (Choice, Cloze, Generate, Infill, Sentence, Similarity, TunedInfill)
    libraries: tuple[str, ...] = LIBRARIES

    def __init__(self, settings: BackendSettings) -> None:
        self._settings = settings
        self._options = self._parse(settings.args)
        self.name = self._options.pretrained

    def _parse(self, args: Mapping[str, Any]) -> Options:
        return Options.parse_from(args, "--model_args")

    def _engine_class(self) -> type[Engine]:
        from grounded_bench_hf.engine import Engine

        return Engine

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return find_checkpoint(self._options.pretrained, self._options.revision, self._settings.cache_dir)

    @cached_property
    def _dtype(self) -> str:
        return self._checkpoint.saved_dtype if self._options.dtype == "auto" else self._options.dtype

    @cached_property
    def engine(self) -> Engine:
        options = self._options.model_copy(update={"dtype": self._dtype})
        return self._engine_class()(self._checkpoint, options, self._settings)

    def identity(self) -> dict[str, Any]:
        return {
            "pretrained": self.name,
            "revision": self._checkpoint.fingerprint,
            "dtype": self._dtype,
            "options": self._options.model_dump(
                exclude={"pretrained", "revision", "dtype"}, exclude_defaults=True
            ),
            "scoring_version": SCORING_VERSION,
            "libraries": installed(self.libraries),
            **deciding_settings(self._settings, self._dtype),
        }

    def arguments(self) -> dict[str, Any]:
        pinned = {"revision": self._checkpoint.commit} if self._checkpoint.commit else {}
        for_speed = {"device_map", "max_batch_tokens", "prefix_tree"}
        options = self._options.model_dump(exclude_defaults=True, exclude=for_speed)
        return {"pretrained": self.name, **options, **pinned}

    def refusal(self, request: Request) -> str | None:
        return self.engine.refusal(request)

    def unwritable(self, texts: Sequence[str]) -> Sequence[str]:
        """The verdict is kept, so that a wholly cached run still loads no tokenizer."""

        def find() -> str:
            return json.dumps(unwritable(self.engine.family.tokenizer, texts))

        key = ["unwritable", self.identity(), texts]
        found: list[str] = json.loads(remembered(key, find, self._settings.cache_dir))
        return found

    def needs_questions(self, request: Request) -> bool:
        return self._options.method == "generate"

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        if not self._settings.distributed:
            return self._respond_here(requests)
        from grounded_bench_hf.distributed import lead

        return lead(requests, self._respond_here, self.identity)

    def _respond_here(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        return self.engine.respond(requests)

    def assist(self) -> None:
        from grounded_bench_hf.distributed import assist

        assist(self._respond_here, self.identity)

    def close(self, failed: bool) -> None:
        if self._settings.distributed:
            from grounded_bench_hf.distributed import dismiss

            dismiss(failed)
