"""Where a prefix tree is exact. A model type joins the list only with a case in the architecture tests."""

from dataclasses import dataclass
from typing import Any

from grounded_bench_local.attention import can_attend_in_blocks

TREE_TYPES = frozenset(
    {
        *("gpt2", "gpt_neo", "gpt_neox", "gptj", "opt", "falcon"),
        *("llama", "mistral", "mixtral", "phi3", "olmo2", "cohere", "granite", "smollm3"),
        *("gemma", "gemma2", "gemma3_text", "qwen2", "qwen3", "qwen3_moe"),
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
        "llava",
        "llava_next",
        "llava_onevision",
        "idefics3",
        "smolvlm",
        "gemma3",
        "qwen2_vl",
        "qwen2_5_vl",
        "qwen3_vl",
    }
)
"""Vision-language models that a tree suits if it suits the language model inside."""


@dataclass(frozen=True)
class TreeLimits:
    depth: int
    """The longest text that may join a tree."""
    width: int
    """The most tokens in one packed row."""
    attention_cost: float
    """What each further cell in a row adds to a token's work, as a share of the rest."""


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
    # The tree's mask replaces the sliding window's, which is the same only for texts that fit the window.
    depth = min(width, getattr(config, "sliding_window", None) or width)
    return TreeLimits(depth, width, 0 if can_attend_in_blocks(model) else 0.4 / config.hidden_size)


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
