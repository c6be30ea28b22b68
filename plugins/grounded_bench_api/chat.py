"""Answering a question through the chat endpoint: from `top_logprobs`, or from the reply."""

import base64
import io
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.pictures.picture import Picture
from grounded_bench.replies import CLOSES_REASONING, OPENS_REASONING, RETRY_FACTOR, settles, without_reasoning
from grounded_bench.requests import Choice, Generate, Response
from grounded_bench_api.client import Body, Client, Filtered, Rejected
from grounded_bench_api.options import ApiOptions

LARGEST_BUDGET = 16_384
BOUNDED = "Some answers were not among the server's top tokens. Their scores are upper bounds."
_OUT_OF_TOKENS = re.compile("could not finish the message", re.IGNORECASE)


class Chat:
    def __init__(self, client: Client, options: ApiOptions) -> None:
        self._client, self._options = client, options
        self._limit: str | None = "max_tokens"
        self._settings: dict[str, Any] = {"temperature": 0}
        if options.reasoning_effort:
            self._settings["reasoning_effort"] = options.reasoning_effort
        self._top = 20
        self._opens_reasoning = False
        self._first_budget = options.max_new_tokens

    def send(self, text: str, picture: Picture | None, budget: int, logprobs: bool = False) -> Body:
        """The server's reply, with what was really sent under `sent`."""
        content: Any = text
        if picture:
            content = [
                {"type": "image_url", "image_url": {"url": _data_url(picture)}},
                {"type": "text", "text": text},
            ]
        while True:
            sent = {**self._settings, **({self._limit: budget} if self._limit else {})}
            sent |= {"logprobs": True, "top_logprobs": self._top} if logprobs and self._top else {}
            try:
                return {
                    **self._client.chat(messages=[{"role": "user", "content": content}], **sent),
                    "sent": sent,
                }
            except Filtered:
                return {"choices": [{"message": {}, "finish_reason": "content_filter"}], "sent": sent}
            except Rejected as error:
                if _OUT_OF_TOKENS.search(
                    str(error)
                ):  # OpenAI's way to say that reasoning used up the budget.
                    return {"choices": [{"message": {}, "finish_reason": "length"}], "sent": sent}
                if not (self._client.probing and self._adapt(str(error), sent)):
                    raise

    def _adapt(self, complaint: str, sent: Body) -> bool:
        """Give way on a setting that the server named. Only the probe does, so a run's settings are fixed."""
        if "logprobs" in sent and "logprob" in complaint:
            self._top = 5 if self._top > 5 else 0
        elif "temperature" in sent and "temperature" in complaint:
            del self._settings["temperature"]
        elif self._limit and self._limit in complaint and "context" not in complaint:
            self._limit = "max_completion_tokens" if self._limit == "max_tokens" else None
        else:
            return False
        return True

    def find_budget(self, text: str, answers: tuple[str, ...]) -> Body:
        """A first reply. A model that reasons before it speaks then starts each request with more room."""
        last = self._until_answered(Choice(text, answers), Counter(), patience=2)
        said = self._said(last)
        self._opens_reasoning = bool(CLOSES_REASONING.search(said) and not OPENS_REASONING.search(said))
        if not _is_cut(last):
            self._first_budget = last["budget"]
        return last

    def _said(self, reply: Body) -> str:
        """Where the chat template opens the thinking block, a cut reply shows no sign of being inside it."""
        return "<think>" * (self._opens_reasoning and _is_cut(reply)) + _text_of(reply)

    def covers(self, text: str, answers: Sequence[str]) -> bool:
        """Whether the server really gives log-probabilities in which every answer can be found."""
        top = _top_tokens(self.send(text, None, 1, logprobs=True))
        return not self._opens_reasoning and all(_score_of(answer, top) is not None for answer in answers)

    def by_logprobs(self, request: Choice) -> Response:
        reply = self.send(request.text, request.picture, 1, logprobs=True)
        if not (top := _top_tokens(reply)) and not _is_refused(reply):
            raise BenchError(
                "the server stopped giving log-probabilities. method=generate does without them."
            )
        found = [_score_of(answer, top) for answer in request.answers]
        response = Response(
            request.text,
            request.answers,
            None,
            None,
            "top_logprobs",
            details_of(reply),
            usage=usage_of(reply),
        )
        if all(score is None for score in found):
            return replace(response, reply="")
        # An answer that is not listed is less likely than any that is, so the prediction stands.
        bound = math.nextafter(min(top.values()), -math.inf)
        scores = tuple(bound if score is None else score for score in found)
        return replace(
            response, scores=scores, tokens=(1,) * len(scores), warnings=(BOUNDED,) * (None in found)
        )

    def by_generation(self, request: Choice | Generate) -> Response:
        usage: Counter[str] = Counter()
        last = self._until_answered(request, usage, patience=1)
        return Response(
            input=request.text,
            choices=getattr(request, "answers", ()),
            scores=None,
            tokens=None,
            method="generation",
            details=details_of(last),
            reply=self._client.redacted(self._said(last)),
            truncated=_is_cut(last),
            usage=usage,
        )

    def _until_answered(self, request: Choice | Generate, usage: Counter[str], patience: int) -> Body:
        """A cut reply with no answer is asked for again: `patience` times, and while it is all reasoning."""
        budget, last = max(self._first_budget, getattr(request, "max_characters", 0)), None
        while True:
            try:
                last = {**self.send(request.text, request.picture, budget), "budget": budget}
            except Rejected:
                if last is None:
                    raise
                return last  # The larger budget is past what this server allows.
            usage.update(usage_of(last))
            said = self._said(last)
            patience -= bool(without_reasoning(said))
            done = not _is_cut(last) or settles(request, said)
            if done or patience < 0 or budget >= LARGEST_BUDGET or not self._limit:
                return last
            budget = min(budget * RETRY_FACTOR, LARGEST_BUDGET)


