"""Scoring text from prompt log-probabilities: the completions endpoint with `echo`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from grounded_bench import BenchError
from grounded_bench.requests import (
    Cloze,
    Passage,
    Response,
    Sentence,
    TokenScores,
    before_blank,
    continuations,
    token_prefixes,
)
from grounded_bench_api.alignment import spans_in, spelled
from grounded_bench_api.client import Client, Reply
from grounded_bench_api.failures import Failed, Rejected, Unusable
from grounded_bench_api.protocol import ScoredText, scored_text_in

SENT = {"echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
METHOD = "prompt_logprobs"
PROBE = "Zebras graze on the plain."


class Echo:
    def __init__(self, client: Client, start_token: str) -> None:
        self._client, self._start = client, start_token
        self.probe_details: Mapping[str, str] = {}

    def works(self) -> bool:
        """Whether a whole sentence gets scored. Servers accept `echo` and ignore it.

        No server scores a prompt's first token, so that must be a start token and not the first word.
        """
        try:
            reply = self._client.complete(self._start + PROBE, SENT, scored_text_in)
        except (Failed, Rejected):
            return False
        if not reply.content:
            return False
        self.probe_details = reply.details
        first, second, *_ = (spelled([token]).strip(" ") for token in reply.content.tokens)
        if second and PROBE.startswith(second) and not (first and PROBE.startswith(first)):
            return True
        if self._start:
            begins = self._client.credentials.masked(f"{first!r}, {second!r}")
            raise BenchError(f"With start_token={self._start}, the server's text begins {begins}.")
        return False

    def sentence(self, request: Sentence) -> Response:
        reply = self._scored(request.text)
        scores = reply.content.scores
        return Response(
            "",
            (request.text,),
            (sum(scores),),
            (len(scores),),
            METHOD,
            self._details(reply),
            usage=reply.usage,
        )

    def passage(self, request: Passage) -> TokenScores:
        """A server gives no total over the tokens that begin a word, so there are no `space_scores`."""
        reply = self._scored(request.text)
        spans = spans_in(request.text, reply.content.tokens[1:])
        kept = request.places_among(spans)
        scores = tuple(reply.content.scores[place] for place in kept)
        return TokenScores(
            input="",
            choices=(request.as_far_as(spans[kept[-1]]),),
            scores=(sum(scores),),
            tokens=(len(scores),),
            method=METHOD,
            details=self._details(reply),
            usage=reply.usage,
            spans=tuple(spans[place] for place in kept),
            token_scores=scores,
        )

    def cloze(self, request: Cloze) -> Response:
        """As on `hf`, all answers are scored from the context's end, or from a token that one fuses with."""
        context, choices = continuations(before_blank(request), request.answers)
        replies = [self._scored(context + choice) for choice in choices]
        wholes = [reply.content for reply in replies]
        starts = {_start_of(choice, whole.tokens) for choice, whole in zip(choices, wholes, strict=True)}
        # White space at the end of a text is tokenized otherwise than white space before a word.
        if (kept := starts.pop()) is None or starts or context[-1].isspace():
            replies.append(self._scored(context))
            bare = replies[-1].content.tokens
            columns = zip(bare, *(whole.tokens[:-1] for whole in wholes), strict=False)
            kept = max(len([*takewhile(lambda tokens: len({*tokens}) == 1, columns)]), 1)
            if context.endswith(moved := spelled(bare[kept:])):
                context, choices = context.removesuffix(moved), tuple(moved + choice for choice in choices)
        endings = [whole.scores[kept - 1 :] for whole in wholes]
        # Servers show every part of a character as the same token, so the texts must agree as well.
        pairs = token_prefixes([tuple(whole.tokens[kept:]) for whole in wholes])
        return Response(
            input=self._start + context,
            choices=choices,
            scores=tuple(map(sum, endings)),
            tokens=tuple(map(len, endings)),
            method=METHOD,
            details=replies[0].details,
            usage=sum((Counter(reply.usage) for reply in replies), Counter()),
            prefixes=tuple(pair for pair in pairs if choices[pair[1]].startswith(choices[pair[0]])),
        )

    def _details(self, reply: Reply[ScoredText]) -> dict[str, str]:
        return {**reply.details, "start_token": self._client.credentials.masked(reply.content.tokens[0])}

    def _scored(self, text: str) -> Reply[ScoredText]:
        return self._client.complete(self._start + text, SENT, _required_scores)


def _required_scores(body: Any) -> ScoredText:
    if not (scored := scored_text_in(body)):
        raise Unusable(
            "the server stopped giving prompt log-probabilities. method=generate does without them."
        )
    return scored


def _start_of(ending: str, tokens: Sequence[str]) -> int | None:
    """The place from which the tokens spell exactly `ending`, where the server's spelling shows it.

    An empty token before that place may be a part of the ending's first character.
    """
    places = range(len(tokens) - 1, 0, -1)
    start = next((place for place in places if spelled(tokens[place:]) == ending), None)
    return start if start and tokens[start - 1][-1:] not in ("", "\ufffd") else None
