"""Finding where, in a chat template, the model's answer begins."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import TemplateError

from grounded_bench.errors import BenchError, first_line

ANSWER = "\ufdd2"
THINKING = re.compile(r"<((?:\w+:)?think\w*)>|\[(THINK)\]")
NOW = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


@cache
def _dated(template: str) -> str:
    """Some templates state the date. A fixed one keeps the scores the same from day to day."""
    return NOW.sub(lambda call: repr(datetime(2025, 1, 1).strftime(call[2])), template)


def chat_context(tokenizer: Any, text: str) -> str:
    """The user's turn, and all that the template puts between it and the first letter of the answer."""
    return context_from(partial(render, tokenizer, tokenizer.get_chat_template()), text, content=str)


def context_from(rendered: Callable[..., str], text: str, content: Callable[[str], Any]) -> str:
    """The generation prompt alone would not do.

    It may lack a space or a channel name that a finished assistant turn has, or end inside a thinking block.
    """
    question = [{"role": "user", "content": content(text)}]
    prompt = rendered(question, add_generation_prompt=True)
    finished, found, _ = rendered([*question, {"role": "assistant", "content": content(ANSWER)}]).partition(
        ANSWER
    )
    # Some templates put an empty thinking block in the generation prompt only.
    adds_block = prompt.startswith(finished) and prompt[len(finished) :].strip() and not _closer(prompt, text)
    context = prompt if adds_block or not found else finished
    return context + _closer(context, text)


def render(renderer: Any, template: str, messages: list[dict[str, Any]], **options: bool) -> str:
    """`renderer` is a tokenizer or a processor."""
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


def _closer(context: str, text: str) -> str:
    """What closes the thinking block that is open at the end of `context`, if one is."""
    reply = context.partition(text.strip())[2]
    if opened := list(THINKING.finditer(reply)):
        last = opened[-1]
        tag = f"</{last[1]}>" if last[1] else f"[/{last[2]}]"
        if tag not in reply[last.end() :]:
            return f"\n{tag}\n\n"
    return ""
