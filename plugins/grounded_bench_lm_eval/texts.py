"""Requests as texts, for an lm-eval class that tokenizes by its own rules."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from grounded_bench.requests import (
    Choice,
    Cloze,
    Request,
    RequestError,
    before_answer,
    before_blank,
    continuations,
    token_prefixes,
    whole_words,
)
from grounded_bench_local import chat_context, close_reasoning, has_unknown, read_as

LONGEST_STEM = 32
"""The most characters that may move from a context to its answers."""


class Texts(NamedTuple):
    context: str
    choices: tuple[str, ...]
    prefixes: tuple[tuple[int, int], ...]
    read_as: str | None


def texts_of(request: Request, model: Any, chat: bool) -> Texts:
    tokenizer = getattr(model, "tokenizer", None)
    choices: tuple[str, ...]
    answers: list[tuple[Hashable, ...]]
    if not isinstance(request, Choice | Cloze):
        context, choices, answers = "", (request.text,), []
    elif hasattr(model, "_encode_pair"):
        context, choices = _unfused(model, *continuations(_before(request, model, chat), request.answers))
        answers = [tuple(model._encode_pair(context, choice)[1]) for choice in choices]
    else:  # Its tokens cannot be seen, but none spans two words.
        context, choices = continuations(*whole_words(_before(request, model, chat), request.answers)[:2])
        answers = [tuple(choice.split()) for choice in choices]
    unknown = None
    if getattr(tokenizer, "unk_token_id", None) is not None and (
        unknown := read_as(tokenizer, context, choices)
    ):
        for choice in choices:
            if has_unknown(tokenizer, choice):
                raise RequestError(request, f"this model's vocabulary cannot spell {choice!r}.")
    return Texts(context, choices, token_prefixes(answers), unknown)


def _before(request: Choice | Cloze, model: Any, chat: bool) -> str:
    if isinstance(request, Cloze):
        return before_blank(request)
    if not (chat and model.chat_template(True)):
        return before_answer(request.text, request.answers)
    if getattr(getattr(model, "tokenizer", None), "chat_template", None):
        return chat_context(model.tokenizer, request.text)
    return close_reasoning(
        model.apply_chat_template([{"role": "user", "content": request.text}]), request.text
    )


def _unfused(model: Any, context: str, choices: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """lm-eval scores what follows as many tokens as the context has, so no answer may change those."""
    if getattr(model, "backend", "causal") == "causal":
        wholes = [model.tok_encode(context + choice)[:-1] for choice in choices]
        for end in range(len(context), max(len(context) - LONGEST_STEM, 0), -1):
            bare = model.tok_encode(context[:end].rstrip())
            if all(whole[: len(bare)] == bare for whole in wholes):
                return continuations(context[:end], [context[end:] + choice for choice in choices])
    return context, choices
