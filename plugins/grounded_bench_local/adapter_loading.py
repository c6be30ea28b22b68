"""Loading a checkpoint with a PEFT adapter on it."""

import warnings
from textwrap import shorten
from typing import Any

from grounded_bench import BackendSettings
from grounded_bench_local.checkpoint import Adapter, Checkpoint
from grounded_bench_local.loading import OWN_TOKENIZER, ModelLoader
from grounded_bench_local.options import Options

PROCESSOR_FILES = ("processor_config.json", "preprocessor_config.json")


class AdapterLoader(ModelLoader):
    """A tokenizer or a processor that was saved with the adapter replaces the base model's.

    The adapter is not merged, since merging rounds it away in 16 bits.
    """

    def __init__(
        self, checkpoint: Checkpoint, adapter: Adapter, options: Options, settings: BackendSettings
    ) -> None:
        super().__init__(checkpoint, options, settings)
        self._adapter = adapter
        # transformers chooses a tokenizer's class by the model's config, which an adapter's folder lacks.
        folder = Checkpoint(str(adapter.folder), None, adapter.fingerprint, checkpoint.saved_dtype)
        self._own = ModelLoader(folder, options, settings)

    def _holds(self, *files: str) -> bool:
        return any((self._adapter.folder / file).is_file() for file in files)

    def load_tokenizer(self) -> Any:
        if not self._holds("tokenizer_config.json"):
            return super().load_tokenizer()
        config = self.load("AutoConfig")
        return self.checked_tokenizer(self._own.load("AutoTokenizer", config=config, **OWN_TOKENIZER))

    def load_processor(self, auto_class: Any) -> Any:
        if self._holds(*PROCESSOR_FILES) and self._holds("tokenizer_config.json"):
            return self._own.load_processor(auto_class)
        processor = super().load_processor(auto_class)
        if self._holds("tokenizer_config.json"):
            processor.tokenizer = self.load_tokenizer()
        return processor

    def load_weights(self, auto_class: str) -> Any:
        model = super().load_weights(auto_class)
        with self.loading(f"the adapter {self._adapter.name} on {self._adapter.base}"):
            return _adapted(model, str(self._adapter.folder))


def _adapted(model: Any, folder: str) -> Any:
    """The model with the adapter in its layers, and without PEFT's wrapper."""
    import peft

    _fit_vocabulary(model, peft.load_peft_weights(folder, device="cpu"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="peft")  # Advice on training, mostly.
        warnings.filterwarnings("error", "Unexpected keyword arguments")  # Settings of a newer peft.
        try:
            # By default, weights that fit no layer only give a warning, and the base model would be scored.
            wrapper = peft.PeftModel.from_pretrained(
                model, folder, torch_device=str(model.device), strict_adapter_check="error"
            )
        except RuntimeError as error:
            if "state_dict" not in str(error):
                raise
            first = shorten(str(error).partition(":")[2], 240)
            raise ValueError(f"its weights do not fit that model's layers: {first}") from None
    return wrapper.get_base_model().eval()


def _fit_vocabulary(model: Any, saved: dict[str, Any]) -> None:
    """An adapter that was trained with new tokens holds the whole of the resized embeddings."""
    names = {module: name for name, module in model.named_modules()}

    def saved_rows(module: Any) -> int | None:
        endings = (f".{names.get(module)}.weight", f".{names.get(module)}.base_layer.weight")
        return next((len(weight) for key, weight in saved.items() if key.endswith(endings)), None)

    reader, writer = model.get_input_embeddings(), model.get_output_embeddings()
    if (rows := saved_rows(reader)) in (None, len(reader.weight)):
        return
    if writer is not None and writer.weight is not reader.weight and saved_rows(writer) != rows:
        raise ValueError("it has embeddings for new tokens, but no output weights for them.")
    model.resize_token_embeddings(rows, mean_resizing=False)
