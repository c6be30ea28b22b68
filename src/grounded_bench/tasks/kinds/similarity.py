"""The kinds that ask how alike a model finds two phrases. A prompt is a sentence that carries a phrase."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress
from operator import itemgetter
from statistics import fmean
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar, cast

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, Response, Similarity
from grounded_bench.tasks.kind import Grade, Kind, Question, Values, Variant, View
from grounded_bench.tasks.spec import Fault, MetricSpec, TaskSpec
from grounded_bench.tasks.templates import render_filled
from grounded_bench.truth import Entity, Truths, WordTruth

if TYPE_CHECKING:
    from grounded_bench.grading.samples import Sample

ROLE_OF_CLASS = {"noun": "subject", "verb": "verb", "adjective": "object"}
"""An adjective is the object of "is"."""
NOT_COVERED = "the model's vocabulary does not cover them"


class SimilaritySpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("phrases",)

    phrases: list[str]


class _Pair(Kind[SimilaritySpec]):
    spec_type = SimilaritySpec
    variables = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: SimilaritySpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"spearman": MetricSpec(use="spearman", options={"ratings": "rating"})}

    def faults(self, spec: SimilaritySpec) -> Iterator[Fault]:
        if len(spec.phrases) != 2:
            yield ("phrases",), "a similarity task needs two entries in `phrases`."


class PairByTruth(_Pair):
    """Is the second phrase true of an entity that the first describes?"""

    reads_prompts = False

    def ask(self, spec: SimilaritySpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        first, second = (render_filled(phrase, view.values) for phrase in spec.phrases)
        request = WordTruth(str(view.values.get("asked_word") or second), _entities(view.values, [first]))
        return [Question((request,), (second,), None, value=itemgetter(0))]

    def left_out(self, spec: SimilaritySpec, responses: Sequence[Response]) -> str | None:
        return NOT_COVERED if _unknown(responses) else None


class SimilarityKind(_Pair):
    """Two `phrases`, whose similarity is set against the tag `rating`."""

    forms = MappingProxyType({WordTruth: PairByTruth()})

    def ask(self, spec: SimilaritySpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        first, second = (render_filled(phrase, view.values) for phrase in spec.phrases)
        request = Similarity(_carrier(variant.template(question), view), first, (second,))
        return [Question((request,), (second,), None, value=itemgetter(0))]


class _Ranking(Kind[TaskSpec]):
    columns = frozenset({"query", "candidates", "relevant"})
    variables = frozenset({"phrase"})
    pictures = (0,)

    def metrics(self, spec: TaskSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {"map": MetricSpec(use="mean_value", options={"scale": "share"})}


class RankingByTruth(_Ranking):
    """Is the query true of the entity that each candidate describes?

    A candidate with an unknown word stays, in the last place. Without it, the item would be an easier one.
    """

    reads_prompts = False

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        candidates, marks = _marked(view.values)
        request = WordTruth(str(view.values["query"]), _entities(view.values, candidates))
        return [Question((request,), candidates, None, value=partial(average_precision, marks))]

    def left_out(self, spec: TaskSpec, responses: Sequence[Response]) -> str | None:
        return NOT_COVERED if len(_unknown(responses)) == len(responses[0].choices) else None

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        return Grade(extra={"unknown_candidates": len(_unknown(responses))})

    def run_warnings(self, samples: Sequence[Sample]) -> Iterator[str]:
        by_item = {sample.item: sample for sample in samples}.values()
        if unknown := sum((sample.extra or {})["unknown_candidates"] for sample in by_item):
            total = sum(len(sample.choices) for sample in by_item)
            yield (
                f"The model's vocabulary covers {1 - unknown / total:.1%} of the candidates. The others tie "
                "for the last place, so the figure does not compare with one that drops them."
            )


class RankingKind(_Ranking):
    """Each item's `query` ranks its `candidates`. Its value is the average precision of the `relevant`."""

    forms = MappingProxyType({WordTruth: RankingByTruth()})

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        candidates, marks = _marked(view.values)
        request = Similarity(
            _carrier(variant.template(question), view), str(view.values["query"]), candidates
        )
        return [Question((request,), candidates, None, value=partial(average_precision, marks))]


def _marked(values: Values) -> tuple[tuple[str, ...], list[bool]]:
    """The candidates, and whether each is relevant."""
    candidates, relevant = values["candidates"], values["relevant"]
    listed = not isinstance(candidates, str) and all(
        isinstance(phrase, str) for phrase in [*candidates, *relevant]
    )
    if not (listed and relevant and {*relevant} <= {*candidates}):
        raise BenchError("`candidates` must be a list of texts, and `relevant` a list of some of them.")
    return tuple(candidates), [candidate in relevant for candidate in candidates]


def _entities(values: Values, phrases: Sequence[str]) -> tuple[Entity, ...]:
    """The entity that each phrase describes. Unless the item says otherwise, a phrase is one word."""
    if (given := values.get("entities")) is None:
        role = ROLE_OF_CLASS.get(str(values.get("word_class")).lower(), "")
        return tuple(Entity.named(phrase, role) for phrase in phrases)
    rows = given if isinstance(given, list | tuple) else ()
    if len(rows) != len(phrases) or not all(isinstance(row, list | tuple) and len(row) == 4 for row in rows):
        raise BenchError(f"`entities` must be a list of {len(phrases)}, each [role, subject, verb, object].")
    return _parsed(tuple(map(tuple, rows)))


@lru_cache(maxsize=1)  # The items of a ranking task often share their candidates.
def _parsed(rows: tuple[tuple[object, ...], ...]) -> tuple[Entity, ...]:
    return tuple(Entity.within(*("" if part is None else str(part) for part in row)) for row in rows)


def _unknown(responses: Sequence[Response]) -> tuple[int, ...]:
    return cast(Truths, responses[0]).unknown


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
