"""Checking what users type (task files, model options) against a schema."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from grounded_bench.errors import BenchError, unknown


class AtKey(ValueError):
    """A validator's complaint about keys below the one that it validates."""

    def __init__(self, *found: tuple[tuple[str, ...], str]) -> None:
        self.found = found


class Schema(BaseModel):
    """A set of named settings in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, values: Any) -> Any:
        known = cls.model_fields
        if isinstance(values, Mapping) and (extra := [str(key) for key in values if key not in known]):
            raise AtKey(*(((key,), str(unknown("key", key, known))) for key in extra))
        return values

    @classmethod
    def parse_from(cls, values: Mapping[str, Any], source: str | Callable[..., str]) -> Self:
        """Validate `values`. An error has a line for each bad key. `source` is a name, or locates keys."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A union reports one failure per member. The deepest is about the member that was meant.
            ranked = sorted(
                error.errors(), key=lambda failure: (len(failure["loc"]), failure["type"] == "value_error")
            )
        lines = []
        for problem in {failure["loc"][:1]: failure for failure in ranked}.values():
            keys = [str(key) for key in problem["loc"] if "[" not in str(key) and key != "str"]
            cause = problem.get("ctx", {}).get("error")
            plain = [((), problem["msg"].removeprefix("Value error, "))]
            for below, message in cause.found if isinstance(cause, AtKey) else plain:
                where = source if isinstance(source, str) else source(*keys, *below)
                lines.append(": ".join(filter(None, [where, ".".join(keys), message])))
        raise BenchError("\n".join(lines))
