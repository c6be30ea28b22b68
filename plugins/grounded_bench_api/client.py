"""One call to the server: retried while it may yet succeed, and explained without secrets if it cannot."""

import json
import logging
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import openai
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_random_exponential

from grounded_bench import BenchError, first_line
from grounded_bench_api.credentials import Credentials
from grounded_bench_api.failures import RateLimited, ServerError, Unanswered, Unusable, explained, quoted
from grounded_bench_api.options import ApiOptions
from grounded_bench_api.protocol import Body, at, error_in, usage_in

FIRST_WAIT, LONGEST_WAIT = 0.5, 30
PROBE_ATTEMPTS = 5
_LOGGERS = ("httpx", "httpx2", "openai._base_client")
_Content = TypeVar("_Content")
_Read = Callable[[Any], _Content]
"""Takes what is wanted out of a reply's JSON. If it raises `Unusable`, the request is sent again."""


@dataclass(frozen=True)
class Reply(Generic[_Content]):
    content: _Content
    details: Mapping[str, str]
    """The settings that were sent, and the model and the provider that the server names."""
    usage: Mapping[str, int]


class Client:
    def __init__(self, options: ApiOptions) -> None:
        self._options = options
        self.credentials = credentials = Credentials(options)
        headers: dict[str, Any] = {name: text or openai.Omit() for name, text in credentials.headers.items()}
        self._sdk = openai.OpenAI(
            api_key=credentials.key or "none",
            base_url=credentials.url,
            default_query=credentials.query,
            default_headers=headers,
            timeout=options.timeout,
            max_retries=0,  # Its own retries cannot tell an exhausted quota from a rate limit.
        )
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(credentials)
        self.probing = True
        """Until the work starts, a server that does not answer is given up on sooner."""
        self.stopped = threading.Event()
        """Once this is set, nothing is retried or waited for."""
        self._resume_at = self._answered_at = 0.0

    def close(self) -> None:
        for name in _LOGGERS:
            logging.getLogger(name).removeFilter(self.credentials)

    def chat(self, content: Any, settings: Body, read: _Read[_Content]) -> Reply[_Content]:
        asked = {"messages": [{"role": "user", "content": content}]}
        return self._call(self._sdk.chat.completions.with_raw_response.create, asked, settings, read)

    def complete(self, prompt: str, settings: Body, read: _Read[_Content]) -> Reply[_Content]:
        return self._call(self._sdk.completions.with_raw_response.create, {"prompt": prompt}, settings, read)

    def embed(self, texts: list[str], read: _Read[_Content]) -> Reply[_Content]:
        asked = {"input": texts, "encoding_format": "float"}
        return self._call(self._sdk.embeddings.with_raw_response.create, asked, {}, read)

    def details(self, settings: Body, body: Any = None) -> dict[str, str]:
        sent = _merged(settings, self._options.extra_body)
        named = {"served_model": at(body, "model"), "provider": at(body, "provider")}
        return {key: quoted(name, self.credentials) for key, name in named.items() if name} | (
            {"sent": json.dumps(sent, sort_keys=True)} if sent else {}
        )

    def _call(
        self, endpoint: Callable[..., Any], asked: Body, settings: Body, read: _Read[_Content]
    ) -> Reply[_Content]:
        def attempt() -> Reply[_Content]:
            body = self._post(endpoint, asked, _merged(settings, self._options.extra_body))
            try:
                content = read(body)
            except Unusable as error:
                raise self._unusable(str(error)) from None
            self._answered_at = time.monotonic()
            return Reply(content, self.details(settings, body), usage_in(body))

        return self._retrying()(attempt)

    def _retrying(self) -> Retrying:
        """A rate limit has attempts of its own, whose waits surely outlast a minute.

        They are counted anew whenever another request gets through, since the run is then only slow.
        """
        most = self._options.max_attempts
        failed, limited, limited_at = 0, 0, 0.0

        def count(state: RetryCallState) -> None:
            nonlocal failed, limited, limited_at
            error = state.outcome and state.outcome.exception()
            if isinstance(
                error, Unanswered
            ):  # The limit is the account's, so a pause holds back all threads.
                self._resume_at = max(self._resume_at, time.monotonic() + error.retry_after)
            if isinstance(error, RateLimited):
                limited, limited_at = 1 if self._answered_at > limited_at else limited + 1, time.monotonic()
            else:
                failed, limited = failed + 1, 0

        def enough(state: RetryCallState) -> bool:
            return max(failed, limited) >= most or (self.probing and failed >= PROBE_ATTEMPTS)

        def wait(state: RetryCallState) -> float:
            if limited:
                return float(min(FIRST_WAIT * 2 ** (limited - 1), LONGEST_WAIT) * random.uniform(1, 1.25))
            return wait_random_exponential(FIRST_WAIT, LONGEST_WAIT)(state)

        return Retrying(
            retry=retry_if_exception_type(Unanswered),
            after=count,
            stop=enough,
            wait=wait,
            sleep=self._sleep,
            reraise=True,
        )

    def _sleep(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise ServerError("The run was stopped.")

    def _post(self, endpoint: Callable[..., Any], asked: Body, settings: Body) -> Any:
        while (pause := self._resume_at - time.monotonic()) > 0:
            self._sleep(pause)
        try:
            response = endpoint(model=self._options.model, **asked, extra_body=settings).http_response
        except openai.APIStatusError as error:
            raise self._explained(error.status_code, error.body, error.response.headers) from None
        except (openai.APIConnectionError, ValueError) as error:
            cause = quoted(first_line(error.__cause__ or error), self.credentials)
            raise Unanswered(f"No answer from {self.credentials.address}: {cause}") from None
        try:
            # A byte-level model can stop in the middle of a character.
            body = json.loads(response.content.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError):
            raise self._unusable(f"the reply is no JSON: {response.text[:10_000]}") from None
        if not (reported := error_in(body)):
            return body
        if re.fullmatch(r"4\d\d", code := str(at(reported, "code"))):
            raise self._explained(int(code), reported, response.headers)
        raise self._unusable(reported)

    def _explained(self, status: int, body: Any, headers: Mapping[str, str]) -> BenchError:
        return explained(status, body, headers, self.credentials, self._options.model)

    def _unusable(self, cause: Any) -> Unusable:
        return Unusable(f"{self.credentials.address} gave no usable reply: {quoted(cause, self.credentials)}")


def _merged(ours: Body, theirs: Body) -> Body:
    """The user's settings win, key by key at every depth."""
    both = [key for key in ours if isinstance(ours[key], dict) and isinstance(theirs.get(key), dict)]
    return ours | theirs | {key: _merged(ours[key], theirs[key]) for key in both}
