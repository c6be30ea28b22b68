"""Answering requests by how well each caption matches the picture."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from torch import Tensor

from grounded_bench import BenchError
from grounded_bench.requests import Choice, Request, RequestError, Response, Sentence, by_picture
from grounded_bench_encoder.flava import EncoderText, MaskedText
from grounded_bench_encoder.towers import Towers
from grounded_bench_local import Family, LanguageModelEngine, model_details, read_as, retry_on_oom

CLASSES = {"clip": "CLIPModel", "siglip": "SiglipModel", "flava": "FlavaForPreTraining"}


class EncoderEngine(LanguageModelEngine):
    """Requests without a picture are scored as by any language model, through FLAVA's masked text head."""

    def load_family(self, config: Any) -> Family:
        self._type = config.model_type
        if self._type not in CLASSES:
            raise BenchError(
                f"{self.loader.checkpoint.source} is a {self._type!r} model, not CLIP, SigLIP or FLAVA."
            )
        self._processor = self.loader.load("AutoProcessor")
        return EncoderText(
            config.text_config, self.loader.checked_tokenizer(self._processor.tokenizer), self.options
        )

    @cached_property
    def _model(self) -> Any:
        return self.own(self.loader.load_model(CLASSES[self._type]))

    @cached_property
    def _towers(self) -> Towers:
        return Towers(self._model, self._processor, self.family)

    @cached_property
    def details(self) -> dict[str, str]:
        return model_details(self._model, "dual encoder", self.batch_size)

    def load_model(self) -> Any:
        return MaskedText(self._model)

    def refusal(self, request: Request) -> str | None:
        if request.picture is None:
            return (
                super().refusal(request)
                if self._type == "flava"
                else "this model scores no text without a picture."
            )
        if isinstance(request, Sentence) or (isinstance(request, Choice) and request.statements):
            return None
        return "this model matches captions, and the task gives no `statements` for its answers."

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for picture, group in by_picture(requests).items():
            if picture is None:
                yield from super().respond(group)
            else:
                vector = retry_on_oom(partial(self._towers.picture, picture))
                yield {request: self._match(request, vector) for request in group}

    def _match(self, request: Request, picture: Tensor) -> Response:
        captions = request.statements if isinstance(request, Choice) else (request.text,)
        try:
            logits = self._towers.logits(picture, captions)
        except BenchError as error:
            raise RequestError(request, str(error)) from None
        decides = isinstance(request, Choice)
        return Response(
            input="",
            choices=captions,
            scores=tuple((logits.log_softmax(0) if decides else logits).tolist()),
            tokens=tuple(len(self._towers.tokens(caption)) for caption in captions),
            method="caption_against_opposite" if decides else "similarity",
            details=self.details,
            read_as=read_as(self.family.tokenizer, "", captions, request.picture),
        )
