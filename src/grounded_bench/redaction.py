"""Recognising secrets, to keep them out of messages and saved options."""

import os
import re
from collections.abc import Mapping
from typing import Any

MASK = "***"
SHORTEST_KEY = 12
"""Shorter values of a key's variable are placeholders, such as `EMPTY` or `not-needed`."""
_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk-|csk-|gsk_|hf_|xai-|pplx-|nvapi-|fw_|tgp_)[\w-]*?[A-Za-z0-9]{16}[\w-]*"
    r"|AIza[\w-]{30,})|(?<=Bearer )[\w.~+/=-]{12,}"
)
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16}|[A-Za-z0-9+/]{32}")
_PASSWORD = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"(https?://[^\s?#]*[?#])\S+")
_URL_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")
"""In a value that is one address. Unlike in running text, a space does not end them."""
_SECRET_OPTION = re.compile(r"key|secret|password|header|(^|auth_|access_|api_|hf_)token$")


def without_keys(text: str) -> str:
    """Masks what has the form of a provider's key, and the keys that the environment holds."""
    for name, value in os.environ.items():
        if name.endswith(("API_KEY", "_TOKEN")) and len(key := value.strip()) >= SHORTEST_KEY:
            text = text.replace(key, MASK)
    return _KEY.sub(MASK, text)


def holds_key(text: str) -> bool:
    return without_keys(text) != text


def may_be_key(name: str) -> bool:
    """Whether what was given as the name of a setting is more likely a key, of whatever form."""
    return holds_key(name) or bool(_RANDOM.search(name))


def without_url_secrets(text: str) -> str:
    """Masks the user, the password and the query of each address in a text."""
    return _QUERY.sub(rf"\1{MASK}", _PASSWORD.sub(f"{MASK}@", text))


def public_options(options: Mapping[str, Any]) -> dict[str, str]:
    """Options that may be stored: none whose name says that it is secret, and no address's user or query.

    Those parts are dropped and not masked, so that a cache identity is the same with and without them.
    """
    return {
        name: _URL_SECRETS.sub("", str(value))
        for name, value in options.items()
        if not _SECRET_OPTION.search(name)
    }


def public_url(url: str) -> str:
    """An address that may be shown."""
    return without_keys(without_url_secrets(re.sub(r"\s", "%20", url)))
