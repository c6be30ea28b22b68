"""The control for any result: the same architecture and tokenizer, untrained."""

from typing import Any

import torch
import transformers

from grounded_bench_local.loading import ModelLoader

SEED = 0


class RandomLoader(ModelLoader):
    def load_weights(self, auto_class: str) -> Any:
        """They are drawn on the CPU, as transformers does for a new model, so every device gets the same."""
        config = self.load("AutoConfig")
        with self.loading():
            torch.default_generator.manual_seed(SEED)
            model = getattr(transformers, auto_class).from_config(
                config,
                dtype=self.options.dtype,
                attn_implementation=self.options.attn_implementation,
                trust_remote_code=self.options.trust_remote_code,
            )
            return model.to(self.device).eval()
