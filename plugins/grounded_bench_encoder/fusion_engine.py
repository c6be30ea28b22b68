"""Answering requests with VisualBERT, LXMERT or ViLT: a picture at a time, and then its texts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from grounded_bench import BenchError, Picture
from grounded_bench.requests import Request, Response, by_picture
from grounded_bench_encoder.flava import EncoderText
from grounded_bench_encoder.fusion import FUSED_TYPES
from grounded_bench_encoder.matching import caption_tokens, matched, matching_refusal
from grounded_bench_encoder.options import BLACK, NO_FILLER, ZEROS, EncoderOptions
from grounded_bench_encoder.regions import Regions
from grounded_bench_local import (
    Batch,
    Checkpoint,
    Family,
    Forward,
    Input,
    LanguageModelEngine,
    ModelLoader,
    Scorer,
    model_details,
    retry_on_oom,
)

USUAL_TOKENIZER = "tokenizer=google-bert/bert-base-uncased"


class FusionScorer(Scorer):
    def batches_for(self, inputs: Sequence[Input], in_tree: bool) -> Iterable[Batch]:
        """Each row holds the picture too, which counts against the token budget."""
        if not (shown := self.forward.model.shown):
            return super().batches_for(inputs, in_tree)
        return [
            Batch(batch.path, batch.rows[start : start + rows])
            for batch in super().batches_for(inputs, in_tree)
            for rows in [max(self.budget.tokens // (batch.rows[0].width + len(shown.features)), 1)]
            for start in range(0, len(batch.rows), rows)
        ]


class FusionEngine(LanguageModelEngine):
    """A run reads one head, so that a picture and its controls are scored alike."""

    options: EncoderOptions

    def __init__(self, loader: ModelLoader, tokenizer: Checkpoint | None) -> None:
        self._borrowed_tokenizer = tokenizer
        super().__init__(loader)
        config = self.family.config
        self._type = FUSED_TYPES[config.model_type]
        self._format, classes = self._type.region_format(config), self._type.classes(config)
        self._head: str = self.options.head or [*classes, "masked"][0]
        if self._head not in classes:
            raise BenchError(f"{loader.checkpoint.source} has no {self._head} head that can be used.")
        self._class = classes[self._head]
        if conflict := self._conflict():
            raise BenchError(f"--model_args: {conflict}")

    def _conflict(self) -> str | None:
        options, title = self.options, self._type.title
        if self._head == "matching" and options.filler != NO_FILLER:
            return "the matching head scores no text without a picture, so it takes no filler."
        if not self._format and (options.regions or options.filler_files()):
            return f"{title} reads pixels, so it takes no regions, and its filler is none, zeros or black."
        if self._format and options.filler == BLACK:
            return f"{title} reads region features, so give those of a black picture as filler=FILE."
        return None

    def load_family(self, config: Any) -> Family:
        if not self._borrowed_tokenizer:
            try:
                return EncoderText(config, self.loader.load_tokenizer(), self.options)
            except BenchError as error:
                raise BenchError(
                    f"{error} Or name another checkpoint's in --model_args. The published models use "
                    f"{USUAL_TOKENIZER}."
                ) from None
        tokenizer = ModelLoader(self._borrowed_tokenizer, self.options, self.loader.settings).load_tokenizer()
        if len(tokenizer) != config.vocab_size:
            raise BenchError(
                f"The tokenizer of {self.options.tokenizer} has {len(tokenizer)} tokens, and the model has "
                f"{config.vocab_size}. The published models use {USUAL_TOKENIZER}."
            )
        return EncoderText(config, tokenizer, self.options)

    def load_model(self) -> Any:
        return self.own(self._type(self.loader.load_model(self._class)))

    @cached_property
    def _model(self) -> Any:
        return self.load_model()

    def load_scorer(self) -> Scorer:
        return FusionScorer(Forward(self._model), self.family.name, self.options, self.batch_size)

    @cached_property
    def details(self) -> dict[str, str]:
        return {**model_details(self._model.model, "fusion encoder", self.batch_size), "head": self._head}

    def refusal(self, request: Request) -> str | None:
        if request.picture and self._format and not self.options.regions:
            return (
                f"{self._type.title} sees a picture only as region features. "
                "Name their folder with regions=FOLDER in --model_args."
            )
        return matching_refusal(request) if self._head == "matching" else super().refusal(request)

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for picture, group in by_picture(requests).items():
            self._model.shown = self._regions_of(picture) if picture else self._filler
            yield from [self._match(group)] if self._head == "matching" else super().respond(group)

    def _match(self, requests: Sequence[Request]) -> dict[Request, Response]:
        @cache
        @torch.inference_mode()
        def logit(caption: str) -> Any:
            tokens = torch.tensor([caption_tokens(self.family, caption)], device=self._model.device)
            return retry_on_oom(partial(self._model.matching_logits, tokens))

        def logits(captions: Sequence[str]) -> Tensor:
            return torch.cat([logit(caption) for caption in captions])

        return {request: matched(request, logits, self.family, self.details) for request in requests}

    def _regions_of(self, picture: Picture) -> Regions:
        if self._format:
            return self._format.read(self.options.region_file(picture))
        return self._patches(self._pixels(picture.open(), picture.origin))

    @cached_property
    def _filler(self) -> Regions | None:
        filler = self.options.filler
        if filler == NO_FILLER:
            return None
        if self._format:
            files = self.options.filler_files().values()
            return self._format.read(*files) if files else self._format.zeros()
        black = self._pixels(Image.new("RGB", (self.family.config.image_size,) * 2), BLACK)
        return self._patches(torch.zeros_like(black) if filler == ZEROS else black)

    def _patches(self, pixels: Tensor) -> Regions:
        patches: Regions = retry_on_oom(partial(self._model.patches, pixels))
        return patches

    @cached_property
    def _image_processor(self) -> Any:
        return self.loader.load("ViltImageProcessorPil")

    def _pixels(self, image: Image.Image, origin: str) -> Any:
        try:
            return self._image_processor(image, return_tensors="pt")["pixel_values"]
        except ValueError:  # Its sides are rounded down to whole patches.
            raise BenchError(
                f"The picture {origin} is {image.width} x {image.height}, which is too narrow for ViLT."
            ) from None
