"""Reading a server's JSON, in which any field may be absent, null or of another type."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from grounded_bench.tasks.replies import well_formed
from grounded_bench_api.failures import Unusable

Body = dict[str, Any]
Finish = Literal["stop", "length", "content_filter"]
_Kind = TypeVar("_Kind")

_FINISHES: dict[Finish, str] = {
    "stop": "stop stopped stop_sequence stop_word eos eos_token end end_turn complete completed done "
    "finished normal tool_calls tool_call tool_use function_call repetition",
    "length": "length max_tokens max_output_tokens model_length max_length token_limit context_length "
    "model_context_window_exceeded",
    "content_filter": "content_filter content_filtered safety recitation refusal sensitive blocklist spii "
    "prohibited_content guardrail_intervened",
}
"""The names of the ways in which a reply may end. Any other, such as `error` or `abort`, is a failure."""
_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "thinking")


@dataclass(frozen=True)
class Message:
    """The choice of a chat completion."""

    finish: Finish
    text: str = ""
    reasoned: bool = False
    """Whether reasoning came apart from the text."""
    refused: bool = False
    first_token: str = ""
    top_logprobs: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ScoredText:
    """A prompt's tokens, and the log-probability of each after the first."""

    tokens: list[str]
    scores: list[float]


def at(value: Any, *path: str | int) -> Any:
    """What lies at a path of keys and places, or None."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def error_in(body: Any) -> Any:
    """An error that came with status 200. OpenRouter sends one so once a request has reached a provider."""
    places = [("error",), (0, "error"), ("choices", 0, "error"), ("data", "error")]
    return next(filter(None, (at(body, *path) for path in places)), None)


def usage_in(body: Any) -> dict[str, int]:
    """The counts that are whole numbers."""
    counts = {key: at(body, "usage", key) for key in ("prompt_tokens", "completion_tokens")}
    counts["reasoning_tokens"] = at(body, "usage", "completion_tokens_details", "reasoning_tokens")
    return {"requests": 1} | {
        key: int(count) for key, count in counts.items() if _is_number(count) and count > 0 and not count % 1
    }


def message_in(body: Any) -> Message:
    choice = _choice_in(body)
    finish, message = _finish_of(choice), _or_empty(choice.get("message"), dict)
    content = message.get("content")
    if not isinstance(content, str | list | dict | None):
        raise Unusable("the reply's content is no text")
    parts = [part for part in (content if isinstance(content, list) else [content]) if part]
    texts = [text for part in parts if (text := _text_of(part)) is not None]
    refusal = _or_empty(message.get("refusal"), str)
    text = well_formed("".join(texts) or refusal)
    reasoned = len(texts) < len(parts) or any(message.get(name) for name in _REASONING_FIELDS)
    lost = isinstance(content, list) and None in content
    if not text and (finish is None or (finish == "stop" and (lost or not message))):
        raise Unusable("the reply is empty")
    first = at(choice, "logprobs", "content", 0)
    top: dict[str, float] = {}
    for entry in _or_empty(at(first, "top_logprobs"), list):
        token, score = at(entry, "token"), at(entry, "logprob")
        # OpenAI and vLLM write -9999 for a token that was ruled out.
        if isinstance(token, str) and _is_number(score) and score > -9999:
            top[token] = max(float(score), top.get(token, -math.inf))
    refused = bool(refusal) or finish == "content_filter"
    return Message(finish or "stop", text, reasoned, refused, _or_empty(at(first, "token"), str), top)


def scored_text_in(body: Any) -> ScoredText | None:
    """None if the server did not score the whole prompt."""
    choice = _choice_in(body)
    _finish_of(choice)
    count = usage_in(body).get("prompt_tokens", 0)
    tokens = _or_empty(at(choice, "logprobs", "tokens"), list)[:count]
    scores = _or_empty(at(choice, "logprobs", "token_logprobs"), list)[1:count]
    whole = len(tokens) == len(scores) + 1 == count and all(isinstance(token, str) for token in tokens)
    if not (whole and all(map(_is_number, scores)) and any(scores)):
        return None
    return ScoredText([*map(well_formed, tokens)], [*map(float, scores)])


def vectors_in(body: Any, count: int, size: int | None) -> list[list[float]]:
    """The embeddings in the order of the texts. Google leaves out an index that is 0."""
    entries = _or_empty(at(body, "data"), list)
    indices = [at(entry, "index") for entry in entries]
    indices = [index or 0 for index in indices] if any(indices) else [*range(len(entries))]
    if len(entries) == count and all(index in indices for index in range(count)):
        vectors = [_or_empty(at(entries[indices.index(n)], "embedding"), list) for n in range(count)]
        size = size or len(vectors[0])
        if all(len(vector) == size and any(vector) and all(map(_is_number, vector)) for vector in vectors):
            return vectors
    raise Unusable("the reply does not hold one vector for each text")


def _choice_in(body: Any) -> Body:
    if not isinstance(choice := at(body, "choices", 0), dict):
        raise Unusable("the reply holds no choice")
    return choice


def _finish_of(choice: Body) -> Finish | None:
    if not (given := choice.get("finish_reason")):
        return None
    reason = str(given).partition(":")[0].strip().lower()  # Google adds the filter's name after a colon.
    for finish, reasons in _FINISHES.items():
        if reason in reasons.split():
            return finish
    raise Unusable(f"the reply was broken off, with finish_reason {given}")


def _text_of(part: Any) -> str | None:
    """What a part of the content says to the user. None for any other part, such as reasoning."""
    if isinstance(part, str):
        return part
    if at(part, "type") not in (None, "text", "output_text", "refusal") or at(part, "thought"):
        return None
    if not isinstance(text := at(part, "text") or at(part, "refusal") or "", str):
        raise Unusable("a part of the reply's content is no text")
    return text


def _or_empty(value: Any, kind: type[_Kind]) -> _Kind:
    return value if isinstance(value, kind) else kind()


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15
