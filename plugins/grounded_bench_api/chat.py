"""Answering a question through the chat endpoint: from `top_logprobs`, or from the reply."""

import base64
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grounded_bench import Picture
from grounded_bench.requests import Choice, Generate, Response
from grounded_bench.tasks.replies import (
    CLOSES_REASONING,
    OPENS_REASONING,
    RETRY_FACTOR,
    settles,
    without_reasoning,
)
from grounded_bench_api.client import Client, Reply
from grounded_bench_api.failures import Filtered, NotFound, Rejected, Unusable
from grounded_bench_api.options import ApiOptions
from grounded_bench_api.protocol import Body, Message, message_in

LARGEST_BUDGET = 16_384
SMALLEST_BUDGET = 16
"""For a server that refuses fewer tokens. OpenAI's Responses API, which gateways call, takes no fewer."""
ROUTED_PROBES = 4
"""How often a gateway is asked for log-probabilities before none of its providers is taken to give them."""
BOUNDED = "Some answers were not among the server's top tokens. Their scores are upper bounds."
NO_LOGPROBS = (
    "the server stopped giving log-probabilities. method=generate does without them, and extra_body can "
    "fix a gateway's provider."
)
_OUT_OF_TOKENS = re.compile("could not finish the message", re.IGNORECASE)
_TOO_FEW_TOKENS = re.compile(r"max\w*tokens.*(?:minimum|at least|>=|greater than|too small)", re.DOTALL)


