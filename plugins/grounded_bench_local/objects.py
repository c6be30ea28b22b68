"""A model that is already in memory, in the place of a checkpoint's files."""

import copy
import logging
import re
import secrets
from typing import Any

import transformers

from grounded_bench import BackendSettings, BenchError
from grounded_bench_local.adapters import require_scorable
from grounded_bench_local.checkpoint import Checkpoint, labelled
from grounded_bench_local.fingerprint import fingerprint, is_opaque
from grounded_bench_local.loading import ModelLoader, choose_device
from grounded_bench_local.loan import Loan
from grounded_bench_local.options import Options
from grounded_bench_local.wrappers import is_instance, is_transformers_model, layers_of, unwrapped

LOADING_KEYS = {"pretrained", "revision", "peft", "peft_revision", "dtype", "device_map", "trust_remote_code"}
FASTER_ATTENTION = re.compile("flash|flex")
"""Kernels that compute the same attention as sdpa, and take no prefix tree's mask."""


class ModelObject:
    """The `model` and `tokenizer` that `evaluate()` was given, checked and identified."""

    def __init__(self, settings: BackendSettings, sees: bool) -> None:
        if given := settings.args.keys() & LOADING_KEYS:
            raise BenchError(f"model_args: {min(given)} is for loading a model, and this one is in memory.")
        if not is_transformers_model(settings.model):
            raise BenchError(
                f"This backend takes a transformers model, not a {type(settings.model).__name__}."
            )
        self.model = unwrapped(settings.model)
        origin = self.model.name_or_path or self.model.config.model_type
        adapters = [
            config
            for layer in layers_of(settings.model)
            for config in getattr(layer, "peft_config", {}).values()
        ]
        for config in adapters:
            require_scorable("This model", vars(config))
        self.has_adapter = bool(adapters)
        self.built_on: list[str] = [origin] if adapters and self.model.name_or_path else []
        _require_whole(self.model)
        _require_device(self.model, settings)
        self.processor = _own_copy(settings.tokenizer, sees)
        _check_vocabulary(self.model, getattr(self.processor, "tokenizer", self.processor))
        digest = fingerprint(self.model, self.processor)
        call = f"-{secrets.token_hex(6)}" if is_opaque(self.model, self.processor) else ""
        dtype = str(self.model.dtype).removeprefix("torch.")
        self.checkpoint = Checkpoint(labelled(origin, digest) + call, None, f"xxh128:{digest}{call}", dtype)
        self.loan = Loan(self.model)


class ObjectLoader(ModelLoader):
    """Gives an engine the parts of a `ModelObject`."""

    def __init__(self, given: ModelObject, options: Options, settings: BackendSettings) -> None:
        super().__init__(given.checkpoint, options, settings)
        self._given = given
        self.device = given.model.device

    def load(self, auto_class: Any, **more: Any) -> Any:
        if auto_class != "AutoConfig":
            raise BenchError(f"A model in memory has no files from which to load {auto_class}.")
        return copy.deepcopy(self._given.model.config)

    def load_tokenizer(self) -> Any:
        return self._given.processor

    def load_processor(self, auto_class: Any) -> Any:
        return self._given.processor

    def checked_tokenizer(self, tokenizer: Any) -> Any:
        return tokenizer

    def load_weights(self, auto_class: str) -> Any:
        model = self._given.model
        _require_head(model, auto_class)
        self._given.loan.begin()
        model.config.return_dict = True
        implementation = self.options.attn_implementation
        if not implementation and FASTER_ATTENTION.search(model.config._attn_implementation or ""):
            implementation = "sdpa" if model._supports_sdpa else "eager"
        if implementation:
            with self.loading():
                model.set_attn_implementation(implementation)
        return model


def _require_head(model: Any, auto_class: str) -> None:
    expected = getattr(transformers, auto_class)._model_mapping.get(type(model.config), None)
    if expected and type(model).__module__.startswith("transformers."):
        fits = isinstance(model, expected)
    else:
        fits = model.get_output_embeddings() is not None
    if not fits:
        raise BenchError(
            f"A {type(model).__name__} does not have the language-modelling head that its config calls for. "
            f"Pass the model as {auto_class} gives it."
        )


def _require_whole(model: Any) -> None:
    for name, weights in model.named_parameters():
        if (
            weights.is_meta
            or is_instance(weights, "torch.distributed.tensor", "DTensor")
            or hasattr(weights, "ds_id")  # DeepSpeed's ZeRO-3
            or hasattr(weights, "_fsdp_flattened")
        ):
            raise BenchError(
                f"This process does not hold all of the model's weights, such as {name}: they are sharded, "
                "offloaded or not yet loaded. Save a checkpoint, and give its folder as pretrained."
            )


def _require_device(model: Any, settings: BackendSettings) -> None:
    if settings.device and choose_device(settings, Options()) != model.device:
        raise BenchError(f"The model is on {model.device}, and is scored where it is. Leave out device.")


def _own_copy(given: Any, sees: bool) -> Any:
    """Merely calling a tokenizer changes its padding and truncation, so the caller's is never called."""
    wanted = "processor" if sees else "tokenizer"
    tokenizer = getattr(given, "tokenizer", None) if sees else given
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        found = "" if given is None else f", not a {type(given).__name__}"
        raise BenchError(
            f"This model needs its {wanted}: pass what Auto{wanted.title()} gives as tokenizer={found}."
        )
    processor = copy.deepcopy(given)
    if core := getattr(processor.tokenizer if sees else processor, "backend_tokenizer", None):
        core.no_padding()
        core.no_truncation()
        if getattr(core.model, "dropout", None):
            core.model.dropout = None
    return processor


def _check_vocabulary(model: Any, tokenizer: Any) -> None:
    """Sizes are all that can show a wrong tokenizer. Added tokens may lie beyond the embeddings, unused."""
    rows = len(model.get_input_embeddings().weight)
    sizes = f"The tokenizer has {len(tokenizer):,} tokens, and the model has embeddings for {rows:,}."
    if len(tokenizer) - len(tokenizer.added_tokens_decoder) > rows:
        raise BenchError(f"{sizes} It is not this model's tokenizer.")
    if len(tokenizer) < 0.9 * rows:
        logging.getLogger("grounded_bench").warning(f"{sizes} Is it this model's tokenizer?")
