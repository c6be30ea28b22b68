"""A cloze over the whole vocabulary: the gold's rank at the blank, and the likeliest tokens there."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, cast

from torch import Tensor

from grounded_bench.requests import OpenCloze, Ranking, Request, RequestError, Response
from grounded_bench_local.families.base import Family
from grounded_bench_local.probes import EncodedRequest, Probe
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.vocabulary import decoded, has_unknown, read_as

METHOD = "vocabulary_rank"
STAND_INS = ("the", "a", "1", "的")
"""One of these finds the blank's place, where the gold is not one token."""


class Slot(NamedTuple):
    encoded: EncodedRequest
    holds_gold: bool


class Standing(NamedTuple):
    """Of a probe's one token, among all that the model could put there."""

    rank: int
    tied: int
    top: list[tuple[int, float]]
    is_sound: bool


def rank_golds(
    requests: Sequence[OpenCloze], family: Family, scorer: Scorer, details: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """The gold is scored as any answer is, on the checked fast path, and its rank is read from that pass."""
    waiting: dict[Probe, list[tuple[OpenCloze, Slot]]] = {}
    for request in requests:
        if slot := _slot(request, family):
            waiting.setdefault(slot.encoded.probes[0][0], []).append((request, slot))
        else:
            yield {request: Ranking(request.readable(), (), None, None, METHOD, details)}
    standings: dict[Probe, Standing] = {}
    spelling = cache(partial(_after_a_word, family.tokenizer))

    def read(probe: Probe, logits: Tensor) -> None:
        gold = cast(int, probe.targets[0][1])
        standings[probe] = _standing(logits, gold, max(r.top_k for r, _ in waiting[probe]))

    with scorer.forward.reading(read):
        for path, scores in scorer.score(waiting):
            finished: dict[Request, Response] = {}
            for probe, score in scores.items():
                standing, own = standings.pop(probe), spelling(probe.targets[0][1])
                for request, (encoded, holds_gold) in waiting[probe]:
                    if not standing.is_sound:
                        raise RequestError(request, "the model gave scores that are not finite.")
                    top = standing.top[: request.top_k]
                    finished[request] = Ranking(
                        input=encoded.input,
                        choices=(),
                        scores=None,
                        tokens=None,
                        method=METHOD,
                        details={**details, **encoded.details, "path": path},
                        warnings=scorer.warnings,
                        read_as=encoded.read_as
                        and read_as(family.tokenizer, encoded.input, (), request.picture),
                        rank=standing.rank if holds_gold else None,
                        tied=standing.tied if holds_gold else 1,
                        gold_token=own.strip() if holds_gold else None,
                        gold_score=score if holds_gold else None,
                        top=tuple((_shown(spelling(token), own), value) for token, value in top),
                    )
            yield finished


def _slot(request: OpenCloze, family: Family) -> Slot | None:
    """The blank as one token: the gold's if it can be, or else a stand-in's. None if no word fits alone."""
    for word in (request.gold, *STAND_INS):
        if has_unknown(family.tokenizer, word):
            continue
        try:
            encoded = family.encode(request.offering(word))
        except RequestError as error:
            raise RequestError(request, str(error)) from None
        [probes], [choice] = encoded.probes, encoded.choices
        # A word that fuses with its neighbour moves the blank, and so would be ranked in another text.
        if sum(len(probe.targets) for probe in probes) == 1 and choice.strip() == word:
            return Slot(encoded, word == request.gold)
    return None


def _standing(logits: Tensor, token: int, count: int) -> Standing:
    """Logits are compared, since subtracting their total could round two of them to one value."""
    logits = logits.float()
    own, total, (values, tokens) = logits[token], logits.logsumexp(-1), logits.topk(min(count, len(logits)))
    top = [
        pair for pair in zip(tokens.tolist(), (values - total).tolist(), strict=True) if pair[1] > -math.inf
    ]
    is_sound = bool((own - total).isfinite())
    return Standing(1 + int((logits > own).sum()), int((logits == own).sum()), top, is_sound)


def _after_a_word(tokenizer: Any, token: int) -> str:
    """A token as it would be written after a word, and so with a space just if it starts a new one."""
    if tokenizer.convert_ids_to_tokens(token) is None:  # A vocabulary is often padded to a round size.
        return f"<id {token}>"
    word = tokenizer("a", add_special_tokens=False)["input_ids"]
    return decoded(tokenizer, [*word, token]).removeprefix(decoded(tokenizer, word))


def _shown(spelling: str, filler: str) -> str:
    """A token, marked if it lacks the space that the blank's `filler` has. So none reads as the gold."""
    if not filler.startswith(" "):
        return spelling
    return f"##{spelling}" if spelling[:1].isalnum() else spelling.removeprefix(" ") or spelling
