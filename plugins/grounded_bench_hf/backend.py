"""The backend as the core sees it. torch and transformers load only when a response is not cached."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.requests import Choice, Cloze, Generate, Infill, Request, Response, Sentence, Similarity
from grounded_bench_hf.checkpoint import Checkpoint, find_checkpoint
from grounded_bench_hf.options import Options

if TYPE_CHECKING:
    from grounded_bench_hf.engine import Engine

SCORING_VERSION = 1
"""Raise it with any change to the tokens that a request is scored on, so that cached scores miss."""


class HFBackend(Backend):
    serves: tuple[type, ...] = (Choice, Cloze, Generate, Infill, Sentence, Similarity)
    libraries: tuple[str, ...] = ("tokenizers", "torch", "transformers")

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
            "libraries": {name: version(name) for name in self.libraries},
        }

    def arguments(self) -> dict[str, Any]:
        pinned = {"revision": self._checkpoint.commit} if self._checkpoint.commit else {}
        for_speed = {"device_map", "max_batch_tokens", "prefix_tree"}
        options = self._options.model_dump(exclude_defaults=True, exclude=for_speed)
        return {"pretrained": self.name, **options, **pinned}

    def refusal(self, request: Request) -> str | None:
        return self.engine.refusal(request)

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
