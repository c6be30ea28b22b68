"""Answering requests with CLIP, SigLIP or FLAVA, which embed a picture and a caption apart."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from grounded_bench import BenchError
from grounded_bench.requests import Request, Response, by_picture
from grounded_bench_encoder.flava import EncoderText, MaskedText
from grounded_bench_encoder.matching import matched, matching_refusal
from grounded_bench_encoder.towers import Towers
from grounded_bench_local import Family, LanguageModelEngine, model_details, retry_on_oom

CLASSES = {"clip": "CLIPModel", "siglip": "SiglipModel", "flava": "FlavaForPreTraining"}


class EncoderEngine(LanguageModelEngine):
    """Requests without a picture are scored as by any language model, through FLAVA's masked text head."""

    def load_family(self, config: Any) -> Family:
        self._type = config.model_type
        if self._type not in CLASSES:
            raise BenchError(
                f"{self.loader.checkpoint.source} is a {self._type!r} model, "
                "not CLIP, SigLIP, FLAVA, VisualBERT, LXMERT or ViLT."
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
        if request.picture is None and self._type == "flava":
            return super().refusal(request)
        return matching_refusal(request)

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for picture, group in by_picture(requests).items():
            if picture is None:
                yield from super().respond(group)
            else:
                logits = partial(self._towers.logits, retry_on_oom(partial(self._towers.picture, picture)))
                yield {request: matched(request, logits, self.family, self.details) for request in group}
