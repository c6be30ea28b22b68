"""What `--model_args` accepts. docs/models.md describes each option."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from pydantic import Field

from grounded_bench_local import Options


class VisionOptions(Options):
    built_on: str | None = Field(default=None, exclude=True)
    processor: dict[str, Any] = Field(default_factory=dict)
    """Every other key of `--model_args`. They are checked against the model's own processor."""

    @classmethod
    def from_args(cls, args: Mapping[str, Any]) -> Self:
        own = {key: value for key, value in args.items() if key in (*Options.model_fields, "built_on")}
        processor = {key: _typed(value) for key, value in args.items() if key not in own}
        return cls.parse_from({**own, "processor": processor}, "--model_args")


def _typed(value: Any) -> Any:
    """`False`, `512` or `{"longest_edge": 512}` from the command line as the value that it spells."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    return value
