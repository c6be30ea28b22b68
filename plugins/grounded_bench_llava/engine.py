"""Answering requests picture by picture, so that only one is ever in memory."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from grounded_bench import BenchError
from grounded_bench.requests import Request, Response, by_picture
from grounded_bench_hf.engine import Engine
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.scorer import Scorer
from grounded_bench_llava.backend import VisionOptions
from grounded_bench_llava.families import PaliGemma, Sighted
from grounded_bench_llava.processors import check_options, load_processor
from grounded_bench_llava.scoring import SightedScorer
from grounded_bench_llava.viewer import Viewer


class VisionEngine(Engine):
    def load_family(self, config: Any) -> Family:
        name = self.checkpoint.source
        if config.model_type not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES and not hasattr(
            config, "auto_map"
        ):
            raise BenchError(f"{name} is no image-text-to-text model. Try --model hf, or --model encoder.")
        processor = load_processor(config, self.checkpoint, self.options)
        if getattr(config, "is_encoder_decoder", False) or not getattr(processor, "image_token", None):
            raise BenchError(f"{name} is not a decoder that takes a picture at a placeholder in its text.")
        given = cast(VisionOptions, self.options).processor
        check_options(processor, given)
        self.viewer = Viewer(processor, given)
        return (PaliGemma if config.model_type == "paligemma" else Sighted)(config, self.viewer, self.options)

    def load_scorer(self) -> Scorer:
        return SightedScorer(self.load_model(), self.viewer, self.family.name, self.options, self.batch_size)

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for picture, group in by_picture(requests).items():
            with self.viewer.showing(picture):
                yield from super().respond(group)
