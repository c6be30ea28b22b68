"""The backends as the core sees them. torch and transformers load only when a response is not cached."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend, BackendSettings, BenchError, unknown
from grounded_bench.requests import (
    Choice,
    Cloze,
    Generate,
    Infill,
    OpenCloze,
    Passage,
    Request,
    Response,
    Sentence,
    Similarity,
)
from grounded_bench.utils import remembered
from grounded_bench_local.checkpoint import Checkpoint, find_checkpoint
from grounded_bench_local.identity import scoring_identity
from grounded_bench_local.options import Options
from grounded_bench_local.process_state import ProcessState
from grounded_bench_local.requests import TunedInfill

if TYPE_CHECKING:
    from grounded_bench_local.engine import Engine
    from grounded_bench_local.loading import ModelLoader


class EngineBackend(Backend):
    """Loads an `Engine` on first use, shares its work under a launcher, and frees it at the end."""

    def __init__(self, settings: BackendSettings) -> None:
        self.settings = settings
        self._state_before = ProcessState()

    @abstractmethod
    def load_engine(self) -> Engine:
        """Import the engine's module here, since it imports torch."""

    @cached_property
    def engine(self) -> Engine:
        return self.load_engine()

    def refusal(self, request: Request) -> str | None:
        return self.engine.refusal(request)

    def unwritable(self, texts: Sequence[str]) -> Sequence[str]:
        """The verdict is kept, so that a wholly cached run still loads no tokenizer."""

        def find() -> str:
            return json.dumps(self.engine.unwritable(texts))

        key = ["unwritable", self.identity(), texts]
        found: list[str] = json.loads(remembered(key, find, self.settings.cache_dir))
        return found

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        if not self.settings.distributed:
            return self._respond_here(requests)
        from grounded_bench_local.distributed import lead

        return lead(requests, self._respond_here, self.identity)

    def _respond_here(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        return self.engine.respond(requests)

    def assist(self) -> None:
        from grounded_bench_local.distributed import assist

        failed = True
        try:
            assist(self._respond_here, self.identity)
            failed = False
        finally:
            self._release(failed)

    def close(self, failed: bool) -> None:
        try:
            if self.settings.distributed:
                from grounded_bench_local.distributed import dismiss

                dismiss(failed)
        finally:
            self._release(failed)

    def _release(self, failed: bool) -> None:
        if engine := vars(self).pop("engine", None):
            engine.close(failed)
        self._state_before.restore()


class LocalBackend(EngineBackend):
    """An `EngineBackend` for a transformers checkpoint, with its options and its cache identity."""

    serves: tuple[type[Request], ...] = (
        Choice,
        Cloze,
        Generate,
        Infill,
        OpenCloze,
        Passage,
        Sentence,
        Similarity,
        TunedInfill,
    )
    """By default, all that `LanguageModelEngine` answers."""
    default_model: str = Options.model_fields["pretrained"].default
    option_keys: tuple[str, ...] | None = None
    """For a backend that takes only some of the `Options`."""
    libraries: tuple[str, ...] = ()
    """Those that can change a score, besides transformers and what it uses for text."""

    def __init__(self, settings: BackendSettings) -> None:
        super().__init__(settings)
        if self.option_keys and (extra := settings.args.keys() - self.option_keys):
            raise BenchError(f"--model_args: {unknown('key', min(extra), self.option_keys)}")
        self.options = self.parse_options({"pretrained": self.default_model, **settings.args})
        self.name = self.options.pretrained

    def parse_options(self, args: Mapping[str, Any]) -> Options:
        """A subclass of `Options` adds keys. Those that differ from their defaults join the identity."""
        return Options.parse_from(args, "--model_args")

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.options.pretrained, self.options.revision, self.settings.cache_dir)

    @cached_property
    def _dtype(self) -> str:
        return self.checkpoint.saved_dtype if self.options.dtype == "auto" else self.options.dtype

    def model_loader(self) -> ModelLoader:
        """What an engine loads the checkpoint with. It imports torch."""
        from grounded_bench_local.loading import ModelLoader

        options = self.options.model_copy(update={"dtype": self._dtype})
        return ModelLoader(self.checkpoint, options, self.settings)

    def identity(self) -> dict[str, Any]:
        return {
            "pretrained": self.name,
            "revision": self.checkpoint.fingerprint,
            "dtype": self._dtype,
            "options": self.options.model_dump(
                exclude={"pretrained", "revision", "dtype"}, exclude_defaults=True
            ),
            **scoring_identity(self.settings, self._dtype, self.libraries),
        }

    def arguments(self) -> dict[str, Any]:
        pinned = {"revision": self.checkpoint.commit} if self.checkpoint.commit else {}
        for_speed = {"device_map", "max_batch_tokens", "prefix_tree"}
        options = self.options.model_dump(exclude_defaults=True, exclude=for_speed)
        return {"pretrained": self.name, **options, **pinned}

    def needs_questions(self, request: Request) -> bool:
        return self.options.method == "generate"
