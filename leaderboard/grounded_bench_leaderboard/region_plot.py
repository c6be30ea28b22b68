"""Surprisal by region, with a line for each cell of the design and a panel for each result."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounded_bench import BenchError
from grounded_bench.surprisal import Profile, profile_of
from grounded_bench_leaderboard.boards import Board
from grounded_bench_leaderboard.models import in_reading_order
from grounded_bench_leaderboard.plots import GREY, WIDTH, Drawing
from grounded_bench_leaderboard.words import one_line

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
DASHES, MARKERS = ("-", "--", ":", "-."), "osD^vPX"
PANEL_INCHES, DODGE = 2.5, 0.3


def has_regions(boards: Sequence[Board]) -> bool:
    """Whether these are all results of one surprisal task, with the files that the run wrote."""
    return len(boards) == 1 and all(
        (entry.run.folder / "regions.csv").exists() for entry in boards[0].entries
    )


def region_plot(boards: Sequence[Board]) -> Drawing:
    entries = (board.by_model[model] for board in boards for model in in_reading_order(board.by_model))
    found = [(entry, profile) for entry in entries if (profile := profile_of(entry.run.stored))]
    if not found:
        raise BenchError("--kind regions needs the folder that a run of a `surprisal` task wrote.")
    if len(tasks := sorted({entry.run.task for entry, _ in found})) > 1:
        raise BenchError(f"--kind regions draws one task. Pick one of {', '.join(tasks)} with --tasks.")
    designs = {(*p.design.regions, *p.design.levels, p.corrected, p.per_word) for _, p in found}
    if len(designs) > 1:
        raise BenchError(f"These results of {tasks[0]} differ in their design. Name the folders of some.")
    first = found[0][1]
    columns = 2 if len(found) > 1 and len(first.design.regions) <= 5 else 1
    rows = math.ceil(len(found) / columns)
    figure = Figure((WIDTH, PANEL_INCHES * rows + 0.8), layout="constrained")
    cells = list(dict.fromkeys(cell for _, profile in found for cell in profile.cells))
    panels: list[Axes] = []
    key: dict[str, Artist] = {}
    for place, (entry, profile) in enumerate(found):
        panels.append(
            panel := figure.add_subplot(rows, columns, place + 1, sharey=panels[0] if panels else None)
        )
        _draw(panel, profile, cells)
        partial = " (partial run)" * bool(entry.result.partial)
        panel.set_title(textwrap.fill(one_line(entry.model.short + partial), 90 // columns), loc="left")
        handles, labels = panel.get_legend_handles_labels()
        key |= dict(zip(labels, handles, strict=True))
        pseudo = entry.result.method.startswith("pll")
        name = "Pseudo-surprisal" if pseudo else "Corrected surprisal" if profile.corrected else "Surprisal"
        panel.set_ylabel(f"{name} (bits{' per word' * profile.per_word})")
    if key:
        title = one_line(", ".join(first.design.levels))
        across = max(min(len({cell[0] for cell in cells}), 110 // (max(map(len, key)) + 8)), 1)
        figure.legend(key.values(), key, title=title, loc="outside upper center", ncols=across, frameon=False)
    figure.supxlabel(f"Means with 95% {'within-item ' * bool(key)}intervals.", size=7, color=GREY)
    return Drawing(figure)


def _draw(panel: Axes, profile: Profile, cells: Sequence[tuple[str, ...]]) -> None:
    """The first factor gives the colour, and the others the dashes and the marker."""
    firsts, others = ([*dict.fromkeys(cell[part] for cell in cells)] for part in (slice(1), slice(1, None)))
    places = np.arange(len(profile.design.regions))
    for cell, means, half_widths in zip(profile.cells, profile.means, profile.half_widths, strict=True):
        colour, style = firsts.index(cell[:1]), others.index(cell[1:]) if cell[1:] else firsts.index(cell)
        shift = DODGE * (cells.index(cell) - (len(cells) - 1) / 2) / len(cells)
        filled = ~np.isnan(means)
        panel.errorbar(
            places[filled] + shift,
            means[filled],
            half_widths[filled],
            color=COLOURS[colour % len(COLOURS)],
            ls=DASHES[style % len(DASHES)],
            marker=MARKERS[style % len(MARKERS)],
            label=one_line(", ".join(cell)) or None,
            lw=1.2,
            ms=3.5,
            elinewidth=0.8,
            capsize=1.5,
        )
    panel.set_xticks(places, [region.replace("_", " ") for region in profile.design.regions])
    panel.set_xlim(-0.5, len(places) - 0.5)
    panel.set_xlabel("Region")
