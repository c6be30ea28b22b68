"""The three model families, each with its own way of turning a request into probes."""

from typing import Any

from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

from grounded_bench import BenchError
from grounded_bench_local.families.base import Family
from grounded_bench_local.families.causal import Causal
from grounded_bench_local.families.masked import Masked
from grounded_bench_local.families.seq2seq import Seq2Seq

__all__ = ["Causal", "Family", "Masked", "Seq2Seq", "family_of"]


def family_of(config: Any) -> type[Family]:
    """The family of a text model, by its config."""
    if getattr(config, "is_encoder_decoder", False):
        return Seq2Seq
    remote = getattr(config, "auto_map", {})
    masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES or "AutoModelForMaskedLM" in remote
    causal = config.model_type in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or "AutoModelForCausalLM" in remote
    if masked and causal:  # BERT and its kin can be either.
        return Causal if getattr(config, "is_decoder", False) or getattr(config, "causal", False) else Masked
    if masked or causal:
        return Masked if masked else Causal
    hint = " Use --model llava." * (config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES)
    raise BenchError(
        f"A {config.model_type!r} model is not a causal, masked or encoder-decoder text model.{hint}"
    )
