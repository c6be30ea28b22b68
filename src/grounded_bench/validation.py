"""Checking what users type (task files, model options) against a schema."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from grounded_bench.errors import BenchError, unknown


class Schema(BaseModel):
    """A set of named settings in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(str(unknown("key", str(key), cls.model_fields)))
        return values

    @classmethod
    def parse_from(cls, values: Mapping[str, Any], source: str) -> Self:
        """Validate `values`. An error names `source`, the key and the cause."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A union reports one failure per member. The deepest is about the member that was meant.
            problem = max(
                error.errors(), key=lambda found: (len(found["loc"]), found["type"] == "value_error")
            )
            keys = [str(key) for key in problem["loc"] if "[" not in str(key) and key != "str"]
            where = ": ".join([source, ".".join(keys)]) if keys else source
            raise BenchError(f"{where}: {problem['msg'].removeprefix('Value error, ')}") from None
