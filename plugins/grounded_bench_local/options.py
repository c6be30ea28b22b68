"""What `--model_args` accepts. docs/models.md describes each option."""

from typing import Literal

from pydantic import PositiveInt

from grounded_bench import Schema


class Options(Schema):
    pretrained: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    revision: str | None = None
    peft: str | None = None
    peft_revision: str | None = None
    dtype: Literal["float32", "bfloat16", "float16", "auto"] | None = None
    method: Literal["likelihood", "generate"] = "likelihood"
    max_new_tokens: PositiveInt = 32
    apply_chat_template: bool = True
    start_token: str | None = None
    pll: Literal["word_l2r", "original"] = "word_l2r"
    layer: int | None = None
    random_weights: bool = False
    trust_remote_code: bool = False
    device_map: Literal["auto", "balanced", "balanced_low_0", "sequential"] | None = None
    attn_implementation: str | None = None
    prefix_tree: bool = True
    max_batch_tokens: PositiveInt | None = None
