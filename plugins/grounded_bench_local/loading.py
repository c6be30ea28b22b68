"""Loading a checkpoint, and refusing one whose scores would mean nothing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import torch
import transformers
from transformers.utils import logging

from grounded_bench import BackendSettings, BenchError, first_line
from grounded_bench.utils import launcher
from grounded_bench_local.checkpoint import Checkpoint
from grounded_bench_local.cpu import use_fast_kernels
from grounded_bench_local.memory import MEMORY_HINT, is_out_of_memory
from grounded_bench_local.options import Options
from grounded_bench_local.precision import use_float32_head
from grounded_bench_local.sizes import require_room, weight_bytes

OWN_TOKENIZER = {"mistral_format": False}
"""Where mistral-common is installed, transformers would give a tokenizer without offsets or a template."""
NEEDED = re.compile(r"requires the (torchvision|timm|sentencepiece|av|torchcodec) library", re.IGNORECASE)


def choose_device(settings: BackendSettings, options: Options) -> torch.device:
    """The one that `--device` names, or else the best at hand."""
    given = settings.device
    if options.device_map and (given or settings.distributed):
        raise BenchError(
            "device_map spreads one process over the GPUs. It goes with neither --device nor a launcher."
        )
    if given in (None, "cuda") and torch.cuda.is_available():
        index = launcher.local_rank() if settings.distributed else torch.cuda.current_device()
        return torch.device("cuda", index % torch.cuda.device_count())
    if given is None:
        return torch.device("mps" if torch.mps.is_available() else "cpu")
    try:
        return torch.empty(0, device=given).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise BenchError(f"Cannot use --device {given}: {first_line(error)[:120]}") from None


class ModelLoader:
    """Loads the parts of one checkpoint, and turns a failure into a `BenchError` that says what to do."""

    def __init__(self, checkpoint: Checkpoint, options: Options, settings: BackendSettings) -> None:
        self.checkpoint, self.options, self.settings = checkpoint, options, settings

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.settings, self.options)

    @contextmanager
    def loading(self, what: str | None = None) -> Iterator[None]:
        """Silence transformers' loading report, which `load_model` acts on, and explain a failure."""
        verbosity = logging.get_logger().level
        logging.set_verbosity_error()
        hook = logging.set_tqdm_hook(
            lambda bar, args, options: bar(*args, **options | {"delay": 5, "leave": False})
        )
        try:
            with torch.random.fork_rng(devices=[]):  # Weights that a checkpoint lacks are drawn at random.
                yield
        except Exception as error:  # A damaged or foreign checkpoint can fail in any library, in any way.
            cause = first_line(error)
            if "trust_remote_code" in str(error):
                cause = (
                    "it needs its own code to run. "
                    "If you trust it, add trust_remote_code=True to --model_args."
                )
            elif is_out_of_memory(error):
                cause = f"out of memory. {MEMORY_HINT}"
            elif isinstance(error, ImportError) and (needed := NEEDED.search(str(error))):
                cause = f"it needs another library: pip install {needed[1].lower()}"
            raise BenchError(f"Cannot load {what or self.checkpoint.source}: {cause}") from None
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)

    def load(self, auto_class: Any, **more: Any) -> Any:
        """`auto_class` is a class, or the name of one in transformers."""
        with self.loading():
            loader = getattr(transformers, auto_class) if isinstance(auto_class, str) else auto_class
            return loader.from_pretrained(
                self.checkpoint.source,
                revision=self.checkpoint.commit,
                trust_remote_code=self.options.trust_remote_code,
                **more,
            )

    def load_tokenizer(self) -> Any:
        return self.checked_tokenizer(self.load("AutoTokenizer", **OWN_TOKENIZER))

    def load_processor(self, auto_class: Any) -> Any:
        """Its tokenizer is still to be given to `checked_tokenizer`."""
        return self.load(auto_class, **OWN_TOKENIZER)

    def _with_tekken_completed(self, tokenizer: Any) -> Any:
        """From Mistral's tekken.json alone, transformers builds one with no start token or template."""
        file = str(tokenizer.init_kwargs.get("vocab_file"))
        if not file.endswith("tekken.json") or tokenizer.num_special_tokens_to_add():
            return tokenizer
        from transformers.integrations.mistral.tokenizer import convert_tekken_tokenizer

        with self.loading():
            completed: Any = convert_tekken_tokenizer(file, tokenizer.chat_template)
        completed.add_bos_token = True
        if self.options.apply_chat_template and not completed.chat_template:
            raise BenchError(
                f"The chat template of {self.checkpoint.source} needs another library: "
                "pip install mistral-common. For a base model, add apply_chat_template=False to --model_args."
            )
        return completed

    def checked_tokenizer(self, tokenizer: Any) -> Any:
        """The tokenizer to use in place of one that was loaded, such as a processor's."""
        # Without its files, transformers builds a tokenizer that knows only special tokens.
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
            raise BenchError(
                f"{tokenizer.name_or_path} has no tokenizer files. Save them beside the weights."
            )
        return self._with_tekken_completed(tokenizer)

    def load_model(self, auto_class: str) -> Any:
        """The weights, on the device and ready to score."""
        model = self.load_weights(auto_class)
        on_cpu = all(weights.is_cpu for weights in model.parameters())
        if model.dtype in (torch.bfloat16, torch.float16):
            use_float32_head(model)
        elif (
            model.dtype == torch.float32
            and on_cpu
            and not (self.options.device_map or self.checkpoint.quantized)
        ):
            use_fast_kernels(model)
        return model

    def load_weights(self, auto_class: str) -> Any:
        """The model, in eval mode. A checkpoint that lacks some weights is refused."""
        if needed := self._weight_bytes(auto_class):
            require_room(self.checkpoint.source, needed, self.device, self.options)
        model, report = self.load(
            auto_class,
            dtype=self.options.dtype,
            device_map=self.options.device_map or self.device,
            attn_implementation=self.options.attn_implementation,
            output_loading_info=True,
        )
        if missing := sorted(report["missing_keys"]):
            raise BenchError(
                f"{self.checkpoint.source} lacks {len(missing)} of the weights that scoring needs, "
                f"such as {missing[0]}. They would be random, and so would its scores. Is it a classifier?"
            )
        return model.eval()

    def _weight_bytes(self, auto_class: str) -> int | None:
        """None if the size cannot be told. If the checkpoint is at fault, loading it says how."""
        with suppress(BenchError), self.loading():
            build = getattr(transformers, auto_class)
            if auto_class.startswith("Auto"):
                build = partial(build.from_config, trust_remote_code=self.options.trust_remote_code)
            config, on = self.load("AutoConfig"), self.options.device_map or {"": self.device}
            return weight_bytes(self.checkpoint, build, config, str(self.options.dtype), on)
        return None


@torch.inference_mode()
def require_left_to_right(model: Any, checkpoint: Checkpoint) -> None:
    """Some models load as causal and yet see later tokens (XLNet, bidirectional embedders)."""
    vocabulary = model.get_input_embeddings().weight.shape[0]
    tokens = torch.tensor([[3, 4, 5], [3, 4, 6]], device=model.device) * (vocabulary // 8)
    first, second = model(input_ids=tokens).logits[:, :2].float().log_softmax(-1)
    if (first - second).abs().max() > (1e-2 if model.dtype == torch.float32 else 1.0):
        raise BenchError(f"{checkpoint.source} sees later tokens, so it cannot be scored as a causal model.")
