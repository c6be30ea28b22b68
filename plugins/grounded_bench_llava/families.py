"""Turning requests into probes for a model that may be looking at a picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from grounded_bench import BenchError
from grounded_bench.requests import Choice
from grounded_bench_llava.image_cache import ImageCache
from grounded_bench_local import Causal, EncodedRequest, Options, Probe, Tokens, chat_context


class VisionCausal(Causal):
    """The pictures come before the text, so that all texts about them share their tokens."""

    auto_class = "AutoModelForImageTextToText"

    def __init__(self, config: Any, images: ImageCache, options: Options) -> None:
        tokenizer, token = images.processor.tokenizer, str(images.processor.image_token)
        super().__init__(config, tokenizer, options, reserved=[token])
        self._images = images
        ends = [getattr(config, f"vision_{end}_token_id", None) for end in ("start", "end")]  # Qwen's.
        opening, closing = ("" if end is None else tokenizer.convert_ids_to_tokens(end) for end in ends)
        self._placeholder = opening + token + closing

    @property
    def _opening(self) -> str:
        """What precedes a text that has no chat template."""
        return f"{self._placeholder}\n" * len(self._images.shown)

    def tokenize(self, texts: Sequence[str], special: bool = False) -> list[Tokens]:
        if not self._images.shown:
            return super().tokenize(texts, special)
        return [self._images.tokenize(text) for text in texts]

    def sentence(self, text: str) -> EncodedRequest:
        if not self._images.shown:
            return super().sentence(text)
        encoded = self.encode_continuations(self._opening, [text], self.start_tokens, details={})
        return replace(encoded, input="", choices=(text,))

    def encode_plain(self, context: str, answers: Sequence[str], details: dict[str, str]) -> EncodedRequest:
        return super().encode_plain(self._opening + context, answers, details)

    def chat_prompt(self, text: str) -> tuple[str, Tokens] | None:
        processor = self._images.processor
        if not (template := processor.chat_template):
            return None
        count = len(self._images.shown)

        def content(role: str, said: str) -> list[dict[str, str]]:
            return [{"type": "image"}] * (count if role == "user" else 0) + [{"type": "text", "text": said}]

        template = template["default"] if isinstance(template, dict) else template
        context = chat_context(processor, text, template, content)
        if count > 1 and (places := context.count(str(processor.image_token))) < count:
            raise BenchError(f"this model's chat template has a place for {places} of the {count} pictures.")
        # LLaVA's templates leave the start token to the tokenizer; Gemma's write it themselves.
        lead = self.added_before()
        return context, () if context.startswith(self.spell(lead)) else lead


class PaliGemma(VisionCausal):
    """A prefix language model: the picture and the question see each other, and the answer follows."""

    name = "prefix"

    def choice(self, request: Choice) -> EncodedRequest:
        return self._suffixes(request.text, "", request.answers)

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        return self._suffixes("", before, answers)

    def sentence(self, text: str) -> EncodedRequest:
        return replace(self._suffixes("", "", [text]), input="")

    def _suffixes(self, question: str, before: str, answers: Sequence[str]) -> EncodedRequest:
        if not self._images.shown:
            text = f"{self.tokenizer.bos_token}{question}\n"
        else:
            # The processor adds the start token and the line break.
            text = self._placeholder * len(self._images.shown) + question
        [prefix] = self.tokenize([text])
        begun, choices, wholes, kept = self.split_continuations(
            before, answers, partial(Causal.tokenize, self)
        )
        probes: list[tuple[Probe, ...]] = []
        for whole in wholes:
            (probe,) = self.left_to_right(prefix + whole, len(prefix) + kept)
            probes.append((probe._replace(input=probe.input._replace(prefix=len(prefix))),))
        return EncodedRequest(text + begun, choices, tuple(probes), self.method)
