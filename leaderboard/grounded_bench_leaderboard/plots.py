"""What all figures share: their style, a grid of panels, a key, and the same bytes each time."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from grounded_bench import BenchError
from grounded_bench_leaderboard.boards import Board
from grounded_bench_leaderboard.paper import title_of
from grounded_bench_leaderboard.words import capitalised, one_line

UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
WIDTH, ROW_INCHES, LINE_INCHES = 7.0, 0.24, 0.135
BLUE, GREY, STRIPE = "#0b62a4", "0.3", "0.965"
_OTHER_SCRIPTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Microsoft YaHei",
    "Arial Unicode MS",
)
# Names are never read as mathematics, and fonts are embedded as publishers ask.
_STYLE = {
    **{"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "svg.hashsalt": "grounded-bench"},
    **{"font.size": 8, "axes.titlesize": 9, "axes.spines.top": False, "axes.spines.right": False},
}


class Drawing(NamedTuple):
    figure: Figure
    notes: Sequence[str] = ()
    """For the user, and no part of the figure."""


def rendered(draw: Callable[[], Drawing], ending: str) -> tuple[bytes, list[str]]:
    """A file's content, and the notes on it."""
    if (ending := ending.lower()) not in UNDATED:
        raise BenchError(f"--output_path must end in one of {', '.join(UNDATED)}.")
    installed = {font.name for font in fontManager.ttflist}
    fonts = [*matplotlib.rcParams["font.family"], *(name for name in _OTHER_SCRIPTS if name in installed)]
    style = _STYLE | {"font.family": fonts}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always", UserWarning)
        figure, notes = draw()
        figure.savefig(file := io.BytesIO(), format=ending[1:], metadata=UNDATED[ending], dpi=200)
    lacking = f"No font here has every character of these names. Install {_OTHER_SCRIPTS[0]}, or rename them."
    messages = (str(warning.message) for warning in caught if warning.category is UserWarning)
    return file.getvalue(), [*notes, *dict.fromkeys(lacking if "Glyph" in m else m for m in messages)]


class Panels:
    """A panel for each board, in rows of up to three, above a key and a caption."""

    def __init__(self, boards: Sequence[Board], titles: Mapping[str, str], inches: float) -> None:
        """`inches` is the height of one panel."""
        self.columns = 2 if len(boards) == 4 else min(len(boards), 3)
        rows = -(-len(boards) // self.columns)
        self._figure = Figure((WIDTH, rows * (inches + 0.85)), layout="constrained")
        grid = self._figure.add_gridspec(rows, self.columns, hspace=0.08 / rows)
        self.axes = [self._figure.add_subplot(grid[place]) for place in range(len(boards))]
        for panel, board in zip(self.axes, boards, strict=True):
            panel.set_title(self.wrapped(title_of(board, titles), 0.85), loc="left")

    def wrapped(self, text: str, share: float = 1) -> str:
        """To the width of a panel. A parenthesis that does not fit starts a line."""
        text, width = one_line(text), int(share * 80 / self.columns)
        parts = re.split(r" (?=\()", text) if len(text) > width else [text]
        return "\n".join(
            textwrap.fill(part, width, break_on_hyphens=False, break_long_words=False) for part in parts
        )

    def name_rows(self, names: Sequence[str]) -> None:
        """Every panel has the same rows, which are named at the left of the figure."""
        for place, panel in enumerate(self.axes):
            panel.set_yticks(range(len(names)), names)
            panel.set_ylim(len(names) - 0.5, -0.5)
            panel.tick_params("y", length=0, labelleft=place % self.columns == 0)
            panel.locator_params("x", nbins=8 if self.columns == 1 else 4, min_n_ticks=3)
            for row in range(0, len(names), 2):
                panel.axhspan(row - 0.5, row + 0.5, color=STRIPE, lw=0, zorder=0)

    def finished(self, caption: Iterable[str], key: Iterable[tuple[str, Artist]] = ()) -> Figure:
        """The key holds `key`, and then whatever was drawn with a label."""
        entries = list(key)
        labelled: dict[str, Artist] = {}
        for panel in self.axes:
            handles, labels = panel.get_legend_handles_labels()
            labelled |= dict(zip(labels, handles, strict=True))
        entries += labelled.items()
        lines = textwrap.wrap(one_line(" ".join(caption)), 125)
        longest = max(len(label) for label, _ in entries)
        in_one_row = sum(len(label) + 8 for label, _ in entries) <= 120
        columns = len(entries) if in_one_row else max(120 // (longest + 8), 1)
        below = LINE_INCHES * len(lines) + 0.08
        height = (
            self._figure.get_figheight() + below + (key_inches := 0.18 * -(-len(entries) // columns) + 0.1)
        )
        self._figure.set_figheight(height)
        bottom = (below + key_inches) / height
        self._figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom))
        self._figure.legend(
            [handle for _, handle in entries],
            [label for label, _ in entries],
            loc="lower center",
            bbox_to_anchor=(0.5, below / height),
            ncols=columns,
            frameon=False,
            borderaxespad=0,
        )
        self._figure.text(0.5, 0.05 / height, "\n".join(lines), ha="center", va="bottom", size=7, color=GREY)
        return self._figure


def row_name(text: str) -> str:
    """On at most two lines, so that a long name leaves room for the panels. None is cut short."""
    text = one_line(text)
    return textwrap.fill(text, max(32, len(text) * 2 // 3))


def figure_label(board: Board) -> str:
    return capitalised(board.first.words) + " (lower is better)" * (not board.higher_is_better)


def say_in_row(panel: Axes, row: int, text: str) -> None:
    behind = {"color": "white" if row % 2 else STRIPE, "pad": 1, "lw": 0}
    where = panel.get_yaxis_transform()
    panel.text(0.5, row, text, transform=where, ha="center", va="center", size=7, color="0.55", bbox=behind)
