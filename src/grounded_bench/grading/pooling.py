"""Adding the probabilities of an option's synonyms to its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grounded_bench.grading.samples import exclusive
from grounded_bench.requests import Response


def pooled(response: Response, synonyms: Sequence[int]) -> Response:
    """The response as if each option were one answer. `synonyms` is that of its `Question`.

    Words that the model cannot tell apart, as an uncased one cannot `Yes` and `yes`, count once.
    """
    if not (synonyms and response.scores):
        return response
    count = len(response.scores) - len(synonyms)
    words: list[dict[tuple[str, float], float]] = [{} for _ in range(count)]
    scores = exclusive(response.scores, response.prefixes)
    for place, word, score in zip([*range(count), *synonyms], response.choices, scores, strict=True):
        words[place][word.casefold(), score] = score
    return replace(
        response,
        choices=response.choices[:count],
        scores=tuple(float(np.logaddexp.reduce([*own.values()])) for own in words),
        tokens=response.tokens and response.tokens[:count],
        prefixes=(),
    )
