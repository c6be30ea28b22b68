"""Causal models: every request is a context and its continuations."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from grounded_bench import BenchError
from grounded_bench.requests import NOTHING_BEFORE, Choice, Infill, Request, before_answer, continuations
from grounded_bench_hf.architectures import rope_thresholds
from grounded_bench_hf.chat import chat_context
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.probes import Encoded, Input, Probe, Tokens, shared_length

METHOD = "log_likelihood"
DOCUMENT_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>")
TURN_MARKER = re.compile(
    r"im_start|im_end|turn|header|eot_id|user|assistant|\|end\||\|start\|", re.IGNORECASE
)


class Causal(Family):
    name = "causal"
    auto_class = "AutoModelForCausalLM"

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Infill):
            return "this task needs a model that reads both sides of a blank."
        return super().refusal(request)

    def located(self, before: str, phrase: str, after: str) -> tuple[Tokens, list[int]]:
        tokens, slots, _ = self._located(before, phrase, after, special=False)
        lead = self._start
        return self.fitting(lead + tokens[: max(slots, default=0) + 1]), [len(lead) + slot for slot in slots]

    def choice(self, request: Choice) -> Encoded:
        if self.options.apply_chat_template and (chat := self._chat(request.text)):
            return self._continue(chat[0], request.answers, chat[1], details={"chat_template": "yes"})
        context = before_answer(request.text, request.answers)
        return self._plain(context, request.answers, details={"chat_template": "no"})

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> Encoded:
        if not before.strip():
            raise BenchError(NOTHING_BEFORE)
        return self._plain(before, answers, details={})

    def sentence(self, text: str) -> Encoded:
        [tokens] = self.tokenize([text])
        probes = self.left_to_right(self._start + tokens, len(self._start))
        return Encoded("", (text,), (probes,), METHOD, {"start_token": self._spelled(self._start)})

    def _chat(self, text: str) -> tuple[str, Tokens] | None:
        """The chat up to the answer, and the tokens that go before it. None without a template."""
        return (chat_context(self.tokenizer, text), ()) if self.tokenizer.chat_template else None

    def _plain(self, context: str, answers: Sequence[str], details: dict[str, str]) -> Encoded:
        return self._continue(context, answers, self._lead, details)

    def _continue(
        self, context: str, answers: Sequence[str], lead: Tokens, details: dict[str, str]
    ) -> Encoded:
        """Tokenize each whole text, as the model would have seen it, and score what follows the context."""
        text, choices, wholes, kept = self._divided(context, answers, self.tokenize)
        lead = lead if lead or kept else self._start
        probes = tuple(self.left_to_right(lead + whole, len(lead) + kept) for whole in wholes)
        if lead:
            details = {**details, "start_token": self._spelled(lead)}
        return Encoded(text, choices, probes, METHOD, details)

    def _divided(
        self, context: str, answers: Sequence[str], tokenize: Callable[[Sequence[str]], list[Tokens]]
    ) -> tuple[str, tuple[str, ...], list[Tokens], int]:
        """The context, the choices, each whole text's tokens, and how many of those are the context's."""
        text, choices = continuations(context, answers)
        bare, *wholes = tokenize([text, *(text + choice for choice in choices)])
        # Where an answer fuses with the context's last token ("Ans" + "wer"), that token is scored as
        # part of every answer, so that all are conditioned on the same text.
        kept = min(shared_length(bare, whole[:-1]) for whole in wholes)
        if kept < len(bare) and (moved := self.tokenizer.decode(bare[kept:])) and text.endswith(moved):
            text, choices = text.removesuffix(moved), tuple(moved + choice for choice in choices)
        return text, choices, wholes, kept

    def left_to_right(self, tokens: Tokens, start: int, source: Tokens = ()) -> tuple[Probe]:
        (probe,) = super().left_to_right(tokens, start, source)
        if len(probe.input.tokens) in self._thresholds:  # The last token decides which side the text is on.
            return (probe._replace(input=Input(tokens, source)),)
        return (probe,)

    @cached_property
    def _thresholds(self) -> list[int]:
        return rope_thresholds(self.config)

    @cached_property
    def _lead(self) -> Tokens:
        """What goes before a plain context."""
        return self._start if self.options.start_token else self._trained_start

    @cached_property
    def _trained_start(self) -> Tokens:
        """What the tokenizer puts before a text, or else the start token that opens its chat template."""
        added, first = self.added_before(), self.tokenizer.bos_token
        if not added and first and not TURN_MARKER.search(first):
            with suppress(BenchError):  # A template that fails must not stop text that needs none.
                if (chat := self._chat("Hello")) and chat[0].lstrip().startswith(first):
                    return (self.tokenizer.bos_token_id,)
        return added

    @cached_property
    def _start(self) -> Tokens:
        """What goes before a sentence, so that its first word is scored too."""
        vocabulary = self.tokenizer.get_vocab()
        if chosen := self.options.start_token:
            if chosen not in vocabulary:
                raise BenchError(f"start_token={chosen} is not in this model's vocabulary.")
            return (vocabulary[chosen],)
        named = [*DOCUMENT_SEPARATORS, self.tokenizer.bos_token, self.tokenizer.eos_token]
        for tokens in [self._trained_start, *((vocabulary[name],) for name in named if name in vocabulary)]:
            if tokens and not TURN_MARKER.search(self._spelled(tokens)):
                return tokens
        raise BenchError("this tokenizer has no token that starts a document. Name one with start_token=.")

    def _spelled(self, tokens: Tokens) -> str:
        return "".join(self.tokenizer.convert_ids_to_tokens(list(tokens)))
