"""Plots of one row each. They are placed in percentages, so they fit any width."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from grounded_bench.stats import Interval
from grounded_bench_leaderboard.lanes import FEW, in_turns

_escaped = lru_cache(maxsize=4096)(lambda text: str(escape(text)))


class Axis:
    """Round ticks around some values."""

    def __init__(self, values: Iterable[float | None], ticks: Sequence[float] = ()) -> None:
        """With `ticks` of its own, it reaches just as far as the values need, and has no grid."""
        known = [*ticks, *(value for value in values if value is not None)] or [0]
        self.ticks = list(ticks) or _round_ticks(min(known), max(known))
        self.steps = 1 if ticks else len(self.ticks) - 1
        start, end = (min(known), max(known)) if ticks else (self.ticks[0], self.ticks[-1])
        self._start, self._scale = start, 100 / (end - start)

    def at(self, value: float) -> str:
        return f"{(value - self._start) * self._scale:.1f}%"

    def heading(self, label: str, names: Mapping[float, str] | None = None) -> Markup:
        """The head of a column of plots. `names` are words for some of the ticks."""
        texts = "".join(
            f'<text x="{self.at(tick)}" y="75%">{escape((names or {}).get(tick, f"{tick:g}"))}</text>'
            for tick in self.ticks
        )
        return Markup(
            f'<th scope="col" class="plot"><span class="unseen">{escape(label)}</span>'
            f'<svg aria-hidden="true">{texts}</svg>'
        )

    def plot(
        self,
        mean: float | None = None,
        ci95: Interval | None = None,
        style: str = "",
        dots: Mapping[str, float] | None = None,
        floor: float | None = None,
        human: float | None = None,
        bar: bool = False,
    ) -> Markup:
        """A cell with a mean, its interval, and named dots behind them. A `bar` runs from the floor."""
        at, parts = self.at, []
        if bar and mean is not None and floor is not None:
            parts.append(f'<line class="bar" x1="{at(floor)}" x2="{at(mean)}" y1="50%" y2="50%"/>')
        parts += self._levels(floor, human)
        if dots:
            # No lane is in the middle, where the interval would hide its dots.
            heights = in_turns([*dots.values()], (30, 70, 17, 83, 39, 61) if len(dots) > FEW else (30, 70))
            parts += [
                f'<circle cx="{at(value)}" cy="{height}%" r="2.6">'
                f"<title>{_escaped(name)}: {value:.3f}</title></circle>"
                for (name, value), height in zip(dots.items(), heights, strict=True)
            ]
        if ci95:
            parts.append(f'<line class="span" x1="{at(ci95[0])}" x2="{at(ci95[1])}" y1="50%" y2="50%"/>')
        if mean is not None:
            parts.append(f'<circle class="mean" cx="{at(mean)}" cy="50%" r="5"/>')
        return Markup(f'<td class="plot {style}"><svg aria-hidden="true">{"".join(parts)}</svg>')

    def strip(self, values: Iterable[float], floor: float | None, human: float | None) -> Markup:
        """Unnamed dots between the axis's ends. They are one path, since a page may have thousands."""
        dots = "".join(f"M{place[:-1]} 5h0" for place in dict.fromkeys(map(self.at, values)))
        return Markup(
            f'<div class="strip" aria-hidden="true">{self.ticks[0]:g}<svg viewBox="0 0 100 10" '
            f'preserveAspectRatio="none">{"".join(self._levels(floor, human))}<path d="{dots}"/></svg>'
            f"{self.ticks[-1]:g}</div>"
        )

    def _levels(self, floor: float | None, human: float | None) -> list[str]:
        places = {kind: self.at(at) for kind, at in (("floor", floor), ("human", human)) if at is not None}
        return [f'<line class="{kind}" x1="{x}" x2="{x}" y2="100%"/>' for kind, x in places.items()]


def _round_ticks(low: float, high: float) -> list[float]:
    rough = max(high - low, abs(high) * 1e-6, 1e-6) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 2.5, 5, 10, 20) if unit * factor >= rough)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(step * n, 9) + 0.0 for n in range(first, max(last, first + 1) + 1)]
