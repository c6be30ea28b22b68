"""Finding where, in a chat template, the model's answer begins."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import TemplateError

from grounded_bench import BenchError, first_line
from grounded_bench.tasks.replies import REASONING_TAG, closing_tag

ANSWER = "\ufdd2"
NOW = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


@cache
def _dated(template: str) -> str:
    """Some templates state the date. A fixed one keeps the scores the same from day to day."""
    return NOW.sub(lambda call: repr(datetime(2025, 1, 1).strftime(call[2])), template)


def chat_context(
    renderer: Any,
    text: str,
    template: str | None = None,
    content: Callable[[str, str], Any] = lambda role, text: text,
) -> str:
    """The user's turn, and all that the template puts between it and the first letter of the answer.

    `renderer` is a tokenizer or a processor, and `content` gives a message in the form that it takes.
    The result is the model's own generation prompt, with any open thinking block closed. A finished turn
    shows what that prompt may still lack before an answer: a space, or a channel's name.
    """
    rendered = partial(_render, renderer, template or renderer.get_chat_template())
    question = [{"role": "user", "content": content("user", text)}]
    prompt = rendered(question, add_generation_prompt=True)
    turn = rendered([*question, {"role": "assistant", "content": content("assistant", ANSWER)}])
    finished = turn.partition(ANSWER)[0] if ANSWER in turn else prompt
    if finished.startswith(prompt):
        return close_reasoning(prompt + _without_block(finished.removeprefix(prompt)), text)
    context = close_reasoning(prompt, text)
    return context + " " * (finished.endswith(" ") and not context[-1:].isspace())


def _without_block(added: str) -> str:
    """Some templates write an empty thinking block into a finished turn, and never prompt for one."""
    if not (opened := REASONING_TAG.search(added)):
        return added
    return added[: opened.start()] + added[opened.end() :].partition(closing_tag(opened))[2].lstrip()


def _render(renderer: Any, template: str, messages: list[dict[str, Any]], **options: bool) -> str:
    if "enable_thinking" in template:
        options["enable_thinking"] = False
    try:
        rendered: str = renderer.apply_chat_template(
            messages, chat_template=_dated(template), tokenize=False, **options
        )
    except (TemplateError, TypeError, ValueError) as error:
        raise BenchError(
            f"the chat template failed ({first_line(error)}). apply_chat_template=False leaves it out."
        ) from None
    return rendered


def close_reasoning(context: str, text: str) -> str:
    """`context`, and the end of a thinking block that is still open after the user's `text`."""
    reply = context.partition(text.strip())[2]
    if opened := list(REASONING_TAG.finditer(reply)):
        tag = closing_tag(opened[-1])
        if tag not in reply[opened[-1].end() :]:
            own_line = tag.startswith(("</", "[/"))  # As the templates of those models write it.
            return context + (f"\n{tag}\n\n" if own_line else tag)
    return context
