"""The `choice` kind: a question, and the answers to score as its reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

from pydantic import Field

from grounded_bench.errors import BenchError, unknown
from grounded_bench.requests import Choice, before_answer
from grounded_bench.tasks.kind import Question, Values, Variant, View
from grounded_bench.tasks.kinds import letters
from grounded_bench.tasks.kinds.gold import differ_in_number, has_repeats
from grounded_bench.tasks.kinds.synonyms import SynonymsKind, SynonymsSpec
from grounded_bench.tasks.lists import TextList, list_faults
from grounded_bench.tasks.prompts import mapped, require_short
from grounded_bench.tasks.spec import Fault, texts_in
from grounded_bench.tasks.templates import render_filled, variables

_WORD = re.compile(r"{{\s*answer_words\[(\d+)\]\s*}}")


class ChoiceSpec(SynonymsSpec):
    template_keys: ClassVar[tuple[str, ...]] = (*SynonymsSpec.template_keys, "statements")

    statements: TextList = Field(default_factory=list)
    lettered: bool = False
    letters: list[str] = Field(default=list(letters.LETTERS))
    orders: Literal["rotated", "given"] = "rotated"
    answer_words: dict[str, list[str]] = Field(default_factory=dict)
    answer_words_by_prompt: dict[str, list[str]] = Field(default_factory=dict)
    pmi_context: str = "Answer:"

    @property
    def rotates(self) -> bool:
        return self.lettered and self.orders == "rotated"


class ChoiceKind(SynonymsKind[ChoiceSpec]):
    spec_type = ChoiceSpec
    variables = letters.VARIABLES
    low_mass = 0.5

    def ask(self, spec: ChoiceSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        options, gold = self.options(spec, question, view.values)
        statements = self.beside_choices(spec, "statements", view.values) if spec.statements else []
        answers = letters.letters_for(spec.letters, options) if spec.lettered else variant.answer_words
        if answers and len(answers) != len(options):
            raise BenchError(f"the item has {len(options)} choices, for {len(answers)} `answer_words`.")
        words, synonyms = spec.words_for(options)
        shares, asked = self.distribution(spec, view.values, options, gold), []
        for steps in range(len(options) if spec.rotates else 1):
            shown = letters.rotated(options, steps) if steps else options
            values = {**view.values, **letters.listing(answers, shown)} if spec.lettered else view.values
            text = render_filled(variant.template(question), values)
            claims = tuple(map(str, letters.rotated(statements, steps)))
            request = Choice(text, answers or words, view.picture(), claims)
            order = steps + 1 if spec.rotates else None
            asked.append(
                Question(
                    (request,),
                    shown,
                    gold,
                    order=order,
                    lettered=spec.lettered,
                    distribution=letters.rotated(shares, steps),
                    synonyms=synonyms,
                )
            )
        return asked

    def orders(self, spec: ChoiceSpec, values: Values) -> int:
        return len(self.options(spec, self.questions(spec)[0], values)[0]) if spec.rotates else 1

    def variants(self, spec: ChoiceSpec, prompt: Variant) -> Iterator[Variant]:
        for template in texts_in(prompt.templates):
            used = variables(template) & letters.VARIABLES
            if spec.lettered and not used:
                raise BenchError("a prompt must show the options and their letters: {{ lettered_options }}.")
            if used and not spec.lettered:
                raise BenchError(f"{min(used)!r} needs the key `lettered: true`.")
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
        yield from list_faults("statements", spec.statements)
        for key in sorted(() if spec.lettered else spec.model_fields_set & {"letters", "orders"}):
            yield (key,), f"`{key}` needs `lettered: true`."
        if has_repeats(spec.letters) or not all(
            letter and letter == letter.strip() for letter in spec.letters
        ):
            yield ("letters",), "`letters` must all be different, and have no space around them."
        if spec.statements and differ_in_number(spec.choices, spec.statements):
            yield ("statements",), "`statements` gives one sentence for each answer of a choice task."
        for key in ("lettered", "statements", "answer_words", "answer_words_by_prompt"):
            if spec.synonyms and getattr(spec, key):
                yield ("synonyms",), f"`synonyms` cannot be used together with `{key}`."
        for key in ("answer_words", "answer_words_by_prompt"):
            for name, words in getattr(spec, key).items():
                if spec.lettered:
                    yield (key, name), f"lettered options are answered by `letters`, and not by `{key}`."
                elif len({*words} - {""}) < len(words) or differ_in_number(spec.choices, words):
                    yield (key, name), f"`{key}` gives a different word for each of `choices`."
        for name in sorted(spec.answer_words_by_prompt.keys() - spec.prompts.keys()):
            yield ("answer_words_by_prompt", name), str(unknown("prompt", name, spec.prompts))

    def warnings(self, spec: ChoiceSpec, items: Sequence[Values]) -> Iterator[Fault]:
        yield from super().warnings(spec, items)
        offered = (self.options(spec, self.questions(spec)[0], values)[0] for values in items)
        if spec.rotates and (found := list(filter(None, map(letters.bound_to_a_place, offered)))):
            yield (
                ("lettered",),
                f"the option {found[0]!r} refers to places, which change with the order. Reword it, or "
                f"write `orders: given`. Such items: {len(found)}.",
            )


def answered_choice(question: Question) -> str:
    [request] = question.requests
    assert isinstance(request, Choice)
    answer = request.answers[question.options.index(str(question.gold))]
    return before_answer(request.text, request.answers) + answer


def _with_words(words: Sequence[str], text: str) -> str:
    require_short(len(_WORD.findall(text)) * max(map(len, words), default=0))
    return _WORD.sub(lambda slot: words[int(slot[1])] if int(slot[1]) < len(words) else slot[0], text)
