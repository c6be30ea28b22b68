"""The kinds that ask how alike a model finds two phrases. A prompt is a sentence that carries a phrase."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import compress
from operator import itemgetter
from statistics import fmean

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, Similarity
from grounded_bench.tasks.kinds import Kind, Question, View, filled
from grounded_bench.tasks.spec import MetricSpec, TaskSpec


class SimilarityKind(Kind):
    """Two `phrases`, whose likeness is set against the tag `rating`."""

    keys = ("phrases",)
    provides = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"spearman": MetricSpec(use="spearman", options={"ratings": "rating"})}

    def fault(self, spec: TaskSpec) -> str | None:
        return None if len(spec.phrases) == 2 else "a similarity task needs two entries in `phrases`."

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        first, second = (filled(phrase, view.values) for phrase in spec.phrases)
        request = Similarity(_carrier(template, view), first, (second,))
        return [Question((request,), (second,), None, value=itemgetter(0))]


class RankingKind(Kind):
    """Each item's `query` ranks its `candidates`. Its value is the average precision of the `relevant`."""

    columns = frozenset({"query", "candidates", "relevant"})
    provides = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"map": MetricSpec(use="mean_value", options={"scale": "share"})}

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        candidates, relevant = view.values["candidates"], view.values["relevant"]
        listed = not isinstance(candidates, str) and all(
            isinstance(each, str) for each in [*candidates, *relevant]
        )
        if not (listed and relevant and {*relevant} <= {*candidates}):
            raise BenchError("`candidates` must be a list of texts, and `relevant` a list of some of them.")
        request = Similarity(_carrier(template, view), str(view.values["query"]), tuple(candidates))
        marks = [candidate in relevant for candidate in candidates]
        return [Question((request,), request.others, None, value=partial(average_precision, marks))]


def _carrier(template: str, view: View) -> str:
    text = filled(template, {**view.values, "phrase": BLANK})
    if text.count(BLANK) != 1:
        raise BenchError("the prompt needs exactly one {{ phrase }}.")
    return text


def average_precision(relevant: Sequence[bool], scores: Sequence[float]) -> float:
    """Candidates that tie all take the last of their places, so their order counts for nothing."""
    ordered, hits = sorted(scores), sorted(compress(scores, relevant))
    return fmean(
        (len(hits) - bisect_left(hits, hit)) / (len(ordered) - bisect_left(ordered, hit)) for hit in hits
    )