def usage_of(reply: Body) -> dict[str, int]:
    usage = reply.get("usage") or {}
    counts = {key: usage.get(key) for key in ("prompt_tokens", "completion_tokens")}
    counts["reasoning_tokens"] = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return {"requests": 1} | {key: count for key, count in counts.items() if count}


def details_of(reply: Body) -> dict[str, str]:
    served = {"served_model": str(reply["model"])} if reply.get("model") else {}
    return {**served, "sent": json.dumps(reply["sent"], sort_keys=True)}


def _text_of(reply: Body) -> str:
    message = reply["choices"][0].get("message") or {}
    content = message.get("content") or message.get("refusal") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _is_cut(reply: Body) -> bool:
    return bool(reply["choices"][0].get("finish_reason") == "length")


def _is_refused(reply: Body) -> bool:
    choice = reply["choices"][0]
    return bool(
        choice.get("finish_reason") == "content_filter" or (choice.get("message") or {}).get("refusal")
    )


def _top_tokens(reply: Body) -> dict[str, float]:
    """The likeliest first tokens. Empty if the server gave none that can be believed as the answer's."""
    choice = reply["choices"][0]
    message, content = choice.get("message") or {}, (choice.get("logprobs") or {}).get("content")
    if not content or message.get("reasoning") or message.get("reasoning_content"):
        return {}
    if (first := str(content[0].get("token", "")).strip()) and not without_reasoning(first):
        return {}
    top: dict[str, float] = {}
    for entry in content[0].get("top_logprobs") or ():
        # OpenAI and vLLM write -9999 for a token that was ruled out; a placeholder's zeros sum past 1.
        if entry.get("logprob") is not None and entry["logprob"] > -9999:
            top[entry["token"]] = max(entry["logprob"], top.get(entry["token"], -math.inf))
    return top if sum(map(math.exp, top.values())) < 1.01 else {}


def _score_of(answer: str, top: dict[str, float]) -> float | None:
    """Templates differ on whether a space comes first, and the likelier spelling is the template's."""
    return max((top[token] for token in (answer, f" {answer}") if token in top), default=None)


@lru_cache(maxsize=16)
def _data_url(picture: Picture) -> str:
    """Decoded here and sent losslessly, so that every server sees what a local model would."""
    picture.open().save(file := io.BytesIO(), "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
