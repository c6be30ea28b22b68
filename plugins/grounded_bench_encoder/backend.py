"""The backend as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from grounded_bench import Backend, BenchError, OpenCloze
from grounded_bench.requests import FirstTokens, Infill, Passage, Request, by_picture
from grounded_bench.utils import hash_file, hash_files
from grounded_bench_encoder.options import FUSION_KEYS, EncoderOptions
from grounded_bench_local import PICTURE_LIBRARIES, Checkpoint, LocalBackend, find_checkpoint

if TYPE_CHECKING:
    from grounded_bench_local import Engine


class EncoderBackend(LocalBackend):
    sees = True
    serves = (*Backend.serves, FirstTokens, Infill, OpenCloze, Passage)
    default_model = "google/siglip-base-patch16-224"
    option_keys = (
        *("pretrained", "revision", "dtype", "attn_implementation", "pll", "max_batch_tokens"),
        *FUSION_KEYS,
    )
    float32_by_default = True
    libraries = PICTURE_LIBRARIES
    options: EncoderOptions

    def parse_options(self, args: Mapping[str, Any]) -> EncoderOptions:
        return EncoderOptions.parse_from(args, "--model_args")

    def load_engine(self) -> Engine:
        from grounded_bench_encoder.engine import EncoderEngine
        from grounded_bench_encoder.fusion import FUSED_TYPES
        from grounded_bench_encoder.fusion_engine import FusionEngine

        loader = self.model_loader()
        if loader.load("AutoConfig").model_type in FUSED_TYPES:
            return FusionEngine(loader, self._tokenizer)
        if given := [key for key in FUSION_KEYS if key in self.settings.args]:
            raise BenchError(f"--model_args: {given[0]} is only for VisualBERT, LXMERT and ViLT.")
        return EncoderEngine(loader)

    def identity(self) -> dict[str, Any]:
        """An option that names files is known by their content, and not by their place."""
        identity = super().identity()
        return identity | {"options": identity["options"] | self._contents}

    def for_task(self, requests: Sequence[Request]) -> Backend:
        """A picture without its regions stops the run before anything is scored."""
        pictures = list(filter(None, by_picture(requests))) if self.options.regions else []
        if missing := [picture for picture in pictures if not self.options.region_file(picture).is_file()]:
            raise BenchError(
                f"{len(missing)} of {len(pictures)} pictures have no region features. Those of "
                f"{missing[0].origin} belong in {self.options.region_file(missing[0])}, "
                "which is named by the SHA-256 of the picture's file."
            )
        return self

    @cached_property
    def _tokenizer(self) -> Checkpoint | None:
        name = self.options.tokenizer
        return find_checkpoint(name, None, self.settings.cache_dir) if name else None

    @cached_property
    def _contents(self) -> dict[str, str]:
        hashes = {key: hash_file(file) for key, file in self.options.filler_files().items()}
        if self.options.regions:
            hashes["regions"] = hash_files(self.options.region_files(), self.settings.cache_dir)
        borrowed = {"tokenizer": self._tokenizer.fingerprint} if self._tokenizer else {}
        return {key: f"sha256:{digest}" for key, digest in hashes.items()} | borrowed
