"""Serving `Passage`: the probes of a whole sentence, taken apart so that each token has its own score."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from grounded_bench import BenchError
from grounded_bench.requests import Passage, RequestError, Response, Sentence, Span, TokenScores
from grounded_bench_local.families.base import NO_OFFSETS, Family
from grounded_bench_local.probes import AnyOf, EncodedRequest, Probe, Tokens

SPACE_MARKS = ("Ġ", "▁", " ")
"""How byte-level and SentencePiece vocabularies write the space that begins a word."""


@dataclass(frozen=True)
class EncodedPassage(EncodedRequest):
    """Its `probes` are one for each token, and then one for each of the `gaps`."""

    spans: tuple[Span, ...] = ()
    gaps: tuple[int, ...] | None = None
    """The places in `TokenScores.space_scores` that are read."""

    def finished(self, response: Response) -> TokenScores:
        scores, count = response.scores or (), len(self.spans)
        spaces = dict(zip(self.gaps or (), scores[count:], strict=True))
        summed = replace(response, scores=(sum(scores[:count]),), tokens=(count,))
        return TokenScores(
            **{field.name: getattr(summed, field.name) for field in fields(Response)},
            spans=self.spans,
            token_scores=scores[:count],
            space_scores=None if self.gaps is None else tuple(spaces.get(n, 0.0) for n in range(count + 1)),
        )


class PassageEncoder:
    def __init__(self, family: Family) -> None:
        self._family = family

    def encode(self, request: Passage) -> EncodedPassage:
        try:
            return self._encode(request)
        except BenchError as error:
            raise RequestError(request, str(error)) from None

    def _encode(self, request: Passage) -> EncodedPassage:
        whole = self._family.encode(Sentence(request.text))
        probes = [Probe(probe.input, (target,)) for probe in whole.probes[0] for target in probe.targets]
        tokens, spans = self._tokens(request.text)
        if tokens != tuple(probe.targets[0][1] for probe in probes):
            raise BenchError(NO_OFFSETS)
        kept = request.places_among(spans)
        text, gaps, probes = request.text, None, probes[kept.start : kept.stop]
        if self._family.continues:
            text = request.as_far_as(spans[kept[-1]])
            probes, gaps = self._with_spaces(probes, tokens, kept)
        parts, spans = tuple((probe,) for probe in probes), spans[kept.start : kept.stop]
        return EncodedPassage("", (text,), parts, whole.method, whole.details, spans=tuple(spans), gaps=gaps)

    def _with_spaces(
        self, probes: list[Probe], tokens: Tokens, kept: range
    ) -> tuple[list[Probe], tuple[int, ...] | None]:
        """Left to right, what follows the part is left out, and its last token is fed in to see what may."""
        given, ((first, _),) = probes[0]
        targets = [probe.targets for probe in probes]
        sequence = given._replace(tokens=given.tokens[: first + 1] + tokens[kept.start : kept.stop])
        gaps = None
        if (starts := self._word_starts) is not None:
            gaps = tuple(
                gap
                for gap, place in enumerate(range(kept.start, kept.stop + 1))
                if place == len(tokens) or (place > 0 and tokens[place] in starts.tokens)
            )
            targets += [((first + gap, starts),) for gap in gaps]
        return [Probe(sequence, target) for target in targets], gaps

    def _tokens(self, text: str) -> tuple[Tokens, list[Span]]:
        encoded = self._family.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        spans: list[Span] = []
        for start, end in encoded["offset_mapping"]:
            if start == end:  # Some tokenizers trim a token that is only a space down to nothing.
                start, end = min(spans[-1][1] if spans else 0, max(end - 1, 0)), max(end, 1)
            spans.append((start, end))
        return tuple(encoded["input_ids"]), spans

    @cached_property
    def _word_starts(self) -> AnyOf | None:
        """The tokens that begin with a space. None for a vocabulary that marks words in another way."""
        tokenizer: Any = self._family.tokenizer
        second_word = tokenizer.tokenize("a a")[len(tokenizer.tokenize("a")) :]
        if not second_word or (mark := second_word[0][0]) not in SPACE_MARKS:
            return None
        spaced = {token for piece, token in tokenizer.get_vocab().items() if piece.startswith(mark)}
        swallowing = {token for token, added in tokenizer.added_tokens_decoder.items() if added.lstrip}
        return AnyOf(frozenset(spaced | swallowing))
