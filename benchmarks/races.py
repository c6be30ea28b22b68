"""A row of the table: our time for some work, beside a peer's."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from contenders import Cases, Peer, Work, ours, scores_of
from measuring import Timing, apart

HEADER = """\
| work | requests | ours | peer | like for like | as installed | largest difference | MB: ours, peer |
|---|--:|--:|---|--:|--:|--:|--:|"""

Rows = Mapping[str, Callable[[str, float], str]]
"""By title, what prints a row, given that title and a factor for the number of items."""


class Outcome(NamedTuple):
    own: Timing
    peer: str
    alike: Timing
    """The peer on our matrix kernels."""
    installed: Timing
    difference: str

    def line(self, title: str, count: int | None = None) -> str:
        cells = [
            title,
            str(count or len(self.own.found)),
            f"{self.own.seconds:.1f} s",
            f"{self.peer}: {self.alike.seconds:.1f} s",
            *(f"{peer.seconds / self.own.seconds:.2f}x" for peer in (self.alike, self.installed)),
            self.difference,
            f"{self.own.megabytes:.0f}, {self.installed.megabytes:.0f}",
        ]
        return f"| {' | '.join(cells)} |"


def largest_gap(cases: Cases, theirs: Sequence[float]) -> str:
    return f"{max(abs(a - b) for a, b in zip(scores_of(cases), theirs, strict=True)):.0e}"


def at_best_size(peer: Peer, work: Work, cases: Cases, sizes: Sequence[int]) -> tuple[int, Timing]:
    """Try the batch sizes in their order, until one is slower than the one before it."""
    tried: dict[int, Timing] = {}
    for size in sizes:
        tried[size] = peer(work, cases, size)
        print(f"{work.task}, {peer.__name__}, batch {size}: {tried[size].seconds:.1f} s", file=sys.stderr)
        if (best := min(tried, key=lambda size: tried[size].seconds)) != size:
            break
    return best, tried[best]


@dataclass(frozen=True)
class Race:
    """A value of `Rows`, for work in which a model computes."""

    work: Work
    peers: Mapping[Peer, Sequence[int]]
    """The batch sizes at which each is tried. The fastest peer and size count."""
    difference: Callable[[Cases, Any], str] = largest_gap
    """How far what the peer found is from our responses."""

    def __call__(self, title: str, scale: float = 1) -> str:
        return self.run(scale).line(title)

    def run(self, scale: float) -> Outcome:
        work = self.work.scaled(scale)
        own, levelled = apart(ours, work), replace(work, same_kernels=work.device == "cpu")
        tried = {
            peer: apart(at_best_size, peer, levelled, own.found, sizes) for peer, sizes in self.peers.items()
        }
        peer = min(tried, key=lambda peer: tried[peer][1].seconds)
        size, alike = tried[peer]
        installed = apart(peer, work, own.found, size)
        name = {"lm_eval": "lm-eval"}.get(peer.__name__, peer.__name__.replace("_", " "))
        return Outcome(
            own, f"{name}, batch {size}", alike, installed, self.difference(own.found, installed.found)
        )
