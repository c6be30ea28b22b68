"""Finding the transformers model in what a training script holds. Nothing is imported to look."""

import sys
from collections.abc import Iterator
from typing import Any

WRAPPERS = (
    ("torch.nn.parallel", "DistributedDataParallel", "module"),
    ("torch.nn.parallel", "DataParallel", "module"),
    ("torch._dynamo.eval_frame", "OptimizedModule", "_orig_mod"),
    ("peft.peft_model", "PeftModel", "base_model"),
    ("peft.mixed_model", "PeftMixedModel", "base_model"),
    ("peft.tuners.tuners_utils", "BaseTuner", "model"),
    ("peft.tuners.adaption_prompt", "AdaptionPromptModel", "model"),
)
"""Each class's module and name, and the attribute that holds what it wraps."""


def is_instance(value: object, module: str, name: str) -> bool:
    """No object is of a class whose module was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def layers_of(model: Any) -> Iterator[Any]:
    """The object, then what it wraps, and so on inwards."""
    yield model
    for module, name, inner in WRAPPERS:
        if is_instance(model, module, name):
            yield from layers_of(getattr(model, inner))
            return


def unwrapped(model: Any) -> Any:
    return [*layers_of(model)][-1]


def is_transformers_model(model: object) -> bool:
    """Whether it is one, bare or wrapped by PEFT, DistributedDataParallel or torch.compile."""
    return is_instance(unwrapped(model), "transformers.modeling_utils", "PreTrainedModel")


def takes_pictures(model: object, tokenizer: object) -> bool:
    """For a transformers model. Some, such as Gemma 3, can also be run as text models, with a tokenizer."""
    from transformers.models.auto import modeling_auto as auto

    model_type = unwrapped(model).config.model_type
    if model_type in auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
        return (
            hasattr(tokenizer, "image_processor") or model_type not in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        )
    return hasattr(tokenizer, "image_processor") and hasattr(unwrapped(model).config, "auto_map")
