"""The keys of a probe task's file, and what it asks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from grounded_bench import HiddenStates, Question
from grounded_bench.requests import Span
from grounded_bench_probing.positions import SPACED, PositionsSpec, Texts

ALL = "all"
SETTINGS = ("layer", "layers", "c")
"""The keys that a task's `parameters` of the same names replace, and so `--task_args` too."""


def _checked(layer: str) -> str:
    if not re.fullmatch(r"-?\d+|(100|\d?\d(\.\d+)?)%", layer):
        raise ValueError(f"{layer!r} is neither a layer's number, such as 6, nor a depth, such as 50%")
    return layer


Layer = Annotated[str, BeforeValidator(str), AfterValidator(_checked)]
Strength = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class ProbeSpec(PositionsSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("positions", "label")

    label: str
    regions: dict[str, Texts] = Field(default_factory=dict)
    """Groups of positions. The first is the headline."""
    separately: str | None = None
    """A column whose values each get probes of their own."""
    layer: Layer = "50%"
    layers: Literal["all"] | Annotated[tuple[Layer, ...], SPACED] = ("0%", "25%", "50%", "75%", "100%")
    subwords: Literal["first", "last", "mean"] = "last"
    folds: int = Field(default=5, ge=2)
    c: Annotated[tuple[Strength, ...], SPACED, Field(min_length=1)] = (0.05,)

    @model_validator(mode="before")
    @classmethod
    def _from_parameters(cls, keys: Any) -> Any:
        if not isinstance(parameters := keys.get("parameters"), Mapping):
            return keys
        return {**keys, **{key: str(parameters[key]) for key in SETTINGS if key in parameters}}

    @cached_property
    def reported_regions(self) -> dict[str, list[str]]:
        """The regions, or else each position by itself, with the last first."""
        *earlier, last = self.positions
        return self.regions or {name: [name] for name in [last, *earlier]}

    @cached_property
    def tag_columns(self) -> list[str]:
        return list(dict.fromkeys([*super().tag_columns, *filter(None, [self.separately])]))

    def named_columns(self) -> Iterator[tuple[tuple[str, ...], str]]:
        yield from super().named_columns()
        if self.separately:
            yield ("separately",), self.separately

    def request(self, text: str, words: tuple[Span, ...]) -> HiddenStates:
        chosen = _choice([] if self.layers == ALL else [self.layer, *self.layers])
        return HiddenStates(text, words, subwords=self.subwords, causal_only=True, **chosen)

    def headline_layer(self, read: tuple[int, ...]) -> int:
        """Its number in a model of which the layers `read` answered a `request`."""
        if self.layers == ALL:
            return HiddenStates("", (), **_choice([self.layer])).layers_of(read[-1])[0]
        # A response has the layers that were asked for by number first.
        return read[len(_choice(self.layers)["layers"]) if self.layer.endswith("%") else 0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Probed(Question):
    positions: tuple[str, ...]
    """Those whose last words the request asks for."""
    seed: int


def _choice(layers: Iterable[str]) -> dict[str, Any]:
    distinct = dict.fromkeys(layers)
    return {
        "layers": tuple(int(layer) for layer in distinct if not layer.endswith("%")),
        "depths": tuple(float(layer[:-1]) / 100 for layer in distinct if layer.endswith("%")),
    }
