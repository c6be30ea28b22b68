"""The rows for recent architectures, on random models of about 150M parameters with SmolLM2's tokenizer.

Each keeps its published pattern of layers, and roughly its proportions.
"""

import tempfile
from collections.abc import Sequence
from typing import Any

from contenders import Cases, Work, lm_eval, scores_of
from measuring import apart
from races import Race, Rows
from rows_scoring import SMOL

SIZES = {
    "vocab_size": 49152,
    "hidden_size": 768,
    "intermediate_size": 2304,
    "num_hidden_layers": 16,
    "num_attention_heads": 12,
    "num_key_value_heads": 4,
    "head_dim": 64,
    "tie_word_embeddings": True,
    **{"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2},
}
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "Gemma 4": (
        "gemma4_text",
        {
            **{"num_hidden_layers": 15, "layer_types": (["sliding_attention"] * 4 + ["full_attention"]) * 3},
            **{"num_attention_heads": 6, "num_key_value_heads": 1, "head_dim": 128, "global_head_dim": 256},
            **{"hidden_size_per_layer_input": 16, "vocab_size_per_layer_input": 49152},
        },
    ),
    "OLMo 3": ("olmo3", {"num_key_value_heads": 12, "intermediate_size": 2048}),
    "gpt-oss": (
        "gpt_oss",
        {"num_hidden_layers": 8, "intermediate_size": 768, "num_local_experts": 7, "num_experts_per_tok": 2},
    ),
    "Qwen3.5 (hybrid)": (
        "qwen3_5_text",
        {
            **{
                "intermediate_size": 2048,
                "num_attention_heads": 4,
                "num_key_value_heads": 1,
                "head_dim": 256,
            },
            **{"linear_num_key_heads": 6, "linear_num_value_heads": 6},
        },
    ),
}
MORE_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "Ministral 3": ("ministral3", {}),
    "Llama 4": (
        "llama4_text",
        {"num_hidden_layers": 8, "intermediate_size": 1024, "num_local_experts": 4},
    ),
    "LFM2 (hybrid)": (
        "lfm2",
        {"layer_types": ["conv", "conv", "conv", "full_attention"] * 4, "intermediate_size": 3072},
    ),
}


def build(folder: str, name: str) -> int:
    """Save the model, and count its parameters."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    model_type, changes = (MODELS | MORE_MODELS)[name]
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(model_type, **SIZES | changes))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(SMOL).save_pretrained(folder)
    return int(model.num_parameters())


def largest_gap_between_answers(cases: Cases, theirs: Sequence[float]) -> str:
    """lm-eval also scores the line break that ends a chat prompt, of which only a trained model is sure."""
    surplus = [a - b for a, b in zip(scores_of(cases), theirs, strict=True)]
    return f"{max(abs(a - b) for a, b in zip(surplus[::2], surplus[1::2], strict=True)):.0e}"


def row(title: str, scale: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        parameters = apart(build, folder, title.removeprefix("ImpliCA, random "))
        race = Race(
            Work("implica", folder, 6, prompts=8), {lm_eval: (4, 16, 64)}, largest_gap_between_answers
        )
        return race(f"{title}, {parameters / 1e6:.0f}M", scale)


ROWS: Rows = {f"ImpliCA, random {name}": row for name in MODELS}
MORE: Rows = {f"ImpliCA, random {name}": row for name in MORE_MODELS}
