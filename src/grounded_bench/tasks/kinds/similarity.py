"""The kinds that ask how alike a model finds two phrases. A prompt is a sentence that carries a phrase."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from operator import itemgetter
from statistics import fmean
from typing import ClassVar

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, Similarity
from grounded_bench.tasks.kind import Kind, Question, Variant, View
from grounded_bench.tasks.spec import Fault, MetricSpec, TaskSpec
from grounded_bench.tasks.templates import render_filled


class SimilaritySpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("phrases",)

    phrases: list[str]


class SimilarityKind(Kind[SimilaritySpec]):
    """Two `phrases`, whose similarity is set against the tag `rating`."""

    spec_type = SimilaritySpec
    variables = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: SimilaritySpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"spearman": MetricSpec(use="spearman", options={"ratings": "rating"})}

    def faults(self, spec: SimilaritySpec) -> Iterator[Fault]:
        if len(spec.phrases) != 2:
            yield ("phrases",), "a similarity task needs two entries in `phrases`."

    def ask(self, spec: SimilaritySpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        first, second = (render_filled(phrase, view.values) for phrase in spec.phrases)
        request = Similarity(_carrier(variant.template(question), view), first, (second,))
        return [Question((request,), (second,), None, value=itemgetter(0))]


class RankingKind(Kind[TaskSpec]):
    """Each item's `query` ranks its `candidates`. Its value is the average precision of the `relevant`."""

    columns = frozenset({"query", "candidates", "relevant"})
    variables = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"map": MetricSpec(use="mean_value", options={"scale": "share"})}

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        candidates, relevant = view.values["candidates"], view.values["relevant"]
        listed = not isinstance(candidates, str) and all(
            isinstance(phrase, str) for phrase in [*candidates, *relevant]
        )
        if not (listed and relevant and {*relevant} <= {*candidates}):
            raise BenchError("`candidates` must be a list of texts, and `relevant` a list of some of them.")
        request = Similarity(
            _carrier(variant.template(question), view), str(view.values["query"]), tuple(candidates)
        )
        marks = [candidate in relevant for candidate in candidates]
        return [Question((request,), request.others, None, value=partial(average_precision, marks))]


def _carrier(template: str, view: View) -> str:
    text = render_filled(template, {**view.values, "phrase": BLANK})
    if text.count(BLANK) != 1:
        raise BenchError("the prompt needs exactly one {{ phrase }}.")
    return text


def average_precision(relevant: Sequence[bool], scores: Sequence[float]) -> float:
    """Candidates that tie all take the last of their places, so their order counts for nothing."""
    ordered, hits = sorted(scores), sorted(compress(scores, relevant))
    return fmean(
        (len(hits) - bisect_left(hits, hit)) / (len(ordered) - bisect_left(ordered, hit)) for hit in hits
    )
