"""The backends as the core sees them. torch and transformers load only when a response is not cached."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend, BackendSettings, BenchError, HiddenStates, unknown
from grounded_bench.requests import (
    Choice,
    Cloze,
    FirstTokens,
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
from grounded_bench_local.adapters import find_with_adapter, is_adapter_folder, uses_adapter
from grounded_bench_local.checkpoint import Checkpoint, find_checkpoint, labelled
from grounded_bench_local.dtypes import SIXTEEN_BITS, default_dtype
from grounded_bench_local.heads import LabelWords
from grounded_bench_local.identity import scoring_identity
from grounded_bench_local.options import Options
from grounded_bench_local.requests import AttentionKnockout, TunedInfill

if TYPE_CHECKING:
    from grounded_bench_local.engine import Engine
    from grounded_bench_local.loading import ModelLoader
    from grounded_bench_local.objects import ModelObject

UNTRAINED = " (random weights)"
SOURCE_KEYS = ("pretrained", "revision", "peft", "peft_revision")
"""The options that say where the weights are. What they turn out to name is recorded in their place."""


class EngineBackend(Backend):
    """Loads an `Engine` on first use, shares its work under a launcher, and frees it at the end."""

    def __init__(self, settings: BackendSettings) -> None:
        self.settings = settings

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


class LocalBackend(EngineBackend):
    """An `EngineBackend` for a transformers checkpoint, with its options and its cache identity."""

    serves: tuple[type[Request], ...] = (
        AttentionKnockout,
        Choice,
        Cloze,
        FirstTokens,
        Generate,
        HiddenStates,
        Infill,
        LabelWords,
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
    float32_by_default = False
    """Whether it is the default on a GPU too, for scores that no float32 head keeps from tying."""

    def __init__(self, settings: BackendSettings) -> None:
        super().__init__(settings)
        if self.option_keys and (extra := settings.args.keys() - self.option_keys):
            raise BenchError(f"--model_args: {unknown('key', min(extra), self.option_keys)}")
        self.options = self.parse_options({"pretrained": self.default_model, **settings.args})
        self.name = self.options.pretrained
        self._object: ModelObject | None = None
        if self.options.random_weights:
            if settings.model is not None or self.options.device_map or self.checkpoint.adapter:
                raise BenchError("random_weights goes with no adapter, device_map or model in memory.")
            self.name += UNTRAINED
        elif settings.model is not None:
            from grounded_bench_local import objects

            self._object = objects.ModelObject(settings, self.sees)
            self.name = self._object.checkpoint.source
        elif self.options.peft or is_adapter_folder(self.name):
            _ = self.checkpoint  # Which completes the name.

    def parse_options(self, args: Mapping[str, Any]) -> Options:
        """A subclass of `Options` adds keys. Those that differ from their defaults join the identity."""
        return Options.parse_from(args, "--model_args")

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """Finding an adapter puts it, and its content, into `name`."""
        if self._object:
            return self._object.checkpoint
        if self.option_keys and "peft" not in self.option_keys:
            return find_checkpoint(self.options.pretrained, self.options.revision, self.settings.cache_dir)
        found = find_with_adapter(self.options, "pretrained" in self.settings.args, self.settings.cache_dir)
        if adapter := found.adapter:
            self.name = f"{adapter.base}+{labelled(adapter.name, adapter.fingerprint)}"
        return found

    @cached_property
    def _dtype(self) -> str:
        if self._object or self.options.dtype == "auto":
            return self.checkpoint.saved_dtype
        if self.float32_by_default:
            return self.options.dtype or "float32"
        return self.options.dtype or default_dtype(self.checkpoint, self.settings, self.options)

    def model_loader(self) -> ModelLoader:
        """What an engine loads the checkpoint with. It imports torch."""
        from grounded_bench_local.adapter_loading import AdapterLoader
        from grounded_bench_local.loading import ModelLoader
        from grounded_bench_local.objects import ObjectLoader
        from grounded_bench_local.random_weights import RandomLoader

        options = self.options.model_copy(update={"dtype": self._dtype})
        if self._object:
            return ObjectLoader(self._object, options, self.settings)
        if adapter := self.checkpoint.adapter:
            return AdapterLoader(self.checkpoint, adapter, options, self.settings)
        return (RandomLoader if options.random_weights else ModelLoader)(
            self.checkpoint, options, self.settings
        )

    def identity(self) -> dict[str, Any]:
        adapter = self.checkpoint.adapter
        adapted = self._object.has_adapter if self._object else uses_adapter(self.checkpoint)
        return {
            "pretrained": adapter.base if adapter else self.name.removesuffix(UNTRAINED),
            "revision": self.checkpoint.fingerprint,
            **({"adapter": adapter.fingerprint} if adapter else {}),
            "dtype": self._dtype,
            **({"head": "float32"} if self._dtype in SIXTEEN_BITS else {}),
            "options": self.options.model_dump(exclude={*SOURCE_KEYS, "dtype"}, exclude_defaults=True),
            **scoring_identity(self.settings, self._dtype, [*self.libraries, *["peft"] * adapted]),
        }

    def arguments(self) -> dict[str, Any]:
        """For a model in memory, `pretrained` is its name, under which nothing can be loaded."""
        adapter, for_speed = self.checkpoint.adapter, {"device_map", "max_batch_tokens", "prefix_tree"}
        options = self.options.model_dump(exclude_defaults=True, exclude={*SOURCE_KEYS, *for_speed})
        chosen = not (self._object or self.options.dtype or self._dtype == "float32")
        pinned = {
            "dtype": chosen and self._dtype,  # So that the command does the same on another device.
            "revision": self.checkpoint.commit,
            "peft": adapter and adapter.name,
            "peft_revision": adapter and adapter.commit,
        }
        return {
            "pretrained": adapter.base if adapter else self.name.removesuffix(UNTRAINED),
            **options,
            **{key: value for key, value in pinned.items() if value},
        }

    def built_on(self) -> list[str]:
        """The model that an adapter is put on."""
        if self._object:
            return self._object.built_on
        return [self.checkpoint.adapter.base] if self.checkpoint.adapter else []

    def needs_questions(self, request: Request) -> bool:
        return self.options.method == "generate"

    def _release(self, failed: bool) -> None:
        try:
            if self._object and "engine" in vars(self):
                self.engine.disown(self._object.model)
            super()._release(failed)
        finally:
            if self._object:
                self._object.loan.end()
