"""Answering requests picture by picture, so that only those of one request are ever in memory."""

from collections.abc import Iterator, Sequence
from typing import Any

from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from grounded_bench import BenchError
from grounded_bench.requests import Request, Response, by_picture
from grounded_bench_llava.families import PaliGemma, VisionCausal
from grounded_bench_llava.image_cache import ImageCache
from grounded_bench_llava.options import VisionOptions
from grounded_bench_llava.processors import check_options, load_processor
from grounded_bench_llava.scoring import VisionScorer
from grounded_bench_local import Family, LanguageModelEngine, Scorer


class VisionEngine(LanguageModelEngine):
    options: VisionOptions

    def load_family(self, config: Any) -> Family:
        name = self.loader.checkpoint.source
        if config.model_type not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES and not hasattr(
            config, "auto_map"
        ):
            raise BenchError(f"{name} is no image-text-to-text model. Try --model hf, or --model encoder.")
        processor = load_processor(config, self.loader)
        if getattr(config, "is_encoder_decoder", False) or not getattr(processor, "image_token", None):
            raise BenchError(f"{name} is not a decoder that takes a picture at a placeholder in its text.")
        check_options(processor, self.options.processor)
        self.images = ImageCache(processor, self.options.processor)
        return (PaliGemma if config.model_type == "paligemma" else VisionCausal)(
            config, self.images, self.options
        )

    def load_scorer(self) -> Scorer:
        return VisionScorer(self.load_model(), self.images, self.family.name, self.options, self.batch_size)

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for picture, group in by_picture(requests).items():
            with self.images.showing(picture):
                yield from super().respond(group)
