"""The `cloze` kind: a text with a blank, and the answers to score in it."""

import re

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, without_separators
from grounded_bench.tasks.kind import Question, Values, Variant, View
from grounded_bench.tasks.kinds.choice import answered_choice
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec
from grounded_bench.tasks.templates import render, render_cell
from grounded_bench.utils.text import padded_like, stripped

_TOUCHED = re.compile(rf"{BLANK}(?:(?<=\S.)|\w)")
"""A blank with no space between it and a neighbouring word."""


class FillInQuestion(OptionsKind[OptionsSpec]):
    form_name = "fill_in_question"
    low_mass = 0.5

    def ask(self, spec: OptionsSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = without_separators(_with_blank(spec, variant.template(question), view.values))
        text = text.replace(BLANK, "___")
        listed = ", ".join(sorted(options))  # The order in which the task lists them must not matter.
        asked = f"Fill in the blank.\n{text}\nOptions: {listed}.\nReply with the option alone."
        return [Question((Choice(asked, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return answered_choice(question)


class ClozeKind(OptionsKind[OptionsSpec]):
    variables = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.
    question_form = FillInQuestion()

    def ask(self, spec: OptionsSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = _with_blank(spec, variant.template(question), view.values)
        return [Question((Cloze(text, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return question.requests[0].text.replace(BLANK, str(question.gold))


def _with_blank(spec: OptionsSpec, template: str, item: Values) -> str:
    values = {**item, "blank": BLANK, "sep": SEPARATOR}
    text = render(template, values)
    if text.count(BLANK) != 1:
        raise BenchError("a cloze prompt needs exactly one {{ blank }}.")
    if _TOUCHED.search(text):
        # The blank gets the white space that was stripped from an answer such as ` daffodils`.
        blanks = (padded_like(BLANK, stripped(render_cell(choice, item))) for choice in spec.choices)
        text, *others = {render(template, values | {"blank": blank}) for blank in blanks}
        if others:
            raise BenchError("the blank touches a word, and only some choices have a space on that side.")
    return text
