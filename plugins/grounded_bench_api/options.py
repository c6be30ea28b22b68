"""What `--model_args` accepts. docs/api.md describes each option."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from grounded_bench.validation import Schema


class ApiOptions(Schema):
    model: str
    base_url: str | None = Field(default=None, pattern=r"^https?://[^/]")
    revision: str | None = None
    method: Literal["auto", "likelihood", "generate"] = "auto"
    max_new_tokens: PositiveInt = 32
    reasoning_effort: str | None = None
    start_token: str = ""
    pictures: bool = True
    api_key_env: str = Field(default="OPENAI_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    concurrency: int = Field(default=8, ge=1, le=512)
    max_attempts: PositiveInt = 10
    timeout: PositiveFloat = 300


TRANSPORT = {"base_url", "api_key_env", "concurrency", "max_attempts", "timeout", "pictures"}
"""Options that cannot change a response."""
