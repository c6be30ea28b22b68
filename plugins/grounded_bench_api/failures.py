"""What a server's error means for the run: whether to retry, to drop one request or to stop."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from grounded_bench import BenchError
from grounded_bench.tasks.replies import well_formed
from grounded_bench_api.credentials import Credentials

LONGEST_RETRY_AFTER = 600
LONGEST_QUOTE = 600
_FILTERED = re.compile(
    r'"(?:content_filter|content_policy_violation|invalid_prompt|data_inspection_failed|flagged_input)"'
    r'|"error_type": "refusal"|requires moderation|input was flagged|content exists risk',
    re.IGNORECASE,
)


class ServerError(BenchError):
    """A failure that concerns the whole run, whichever request met it."""


class Rejected(BenchError):
    """The server will not take this request as it is."""


class NotFound(Rejected):
    """There is no such endpoint or model, or no provider for this request."""


class Filtered(Rejected):
    """A content filter stopped this one request."""


class Unanswered(ServerError):
    """A failure that may pass."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Unanswered):
    """A 429."""


class Failed(Unanswered):
    """A 5xx status. Some servers also give one for a feature that they lack."""


class Unusable(Failed):
    """A reply with status 200 that holds no answer: it is malformed, or the server broke it off."""


def explained(
    status: int, body: Any, headers: Mapping[str, str], credentials: Credentials, model: str
) -> BenchError:
    """The error for a status and its body."""
    error = _error_in(body)
    whole = json.dumps(error).replace('\\"', '"')
    text = f"{credentials.address} answered {status}: {quoted(error, credentials)}"
    if status == 401:  # Its own words may quote part of the key.
        return ServerError(credentials.refusal())
    if status == 402 or (status == 429 and '"insufficient_quota"' in whole):
        return ServerError(f"The quota is exhausted. {text}")
    if status in (408, 409, 429) or (status >= 500 and status != 501):
        if (wait := _retry_after(headers, whole)) > LONGEST_RETRY_AFTER:
            return ServerError(f"The server asks for a pause of {wait / 60:.0f} minutes. Rerun then. {text}")
        return (RateLimited if status == 429 else Failed if status >= 500 else Unanswered)(text, wait)
    if _FILTERED.search(whole):
        return Filtered(text)
    if status == 404:
        return NotFound(f"Check model={model} and base_url, which usually ends in /v1. {text}")
    return Rejected(text)


def quoted(error: Any, credentials: Credentials) -> str:
    """An error's own words. They are cut only after masking, so that no secret is cut out of recognition."""
    return credentials.masked(well_formed(_words_of(error)))[:LONGEST_QUOTE]


def _words_of(error: Any) -> str:
    if not (isinstance(error, dict) and error.get("message")):
        return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
    metadata = error.get("metadata")
    if not (isinstance(metadata, dict) and (cause := metadata.get("raw"))):
        return str(error["message"])
    # OpenRouter's own message is only "Provider returned error".
    with suppress(TypeError, ValueError):
        cause = json.loads(cause)
    return f"{error['message']} ({metadata.get('provider_name') or 'cause'}: {_words_of(_error_in(cause))})"


def _error_in(body: Any) -> Any:
    """Google puts the error in a list."""
    body = body[0] if isinstance(body, list) and body else body
    return body.get("error") or body if isinstance(body, dict) else body


def _retry_after(headers: Mapping[str, str], error: str) -> float:
    """The seconds that the server asks for: in a header, or in the body as Google does."""
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return float(found[1]) if (found := re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', error)) else 0
