"""The `matching` kind: two pictures and two sentences, each true of one."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from grounded_bench.requests import Sentence
from grounded_bench.tasks.kind import Kind, Question, Variant, View
from grounded_bench.tasks.kinds.gold import has_repeats
from grounded_bench.tasks.kinds.sentences import framed
from grounded_bench.tasks.spec import GAIN_FROM_SEEING, Fault, MetricSpec, TaskSpec

PAIRINGS = {
    "picture_1": [(0, 0), (1, 0)],
    "picture_2": [(1, 1), (0, 1)],
    "sentence_1": [(0, 0), (0, 1)],
    "sentence_2": [(1, 1), (1, 0)],
    "own_picture": [(0, 0), (1, 1)],
}
"""Each question compares two scores of a sentence with a picture. The right pairing comes first."""
_QUESTIONS = list(PAIRINGS)

METRICS = {
    "group": MetricSpec(
        description="the share of items with both pictures and both sentences matched",
        where={"question": _QUESTIONS[:4]},
        floor=1 / 6,
        gain="",  # Blind, it is 0 by construction, so mere noise from the picture would pass for a gain.
    ),
    "text": MetricSpec(
        description="each picture gives its own sentence the higher score",
        where={"question": _QUESTIONS[:2]},
    ),
    "image": MetricSpec(
        description="each sentence scores higher with its own picture",
        where={"question": _QUESTIONS[2:4]},
    ),
    "comparisons": MetricSpec(
        description="the share of those four comparisons that are right",
        where={"question": _QUESTIONS[:4]},
        options={"partly": True},
        floor=0.5,
        gain=GAIN_FROM_SEEING,
    ),
}
"""Winoground's three scores (Thrush et al. 2022). Four random scores pass the group test one time in six."""


class MatchingSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("sentences",)

    sentences: list[str]


class MatchingKind(Kind[MatchingSpec]):
    spec_type = MatchingSpec
    variables = frozenset({"sentence"})
    pictures = (2,)

    def questions(self, spec: MatchingSpec) -> Sequence[str]:
        return _QUESTIONS

    def metrics(self, spec: MatchingSpec) -> dict[str, MetricSpec]:
        return METRICS | spec.metrics

    def faults(self, spec: MatchingSpec) -> Iterator[Fault]:
        if len(spec.sentences) != 2:
            yield ("sentences",), "a matching task needs two entries in `sentences`."

    def ask(self, spec: MatchingSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        texts = framed(variant.template(question), spec.sentences, view.values)
        pairings = PAIRINGS[str(question)]
        picks_picture = pairings[0][0] == pairings[1][0]
        options = tuple(f"picture {shown + 1}" if picks_picture else texts[said] for said, shown in pairings)
        requests = tuple(Sentence(texts[said], view.picture(shown)) for said, shown in pairings)
        return [Question(requests, options, options[0], identical=has_repeats(texts))]
