"""What a training script does to a model, and all that it would notice having changed."""

import copy
import random

import numpy as np
import peft
import torch

TEXTS = ["The cat chased the mouse.", "The grass is green."]


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return {"pretrained": str(folder)}


def loss_of(model, tokenizer):
    batch = tokenizer(TEXTS, padding="max_length", truncation=True, max_length=12, return_tensors="pt")
    return model(**batch, labels=batch["input_ids"]).loss


def with_lora(model, **settings):
    config = peft.LoraConfig(
        target_modules="all-linear", init_lora_weights=False, lora_dropout=0.3, **settings
    )
    return peft.get_peft_model(model, config)


def state_of(model, tokenizer):
    """Objects are compared by identity, since an optimizer or a hook's handle refers to the very ones."""

    def held(value):
        inside = value.items() if isinstance(value, dict) else ()
        return id(value), [(key, id(part)) for key, part in inside]

    def tensor(weights):
        grad = None if weights.grad is None else weights.grad.tolist()
        return (
            weights.tolist(),
            weights.data_ptr(),
            weights.stride(),
            weights.dtype,
            weights.requires_grad,
            grad,
        )

    words = getattr(tokenizer, "tokenizer", tokenizer)
    return {
        "modules": [(type(m), {key: held(value) for key, value in vars(m).items()}) for m in model.modules()],
        "tensors": [tensor(weights) for weights in (*model.parameters(), *model.buffers())],
        "config": copy.deepcopy([vars(model.config), vars(model.config.get_text_config())]),
        "generation": repr(getattr(model, "generation_config", None)),
        "random": (torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()),
        "torch": (
            torch.is_grad_enabled(),
            torch.is_inference_mode_enabled(),
            torch.is_autocast_enabled("cpu"),
        ),
        "tokenizer": (words.backend_tokenizer.to_str(), words.padding_side, words.chat_template),
        "pictures": sorted(vars(getattr(tokenizer, "image_processor", words))),
    }
