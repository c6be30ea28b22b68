"""Scores along training: a line for each series of checkpoints."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

from grounded_bench import BenchError
from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.checkpoints import Timeline, series_names, timeline
from grounded_bench_leaderboard.paper import caveats, is_effect, models_on
from grounded_bench_leaderboard.plots import BLUE, GREY, Drawing, Panels, figure_label
from grounded_bench_leaderboard.words import capitalised, one_line

COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "black")
"""After Okabe and Ito. The shapes tell the series apart in grey too."""
SHAPES = "os^Dv"
WIDEST_LINEAR = 50
"""The largest ratio of the last step to the first for which the axis is not logarithmic."""


def checkpoint_plot(boards: Sequence[Board], titles: Mapping[str, str]) -> Drawing:
    models = models_on(boards)
    stages = {model: model.stage for model in models if model.stage}
    names = series_names(list(stages.values()))
    series = {
        key: [m for m, stage in stages.items() if (stage.series, stage.variant) == key] for key in names
    }
    if not (series := {key: members for key, members in series.items() if len(members) > 1}):
        raise BenchError(
            "These results hold no series of checkpoints. List `revisions` or `checkpoints` in a --config "
            "file, or run revisions such as step1000, or folders such as checkpoint-500."
        )
    drawn = [model for members in series.values() for model in members]
    axis = timeline([stages[model] for model in drawn])
    boards = [board for board in boards if any(model in board.cells for model in drawn)]
    panels = Panels(boards, titles, 1.9)
    styles = {key: (colour, shape) for key, colour, shape in zip(series, cycle(COLOURS), cycle(SHAPES))}
    for panel, board in zip(panels.axes, boards, strict=True):
        for key, members in series.items():
            points = {axis.places[stages[m]]: board.cells[m] for m in members if m in board.cells}
            _draw(panel, dict(sorted(points.items())), *styles[key])
        _draw_floors(panel, [(axis.places[stages[m]], board.cells[m]) for m in drawn if m in board.cells])
        if is_effect(board):
            panel.axhline(0, color=GREY, lw=0.8)
        if board.human is not None:
            panel.axhline(board.human, color=GREY, ls="--", lw=1, label="human")
        panel.set_ylabel(panels.wrapped(figure_label(board), 0.4 * panels.columns))
        _mark_time(panel, axis)
    entries: list[tuple[str, Artist]] = [
        (one_line(names[key]), Line2D([], [], color=colour, marker=shape, ms=4))
        for key, (colour, shape) in styles.items()
    ]
    entries.append(("95% interval", Patch(color="0.85")))
    if any(entry.faults for board in boards for entry in board.cells.values() if entry.model in drawn):
        entries.append(("unranked run", Line2D([], [], ls="", color=GREY, marker="o", mfc="white", ms=4)))
    others = ", ".join(model.short for model in models if model not in drawn)
    notes = [f"Left out {others}: not in a series of checkpoints."] * bool(others)
    return Drawing(panels.finished(caveats(boards, titles), entries), notes)


def _draw(panel: Axes, points: Mapping[int, Entry], colour: str, shape: str) -> None:
    places, results = list(points), [entry.result for entry in points.values()]
    lows, highs = ([result.ci95[end] for result in results] for end in (0, 1))
    panel.fill_between(places, lows, highs, color=colour, alpha=0.15, lw=3 * (len(places) == 1))
    panel.plot(places, [result.mean for result in results], color=colour, lw=1.3)
    for place, entry in points.items():
        panel.plot(
            place, entry.result.mean, shape, color=colour, mfc="white" if entry.faults else colour, ms=4
        )


def _draw_floors(panel: Axes, points: Sequence[tuple[int, Entry]]) -> None:
    floors = [(place, entry.result.floor) for place, entry in points if entry.result.floor is not None]
    if len({floor for _, floor in floors}) == 1:
        panel.axhline(floors[0][1], color=GREY, ls=":", lw=1, label="floor")
    elif floors:
        panel.plot(*zip(*floors, strict=True), "_", color=GREY, ms=8, label="floor")


def _mark_time(panel: Axes, axis: Timeline) -> None:
    label, positive = capitalised(axis.unit), [place for place in axis.places.values() if place > 0]
    if axis.ticks:
        labels = list(map(one_line, axis.ticks))
        panel.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
    else:
        if positive and max(positive) > WIDEST_LINEAR * min(positive):
            panel.set_xscale("symlog", linthresh=10 ** (len(str(min(positive))) - 1), linscale=0.5)
            panel.autoscale(axis="x")
            label += " (log scale)"
        else:
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    panel.set_xlabel(label)