class Chat:
    def __init__(self, client: Client, options: ApiOptions) -> None:
        self._client = client
        self._limit: str | None = "max_tokens"
        self._settings: Body = {"temperature": 0}
        if options.reasoning_effort:
            self._settings["reasoning_effort"] = options.reasoning_effort
        self._logprobs: Body = {"logprobs": True, "top_logprobs": 20}
        self._opens_reasoning = self._routed = self._gave_logprobs = False
        self._least_budget = 1
        self.first_budget = options.max_new_tokens

    def send(
        self,
        text: str,
        pictures: Sequence[Picture],
        budget: int,
        extra: Body | None = None,
        read: Callable[[Any], Message] = message_in,
    ) -> Reply[Message]:
        content: Any = text
        if pictures:
            content = [
                *({"type": "image_url", "image_url": {"url": _data_url(shown)}} for shown in pictures),
                {"type": "text", "text": text},
            ]
        limit = {self._limit: max(budget, self._least_budget)} if self._limit else {}
        settings = self._settings | limit | (extra or {})
        try:
            return self._client.chat(content, settings, read)
        except Filtered:
            message = Message("content_filter", refused=True)
        except Rejected as error:
            if not _OUT_OF_TOKENS.search(
                str(error)
            ):  # OpenAI's way to say that reasoning used up the budget.
                raise
            message = Message("length")
        return Reply(message, self._client.details(settings), {"requests": 1})

    def find_settings(self, text: str, answers: tuple[str, ...]) -> Reply[Message]:
        """A first reply. Settings give way only here and in `covers`, so that a run's are fixed.

        A model that reasons before it speaks then starts each request with more room.
        """
        while True:
            try:
                last, budget = self._until_answered(Choice(text, answers), Counter(), patience=2)
                break
            except Rejected as error:
                if not self._adapt(str(error).lower()):
                    raise
        said = last.content.text
        self._opens_reasoning = bool(CLOSES_REASONING.search(said) and not OPENS_REASONING.search(said))
        if last.content.finish != "length":
            self.first_budget = budget
        if "provider" in last.details:  # OpenRouter then passes over providers that would ignore `logprobs`.
            self._routed, self._logprobs["provider"] = True, {"require_parameters": True}
        return last

    def _adapt(self, complaint: str) -> bool:
        """Give way on a setting that the server named."""
        if "temperature" in self._settings and "temperature" in complaint:
            del self._settings["temperature"]
        elif max(self.first_budget, self._least_budget) < SMALLEST_BUDGET and _TOO_FEW_TOKENS.search(
            complaint
        ):
            self._least_budget = SMALLEST_BUDGET
        elif self._limit and self._limit in complaint and "context" not in complaint:
            self._limit = "max_completion_tokens" if self._limit == "max_tokens" else None
        else:
            return False
        return True

    def covers(self, text: str, answers: Sequence[str]) -> bool:
        """Whether the server really gives log-probabilities in which every answer can be found."""
        tries = ROUTED_PROBES if self._routed else 1
        while tries and self._logprobs and not self._opens_reasoning:
            try:
                top = _top_tokens(self.send(text, (), 1, self._logprobs).content)
            except Rejected as error:
                if self._gave_logprobs:
                    raise
                self._ask_for_less(error)
                continue
            if top:
                self._gave_logprobs = True
                return all(_score_of(answer, top) is not None for answer in answers)
            tries -= 1
        return False

    def _ask_for_less(self, error: Rejected) -> None:
        """The first reply came, so whatever the server's words, it objects to what `covers` changed."""
        named = bool(re.search("log.?prob", str(error), re.IGNORECASE))
        if isinstance(error, NotFound):
            self._logprobs = {}
        elif self._least_budget < SMALLEST_BUDGET and not named:
            self._least_budget = SMALLEST_BUDGET
        elif "provider" in self._logprobs and not named:
            del self._logprobs["provider"]
        elif self._logprobs["top_logprobs"] > 5:
            self._logprobs["top_logprobs"] = 5
        else:
            self._logprobs = {}

    def by_logprobs(self, request: Choice) -> Response:
        reply = self.send(request.text, request.pictures, 1, self._logprobs, _message_with_logprobs)
        if not (top := _top_tokens(reply.content)) and reply.content == Message("length"):
            raise Unusable(NO_LOGPROBS)
        found = [_score_of(answer, top) for answer in request.answers]
        response = Response(
            request.text, request.answers, None, None, "top_logprobs", reply.details, usage=reply.usage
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
        last, _ = self._until_answered(request, usage, patience=1)
        return Response(
            input=request.text,
            choices=getattr(request, "answers", ()),
            scores=None,
            tokens=None,
            method="generation",
            details=last.details,
            reply=self._client.credentials.masked_reply(self._said(last.content)),
            truncated=last.content.finish == "length",
            usage=usage,
        )

    def _said(self, message: Message) -> str:
        """Where the chat template opens the thinking block, a cut reply shows no sign of being inside it."""
        return "<think>" * (self._opens_reasoning and message.finish == "length") + message.text

    def _until_answered(
        self, request: Choice | Generate, usage: Counter[str], patience: int
    ) -> tuple[Reply[Message], int]:
        """A cut reply with no answer is asked for again: `patience` times, and while it is all reasoning.

        Returns the last reply and its budget.
        """
        budget, last = max(self.first_budget, getattr(request, "max_characters", 0)), None
        while True:
            try:
                reply = self.send(request.text, request.pictures, budget)
            except Rejected:
                if last is None:
                    raise
                return last  # The larger budget is past what this server allows.
            last, said = (reply, budget), self._said(reply.content)
            usage.update(reply.usage)
            patience -= bool(without_reasoning(said))
            done = reply.content.finish != "length" or settles(request, said)
            if done or patience < 0 or budget >= LARGEST_BUDGET or not self._limit:
                return last
            budget = min(budget * RETRY_FACTOR, LARGEST_BUDGET)


def _message_with_logprobs(body: Any) -> Message:
    """Behind a gateway, the next attempt may reach a provider that gives them."""
    message = message_in(body)
    silent = message.finish == "stop" and not (message.text or message.reasoned)
    if not (_top_tokens(message) or message.refused or silent):
        raise Unusable(NO_LOGPROBS)
    return message


def _top_tokens(message: Message) -> Mapping[str, float]:
    """The likeliest first tokens. Empty if the server gave none that can be believed as the answer's."""
    if message.reasoned or (message.first_token.strip() and not without_reasoning(message.first_token)):
        return {}
    # A placeholder's zeros sum past 1.
    mass = sum(math.exp(min(score, 1)) for score in message.top_logprobs.values())
    return message.top_logprobs if mass < 1.01 else {}


def _score_of(answer: str, top: Mapping[str, float]) -> float | None:
    """Templates differ on whether a space comes first, and the likelier spelling is the template's."""
    return max((top[token] for token in (answer, f" {answer}") if token in top), default=None)


@lru_cache(maxsize=16)
def _data_url(picture: Picture) -> str:
    """Decoded here and sent losslessly, so that every server sees what a local model would."""
    picture.open().save(file := io.BytesIO(), "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
