"""The `cloze` kind: a text with a blank, and the answers to score in it."""

import re
from collections.abc import Sequence

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, without_separators
from grounded_bench.tasks.kind import Question, Values, Variant, View
from grounded_bench.tasks.kinds.choice import answered_choice
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec
from grounded_bench.tasks.lists import TextList, texts_of
from grounded_bench.tasks.templates import render
from grounded_bench.utils.text import padded_like, stripped

_TOUCHED = re.compile(rf"{BLANK}(?:(?<=\S.)|\w)")
"""A blank with no space between it and a neighbouring word."""


class ClozeSpec(OptionsSpec):
    pmi_context: str = "Answer: {{ blank }}."


class FillInQuestion(OptionsKind[ClozeSpec]):
    form_name = "fill_in_question"
    low_mass = 0.5

    def ask(self, spec: ClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = _as_question(_with_blank(spec.choices, variant.template(question), view.values), options)
        return [Question((Choice(text, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return answered_choice(question)

    def baseline(self, spec: ClozeSpec, question: Question) -> Choice:
        return Choice(_as_question(_with_blank([], spec.pmi_context, {}), question.options), question.options)


class ClozeKind(OptionsKind[ClozeSpec]):
    spec_type = ClozeSpec
    variables = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.
    question_form = FillInQuestion()

    def ask(self, spec: ClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = _with_blank(spec.choices, variant.template(question), view.values)
        return [Question((Cloze(text, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return question.requests[0].text.replace(BLANK, str(question.gold))

    def baseline(self, spec: ClozeSpec, question: Question) -> Cloze:
        return Cloze(_with_blank([], spec.pmi_context, {}), question.options)


def _as_question(cloze: str, options: Sequence[str]) -> str:
    listed = ", ".join(sorted(options))  # The order in which the task lists them must not matter.
    text = without_separators(cloze).replace(BLANK, "___")
    return f"Fill in the blank.\n{text}\nOptions: {listed}.\nReply with the option alone."


def _with_blank(choices: TextList, template: str, item: Values) -> str:
    values = {**item, "blank": BLANK, "sep": SEPARATOR}
    text = render(template, values)
    if text.count(BLANK) != 1:
        raise BenchError("a cloze prompt needs exactly one {{ blank }}.")
    if choices and _TOUCHED.search(text):
        # The blank gets the white space that was stripped from an answer such as ` daffodils`.
        blanks = (padded_like(BLANK, stripped(text)) for text in texts_of(choices, item) if text.strip())
        text, *others = {render(template, values | {"blank": blank}) for blank in blanks}
        if others:
            raise BenchError("the blank touches a word, and only some choices have a space on that side.")
    return text
