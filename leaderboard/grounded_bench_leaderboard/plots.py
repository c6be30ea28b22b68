"""The per-prompt plot, for a paper."""

import io
from collections.abc import Sequence

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounded_bench import BenchError
from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.formats import one_line
from grounded_bench_leaderboard.views import FEW, dot_lanes

UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
ROW_INCHES, SPARE_ROWS = 0.3, 3


def drawn(boards: Sequence[Board], ending: str) -> bytes:
    """A panel for each board."""
    if (ending := ending.lower()) not in UNDATED:
        raise BenchError(f"--output_path must end in one of {', '.join(UNDATED)}.")
    heights = [len(board.by_model) + SPARE_ROWS for board in boards]
    # Names are never read as mathematics, and fonts are embedded as publishers ask.
    style = {"text.parse_math": False, "font.size": 9, "pdf.fonttype": 42, "svg.hashsalt": "grounded-bench"}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        figure = Figure((7.5, ROW_INCHES * (sum(heights) + 1.5)), layout="constrained")
        ratios = [height - SPARE_ROWS for height in heights]
        panels = figure.subplots(len(boards), squeeze=False, height_ratios=ratios)[:, 0]
        key: dict[str, Artist] = {}
        for panel, board in zip(panels, boards, strict=True):
            _draw(panel, board)
            handles, labels = panel.get_legend_handles_labels()
            key |= dict(zip(labels, handles, strict=True))
        figure.legend(key.values(), key, loc="outside lower center", ncols=len(key), frameon=False)
        figure.savefig(file := io.BytesIO(), format=ending[1:], metadata=UNDATED[ending], dpi=200)
    return file.getvalue()


def _draw(panel: Axes, board: Board) -> None:
    entries = board.shown
    for row, entry in enumerate(entries):
        result, values = entry.result, list(entry.result.by_prompt.values())
        panel.plot(result.ci95, [row] * 2, color="0.82", lw=8, solid_capstyle="butt", label="95% interval")
        if values:
            heights, size = [row + 0.3 * lane for lane in dot_lanes(values)], 2 if len(values) > FEW else 4
            label = result.variant + " (estimated)" * (not entry.run.headline.is_complete)
            panel.plot(values, heights, "o", color="#0b62a4", alpha=0.6, ms=size, mew=0, label=label)
        panel.plot(result.mean, row, "k|", ms=12, mew=1.5, label="mean")
    for name, value, dashes in (("floor", board.floor, ":"), ("human", board.human, "--")):
        if value is not None:
            panel.axvline(value, color="0.3", ls=dashes, lw=1, label=name)
    panel.set_yticks(range(len(entries)), list(map(_row_label, entries)), fontsize=7)
    panel.set_ylim(len(entries) - 0.5, -0.5)
    panel.set_title(f"{board.task} ({board.reading})", loc="left", fontsize=10)
    direction = " (lower is better)" * (not board.higher_is_better)
    panel.set_xlabel(board.metric + direction + f"\n({board.caveat})" * bool(board.caveat))
    panel.spines[["top", "right"]].set_visible(False)


def _row_label(entry: Entry) -> str:
    standing = f"{'rank ' * bool(entry.rank)}{entry.rank_text}{', at floor' * entry.at_floor}"
    return f"{one_line(entry.model.label)}\n{one_line(entry.result.method)}, {standing}"
