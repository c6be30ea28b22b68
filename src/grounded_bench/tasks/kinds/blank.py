"""Rendering a prompt that has a blank."""

import re

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, SEPARATOR
from grounded_bench.tasks.kind import Question, Values
from grounded_bench.tasks.lists import TextList, texts_of
from grounded_bench.tasks.templates import render
from grounded_bench.utils.text import padded_like, stripped

_TOUCHED = re.compile(rf"{BLANK}(?:(?<=\S.)|\w)")
"""A blank with no space between it and a neighbouring word."""


def with_blank(choices: TextList, template: str, item: Values) -> str:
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


def answered_cloze(question: Question) -> str:
    return question.requests[0].text.replace(BLANK, str(question.gold))
