"""The pictures that the model is looking at. They are decoded, preprocessed and encoded once."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

import torch
from torch import Tensor
from transformers import BatchFeature

from grounded_bench import BenchError, Picture, first_line
from grounded_bench_local import Tokens


class ImageCache:
    """Every text still goes through the real processor and the model's own forward.

    Only their two costly steps, which depend on the pictures alone, answer from memory.
    """

    def __init__(self, processor: Any, options: Mapping[str, Any]) -> None:
        self.processor, self._options = processor, options
        self.shown: list[Any] = []
        self._remembered: dict[str, list[Any]] = {}
        self._calls: Counter[str] = Counter()
        self._pixels: dict[str, Any] = {}
        self._marks: dict[Tokens, dict[str, Tensor]] = {}
        preprocess = self._once("pixels", processor.image_processor.preprocess)
        # A copy, because processors take entries out of what they get.
        processor.image_processor.preprocess = lambda *args, **kwargs: BatchFeature(
            {**preprocess(*args, **kwargs)}
        )

    def attach(self, model: Any) -> None:
        if hasattr(model.base_model, "get_image_features"):
            model.base_model.get_image_features = self._once("features", model.base_model.get_image_features)

    def _once(self, step: str, compute: Callable[..., Any]) -> Callable[..., Any]:
        """A processor or model may take the step picture by picture, so each call has its own memory."""

        @wraps(compute)  # `generate` reads its signature.
        def remembering(*args: Any, **kwargs: Any) -> Any:
            results, call = self._remembered.setdefault(step, []), self._calls[step]
            if call == len(results):
                results.append(compute(*args, **kwargs))
            self._calls[step] += 1
            return results[call]

        return remembering

    @contextmanager
    def showing(self, picture: Picture | None) -> Iterator[None]:
        self.shown = [part.open() for part in picture.parts] if picture else []
        try:
            yield
        finally:
            self.shown, self._remembered, self._pixels, self._marks = [], {}, {}, {}

    def tokenize(self, text: str) -> Tokens:
        """The processor's ids for `text`, with each picture's placeholder expanded."""
        self._calls.clear()
        try:
            found = self.processor(
                text=[text],
                images=[[*self.shown]],
                add_special_tokens=False,
                return_tensors="pt",
                **self._options,
            )
        except Exception as error:  # Options and pictures can upset a processor in any way.
            raise BenchError(f"the processor failed: {first_line(error)}") from None
        tokens = tuple(found.pop("input_ids")[0].tolist())
        of_pictures = {key for result in self._remembered.get("pixels", ()) for key in result}
        self._pixels = {key: found.pop(key) for key in of_pictures if key in found}
        marks = {key: value for key, value in found.items() if key not in ("attention_mask", "labels")}
        self._marks[tokens] = self._marks[tokens[:-1]] = marks
        return tokens

    def arguments(self, tokens: Tokens, model: Any) -> dict[str, Any]:
        """The pictures' inputs, and the processor's marks on each of `tokens`, such as their types.

        `tokens` are some that `tokenize` gave, perhaps after a start token, or before an answer.
        """
        self._calls.clear()  # A new pass begins.
        lead, marks = next(
            (lead, self._marks[key])
            for end in range(len(tokens), 0, -1)
            for lead in range(3)
            if (key := tokens[lead:end]) in self._marks
        )
        fitted = {key: _fit(value, lead, len(tokens)) for key, value in marks.items()}
        return dict(BatchFeature(self._pixels | fitted).to(device=model.device, dtype=model.dtype))


def _fit(marks: Tensor, lead: int, length: int) -> Tensor:
    """Tokens that the processor did not see are marked as text."""
    fitted = torch.zeros((1, length, *marks.shape[2:]), dtype=marks.dtype)
    kept = marks[:, : length - lead]
    fitted[:, lead : lead + kept.shape[1]] = kept
    return fitted
