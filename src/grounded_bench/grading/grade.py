"""Reading a trial's outcome off its responses."""

import math
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import TypeVar

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample, exclusive
from grounded_bench.replies import first_line_of, parse
from grounded_bench.requests import Generate, Response
from grounded_bench.tasks.task import Trial

_Part = TypeVar("_Part")


def grade(trial: Trial, parts: Sequence[Response], offers_answers: bool) -> Sample:
    """`parts` answer the trial's requests. A tie is shared, and has no single prediction."""
    asked, request = trial.asked, trial.asked.requests[0]
    reply, truncated, scores, tokens, written = parts[0].reply, parts[0].truncated, None, None, None
    prefixes = parts[0].prefixes if len(parts) == 1 else ()
    picked: tuple[int, ...] = ()
    own: Sequence[float] = ()
    if reply is None:
        scores, tokens = (
            _joined(part.scores for part in parts),
            _joined(part.tokens for part in parts) or None,
        )
        if asked.per_token and not tokens:
            raise BenchError("This task needs token counts, and the backend gives none.")
        own = exclusive(scores, prefixes)
        ranked = [a / b for a, b in zip(own, tokens or (), strict=True)] if asked.per_token else own
        if asked.gold is not None:
            best = max(ranked)
            picked = tuple(index for index, score in enumerate(ranked) if score == best)
    elif isinstance(request, Generate):
        written, ended = first_line_of(reply)
        # A cut reply is only in doubt while it could still have become the gold.
        truncated = truncated and not ended and str(asked.gold).startswith(written)
        picked = (0,) if written == asked.gold and not truncated else ()
    elif (found := parse(reply, getattr(request, "answers", asked.options), truncated)) is not None:
        picked, truncated = (found,), False
    right = asked.gold is not None and asked.options.index(asked.gold) in picked
    return Sample(
        item=trial.item.id,
        prompt=trial.prompt,
        condition=trial.condition,
        question=trial.question,
        input=parts[0].input,
        choices=_joined(part.choices for part in parts),
        scores=scores,
        tokens=tokens,
        answers=asked.options if offers_answers or asked.per_token else None,
        picked=picked,
        prediction=asked.options[picked[0]] if len(picked) == 1 else written or None,
        gold=asked.gold,
        correct=None if asked.gold is None else 1 / len(picked) if right else 0,
        answer_mass=sum(map(math.exp, own)) if own and offers_answers else None,
        cluster=trial.item.cluster,
        tags=trial.item.tags,
        order=asked.order,
        pictures=tuple(PurePath(each.picture.origin).name for each in asked.requests if each.picture),
        reply=reply,
        truncated=truncated,
        value=asked.value(scores) if asked.value and scores else None,
        prefixes=prefixes,
    )


def _joined(parts: Iterable[tuple[_Part, ...] | None]) -> tuple[_Part, ...]:
    """A lone part is returned itself, which on a large task saves much memory."""
    return sum(filter(None, parts), ())
