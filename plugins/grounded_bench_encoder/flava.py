"""FLAVA's text encoder and masked head, in the shape of any other masked language model."""

from typing import Any

from torch import Tensor, nn
from transformers.modeling_outputs import MaskedLMOutput

from grounded_bench.requests import Choice
from grounded_bench_local import EncodedRequest, Masked


class MaskedText(nn.Module):
    def __init__(self, flava: Any) -> None:
        super().__init__()
        self.encoder, self.head = flava.flava.text_model, flava.mlm_head
        self.config, self.device, self.dtype = flava.config.text_config, flava.device, flava.dtype

    def get_output_embeddings(self) -> Any:
        return self.head

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> MaskedLMOutput:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return MaskedLMOutput(logits=self.head(states))


class EncoderText(Masked):
    def choice(self, request: Choice) -> EncodedRequest:
        """A masked head too sets a caption against its opposite, and reads no question."""
        if not request.statements:
            return super().choice(request)
        self.require_plain(*request.statements)
        sentences = [self.sentence(statement) for statement in request.statements]
        return EncodedRequest(
            "", request.statements, tuple(sentence.probes[0] for sentence in sentences), sentences[0].method
        )
