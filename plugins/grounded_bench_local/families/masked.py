"""Masked models: a token is scored in a copy of the text in which it is masked."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from grounded_bench import BenchError
from grounded_bench.requests import Choice, Generate, Request, before_answer, is_unspaced
from grounded_bench_local.families.base import NO_OFFSETS, Family
from grounded_bench_local.probes import EncodedRequest, Input, Probe, Tokens, shared_length

NO_TEXT = "a masked model generates no text."


class Masked(Family):
    name = "masked"
    auto_class = "AutoModelForMaskedLM"
    continues = False  # An answer of another length has another number of slots, and so another context.

    def refusal(self, request: Request) -> str | None:
        if self.tokenizer.mask_token is None:
            return "this masked model's tokenizer has no mask token."
        if isinstance(request, Generate):
            return NO_TEXT
        return None if self.tokenizer.is_fast else NO_OFFSETS

    def choice(self, request: Choice) -> EncodedRequest:
        return self.cloze(before_answer(request.text, request.answers), ".", request.answers)

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        """Each answer gets a slot per piece, and its pieces are scored left to right.

        Where an answer changes the tokens beside it ("bring" + "ing"), those are scored as part of every
        answer, so that all are conditioned on the same text.
        """
        texts, places, offsets = zip(
            *(self.locate_with_offsets(before, a, after, True) for a in answers), strict=True
        )
        for answer, slots in zip(answers, places, strict=True):
            if not slots:
                raise BenchError(f"{answer!r} has no tokens for this model.")
        located = list(zip(texts, places, strict=True))
        left = min(shared_length(texts[0], tokens[: slots[0]]) for tokens, slots in located)
        right = min(shared_length(texts[0][::-1], tokens[: slots[-1] : -1]) for tokens, slots in located)
        probes = []
        for tokens in texts:
            slots = range(left, len(tokens) - right)
            probes.append(tuple(self._masking(tokens, slots[done:]) for done in range(len(slots))))
        stem = before[min(spans[left][0] for spans in offsets) :].lstrip()
        ends = (spans[-right - 1][1] - len(before + a) for spans, a in zip(offsets, answers, strict=True))
        ending = after[: max(0, *ends)]
        text = before.removesuffix(stem) + self.tokenizer.mask_token + after.removeprefix(ending)
        return EncodedRequest(
            text, tuple(stem + answer + ending for answer in answers), tuple(probes), "masked_fill"
        )

    def first_tokens(self, before: str, after: str, answers: Sequence[str]) -> EncodedRequest:
        """One pass scores them all."""
        tokens, slots = self._answer_in(before, answers[0], after)
        given = Input((*tokens[: slots[0]], self._mask, *tokens[slots[-1] + 1 :]))
        firsts = [self._first_token(before[-1:], answer) for answer in answers]
        return EncodedRequest(
            before + self.tokenizer.mask_token + after,
            tuple(self.tokenizer.convert_ids_to_tokens(firsts)),
            tuple((Probe(given, ((slots[0], first),)),) for first in firsts),
            "first_token_at_mask",
        )

    def _answer_in(self, before: str, answer: str, after: str) -> tuple[Tokens, list[int]]:
        tokens, slots = self.locate(before, answer, after)
        if not slots:
            raise BenchError(f"{answer!r} has no tokens for this model.")
        return tokens, slots

    @cached_property
    def _first_token(self) -> Callable[[str, str], int]:
        """Of an answer, after the character that stands before the blank."""

        def find(before: str, answer: str) -> int:
            tokens, slots = self._answer_in(before, answer, "")
            return tokens[slots[0]]

        return lru_cache(maxsize=4096)(find)

    def sentence(self, text: str) -> EncodedRequest:
        """Pseudo-log-likelihood (Salazar et al. 2020).

        By default the later pieces of the same word are masked too, since they would give the piece
        away (PLL-word-l2r, Kauf & Ivanova 2023).
        """
        encoded = self.tokenizer([text], return_offsets_mapping=True, verbose=False)
        tokens = self.require_fit(encoded["input_ids"][0])
        words = _words(text, encoded.word_ids(0), encoded["offset_mapping"][0])
        probes = []
        for index, word in enumerate(words):
            if word is not None:
                rest = [later for later in range(index, len(words)) if words[later] == word]
                probes.append(self._masking(tokens, rest if self.options.pll == "word_l2r" else [index]))
        return EncodedRequest("", (text,), (tuple(probes),), f"pll_{self.options.pll}")

    def _masking(self, tokens: Tokens, slots: Sequence[int]) -> Probe:
        """Mask `slots`, and read the first of them."""
        masked = list(tokens)
        for slot in slots:
            masked[slot] = self._mask
        return Probe(Input(tuple(masked)), ((slots[0], tokens[slots[0]]),))

    @cached_property
    def _mask(self) -> int:
        return int(self.tokenizer.mask_token_id)

    @cached_property
    def max_length(self) -> int:
        return min(super().max_length, int(self.tokenizer.model_max_length))


def _words(text: str, split: Sequence[int | None], spans: Sequence[tuple[int, int]]) -> list[int | None]:
    """The word of each token: as the tokenizer `split` them, and no further than a space.

    Nothing shows where a word ends in a script without spaces, so there each token counts as one. The
    pieces of one character stay together.
    """
    words: list[int | None] = []
    count = 0
    for index, (word, (start, end)) in enumerate(zip(split, spans, strict=True)):
        if word is not None and index:
            begun, reached = spans[index - 1]
            around = text[max(reached - 1, 0) : start + 1]
            count += word != split[index - 1] or (
                reached <= start < end
                and bool(text[begun:reached].strip())
                and any(character.isspace() or is_unspaced(character) for character in around)
            )
        words.append(None if word is None else count)
    return words
