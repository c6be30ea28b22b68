"""Where a prefix tree is exact. A model type joins the list only with a case in the architecture tests."""

from dataclasses import dataclass
from typing import Any

from grounded_bench_local.attention import can_attend_in_blocks

ONE_WINDOW_TYPES = frozenset({"mistral", "ministral3", "mixtral", "phi3", "qwen3_moe"})
"""They take one mask. If they have a sliding window, all their layers do."""

MIXED_WINDOW_TYPES = frozenset(
    {
        *("gemma2", "gemma3_text", "gemma4_text", "gemma4_unified_text", "gpt_oss", "llama4_text"),
        *("olmo3", "qwen2", "qwen3", "smollm3"),
    }
)
"""They take a mask for each of their `layer_types`."""

RECURRENT_LAYERS = {
    "lfm2": "conv",
    "lfm2_moe": "conv",
    "qwen3_5_text": "linear_attn",
    "qwen3_5_moe_text": "linear_attn",
    "qwen3_next": "linear_attn",
}
"""Hybrid types, and the part that some of their layers have in place of attention."""

TREE_TYPES = frozenset(
    {
        *("gpt2", "gpt_neo", "gpt_neox", "gptj", "opt", "falcon"),
        *("llama", "olmo2", "cohere", "granite", "gemma"),
        *ONE_WINDOW_TYPES,
        *MIXED_WINDOW_TYPES,
        *RECURRENT_LAYERS,
    }
)

MASKED_TYPES = frozenset({"bert", "distilbert", "roberta", "xlm-roberta"})
"""Masked models whose last layer may be cut down to the cells that are read."""

OFFSET_POSITION_TYPES = frozenset(
    {
        *("roberta", "roberta-prelayernorm", "xlm-roberta", "xlm-roberta-xl", "camembert", "xmod"),
        *("data2vec-text", "esm", "ibert", "longformer", "luke", "mpnet"),
    }
)
"""Models that count positions from just after the padding token's id."""

VISION_TYPES = frozenset(
    {
        *("llava", "llava_next", "llava_onevision", "idefics3", "smolvlm", "internvl", "llama4", "mistral3"),
        *(
            "gemma3",
            "gemma4",
            "gemma4_unified",
            "qwen2_vl",
            "qwen2_5_vl",
            "qwen3_vl",
            "qwen3_5",
            "qwen3_5_moe",
        ),
    }
)
"""Vision-language models that a tree suits if it suits the language model inside."""


@dataclass(frozen=True)
class TreeLimits:
    depth: int
    """The longest text that every layer attends over whole, so that one mask serves all. 0 for a hybrid."""
    width: int
    """The most tokens in one packed row, and so the longest text that may join a tree."""
    attention_cost: float
    """What each further cell in a row adds to a token's work, as a share of the rest."""
    reply_length: int
    """The longest text, with its reply, that may be padded on the left while the reply is written."""


def tree_limits(model: Any) -> TreeLimits | None:
    """None where a tree would be wrong, or is not known to be right."""
    config = model.config.get_text_config()
    outer, inner = model.config.model_type, config.model_type
    if (
        not (outer in TREE_TYPES or (outer in VISION_TYPES and inner in {*TREE_TYPES, f"{outer}_text"}))
        or not type(model).__module__.startswith("transformers.")  # Remote code may reuse a type's name.
        or config._attn_implementation not in ("sdpa", "eager")  # The others ignore or refuse a full mask.
        or getattr(config, "alibi", False)  # Its distances come from the place in the row.
    ):
        return None
    width = config.max_position_embeddings  # Some models cut their own causal mask to this size.
    if config.model_type == "gpt_neo":  # Its local window counts places in the row, not positions.
        width = min(width, config.window_size)
    window = getattr(config, "sliding_window", None) or width
    if inner not in ONE_WINDOW_TYPES | MIXED_WINDOW_TYPES:  # It is not known which layers have the window.
        width = min(width, window)
    depth = 0 if inner in RECURRENT_LAYERS else min(width, window)
    reply_length = width
    if inner == "llama4_text":  # From `floor_scale` on, it scales queries by their place in the row.
        reply_length = min(width, config.floor_scale - 1)
        depth = min(depth, config.attention_chunk_size or depth, config.floor_scale - 1)
    return TreeLimits(
        depth, width, 0 if can_attend_in_blocks(model) else 0.4 / config.hidden_size, reply_length
    )


def reserved_positions(config: Any) -> int:
    """How many of the positions that a config states no token can take."""
    if config.model_type not in OFFSET_POSITION_TYPES:
        return 0
    return 2 if config.model_type == "mpnet" else int(config.pad_token_id or 0) + 1


def rope_thresholds(config: Any) -> list[int]:
    """Lengths past which longrope changes its frequencies for a whole batch, short texts included.

    Dynamic NTK also changes them, but only past `max_position_embeddings`, where text is refused.
    """
    parameters = getattr(config.get_text_config(), "rope_parameters", None) or {}
    return [
        rope["original_max_position_embeddings"]
        for rope in [parameters, *parameters.values()]
        if isinstance(rope, dict) and rope.get("rope_type") == "longrope"
    ]
