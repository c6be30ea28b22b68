"""Probes' accuracy along the sentence: a panel for each result and set of items, and a line for each
layer."""

import io
import math
import textwrap
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounded_bench_probing.profiles import Profile

# Names are never read as mathematics, fonts are embedded as publishers ask, and no file holds a date.
STYLE = {"text.parse_math": False, "pdf.fonttype": 42, "svg.hashsalt": "probes", "font.size": 8}
METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
MOST_IN_THE_KEY = 7
CAPTION = (
    "Held-out probes. The thick line is the layer of the result's figures, with its 95% interval. "
    "The dotted line is chance."
)


def drawn(profiles: Sequence[Profile], file_format: str) -> bytes:
    columns = min(len(profiles), 2)
    rows = math.ceil(len(profiles) / columns)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((3 + 3.2 * columns, 2.9 * rows + 0.3), layout="constrained")
        panels: list[Axes] = []
        for place, profile in enumerate(profiles, 1):
            panels.append(figure.add_subplot(rows, columns, place, sharey=panels[0] if panels else None))
            _draw(panels[-1], profile)
        panels[0].set_ylim(top=1.02)
        figure.supxlabel(CAPTION, size=7, color="0.3")
        figure.savefig(file := io.BytesIO(), format=file_format, metadata=METADATA.get(file_format), dpi=170)
    return file.getvalue()


def _draw(panel: Axes, profile: Profile) -> None:
    places, layers = range(len(profile.positions)), list(profile.by_layer)
    named = {*layers[:: math.ceil(len(layers) / MOST_IN_THE_KEY)], layers[-1], profile.layer}
    for layer, estimates in profile.by_layer.items():
        colour = matplotlib.colormaps["viridis"](0.9 * layer / max(layers[-1], 1))
        line, main = [estimates[name] for name in profile.positions], layer == profile.layer
        style = {"lw": 2.2, "ms": 4, "zorder": 3} if main else {"lw": 1, "ms": 2.5, "zorder": 2}
        label = f"layer {layer}" if layer in named else None
        panel.plot(places, [each.mean for each in line], "o-", color=colour, label=label, **style)  # type: ignore[arg-type]
        if main:
            lows, highs = zip(*(each.ci95 for each in line), strict=True)
            panel.fill_between(places, lows, highs, color=colour, alpha=0.18, lw=0)
            panel.axhline(line[0].floor or math.nan, color="0.2", ls=":", lw=0.8)
    control = [
        profile.shuffled[name].mean if name in profile.shuffled else math.nan for name in profile.positions
    ]
    panel.plot(places, control, "x--", color="0.5", lw=0.9, ms=3.5, label="shuffled")
    result = profile.run.result
    title = ": ".join(filter(None, [result.model.rpartition("/")[2], profile.title or result.task]))
    marks = " (partial run)" * bool(result.partial) + " (custom run)" * bool(result.custom)
    panel.set_title(textwrap.fill(title + marks, 55), loc="left", size=9)
    names = [name.replace("_", " ") for name in profile.positions]
    panel.set_xticks(places, names, rotation=40, ha="right", rotation_mode="anchor")
    panel.set_ylabel("Balanced accuracy")
    panel.spines[["top", "right"]].set_visible(False)
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=7, handlelength=1.6)
