"""Noticing that a server's model has changed under its name, by asking a few cached requests again.

A server that varies also gives replies that differ from the cache, and now and then the same one twice. So a
request counts as changed only if several fresh replies all agree, and one such request is not enough.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from heapq import nsmallest
from itertools import chain, zip_longest

from grounded_bench.requests import Request, Response, Similarity
from grounded_bench.tasks.replies import first_line_of, parse
from grounded_bench.utils import hash_json

FIRST_SAMPLE, LARGEST_SAMPLE = 5, 24
CHANGED_REQUESTS = 4
AGREEING_REPLIES = 20
"""In all, over the changed requests. A small cache shows fewer of those, so each is asked more often."""
# The load on a server moves its scores in 16-bit arithmetic, by less than these.
NATS_PER_TOKEN, PROBABILITY, COSINE = 0.5, 0.1, 0.01

Ask = Callable[[Sequence[Request]], Mapping[Request, Response]]
"""Gives fresh responses. It leaves out a request that got none."""


def has_drifted(cached: Mapping[Request, Response], ask: Ask) -> bool:
    sample = _sample(cached)
    needed = min(max(len(sample) // 4, 2), CHANGED_REQUESTS, len(sample))
    first, changed, varied = ask(sample[:FIRST_SAMPLE]), 0, 0
    for place, request in enumerate(sample):
        if place >= FIRST_SAMPLE and changed <= varied:
            break
        fresh = (first if place < FIRST_SAMPLE else ask([request])).get(request)
        old = cached[request]
        # A gateway's providers may serve one model at different precisions.
        if (
            not fresh
            or fresh.details.get("provider") != old.details.get("provider")
            or _agree(request, fresh, old)
        ):
            continue
        again = (ask([request]).get(request, old) for _ in range(AGREEING_REPLIES // needed - 1))
        if all(_agree(request, reply, fresh) and not _agree(request, reply, old) for reply in again):
            changed += 1
        else:
            varied += 1
        if changed >= needed + min(varied, 2):
            return True
    return False


def _sample(cached: Mapping[Request, Response]) -> list[Request]:
    """Takes turns among the cached answers, so that a model which always gives one of them is noticed."""
    by_answer: dict[object, list[Request]] = {}
    for request in nsmallest(4 * LARGEST_SAMPLE, cached, key=lambda request: hash_json(request.text)):
        by_answer.setdefault(_answer_in(request, cached[request]), []).append(request)
    return [*filter(None, chain(*zip_longest(*by_answer.values())))][:LARGEST_SAMPLE]


def _answer_in(request: Request, response: Response) -> object:
    if response.scores:
        return response.scores.index(max(response.scores))
    if answers := getattr(request, "answers", None):
        return parse(response.reply or "", answers, response.truncated)
    return first_line_of(response.reply or "")[0]


def _agree(request: Request, one: Response, other: Response) -> bool:
    """Replies agree if the same answer is read from them, whatever their wording."""
    if not (one.scores and other.scores):
        return _answer_in(request, one) == _answer_in(request, other)
    pairs = zip(one.scores, other.scores, strict=True)
    if isinstance(request, Similarity):
        return all(abs(a - b) <= COSINE for a, b in pairs)
    return one.tokens == other.tokens and all(
        abs(a - b) <= NATS_PER_TOKEN * math.sqrt(tokens)
        and abs(math.exp(min(a, 0)) - math.exp(min(b, 0))) <= PROBABILITY
        for (a, b), tokens in zip(pairs, one.tokens or (), strict=True)
    )
