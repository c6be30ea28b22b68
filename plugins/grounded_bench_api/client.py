"""One call to the server: retried while it may yet succeed, and explained without secrets if it cannot."""

import os
import re
import threading
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_random_exponential

from grounded_bench.errors import BenchError, first_line
from grounded_bench_api.options import ApiOptions

OPENAI = "https://api.openai.com/v1"
FIRST_WAIT, LONGEST_WAIT = 0.5, 30
LONGEST_RETRY_AFTER = 600
PROBE_ATTEMPTS = 5

Body = dict[str, Any]


class ServerError(BenchError):
    """A failure that concerns the whole run, whichever request met it."""


class Rejected(BenchError):
    """The server will not take this request as it is."""


class Unanswered(ServerError):
    """A failure that may pass."""


class Failed(Unanswered):
    """A 5xx status. Some servers also give one for a feature that they lack."""


class Filtered(Rejected):
    """A content filter stopped this one request."""


class Client:
    def __init__(self, options: ApiOptions) -> None:
        self._options = options
        try:
            url = urlsplit(options.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI)
            _ = url.port
        except ValueError:
            raise BenchError(
                "base_url has no valid host and port. It looks like http://127.0.0.1:8000/v1."
            ) from None
        self.address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        """Without a password or a query, either of which may be a secret."""
        key = os.environ.get(options.api_key_env, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise BenchError(
                f"{options.api_key_env} holds a space, a line break or a character that no key has."
            )
        if not key and self.address == OPENAI:
            raise BenchError(f"Set {options.api_key_env} to your key, or name a local server with base_url=.")
        query = dict(parse_qsl(url.query))
        self._secrets = [
            secret for secret in (key, url.password, *query.values()) if secret and len(secret) >= 8
        ]
        self._sdk = openai.OpenAI(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=query,
            timeout=options.timeout,
            max_retries=0,  # Its own retries cannot tell an exhausted quota from a rate limit.
        )
        self.probing = True
        """Until the work starts, a server that does not answer is given up on sooner."""
        self._resume_at = 0.0
        self.stopped = threading.Event()

    def chat(self, **body: Any) -> Body:
        return self._call(self._sdk.chat.completions.with_raw_response.create, body)

    def complete(self, **body: Any) -> Body:
        return self._call(self._sdk.completions.with_raw_response.create, body)

    def embed(self, texts: list[str]) -> Body:
        return self._call(
            self._sdk.embeddings.with_raw_response.create, {"input": texts, "encoding_format": "float"}
        )

    def redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def _call(self, endpoint: Callable[..., Any], body: Body) -> Body:
        attempts = (
            min(self._options.max_attempts, PROBE_ATTEMPTS) if self.probing else self._options.max_attempts
        )

        def enough(state: RetryCallState) -> bool:
            return state.attempt_number >= attempts or self.stopped.is_set()

        retrying = Retrying(
            retry=retry_if_exception_type(Unanswered),
            stop=enough,
            wait=wait_random_exponential(FIRST_WAIT, LONGEST_WAIT),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._attempt, endpoint, body)

    def _sleep(self, seconds: float) -> None:
        self.stopped.wait(seconds)

    def _attempt(self, endpoint: Callable[..., Any], body: Body) -> Body:
        # A limit on the rate is the account's, so one Retry-After holds back every thread.
        while not self.stopped.is_set() and (pause := self._resume_at - time.monotonic()) > 0:
            self._sleep(pause)
        if self.stopped.is_set():
            raise ServerError("The run was stopped.")
        try:
            reply = endpoint(model=self._options.model, **body).http_response.json()
        except openai.APIStatusError as error:
            raise self._explained(error) from None
        except (openai.APIConnectionError, ValueError) as error:
            cause = self.redacted(first_line(error.__cause__ or error))
            raise Unanswered(f"No answer from {self.address}: {cause}") from None
        if not (isinstance(reply, dict) and (reply.get("choices") or reply.get("data"))):
            raise Unanswered(f"{self.address} answered without a choice: {self.redacted(str(reply))[:200]}")
        return reply

    def _explained(self, error: openai.APIStatusError) -> BenchError:
        body, status = error.body, error.status_code
        said = self.redacted(str(body.get("message", body) if isinstance(body, dict) else body))[:400]
        text = f"{self.address} answered {status}: {said}"
        if status == 401:  # Its own words may quote part of the key.
            return ServerError(f"{self.address} refused the key (401). Check {self._options.api_key_env}.")
        if status == 402 or (status == 429 and "insufficient_quota" in (error.code, error.type)):
            return ServerError(f"The quota is exhausted. {text}")
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            if (wait := _retry_after(error.response.headers.get("retry-after", ""))) > LONGEST_RETRY_AFTER:
                return ServerError(
                    f"The server asks for a pause of {wait / 60:.0f} minutes. Rerun then. {text}"
                )
            self._resume_at = max(self._resume_at, time.monotonic() + wait)
            return Failed(text) if status >= 500 else Unanswered(text)
        if error.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
            return Filtered(text)
        if status == 404:
            return Rejected(
                f"Check model={self._options.model} and base_url, which usually ends in /v1. {text}"
            )
        return Rejected(text)


def _retry_after(header: str) -> float:
    """Seconds, given as a number or as a date."""
    try:
        return (
            float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
        )
    except ValueError:
        return 0
