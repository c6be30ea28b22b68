"""The `cloze` kind: a text with a blank, and the answers to score in it."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from grounded_bench.requests import BLANK, Choice, Cloze, FirstTokens, Request, without_separators
from grounded_bench.tasks.kind import Kind, Question, Variant, View
from grounded_bench.tasks.kinds.blank import answered_cloze, with_blank
from grounded_bench.tasks.kinds.choice import answered_choice
from grounded_bench.tasks.kinds.open_cloze import OpenClozeKind
from grounded_bench.tasks.kinds.synonyms import SynonymsKind, SynonymsSpec
from grounded_bench.tasks.spec import Fault


class ClozeSpec(SynonymsSpec):
    pmi_context: str = "Answer: {{ blank }}."
    first_token: bool = False


class _BlankKind(SynonymsKind[ClozeSpec]):
    @abstractmethod
    def request(self, spec: ClozeSpec, text: str, options: tuple[str, ...], view: View) -> Request:
        """What asks for the words of the `options` at the blank of `text`."""

    def ask(self, spec: ClozeSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        text = with_blank(spec.choices, variant.template(question), view.values)
        request, shares = (
            self.request(spec, text, options, view),
            self.distribution(spec, view.values, options, gold),
        )
        return [Question((request,), options, gold, distribution=shares, synonyms=spec.words_for(options)[1])]

    def baseline(self, spec: ClozeSpec, question: Question) -> Request:
        return self.request(spec, with_blank([], spec.pmi_context, {}), question.options, View({}))


class FillInQuestion(_BlankKind):
    form_name = "fill_in_question"
    low_mass = 0.5

    def request(self, spec: ClozeSpec, text: str, options: tuple[str, ...], view: View) -> Request:
        return Choice(_as_question(text, options), spec.words_for(options)[0], view.picture())

    def solved(self, question: Question) -> str:
        return answered_choice(question)


class ClozeKind(_BlankKind):
    spec_type = ClozeSpec
    variables = frozenset({"blank", "sep"})
    low_mass = 0.05  # Nothing tells the model what the answers are, so most of its mass lies elsewhere.
    question_form = FillInQuestion()

    def for_keys(self, keys: Mapping[str, Any]) -> Kind[Any]:
        """A misspelt `choices` counts, so that the error suggests it."""
        return self if get_close_matches("choices", keys, cutoff=0.8) else OpenClozeKind()

    def request(self, spec: ClozeSpec, text: str, options: tuple[str, ...], view: View) -> Request:
        words, _ = spec.words_for(options)
        return FirstTokens(text, words) if spec.first_token else Cloze(text, words, view.picture())

    def faults(self, spec: ClozeSpec) -> Iterator[Fault]:
        yield from super().faults(spec)
        if spec.first_token and spec.image:
            yield ("first_token",), "`first_token` is for masked models, which take no `image`."

    def solved(self, question: Question) -> str:
        return answered_cloze(question)


def _as_question(cloze: str, options: Sequence[str]) -> str:
    ordered = sorted(options)  # The order in which the task lists them must not matter.
    if any(", " in option or option.endswith(".") for option in options):
        listed = "".join(f"\n- {option}" for option in ordered)
    else:
        listed = f" {', '.join(ordered)}."
    text = without_separators(cloze).replace(BLANK, "___")
    return f"Fill in the blank.\n{text}\nOptions:{listed}\nReply with the option alone."
