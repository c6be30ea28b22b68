"""Finding where, in a chat template, the model's answer begins."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import TemplateError

from grounded_bench import BenchError, first_line

ANSWER = "\ufdd2"
THINKING = re.compile(r"<((?:\w+:)?(?:think\w*|thoughts?|reasoning))>|\[(THINK)\]")
OTHER_BLOCKS = {
    "<|channel>thought": "<channel|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<unused94>thought": "<unused95>",
    "◁think▷": "◁/think▷",
}
OPENING = re.compile("|".join([THINKING.pattern, *map(re.escape, OTHER_BLOCKS)]))
NOW = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


@cache
def _dated(template: str) -> str:
    """Some templates state the date. A fixed one keeps the scores the same from day to day."""
    return NOW.sub(lambda call: repr(datetime(2025, 1, 1).strftime(call[2])), template)


def chat_context(tokenizer: Any, text: str) -> str:
    """The user's turn, and all that the template puts between it and the first letter of the answer."""
    return context_from(partial(render, tokenizer, tokenizer.get_chat_template()), text, content=str)


def context_from(rendered: Callable[..., str], text: str, content: Callable[[str], Any]) -> str:
    """The model's own generation prompt, with any open thinking block closed.

    A finished turn shows what the prompt may still lack before an answer: a space, or a channel's name.
    """
    question = [{"role": "user", "content": content(text)}]
    prompt = rendered(question, add_generation_prompt=True)
    turn = rendered([*question, {"role": "assistant", "content": content(ANSWER)}])
    finished = turn.partition(ANSWER)[0] if ANSWER in turn else prompt
    if finished.startswith(prompt):
        return closed(prompt + _without_block(finished.removeprefix(prompt)), text)
    context = closed(prompt, text)
    return context + " " * (finished.endswith(" ") and not context[-1:].isspace())


def _without_block(added: str) -> str:
    """Some templates write an empty thinking block into a finished turn, and never prompt for one."""
    if not (opened := OPENING.search(added)):
        return added
    return added[: opened.start()] + added[opened.end() :].partition(_closing(opened))[2].lstrip()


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


def closed(context: str, text: str) -> str:
    """`context`, and the end of a thinking block that is still open after the user's `text`."""
    reply = context.partition(text.strip())[2]
    if opened := list(OPENING.finditer(reply)):
        tag = _closing(opened[-1])
        if tag not in reply[opened[-1].end() :]:
            return context + (tag if opened[-1][0] in OTHER_BLOCKS else f"\n{tag}\n\n")
    return context


def _closing(opened: re.Match[str]) -> str:
    return OTHER_BLOCKS.get(opened[0]) or (f"</{opened[1]}>" if opened[1] else f"[/{opened[2]}]")
