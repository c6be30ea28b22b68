"""Encoders whose text attends to the picture, each in the shape of any other masked language model."""

import copy
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import MaskedLMOutput

from grounded_bench_encoder.regions import RegionFormat, Regions


class Fused(nn.Module, ABC):
    """It reads every text of a batch beside the one picture that is `shown`, or beside none."""

    title: ClassVar[str]
    shown: Regions | None = None

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.config = model, model.config

    @property
    def device(self) -> Any:
        return self.model.device

    @property
    def dtype(self) -> Any:
        return self.model.dtype

    @staticmethod
    @abstractmethod
    def classes(config: Any) -> dict[str, str]:
        """By each head that such a model can have, the class that loads it. The default comes first."""

    @staticmethod
    @abstractmethod
    def region_format(config: Any) -> RegionFormat | None:
        """None for a model that takes pixels."""

    @abstractmethod
    def encode(self, input_ids: Tensor) -> Any:
        """The encoder's output. Its first entry has the states, starting with those of the text."""

    def word_logits(self, states: Tensor) -> Any:
        return self.model.cls.predictions(states)

    def matching_logits(self, input_ids: Tensor) -> Any:
        raise NotImplementedError

    def get_output_embeddings(self) -> Any:
        return self.model.get_output_embeddings()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> MaskedLMOutput:
        """A masked model's batches have no padding, so the mask says nothing."""
        return MaskedLMOutput(logits=self.word_logits(self.encode(input_ids)[0][:, : input_ids.shape[1]]))

    def for_each(self, input_ids: Tensor, table: Any) -> Any:
        return table.to(self.device, self.dtype).expand(len(input_ids), -1, -1)


class VisualBert(Fused):
    title = "VisualBERT"

    @staticmethod
    def classes(config: Any) -> dict[str, str]:
        """Its other head was trained on two captions at a time, and so cannot judge one."""
        return {"masked": "VisualBertForPreTraining"}

    @staticmethod
    def region_format(config: Any) -> RegionFormat:
        return RegionFormat(config.visual_embedding_dim)

    def encode(self, input_ids: Tensor) -> Any:
        features = self.for_each(input_ids, self.shown.features) if self.shown else None
        return self.model.visual_bert(input_ids, visual_embeds=features)


class Lxmert(Fused):
    title = "LXMERT"

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.dummy = self.region_format(self.config).zeros(1)
        """What it is given when there is no picture, since it will not run on nothing."""
        # The loader widens a 16-bit head only where transformers names it, which here it does not.
        head = model.cls.predictions
        self.head = head if self.dtype == torch.float32 else copy.deepcopy(head).float()

    @staticmethod
    def classes(config: Any) -> dict[str, str]:
        """It has the weights of both heads even if only one was trained."""
        trained = {"masked": config.task_mask_lm, "matching": config.task_matched}
        return {head: "LxmertForPreTraining" for head in trained if trained[head]}

    @staticmethod
    def region_format(config: Any) -> RegionFormat:
        return RegionFormat(config.visual_feat_dim, config.visual_pos_dim)

    def encode(self, input_ids: Tensor) -> Any:
        """Without a picture, what attention draws from it is zero. The projection after it still applies."""
        features, boxes = (self.for_each(input_ids, table) for table in self.shown or self.dummy)
        with ExitStack() as stack:
            for layer in () if self.shown else self.model.lxmert.encoder.x_layers:
                stack.enter_context(layer.visual_attention.att.register_forward_hook(_draw_nothing))
            return self.model.lxmert(input_ids, features, boxes)

    def word_logits(self, states: Tensor) -> Any:
        return self.head(states.float())

    def matching_logits(self, input_ids: Tensor) -> Any:
        mismatch, match = self.model.cls.seq_relationship(self.encode(input_ids).pooled_output).float().T
        return match - mismatch

    def get_output_embeddings(self) -> Any:
        return self.head.decoder


def _draw_nothing(module: nn.Module, args: Any, output: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return (torch.zeros_like(output[0]), *output[1:])


class Vilt(Fused):
    title = "ViLT"

    @staticmethod
    def classes(config: Any) -> dict[str, str]:
        """A checkpoint has just one of them. The loader refuses it if it lacks the one that is asked for."""
        matching = {"matching": "ViltForImageAndTextRetrieval"}
        if matching["matching"] in (config.architectures or ()):
            return matching
        return {"masked": "ViltForMaskedLM", **matching}

    @staticmethod
    def region_format(config: Any) -> None:
        return None

    @torch.inference_mode()
    def patches(self, pixels: Tensor) -> Regions:
        """All of them, embedded. transformers shuffles them, so a fixed seed keeps the rounding the same."""
        pixels = pixels.to(self.device, self.dtype)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            embedded = self.model.vilt.embeddings.visual_embed(pixels, torch.ones_like(pixels[:, 0]), -1)
        return Regions(embedded[0][0])

    def encode(self, input_ids: Tensor) -> Any:
        table = self.shown.features if self.shown else torch.zeros(0, self.config.hidden_size)
        patches = self.for_each(input_ids, table)
        return self.model.vilt(
            input_ids,
            attention_mask=torch.ones_like(input_ids),
            image_embeds=patches,
            pixel_mask=input_ids.new_ones(patches.shape[:2]),
        )

    def word_logits(self, states: Tensor) -> Any:
        return self.model.mlm_score(states)

    def matching_logits(self, input_ids: Tensor) -> Any:
        return self.model.rank_output(self.encode(input_ids).pooler_output)[:, 0].float()


FUSED_TYPES: dict[str, type[Fused]] = {"visual_bert": VisualBert, "lxmert": Lxmert, "vilt": Vilt}
