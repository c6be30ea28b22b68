"""The `cloze` kind: a text with a blank, and the answers to score in it."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from grounded_bench.requests import BLANK, Choice, Cloze, without_separators
from grounded_bench.tasks.kind import Kind, Question, Variant, View
from grounded_bench.tasks.kinds.blank import answered_cloze, with_blank
from grounded_bench.tasks.kinds.choice import answered_choice
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec
from grounded_bench.tasks.kinds.open_cloze import OpenClozeKind


class ClozeSpec(OptionsSpec):
    pmi_context: str = "Answer: {{ blank }}."


class FillInQuestion(OptionsKind[ClozeSpec]):
    form_name = "fill_in_question"
    low_mass = 0.5

    def ask(self, spec: ClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = _as_question(with_blank(spec.choices, variant.template(question), view.values), options)
        return [Question((Choice(text, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return answered_choice(question)

    def baseline(self, spec: ClozeSpec, question: Question) -> Choice:
        return Choice(_as_question(with_blank([], spec.pmi_context, {}), question.options), question.options)


class ClozeKind(OptionsKind[ClozeSpec]):
    spec_type = ClozeSpec
    variables = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.
    question_form = FillInQuestion()

    def for_keys(self, keys: Mapping[str, Any]) -> Kind[Any]:
        """A misspelt `choices` counts, so that the error suggests it."""
        return self if get_close_matches("choices", keys, cutoff=0.8) else OpenClozeKind()

    def ask(self, spec: ClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = with_blank(spec.choices, variant.template(question), view.values)
        return [Question((Cloze(text, options, view.picture()),), options, gold)]

    def solved(self, question: Question) -> str:
        return answered_cloze(question)

    def baseline(self, spec: ClozeSpec, question: Question) -> Cloze:
        return Cloze(with_blank([], spec.pmi_context, {}), question.options)


def _as_question(cloze: str, options: Sequence[str]) -> str:
    listed = ", ".join(sorted(options))  # The order in which the task lists them must not matter.
    text = without_separators(cloze).replace(BLANK, "___")
    return f"Fill in the blank.\n{text}\nOptions: {listed}.\nReply with the option alone."
