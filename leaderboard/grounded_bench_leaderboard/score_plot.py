"""Each model's score, with its interval and a dot for each prompt."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.lanes import FEW, dot_lanes
from grounded_bench_leaderboard.paper import caveats, is_effect, mark_legend, marks_of, models_on
from grounded_bench_leaderboard.plots import (
    BLUE,
    GREY,
    ROW_INCHES,
    Drawing,
    Panels,
    figure_label,
    row_name,
    say_in_row,
)


def score_plot(boards: Sequence[Board], titles: Mapping[str, str]) -> Drawing:
    models = models_on(boards)
    panels = Panels(boards, titles, ROW_INCHES * len(models))
    for panel, board in zip(panels.axes, boards, strict=True):
        for row, model in enumerate(models):
            if entry := board.cells.get(model):
                _draw(panel, row, entry)
            else:
                say_in_row(panel, row, "no result")
        floors = {row: board.cells[m].result.floor for row, m in enumerate(models) if m in board.cells}
        if len(distinct := set(floors.values())) == 1 and (floor := distinct.pop()) is not None:
            panel.axvline(floor, color=GREY, ls=":", lw=1, label="floor")
        else:
            for row, floor in floors.items():
                if floor is not None:
                    panel.plot([floor] * 2, [row - 0.5, row + 0.5], color=GREY, ls=":", lw=1, label="floor")
        if is_effect(board):
            panel.axvline(0, color=GREY, lw=0.8)
        if board.human is not None:
            panel.axvline(board.human, color=GREY, ls="--", lw=1, label="human")
        panel.margins(x=0.1)
        panel.set_xlabel(panels.wrapped(figure_label(board)))
    panels.name_rows([row_name(model.short) for model in models])
    return Drawing(panels.finished([*mark_legend(boards), *caveats(boards, titles)]))


def _draw(panel: Axes, row: int, entry: Entry) -> None:
    result, values = entry.result, list(entry.result.by_prompt.values())
    panel.plot(result.ci95, [row] * 2, color="0.8", lw=8, solid_capstyle="butt", label="95% interval")
    if values:
        heights, size = [row + 0.3 * lane for lane in dot_lanes(values)], 2 if len(values) > FEW else 3.5
        label = result.variant + " (estimated)" * (not entry.run.headline.is_complete)
        panel.plot(values, heights, "o", color=BLUE, alpha=0.6, ms=size, mew=0, label=label)
    panel.plot(result.mean, row, "k|", ms=11, mew=1.5, label="mean")
    if marks := marks_of(entry):
        end = max([result.ci95[1], *values])
        panel.annotate(marks, (end, row), (3, 0), textcoords="offset points", va="center")
