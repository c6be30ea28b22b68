"""Causal models: every request is a context and its continuations."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from grounded_bench import BenchError
from grounded_bench.requests import NOTHING_BEFORE, Choice, Infill, Request, before_answer, continuations
from grounded_bench_local.chat import chat_context
from grounded_bench_local.families.base import Family
from grounded_bench_local.probes import EncodedRequest, Input, Probe, Tokens, shared_length

DOCUMENT_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>")
TURN_MARKER = re.compile(
    r"im_start|im_end|turn|header|eot_id|user|assistant|\|end\||\|start\|", re.IGNORECASE
)


class Causal(Family):
    name = "causal"
    auto_class = "AutoModelForCausalLM"
    method = "log_likelihood"

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Infill):
            return "this task needs a model that reads both sides of a blank."
        return super().refusal(request)

    def locate(self, before: str, phrase: str, after: str) -> tuple[Tokens, list[int]]:
        tokens, slots, _ = self.locate_with_offsets(before, phrase, after, special=False)
        lead = self.start_tokens
        return self.require_fit(lead + tokens[: max(slots, default=0) + 1]), [
            len(lead) + slot for slot in slots
        ]

    def choice(self, request: Choice) -> EncodedRequest:
        if self.options.apply_chat_template and (chat := self.chat_prompt(request.text)):
            return self.encode_continuations(
                chat[0], request.answers, chat[1], details={"chat_template": "yes"}
            )
        context = before_answer(request.text, request.answers)
        return self.encode_plain(context, request.answers, details={"chat_template": "no"})

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        if not before.strip():
            raise BenchError(NOTHING_BEFORE)
        return self.encode_plain(before, answers, details={})

    def sentence(self, text: str) -> EncodedRequest:
        [tokens] = self.tokenize([text])
        probes = self.left_to_right(self.start_tokens + tokens, len(self.start_tokens))
        return EncodedRequest(
            "", (text,), (probes,), self.method, {"start_token": self.spell(self.start_tokens)}
        )

    def chat_prompt(self, text: str) -> tuple[str, Tokens] | None:
        """The chat up to the answer, and the tokens that go before it. None without a template."""
        return (chat_context(self.tokenizer, text), ()) if self.tokenizer.chat_template else None

    def encode_plain(self, context: str, answers: Sequence[str], details: dict[str, str]) -> EncodedRequest:
        """Answers that follow a context with no chat template."""
        return self.encode_continuations(context, answers, self._lead, details)

    def encode_continuations(
        self, context: str, answers: Sequence[str], lead: Tokens, details: dict[str, str]
    ) -> EncodedRequest:
        """Tokenize each whole text, as the model would have seen it, and score what follows the context."""
        text, choices, wholes, kept = self.split_continuations(context, answers, self.tokenize)
        lead = lead if lead or kept else self.start_tokens
        probes = tuple(self.left_to_right(lead + whole, len(lead) + kept) for whole in wholes)
        if lead:
            details = {**details, "start_token": self.spell(lead)}
        return EncodedRequest(text, choices, probes, self.method, details)

    def split_continuations(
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
        if (
            len(probe.input.tokens) in self.rope_thresholds
        ):  # The last token decides which side the text is on.
            return (probe._replace(input=Input(tokens, source)),)
        return (probe,)

    @cached_property
    def _lead(self) -> Tokens:
        """What goes before a plain context."""
        return self.start_tokens if self.options.start_token else self._trained_start

    @cached_property
    def _trained_start(self) -> Tokens:
        """What the tokenizer puts before a text, or else the start token that opens its chat template."""
        added, first = self.added_before(), self.tokenizer.bos_token
        if not added and first and not TURN_MARKER.search(first):
            with suppress(BenchError):  # A template that fails must not stop text that needs none.
                if (chat := self.chat_prompt("Hello")) and chat[0].lstrip().startswith(first):
                    return (self.tokenizer.bos_token_id,)
        return added

    @cached_property
    def start_tokens(self) -> Tokens:
        """What goes before a sentence, so that its first word is scored too."""
        vocabulary = self.tokenizer.get_vocab()
        if chosen := self.options.start_token:
            if chosen not in vocabulary:
                raise BenchError(f"start_token={chosen} is not in this model's vocabulary.")
            return (vocabulary[chosen],)
        named = [*DOCUMENT_SEPARATORS, self.tokenizer.bos_token, self.tokenizer.eos_token]
        for tokens in [self._trained_start, *((vocabulary[name],) for name in named if name in vocabulary)]:
            if tokens and not TURN_MARKER.search(self.spell(tokens)):
                return tokens
        raise BenchError("this tokenizer has no token that starts a document. Name one with start_token=.")

    def spell(self, tokens: Tokens) -> str:
        """The tokens as the vocabulary writes them."""
        return "".join(self.tokenizer.convert_ids_to_tokens(list(tokens)))
