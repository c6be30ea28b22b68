"""Answering `Similarity` requests, for any backend that can turn a phrase into a vector."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, Request, RequestError, Response, Similarity

PHRASES_AT_ONCE = 512


class Embedded(NamedTuple):
    vectors: ArrayLike
    details: Mapping[str, str]
    usage: Mapping[str, int] | None = None


Embed = Callable[[str, Sequence[str]], Embedded]
"""Takes a carrier sentence, and the phrases to put at its BLANK."""


class PhraseError(BenchError):
    def __init__(self, phrase: str, reason: str) -> None:
        super().__init__(reason)
        self.phrase = phrase


def cosines(
    requests: Sequence[Request], embed: Embed, method: str, batch_size: int = PHRASES_AT_ONCE
) -> Iterator[dict[Request, Response]]:
    """Each phrase is embedded once in each carrier, and a request is released as soon as it is whole."""
    asked = sorted(
        (request for request in requests if isinstance(request, Similarity)), key=lambda request: request.text
    )
    for carrier, group in groupby(asked, lambda request: request.text):
        waiting, units = list(group)[::-1], dict[str, NDArray[np.float64]]()
        phrases = list(
            {phrase: None for request in waiting[::-1] for phrase in (request.phrase, *request.others)}
        )
        usage: dict[str, int] = {}
        for start in range(0, len(phrases), batch_size):
            part = phrases[start : start + batch_size]
            try:
                embedded = embed(carrier, part)
            except PhraseError as error:
                owner = next(
                    request for request in waiting if error.phrase in (request.phrase, *request.others)
                )
                raise RequestError(owner, str(error)) from None
            vectors = np.asarray(embedded.vectors, dtype=np.float64)
            with np.errstate(invalid="ignore"):  # A vector of zeros gives NaN, which the run reports.
                units |= dict(
                    zip(part, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True)
                )
            usage |= {key: usage.get(key, 0) + count for key, count in (embedded.usage or {}).items()}
            ready: dict[Request, Response] = {}
            while waiting and all(phrase in units for phrase in (waiting[-1].phrase, *waiting[-1].others)):
                request = waiting.pop()
                scores = tuple(float(units[request.phrase] @ units[other]) for other in request.others)
                text = carrier.replace(BLANK, request.phrase)
                ready[request] = Response(
                    text, request.others, scores, None, method, embedded.details, usage=usage
                )
                usage = {}
            yield ready
