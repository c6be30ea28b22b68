"""Requests in tokens. Every score, for every model family, is a sum of probes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grounded_bench.requests import Response

Tokens = tuple[int, ...]


class Input(NamedTuple):
    """What one plain forward pass is given."""

    tokens: Tokens
    source: Tokens = ()
    """For an encoder-decoder, the encoder's tokens; `tokens` are then the decoder's."""
    prefix: int = 0
    """For a prefix language model, how many leading tokens see each other in both directions."""

    @property
    def size(self) -> int:
        return len(self.tokens) + len(self.source)


@dataclass(frozen=True, eq=False)
class AnyOf:
    """As a probe's target, it stands for the total probability of these tokens."""

    tokens: frozenset[int]


class Probe(NamedTuple):
    """The summed log-probability of some tokens, each read from the output at some position."""

    input: Input
    targets: tuple[tuple[int, int | AnyOf], ...]
    """Pairs of position and token."""


@dataclass(frozen=True)
class EncodedRequest:
    """A request, ready to score."""

    input: str
    choices: tuple[str, ...]
    probes: tuple[tuple[Probe, ...], ...]
    """For each choice, the probes whose sum is its score."""
    method: str
    details: dict[str, str] = field(default_factory=dict)
    prefixes: tuple[tuple[int, int], ...] = ()
    read_as: str | None = None
    """These two are those of the `Response`."""

    def finished(self, response: Response) -> Response:
        """The response to give, from one that has a score for each entry of `probes`."""
        return response


def shared_length(first: Tokens, second: Tokens) -> int:
    """How many leading tokens two sequences share."""
    for index, (a, b) in enumerate(zip(first, second, strict=False)):
        if a != b:
            return index
    return min(len(first), len(second))
