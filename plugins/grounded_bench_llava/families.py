"""Turning requests into probes for a model that may be looking at a picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from grounded_bench.requests import Choice
from grounded_bench_hf.chat import ANSWER, context_from, render
from grounded_bench_hf.families.causal import METHOD, Causal
from grounded_bench_hf.options import Options
from grounded_bench_hf.probes import Encoded, Probe, Tokens
from grounded_bench_llava.viewer import Viewer


class Sighted(Causal):
    """The picture comes before the text, so that all texts about it share its tokens."""

    auto_class = "AutoModelForImageTextToText"

    def __init__(self, config: Any, viewer: Viewer, options: Options) -> None:
        tokenizer, token = viewer.processor.tokenizer, str(viewer.processor.image_token)
        super().__init__(config, tokenizer, options, reserved=[token])
        self._viewer = viewer
        ends = [getattr(config, f"vision_{end}_token_id", None) for end in ("start", "end")]  # Qwen's.
        opening, closing = ("" if end is None else tokenizer.convert_ids_to_tokens(end) for end in ends)
        self._placeholder = opening + token + closing

    def tokenize(self, texts: Sequence[str], special: bool = False) -> list[Tokens]:
        if self._viewer.image is None:
            return super().tokenize(texts, special)
        return [self._viewer.tokenize(text) for text in texts]

    def sentence(self, text: str) -> Encoded:
        if self._viewer.image is None:
            return super().sentence(text)
        encoded = self._continue(f"{self._placeholder}\n", [text], self._start, details={})
        return replace(encoded, input="", choices=(text,))

    def _plain(self, context: str, answers: Sequence[str], details: dict[str, str]) -> Encoded:
        opening = "" if self._viewer.image is None else f"{self._placeholder}\n"
        return super()._plain(opening + context, answers, details)

    def _chat(self, text: str) -> tuple[str, Tokens] | None:
        processor = self._viewer.processor
        if not (template := processor.chat_template):
            return None

        def content(said: str) -> list[dict[str, str]]:
            shown = said != ANSWER and self._viewer.image is not None
            return [{"type": "image"}] * shown + [{"type": "text", "text": said}]

        template = template["default"] if isinstance(template, dict) else template
        context = context_from(partial(render, processor, template), text, content)
        # LLaVA's templates leave the start token to the tokenizer; Gemma's write it themselves.
        lead = self.added_before()
        return context, () if context.startswith(self._spelled(lead)) else lead


class PaliGemma(Sighted):
    """A prefix language model: the picture and the question see each other, and the answer follows."""

    name = "prefix"

    def choice(self, request: Choice) -> Encoded:
        return self._suffixes(request.text, "", request.answers)

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> Encoded:
        return self._suffixes("", before, answers)

    def sentence(self, text: str) -> Encoded:
        return replace(self._suffixes("", "", [text]), input="")

    def _suffixes(self, question: str, before: str, answers: Sequence[str]) -> Encoded:
        if self._viewer.image is None:
            text = f"{self.tokenizer.bos_token}{question}\n"
        else:
            text = self._placeholder + question  # The processor adds the start token and the line break.
        [prefix] = self.tokenize([text])
        begun, choices, wholes, kept = self._divided(before, answers, partial(Causal.tokenize, self))
        probes: list[tuple[Probe, ...]] = []
        for whole in wholes:
            (probe,) = self.left_to_right(prefix + whole, len(prefix) + kept)
            probes.append((probe._replace(input=probe.input._replace(prefix=len(prefix))),))
        return Encoded(text + begun, choices, tuple(probes), METHOD)
