"""What the model families share: the tokenizer, and the checks on text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from grounded_bench import BenchError
from grounded_bench.requests import (
    BLANK,
    HIDDEN,
    SEPARATOR,
    Choice,
    Cloze,
    FirstTokens,
    Generate,
    Infill,
    Passage,
    Request,
    RequestError,
    Sentence,
    Similarity,
    token_prefixes,
    without_separators,
)
from grounded_bench_local.architectures import reserved_positions, rope_thresholds
from grounded_bench_local.options import Options
from grounded_bench_local.probes import EncodedRequest, Input, Probe, Tokens
from grounded_bench_local.vocabulary import read_as

NO_OFFSETS = "this model's tokenizer cannot map its tokens to words; it needs a tokenizer.json."
LENGTH_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")


class Family(ABC):
    """Turns requests into probes. It holds the tokenizer, and no weights."""

    name: ClassVar[str]
    auto_class: ClassVar[str]
    """The transformers class that loads the weights."""
    continues: ClassVar[bool] = True
    """Whether an answer's probability includes that of every longer answer that begins with its tokens."""

    def __init__(self, config: Any, tokenizer: Any, options: Options, reserved: Sequence[str] = ()) -> None:
        self.config, self.tokenizer, self.options = config, tokenizer, options
        added = tokenizer.added_tokens_decoder.values()
        special = {
            *reserved,
            *tokenizer.all_special_tokens,
            *(token.content for token in added if token.special),
        }
        self._special = re.compile("|".join(map(re.escape, sorted(filter(str.strip, special)))) or "(?!)")

    def require_plain(self, *texts: str) -> None:
        for text in texts:
            if found := self._special.search(text):
                raise BenchError(f"the text contains {found[0]!r}, a special token of this model.")

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Passage | Similarity) and not self.tokenizer.is_fast:
            return NO_OFFSETS
        return None

    @abstractmethod
    def choice(self, request: Choice) -> EncodedRequest: ...

    @abstractmethod
    def cloze(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest: ...

    @abstractmethod
    def sentence(self, text: str) -> EncodedRequest: ...

    def first_tokens(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        raise BenchError("only a masked model has a mask to read first tokens at.")

    def encode(self, request: Request) -> EncodedRequest:
        try:
            self.require_plain(request.text, *getattr(request, "answers", ()))
            match request:
                case Choice():
                    encoded = self.choice(request)
                case Cloze():
                    before, after = self._with_separators(request.text).split(BLANK)
                    encoded = self.cloze(before, after, request.answers)
                case Infill():
                    text = self._with_separators(request.text).replace(
                        HIDDEN, self.tokenizer.mask_token or ""
                    )
                    before, after = text.split(BLANK)
                    fill = self.first_tokens if isinstance(request, FirstTokens) else self.cloze
                    encoded = fill(before, after, request.answers)
                case Generate():  # Any answer will do to find where a reply begins.
                    encoded = self.choice(Choice(request.text, ("A",)))
                case Similarity():
                    raise BenchError("a similarity is not a sum of log-probabilities.")
                case Sentence():
                    encoded = self.sentence(request.text)
            return self._checked(encoded, request)
        except BenchError as error:
            raise RequestError(request, str(error)) from None

    def _with_separators(self, text: str) -> str:
        if token := self.tokenizer.sep_token:
            return text.replace(SEPARATOR, token)
        return without_separators(text)

    def _checked(self, encoded: EncodedRequest, request: Request) -> EncodedRequest:
        unknown = self._unknown
        answers = [
            tuple(token for probe in probes for _, token in probe.targets) for probes in encoded.probes
        ]
        for choice, targets in zip(encoded.choices, answers, strict=True):
            if not targets:
                raise BenchError(f"{choice!r} has no tokens for this model.")
            if unknown in targets:
                raise BenchError(f"this model's vocabulary cannot spell {choice!r}.")
        if self.continues and (prefixes := token_prefixes(answers)):
            encoded = replace(encoded, prefixes=prefixes)
        given = encoded.probes[0][0].input  # Every answer has the same context.
        if encoded.input and (unknown in given.tokens or unknown in given.source):
            choices = getattr(request, "answers", ()) and encoded.choices
            encoded = replace(
                encoded, read_as=read_as(self.tokenizer, encoded.input, choices, request.picture)
            )
        return encoded

    @cached_property
    def _unknown(self) -> int | None:
        found: int | None = self.tokenizer.unk_token_id
        return found

    @cached_property
    def rope_thresholds(self) -> list[int]:
        """Texts on the two sides of one of these lengths must not share a batch."""
        return rope_thresholds(self.config)

    @cached_property
    def max_length(self) -> int:
        config = self.config.get_text_config()
        stated = (getattr(config, key, None) for key in LENGTH_KEYS)
        usable = (int(n) - reserved_positions(config) for n in stated if n and n > 0)
        return next(usable, int(self.tokenizer.model_max_length))

    def require_fit(self, tokens: Iterable[int]) -> Tokens:
        """`tokens`, unless the model cannot hold them. Nothing is ever cut."""
        tokens = tuple(tokens)
        if len(tokens) > self.max_length:
            raise BenchError(f"the text is {len(tokens)} tokens long, and the model takes {self.max_length}.")
        return tokens

    def tokenize(self, texts: Sequence[str], special: bool = False) -> list[Tokens]:
        encoded = self.tokenizer(
            list(texts), add_special_tokens=special, return_attention_mask=False, verbose=False
        )
        return [tuple(ids) for ids in encoded["input_ids"]]

    def locate(self, before: str, phrase: str, after: str) -> tuple[Tokens, list[int]]:
        """A text's tokens, and the places of those of the phrase."""
        return self.locate_with_offsets(before, phrase, after, special=True)[:2]

    def locate_with_offsets(
        self, before: str, phrase: str, after: str, special: bool
    ) -> tuple[Tokens, list[int], list[tuple[int, int]]]:
        """As `locate`, and each token's span of characters."""
        encoded = self.tokenizer(
            before + phrase + after, add_special_tokens=special, return_offsets_mapping=True, verbose=False
        )
        start, end = len(before.rstrip(" ")), len(before + phrase)  # The space before it is the phrase's.
        spans = encoded["offset_mapping"]
        slots = [n for n, (a, b) in enumerate(spans) if b > start and a < end]
        return self.require_fit(encoded["input_ids"]), slots, spans

    def added_before(self, key: str = "text") -> Tokens:
        """The tokens that the tokenizer itself puts before a text."""
        encoded = self.tokenizer(**{key: "a"}, return_special_tokens_mask=True)
        return tuple(encoded["input_ids"][: encoded["special_tokens_mask"].index(0)])

    def left_to_right(self, tokens: Tokens, start: int, source: Tokens = ()) -> tuple[Probe]:
        """Score `tokens[start:]`, each given those before it.

        The last token is only predicted, so it is not fed in, and one-token answers share one input.
        """
        targets = tuple((position - 1, tokens[position]) for position in range(start, len(tokens)))
        return (Probe(Input(self.require_fit(tokens)[:-1], source), targets),)
