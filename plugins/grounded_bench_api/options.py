"""What `--model_args` accepts. docs/api.md describes each option."""

import json
import re
from typing import Any, Literal

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator

from grounded_bench import Schema
from grounded_bench.redaction import holds_key, may_be_key

SECRET_NAME = re.compile(
    r"(?:\w*api[-_]?)?key|(?:access_|auth_|api_)?token|authorization|password|\w*secret", re.I
)
_OUR_FIELDS = {
    *("model", "messages", "prompt", "input", "stream", "n", "echo", "encoding_format"),
    *("logprobs", "top_logprobs", "max_tokens", "max_completion_tokens"),
}


class ApiOptions(Schema):
    model: str
    base_url: str | None = Field(default=None, pattern=r"^https?://[^/]")
    revision: str | None = None
    method: Literal["auto", "likelihood", "generate"] = "auto"
    max_new_tokens: PositiveInt = 32
    reasoning_effort: str | None = None
    extra_body: dict[str, JsonValue] = Field(default={})
    start_token: str = ""
    pictures: bool = True
    api_key_env: str | None = None
    concurrency: int = Field(default=8, ge=1, le=512)
    max_attempts: PositiveInt = 10
    timeout: PositiveFloat = 300

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and (not re.fullmatch("[A-Z_][A-Z0-9_]*", name) or may_be_key(name)):
            raise ValueError("must be the name of an environment variable, such as MY_API_KEY, and not a key")
        return name

    @field_validator("extra_body", mode="before")
    @classmethod
    def _from_json(cls, body: Any) -> Any:
        try:
            return json.loads(body) if isinstance(body, str) else body
        except ValueError:
            raise ValueError('must be a JSON object, such as {"seed": 0}') from None

    @field_validator("extra_body")
    @classmethod
    def _may_be_sent_and_saved(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := body.keys() & _OUR_FIELDS:
            raise ValueError(f"cannot set {min(taken)!r}, which the backend sets itself")
        text = json.dumps(body)
        if holds_key(text) or any(map(SECRET_NAME.fullmatch, re.findall(r'"([^"]*)":', text))):
            raise ValueError("must hold no secret, since options are saved")
        return body


TRANSPORT = {"base_url", "api_key_env", "concurrency", "max_attempts", "timeout", "pictures"}
"""Options that cannot change a response."""
