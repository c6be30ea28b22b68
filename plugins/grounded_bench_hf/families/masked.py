"""Masked models: a token is scored in a copy of the text in which it is masked."""

from collections.abc import Sequence
from functools import cached_property

from grounded_bench.requests import Choice, Generate, Request
from grounded_bench_hf.families.base import NO_OFFSETS, Family
from grounded_bench_hf.probes import Encoded, Input, Probe, Tokens

NO_TEXT = "a masked model generates no text."


class Masked(Family):
    name = "masked"
    auto_class = "AutoModelForMaskedLM"

    def refusal(self, request: Request) -> str | None:
        if self.tokenizer.mask_token is None:
            return "this masked model's tokenizer has no mask token."
        if isinstance(request, Generate):
            return NO_TEXT
        return None if self.tokenizer.is_fast else NO_OFFSETS

    def choice(self, request: Choice) -> Encoded:
        return self.cloze(f"{request.text.rstrip(' ')} ", ".", request.answers)

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> Encoded:
        """Each answer gets a slot per piece, and its pieces are scored left to right."""
        probes = []
        for answer in answers:
            tokens, slots = self.located(before, answer, after)
            probes.append(tuple(self._masking(tokens, slots[done:]) for done in range(len(slots))))
        return Encoded(
            before + self.tokenizer.mask_token + after, tuple(answers), tuple(probes), "masked_fill"
        )

    def sentence(self, text: str) -> Encoded:
        """Pseudo-log-likelihood (Salazar et al. 2020).

        By default the later pieces of the same word are masked too, since they would give the piece
        away (PLL-word-l2r, Kauf & Ivanova 2023).
        """
        encoded = self.tokenizer([text], verbose=False)
        tokens, words = self.fitting(encoded["input_ids"][0]), encoded.word_ids(0)
        probes = []
        for index, word in enumerate(words):
            if word is not None:
                rest = [later for later in range(index, len(words)) if words[later] == word]
                probes.append(self._masking(tokens, rest if self.options.pll == "word_l2r" else [index]))
        return Encoded("", (text,), (tuple(probes),), f"pll_{self.options.pll}")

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
        # RoBERTa's config counts two positions that no token can take.
        return min(super().max_length, int(self.tokenizer.model_max_length))
