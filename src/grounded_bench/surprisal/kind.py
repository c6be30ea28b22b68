"""The kind itself. A prompt frames the sentence, and the frame's own words are context only."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import cast

from grounded_bench.errors import BenchError, blamed_on, each_checked, unknown
from grounded_bench.grading.samples import Sample, number_in
from grounded_bench.requests import BLANK, Passage, Response, TokenScores, before_answer
from grounded_bench.results.numbers import MISSING
from grounded_bench.surprisal.design import design_of
from grounded_bench.surprisal.effects import factorial_metrics
from grounded_bench.surprisal.spec import (
    CONTRAST,
    CORRELATION,
    EFFECT,
    MEAN,
    PREDICTION,
    TOTAL,
    SurprisalSpec,
)
from grounded_bench.surprisal.words import CLOSING, Word, region_texts, scored, sentence_of
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kind import Grade, Kind, Question, Values, Variant, View
from grounded_bench.tasks.spec import Fault, MetricSpec
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.templates import render


@dataclass(frozen=True, slots=True, kw_only=True)
class Stimulus(Question):
    words: tuple[Word, ...]
    """Their places are in the request's text."""
    layout: Mapping[str, object]
    """What a plot needs to know of the task."""


class SurprisalKind(Kind[SurprisalSpec]):
    """A sample's `value` is the whole sentence's surprisal in bits."""

    spec_type = SurprisalSpec
    variables = frozenset({"sentence"})
    pictures = (0,)
    tables = ("words", "regions")

    def ask(self, spec: SurprisalSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        sentence, words = sentence_of(spec, region_texts(spec.regions, view.values, spec.word_marker))
        frame = render(variant.template(question), {**view.values, "sentence": BLANK})
        text, start = frame.replace(BLANK, sentence), frame.find(BLANK)
        if frame.count(BLANK) != 1 or text != render(
            variant.template(question), {**view.values, "sentence": sentence}
        ):
            raise BenchError("the prompt needs exactly one {{ sentence }}, which no filter may change.")
        moved = tuple(Word(word.region, start + word.start, start + word.end) for word in words)
        request = Passage(text, start, start + len(sentence))
        layout = {key: getattr(spec, key) for key in ("factors", "corrected", "per_word")}
        layout["regions"] = list(spec.regions)
        return [Stimulus((request,), (sentence,), None, words=moved, layout=layout)]

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        [response] = responses
        if not (isinstance(question, Stimulus) and isinstance(response, TokenScores)):
            raise BenchError("This backend did not answer a Passage with TokenScores.")
        if question.layout["corrected"] and response.space_scores is None:
            raise BenchError("The task sets `corrected`, and this model gives no corrected surprisal.")
        words, regions = scored(question.requests[0].text, question.words, response)
        total = sum(word["surprisal"] or 0 for word in words)
        return Grade(value=total, extra={"words": words, "regions": regions, "layout": question.layout})

    def made_up(self, question: Question, chance: Random) -> TokenScores:
        spans = tuple((word.start, word.end) for word in getattr(question, "words", ()))
        scores = tuple(-1 - 4 * chance.random() for _ in spans)
        whole = ("", question.options, (sum(scores),), (len(scores),), "rehearsal")
        return TokenScores(*whole, spans=spans, token_scores=scores, space_scores=(0.0,) * (len(spans) + 1))

    def samples_clusters(self, spec: SurprisalSpec) -> bool:
        return bool(spec.factors)

    def metrics(self, spec: SurprisalSpec) -> dict[str, MetricSpec]:
        description = f"a sentence's mean surprisal, in {'corrected ' * spec.corrected}bits per word"
        default = MetricSpec(use=MEAN, description=description, options={"per_word": True})
        return spec.metrics or {"surprisal": default}

    def metrics_on(self, task: Task, items: Sequence[Item]) -> dict[str, MetricSpec]:
        spec, metrics = cast(SurprisalSpec, task.spec), task.metrics

        def require_numbers(item: Item) -> None:
            for column in spec.measured_columns.values():
                with blamed_on(item.origin):
                    if item.tags[column] not in MISSING:
                        number_in(item.tags[column], column)

        each_checked(require_numbers, items)
        design = design_of(spec, items, task.file)
        defaults = {"design": design, "corrected": spec.corrected, "per_word": spec.per_word}
        factorial = factorial_metrics(spec, design, items) if spec.factors else {}
        return {
            name: metric.model_copy(update={"options": defaults | metric.options})
            if metric.use in (MEAN, EFFECT, CONTRAST, PREDICTION, CORRELATION)
            else metric
            for name, metric in {**metrics, **factorial, **metrics}.items()
        }

    def faults(self, spec: SurprisalSpec) -> Iterator[Fault]:
        for region in spec.regions:
            if region == TOTAL:
                yield ("regions", region), f"the name {TOTAL!r} is reserved for all the regions together."
            elif not re.fullmatch(r"\w+", region):
                yield ("regions", region), "a region's name has only letters, digits and underscores."
        if spec.factors and not spec.cluster:
            yield ("factors",), "`factors` need `cluster`: the column that names the item which a row is of."
        if len({*spec.factors, spec.cluster}) <= len(spec.factors):
            yield ("factors",), "a column is named twice among `factors` and `cluster`."
        for factor in spec.levels.keys() - {*spec.factors}:
            yield ("levels", factor), str(unknown("factor", factor, spec.factors))

    def warnings(self, spec: SurprisalSpec, items: Sequence[Values]) -> Iterator[Fault]:
        if spec.spacing == "natural":
            return
        joins = (
            pair
            for values in items
            for pair in pairwise(region_texts(spec.regions, values, spec.word_marker).values())
        )
        for before, after in joins:
            if CLOSING.match(after) or before_answer(before, [after]) == before:
                shown = f"{before[-15:]} {after[:15]}"
                yield (
                    ("regions",),
                    f"a space joins the regions in {shown!r}. `spacing: natural` leaves it out.",
                )
                return

    def run_warnings(self, samples: Sequence[Sample]) -> Iterator[str]:
        extras = [(sample, sample.extra or {}) for sample in samples]
        for table, between in (("regions", "the edge of a region"), ("words", "two words")):
            if shared := [sample for sample, extra in extras if any(r["shares_token"] for r in extra[table])]:
                yield (
                    f"A token straddles {between} in {len(shared)} of {len(samples)} sentences, such as item "
                    f"{shared[0].item!r} under {shared[0].prompt!r}. It counts for the last of the "
                    f"sentence's words that it overlaps: see `shares_token` in {table}.csv."
                )
                return
