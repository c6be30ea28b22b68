"""A `cloze` task without `choices`: the gold is ranked among all the model's tokens, as in LAMA."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from grounded_bench.errors import BenchError
from grounded_bench.requests import OpenCloze, Ranking, Response
from grounded_bench.tasks.kind import Grade, Question, Variant, View
from grounded_bench.tasks.kinds.blank import answered_cloze, with_blank
from grounded_bench.tasks.kinds.gold import GoldKind, GoldSpec
from grounded_bench.tasks.spec import Fault, MetricSpec, for_question
from grounded_bench.tasks.templates import render_filled

if TYPE_CHECKING:
    from grounded_bench.grading.samples import Sample

NOT_ONE_TOKEN = "the gold is not one token of this model"


class OpenClozeSpec(GoldSpec):
    top_k: Annotated[int, Field(ge=1, le=1000)] = 10
    unrankable: Literal["skip", "wrong"] = "skip"
    """What becomes of an item whose gold is not one token. LAMA leaves it out."""


class OpenClozeKind(GoldKind[OpenClozeSpec]):
    """Its samples have no `scores`: those are for offered answers, and a lone gold would always win."""

    spec_type = OpenClozeSpec
    variables = frozenset({"blank", "sep"})

    def ask(self, spec: OpenClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        template = for_question(spec.gold, question)
        gold = render_filled(template, view.values).strip()
        text = with_blank([template], variant.template(question), view.values)
        return [Question((OpenCloze(text, gold, spec.top_k, view.picture()),), (gold,), gold)]

    def metrics(self, spec: OpenClozeSpec) -> dict[str, MetricSpec]:
        at_k = {
            f"accuracy_at_{k}" if k > 1 else "accuracy": MetricSpec(
                use="accuracy_at_k",
                description=f"the gold is {f'among the top {k} tokens' if k > 1 else 'the top token'} "
                "of the model's whole vocabulary",
                options={"k": k},
            )
            for k in (1, spec.top_k)
        }
        return spec.metrics or at_k | {"mrr": MetricSpec(use="mrr", description="the mean reciprocal rank")}

    def left_out(self, spec: OpenClozeSpec, responses: Sequence[Response]) -> str | None:
        return NOT_ONE_TOKEN if spec.unrankable == "skip" and _ranking(responses).rank is None else None

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        found = _ranking(responses)
        first = found.rank == 1
        clear_best = len(found.top) == 1 or (len(found.top) > 1 and found.top[0][1] > found.top[1][1])
        prediction = None
        if clear_best and not (first and found.tied > 1):
            prediction = question.gold if first else found.top[0][0]
        return Grade(
            correct=first / found.tied,
            picked=(0,) * first,
            prediction=prediction,
            value=None if found.gold_score is None else math.exp(found.gold_score),
            extra={
                "rank": found.rank,
                "tied": found.tied,
                "gold_token": found.gold_token,
                "top": [{"word": word, "probability": math.exp(score)} for word, score in found.top],
            },
        )

    def solved(self, question: Question) -> str:
        return answered_cloze(question)

    def faults(self, spec: OpenClozeSpec) -> Iterator[Fault]:
        yield from super().faults(spec)
        for name, metric in spec.metrics.items():
            if "rule" in metric.options:
                yield ("metrics", name), "a `rule` ranks `choices`, and this cloze has none."

    def run_warnings(self, samples: "Sequence[Sample]") -> Iterator[str]:
        ranks = [(sample.item, sample.extra or {}) for sample in samples]
        if unranked := [*dict.fromkeys(item for item, extra in ranks if extra["rank"] is None)]:
            yield (
                f"For {len(unranked)} of {len(dict(ranks))} items, such as item {unranked[0]!r}, "
                f"{NOT_ONE_TOKEN}. They count as wrong, whatever it knows."
            )
        if ties := sum(extra["rank"] == 1 and extra["tied"] > 1 for _, extra in ranks):
            yield f"In {ties} of {len(ranks)} answers the gold ties for first place, and shares the credit."

    def made_up(self, question: Question, chance: Random) -> Ranking:
        text, rank = question.requests[0].text, chance.randint(1, 20)
        return Ranking(
            text, (), None, None, "rehearsal", rank=rank, gold_token=question.gold, gold_score=-rank
        )


def _ranking(responses: Sequence[Response]) -> Ranking:
    [response] = responses
    if not isinstance(response, Ranking):
        raise BenchError("The backend must answer an OpenCloze with a Ranking.")
    return response
