"""Masked models: a token is scored in a copy of the text in which it is masked."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from grounded_bench.requests import Choice, Request
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.probes import Encoded, Input, Probe, Tokens


class Masked(Family):
    name = "masked"
    auto_class = "AutoModelForMaskedLM"

    def refusal(self, request: Request) -> str | None:
        if self.tokenizer.mask_token is None:
            return "this masked model's tokenizer has no mask token."
        if not self.tokenizer.is_fast:
            return "this masked model's tokenizer cannot map its tokens to words; it needs a tokenizer.json."
        return None

    def choice(self, request: Choice) -> Encoded:
        return self.cloze(f"{request.text.rstrip(' ')} ", ".", request.answers)

    def cloze(self, before: str, after: str, answers: Sequence[str]) -> Encoded:
        """Each answer gets a slot per piece, and its pieces are scored left to right."""
        encoded = self._tokenized([before + answer + after for answer in answers])
        start = len(before.rstrip(" "))  # A piece that is only the space before the answer is the answer's.
        probes = []
        for answer, ids, spans in zip(answers, encoded["input_ids"], encoded["offset_mapping"], strict=True):
            end = len(before) + len(answer)
            slots = [index for index, (first, last) in enumerate(spans) if last > start and first < end]
            tokens = self.fitting(ids)
            probes.append(tuple(self._masking(tokens, slots[done:]) for done in range(len(slots))))
        return Encoded(
            before + self.tokenizer.mask_token + after, tuple(answers), tuple(probes), "masked_fill"
        )

    def sentence(self, text: str) -> Encoded:
        """Pseudo-log-likelihood (Salazar et al. 2020).

        By default the later pieces of the same word are masked too, since they would give the piece
        away (PLL-word-l2r, Kauf & Ivanova 2023).
        """
        encoded = self._tokenized([text])
        tokens, words = self.fitting(encoded["input_ids"][0]), encoded.word_ids(0)
        probes = []
        for index, word in enumerate(words):
            if word is not None:
                rest = [later for later in range(index, len(words)) if words[later] == word]
                probes.append(self._masking(tokens, rest if self.options.pll == "word_l2r" else [index]))
        return Encoded("", (text,), (tuple(probes),), f"pll_{self.options.pll}")

    def _tokenized(self, texts: list[str]) -> Any:
        return self.tokenizer(texts, return_offsets_mapping=True, return_attention_mask=False, verbose=False)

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
