"""The `matching` kind: two pictures and two sentences, each true of one."""

from grounded_bench.requests import Sentence
from grounded_bench.tasks.kinds import Kind, Question, View, framed, repeated
from grounded_bench.tasks.spec import GAIN_FROM_SEEING, MetricSpec, TaskSpec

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


class MatchingKind(Kind):
    keys = ("sentences",)
    provides = frozenset({"sentence"})
    questions = tuple(PAIRINGS)
    pictures = (2,)

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return METRICS | spec.metrics

    def fault(self, spec: TaskSpec) -> str | None:
        return None if len(spec.sentences) == 2 else "a matching task needs two entries in `sentences`."

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        texts, pairings = framed(template, spec.sentences, view.values), PAIRINGS[str(question)]
        picks_picture = pairings[0][0] == pairings[1][0]
        options = tuple(f"picture {shown + 1}" if picks_picture else texts[said] for said, shown in pairings)
        requests = tuple(Sentence(texts[said], view.picture(shown)) for said, shown in pairings)
        return [Question(requests, options, options[0], identical=repeated(texts))]
