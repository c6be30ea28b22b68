"""The `choice` kind: a question, and the answers to score as its reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from pydantic import Field

from grounded_bench.errors import BenchError, unknown
from grounded_bench.requests import Choice, before_answer
from grounded_bench.tasks.kind import Question, Variant, View
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec
from grounded_bench.tasks.prompts import mapped, require_short
from grounded_bench.tasks.spec import Fault, texts_in
from grounded_bench.tasks.templates import render_filled, variables

_WORD = re.compile(r"{{\s*answer_words\[(\d+)\]\s*}}")


class ChoiceSpec(OptionsSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("choices", "statements", "gold")

    statements: list[str] = Field(default_factory=list)
    answer_words: dict[str, list[str]] = Field(default_factory=dict)
    answer_words_by_prompt: dict[str, list[str]] = Field(default_factory=dict)
    pmi_context: str = "Answer:"


class ChoiceKind(OptionsKind[ChoiceSpec]):
    spec_type = ChoiceSpec
    low_mass = 0.5

    def ask(self, spec: ChoiceSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        statements = tuple(render_filled(statement, view.values) for statement in spec.statements)
        text = render_filled(variant.template(question), view.values)
        request = Choice(text, variant.answer_words or options, view.picture(), statements)
        return [Question((request,), options, gold)]

    def variants(self, spec: ChoiceSpec, prompt: Variant) -> Iterator[Variant]:
        own = spec.answer_words_by_prompt
        named = (own[name] for name in own if f"{prompt.name}.".startswith(f"{name}."))  # Its parts follow.
        fixed = own.get(prompt.name) or next(named, [])
        for ending, words in ({"": fixed} if fixed or not spec.answer_words else spec.answer_words).items():
            templates = mapped(prompt.templates, partial(_with_words, words))
            if any("answer_words" in variables(template) for template in texts_in(templates)):
                raise BenchError(
                    "'answer_words' is used in a way that cannot be filled in. Write a word by its place, as "
                    "in {{ answer_words[0] }}."
                )
            name = f"{prompt.name}.{ending}" if ending else prompt.name
            yield replace(prompt, name=name, templates=templates, answer_words=tuple(words))

    def solved(self, question: Question) -> str:
        return answered_choice(question)

    def baseline(self, spec: ChoiceSpec, question: Question) -> Choice:
        [request] = question.requests
        assert isinstance(request, Choice)
        return Choice(render_filled(spec.pmi_context, {}), request.answers)

    def faults(self, spec: ChoiceSpec) -> Iterator[Fault]:
        yield from super().faults(spec)
        if spec.statements and len(spec.statements) != len(spec.choices):
            yield ("statements",), "`statements` gives one sentence for each answer of a choice task."
        for key in ("answer_words", "answer_words_by_prompt"):
            for name, words in getattr(spec, key).items():
                if not len({*words} - {""}) == len(words) == len(spec.choices):
                    yield (key, name), f"`{key}` gives a different word for each of `choices`."
        for name in sorted(spec.answer_words_by_prompt.keys() - spec.prompts.keys()):
            yield ("answer_words_by_prompt", name), str(unknown("prompt", name, spec.prompts))


def answered_choice(question: Question) -> str:
    [request] = question.requests
    assert isinstance(request, Choice)
    answer = request.answers[question.options.index(str(question.gold))]
    return before_answer(request.text, request.answers) + answer


def _with_words(words: Sequence[str], text: str) -> str:
    require_short(len(_WORD.findall(text)) * max(map(len, words), default=0))
    return _WORD.sub(lambda slot: words[int(slot[1])] if int(slot[1]) < len(words) else slot[0], text)
