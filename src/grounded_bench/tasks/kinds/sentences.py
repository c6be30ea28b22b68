"""The kinds that compare whole sentences: `minimal_pair` and `sentence_choice`. A prompt is their frame."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from grounded_bench.requests import Choice, Sentence
from grounded_bench.tasks.kind import Kind, Question, Values, Variant, View
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec, differ_in_number, has_repeats
from grounded_bench.tasks.lists import TextList, list_faults
from grounded_bench.tasks.spec import Fault, TaskSpec
from grounded_bench.tasks.templates import render_cell, render_filled

_LETTERS = ("A", "B")


class PairSpec(TaskSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("better", "worse")

    better: str
    worse: str
    pair_question: str = "Which of these two sentences is more plausible?"


class TwoWayQuestion(Kind[PairSpec]):
    """Asked in both orders, so that a preference for one position earns exactly a half."""

    form_name = "two_way_question"
    named_options = True
    low_mass = 0.5

    def ask(self, spec: PairSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        better, worse = framed(variant.template(question), [spec.better, spec.worse], view.values)
        asked = []
        for order, (a, b, gold) in enumerate([(better, worse, "A"), (worse, better, "B")], 1):
            request = Choice(
                f"{spec.pair_question}\nA. {a}\nB. {b}\nAnswer A or B.", _LETTERS, view.picture()
            )
            asked.append(Question((request,), _LETTERS, gold, order=order, identical=a == b))
        return asked


class MinimalPairKind(Kind[PairSpec]):
    spec_type = PairSpec
    variables = frozenset({"sentence"})
    pictures = None
    question_form = TwoWayQuestion()

    def ask(self, spec: PairSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        better, worse = framed(variant.template(question), [spec.better, spec.worse], view.values)
        requests = (Sentence(better, view.picture()), Sentence(worse, view.picture()))
        return [Question(requests, (better, worse), better, identical=better == worse)]


class SentenceChoiceSpec(OptionsSpec):
    template_keys: ClassVar[tuple[str, ...]] = (*OptionsSpec.template_keys, "sentences")

    sentences: TextList


class SentenceChoiceKind(OptionsKind[SentenceChoiceSpec]):
    """A sentence for each choice. The one of lowest perplexity is the answer."""

    spec_type = SentenceChoiceSpec
    variables = frozenset({"sentence"})
    rule = "per_token"

    def ask(
        self, spec: SentenceChoiceSpec, variant: Variant, question: str | None, view: View
    ) -> list[Question]:
        sentences = self.beside_choices(spec, "sentences", view.values)
        texts = _in_frame(variant.template(question), sentences, view.values)
        requests = tuple(Sentence(text, view.picture()) for text in texts)
        options, gold = self.options(spec, question, view.values)
        shares = self.distribution(spec, view.values, options, gold)
        return [Question(requests, options, gold, identical=has_repeats(texts), distribution=shares)]

    def faults(self, spec: SentenceChoiceSpec) -> Iterator[Fault]:
        yield from super().faults(spec)
        yield from list_faults("sentences", spec.sentences)
        if differ_in_number(spec.choices, spec.sentences):
            yield ("sentences",), "`sentences` needs one for each choice."


def framed(frame: str, sentences: Sequence[str], values: Values) -> list[str]:
    """Each of the `sentences`, which are templates, at the frame's {{ sentence }}."""
    return _in_frame(frame, [render_filled(sentence, values, render_cell) for sentence in sentences], values)


def _in_frame(frame: str, sentences: Sequence[str], values: Values) -> list[str]:
    return [render_filled(frame, {**values, "sentence": sentence}) for sentence in sentences]
