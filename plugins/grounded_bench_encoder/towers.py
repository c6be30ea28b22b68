"""The two towers of a matching model: unit vectors for a picture and for captions, and their logits."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize

from grounded_bench import Picture
from grounded_bench_encoder.matching import caption_tokens
from grounded_bench_local import Family

REMEMBERED_CAPTIONS = 8192


class Towers:
    def __init__(self, model: Any, processor: Any, text: Family) -> None:
        self._model, self._processor, self._text = getattr(model, "flava", model), processor, text
        self._caption = lru_cache(REMEMBERED_CAPTIONS)(self._embed)

    @torch.inference_mode()
    def picture(self, picture: Picture) -> Tensor:
        pixels = self._processor.image_processor(picture.open(), return_tensors="pt")["pixel_values"]
        return _unit(
            self._model.get_image_features(pixel_values=pixels.to(self._model.device, self._model.dtype))
        )

    @torch.inference_mode()
    def logits(self, picture: Tensor, captions: Sequence[str]) -> Tensor:
        cosines = torch.stack([self._caption(caption) @ picture for caption in captions])
        logits: Tensor = cosines * self._model.logit_scale.float().exp() + getattr(
            self._model, "logit_bias", 0
        )
        return logits

    def _embed(self, caption: str) -> Tensor:
        tokens = caption_tokens(self._text, caption)
        if (
            self._model.config.model_type == "siglip"
        ):  # It was trained on full rows, and reads their last cell.
            tokens += (self._text.tokenizer.pad_token_id,) * (self._text.max_length - len(tokens))
        return _unit(
            self._model.get_text_features(input_ids=torch.tensor([tokens], device=self._model.device))
        )


def _unit(output: Any) -> Tensor:
    vector = output.pooler_output[0]
    return normalize((vector if vector.ndim == 1 else vector[0]).float(), dim=0)  # FLAVA gives one per token.
