"""Encoder-decoder models: the text goes to the encoder, and the answer is the decoder's target."""

from collections.abc import Sequence
from functools import cached_property

from grounded_bench import BenchError
from grounded_bench.requests import (
    HIDDEN,
    Choice,
    Cloze,
    FirstTokens,
    Infill,
    Passage,
    Request,
    Sentence,
    whole_words,
)
from grounded_bench_local.chat import chat_context
from grounded_bench_local.families.base import Family
from grounded_bench_local.probes import EncodedRequest, Tokens
from grounded_bench_local.requests import TunedInfill

SENTINEL = "<extra_id_0>"
NO_SENTENCES = "an encoder-decoder model defines no probability for a sentence."


class Seq2Seq(Family):
    name = "encoder-decoder"
    auto_class = "AutoModelForSeq2SeqLM"

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Passage | Sentence):
            return NO_SENTENCES
        if isinstance(request, TunedInfill | FirstTokens) or (
            isinstance(request, Infill) and HIDDEN in request.text
        ):
            return "this task needs a masked model."
        if isinstance(request, Cloze | Infill) and self._sentinel is None:
            return f"this encoder-decoder model has no {SENTINEL} token to stand for a blank."
        return super().refusal(request)

    def choice(self, request: Choice) -> EncodedRequest:
        if self.options.apply_chat_template and self.tokenizer.chat_template:
            text = chat_context(self.tokenizer, request.text)
            return self._decode(text, request.answers, self._start, "log_likelihood", special=False)
        return self._decode(request.text, request.answers, self._start, "log_likelihood")

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        if self._sentinel is None:
            raise BenchError(f"this model has no {SENTINEL} token.")
        before, answers, after = whole_words(before, answers, after)  # A target starts a word.
        return self._decode(
            before + SENTINEL + after, answers, (*self._start, self._sentinel), "sentinel_fill"
        )

    def sentence(self, text: str) -> EncodedRequest:
        raise BenchError(NO_SENTENCES)

    def _decode(
        self, text: str, answers: Sequence[str], lead: Tokens, method: str, special: bool = True
    ) -> EncodedRequest:
        source = self.require_fit(self.tokenize([text], special)[0])
        probes = tuple(
            self.left_to_right(lead + target, len(lead), source) for target in self.tokenize(answers)
        )
        return EncodedRequest(text, tuple(answers), probes, method)

    @cached_property
    def _sentinel(self) -> int | None:
        found: int | None = self.tokenizer.get_vocab().get(SENTINEL)
        return found

    @cached_property
    def _start(self) -> Tokens:
        """What the decoder has before any target, such as BART's `</s><s>`."""
        first = getattr(self.config, "decoder_start_token_id", None)
        if first is None:
            first = getattr(self.config.get_text_config(decoder=True), "bos_token_id", None)
        if first is None:
            raise BenchError("this model's config names no decoder_start_token_id.")
        added = self.added_before("text_target")
        return added if added[:1] == (first,) else (first, *added)
