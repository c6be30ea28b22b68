"""Loading a model's processor, and checking the user's options for it."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from transformers import ProcessorMixin
from transformers.models.auto.processing_auto import PROCESSOR_MAPPING

from grounded_bench import BenchError, unknown
from grounded_bench_local import ModelLoader, Options

_Processor: Any = ProcessorMixin


class _NoVideo(_Processor):  # type: ignore[misc]
    """Gemma 4's processor passes its video part on by name, which the base class would refuse."""

    def __init__(self, *args: Any, video_processor: Any = None, **parts: Any) -> None:
        super().__init__(*args, **parts)


def without_video(processor_class: Any) -> Any:
    """The same processor less its video part, which is never used and would need torchvision."""

    class Stills(processor_class, _NoVideo):  # type: ignore[misc]
        video_processor = SimpleNamespace(num_frames=None, fps=None)  # SmolVLM's chat rendering reads these.

        @classmethod
        def get_attributes(cls) -> list[str]:
            return [name for name in super().get_attributes() if name != "video_processor"]

        @classmethod
        def from_dict(cls, settings: dict[str, Any], **options: Any) -> Any:
            return super().from_dict({**settings, "video_processor": None}, **options)

    Stills.__name__ = processor_class.__name__  # transformers finds a processor's parts by its name.
    return Stills


def load_processor(config: Any, loader: ModelLoader) -> Any:
    with loader.loading():  # A processor that lacks a library fails at its first use.
        known: Any = PROCESSOR_MAPPING.get(type(config), None)
        has_video = known is not None and "video_processor" in known.get_attributes()
    processor = loader.load_processor(without_video(known) if has_video else "AutoProcessor")
    if not hasattr(processor, "image_processor"):
        name = loader.checkpoint.source
        raise BenchError(f"{name} has no picture processor. For a text model, use --model hf.")
    found = processor.tokenizer
    if processor.chat_template and not found.chat_template:
        found.chat_template = processor.chat_template
    processor.tokenizer = loader.checked_tokenizer(found)
    if processor.tokenizer is not found:
        processor.chat_template = processor.tokenizer.chat_template
    return processor


def check_options(processor: Any, given: Mapping[str, Any]) -> None:
    """A processor would ignore a key that it does not know."""
    accepted = {
        *processor.image_processor.valid_kwargs.__annotations__,
        *processor.valid_processor_kwargs.__annotations__["images_kwargs"].__annotations__,
    }
    if extra := given.keys() - accepted:
        raise BenchError(f"--model_args: {unknown('key', min(extra), {*accepted, *Options.model_fields})}")
