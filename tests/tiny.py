"""Tiny models with random weights, saved as a user's checkpoint would be."""

from functools import cache

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

SPECIAL = ["<pad>", "<|endoftext|>", "<s>", "</s>", "<mask>", "<extra_id_0>", "<|im_start|>", "<|im_end|>"]
CORPUS = "The cat chased the mouse. Is it true? Answer Yes or No. The color of grass is green, not red. Ans"
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 128,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 1,
}
T5 = {"d_kv": 8, "d_ff": 48, "decoder_start_token_id": 0, "max_position_embeddings": None}
GEMMA4 = {
    "num_hidden_layers": 4,
    "layer_types": ["sliding_attention", "full_attention"] * 2,
    "num_kv_shared_layers": 2,
    "sliding_window": 12,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "global_head_dim": 16,
    "hidden_size_per_layer_input": 8,
    "vocab_size_per_layer_input": 400,
}
QWEN3_5 = {
    "layer_types": ["linear_attention", "full_attention"],
    "num_key_value_heads": 2,
    "head_dim": 8,
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "rope_parameters": {"rope_theta": 100.0, "partial_rotary_factor": 1.0, "mrope_section": [2, 1, 1]},
}
EXPERTS = {"num_experts": 3, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
QWEN3_5_MOE = {**QWEN3_5, **EXPERTS, "shared_expert_intermediate_size": 16}
FRAMES = {"AutoModelForMaskedLM": "<s> $A </s>", "AutoModelForSeq2SeqLM": "$A </s>"}


@cache
def _trained():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([CORPUS], trainer)
    return tokenizer.to_str()


def tokenizer(frame="$A", **options):
    """A byte-level tokenizer that puts `frame` around every text."""
    core = Tokenizer.from_str(_trained())
    core.post_processor = processors.TemplateProcessing(
        frame, special_tokens=[(t, i) for i, t in enumerate(SPECIAL)]
    )
    named = {"pad_token": "<pad>", "eos_token": "<|endoftext|>", "mask_token": "<mask>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **named | options)


def randomise(model, seed=0):
    """Weights large enough that a wrong mask or position moves scores far past the tolerance."""
    torch.manual_seed(seed)
    for name, parameter in model.named_parameters():
        if parameter.ndim > 1:
            torch.nn.init.normal_(parameter, std=0.25)
        elif name.endswith("sinks"):
            torch.nn.init.normal_(parameter, std=2)
        elif name.endswith("A_log"):  # Or a recurrent state would fade within a token or two.
            torch.nn.init.constant_(parameter, -3)
    return model


def save(folder, model_type, auto_class="AutoModelForCausalLM", words=None, seed=0, **changes):
    words = words or tokenizer(FRAMES.get(auto_class, "$A"))
    sizes = {key: value for key, value in (SIZES | changes).items() if value is not None}
    config = transformers.AutoConfig.for_model(model_type, vocab_size=len(words) + 8, **sizes)
    randomise(getattr(transformers, auto_class).from_config(config), seed).save_pretrained(folder)
    words.save_pretrained(folder)
    return folder
