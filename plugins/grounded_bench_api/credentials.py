"""Where requests go, which secrets go with them, and how those are kept out of what comes back."""

import base64
import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, unquote, urlsplit

from grounded_bench import BenchError
from grounded_bench.redaction import MASK, SHORTEST_KEY, without_keys
from grounded_bench_api.options import ApiOptions

OPENAI = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_ORIGIN = re.compile(r"https://(?:\w+\.)?api\.openai\.com(?::443)?")
_STARRED = re.compile(r"(?<![\w-])[\w-]*\*{3,}[\w-]*")
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Credentials:
    def __init__(self, options: ApiOptions) -> None:
        default = os.environ.get("OPENAI_BASE_URL") or OPENAI
        try:
            url = urlsplit(options.base_url or default)
            _ = url.port
        except ValueError:
            raise BenchError(
                "base_url has no valid host and port. It looks like http://127.0.0.1:8000/v1."
            ) from None
        self.url = _bare(url)
        """Without a password or a query."""
        self.query = dict(parse_qsl(url.query, keep_blank_values=True))
        is_openai = bool(_OPENAI_ORIGIN.fullmatch(_bare(url._replace(path=""))))
        trusted = is_openai or _is_at(default, self.url)
        self._variable = options.api_key_env or (OPENAI_KEY if trusted else None)
        self.key = os.environ.get(self._variable, "").strip() if self._variable else ""
        if not re.fullmatch(r"[!-~]*", self.key):
            raise BenchError(f"{self._variable} holds a space, a line break or a character that no key has.")
        if not self.key and (is_openai or self.url == OPENAI):
            raise BenchError(f"Set {self._variable} to your key, or name a local server with base_url=.")
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        self._basic = _base64(login) if login != ":" else ""
        self.headers = self._headers(trusted)
        """What to send besides the SDK's own headers. None withholds one of those."""

        # A deployment is often named as its model is, and that name is public.
        queried = [
            text for name, text in self.query.items() if name != "api-version" and text not in options.model
        ]
        secrets = [self.key, unquote(url.password or url.username or ""), *queried]
        secrets += [name for name, text in self.query.items() if not text]
        secrets += _ambient_headers().values() if trusted else []
        spellings = {self._basic, *(spelling for secret in secrets for spelling in _spellings(secret))}
        self._in_messages = _Masker(spellings, shortest=4, part=8)
        # A reply is graded, so a word that a placeholder such as sk-no-key-required holds must stay in it.
        self.masked_reply = _Masker(spellings, shortest=8, part=12)
        self.address = without_keys(
            self.url.replace(self.key, MASK) if len(self.key) >= SHORTEST_KEY else self.url
        )
        """The URL as it may be shown and saved."""

    def _headers(self, trusted: bool) -> dict[str, str | None]:
        headers: dict[str, str | None] = {}
        if not trusted:
            headers = {name: None for name in _ambient_headers() if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {self.key or 'none'}"
        return headers | ({"Authorization": f"Basic {self._basic}"} if self._basic else {})

    def query_hash(self) -> str:
        """A slow hash, since it is published and the query may hold a short secret."""
        query = json.dumps(self.query, sort_keys=True).encode()
        return hashlib.pbkdf2_hmac("sha256", query, self.url.encode(), 100_000).hex()[:16]

    def masked(self, message: str) -> str:
        """A server's words without any part of a secret. Servers also quote a key's two ends around stars."""
        return without_keys(self._in_messages(_STARRED.sub(MASK, message)))

    def filter(self, record: logging.LogRecord) -> bool:
        """As a logging filter: the HTTP library logs each URL with its query."""
        record.msg, record.args = self.masked(record.getMessage()), ()
        return True

    def refusal(self) -> str:
        """What a 401 means."""
        if self._basic:
            return f"{self.address} refused the user and password in base_url (401)."
        if self.key:
            return f"{self.address} refused the key (401). Check {self._variable}."
        if self._variable:
            return f"{self.address} needs a key (401), and {self._variable} is not set."
        return (
            f"{self.address} needs a key (401), and none was sent: {OPENAI_KEY} goes only to OpenAI and to "
            "OPENAI_BASE_URL. Name the variable that holds this server's key with api_key_env=NAME."
        )


class _Masker:
    """Masks each secret of `shortest` characters or more, and any `part` characters in a row of one."""

    def __init__(self, secrets: Iterable[str], shortest: int, part: int) -> None:
        parts = {
            secret[start : start + part]
            for secret in secrets
            if len(secret) >= shortest
            for start in range(max(len(secret) - part, 0) + 1)
        }
        either = "|".join(map(re.escape, sorted(parts, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(f"(?=({either}))")

    def __call__(self, text: str) -> str:
        hidden = {place for found in self._pattern.finditer(text) for place in range(*found.span(1))}
        runs = groupby(range(len(text)), hidden.__contains__)
        return "".join(MASK if secret else "".join(text[place] for place in run) for secret, run in runs)


def _ambient_headers() -> dict[str, str]:
    """Those that the SDK takes from the environment, whatever the address."""
    custom = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    account = {name: os.environ.get(variable, "") for name, variable in _ACCOUNT.items()}
    return account | {name.strip(): text.strip() for name, colon, text in custom if colon}


def _bare(url: SplitResult) -> str:
    return f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}{url.path.rstrip('/')}"


def _is_at(url: str, bare: str) -> bool:
    try:
        return _bare(urlsplit(url)) == bare
    except ValueError:
        return False


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _spellings(secret: str) -> set[str]:
    encoded = {quote(secret), quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]}
    encoded |= {re.sub("%..", lambda escape: escape[0].lower(), text) for text in encoded}
    return {secret, *encoded, _base64(secret).rstrip("=")}
