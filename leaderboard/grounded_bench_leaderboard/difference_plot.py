"""Paired differences between models, with the verdict that `compare` gives on each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from matplotlib.axes import Axes

from grounded_bench import BenchError, unknown
from grounded_bench_leaderboard.boards import Board
from grounded_bench_leaderboard.comparing import TaskComparison, compare_on
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.paper import UNRANKED_MARK, caveats, models_on
from grounded_bench_leaderboard.plots import BLUE, GREY, Drawing, Panels, row_name, say_in_row
from grounded_bench_leaderboard.verdicts import Verdict

MOST_WITH_ALL_PAIRS = 5
MINUS = "\N{MINUS SIGN}"


def difference_plot(boards: Sequence[Board], titles: Mapping[str, str], baseline: str | None) -> Drawing:
    """Each model less the baseline. Without one, every pair among a few models."""
    models, notes = models_on(boards), []
    base = _named(baseline, models) if baseline is not None else None
    if base is None and len(models) > MOST_WITH_ALL_PAIRS:
        counts = Counter(model for board in boards for model in board.cells)
        base = max(models, key=counts.__getitem__)
        notes.append(f"The baseline is {base.short}, which has the most results. --baseline names another.")
    pairs = [(model, base) for model in models if model != base] if base else list(combinations(models, 2))
    found = {
        (board, pair): comparison
        for board in boards
        for pair in pairs
        if all(model in board.cells for model in pair) and (comparison := compare_on(board, *pair))
    }
    if not found:
        raise BenchError("No two of these models can be compared on a task. `compare` says why.")
    if empty := [titles[b.task] for b in boards if not any((b, pair) in found for pair in pairs)]:
        notes.append(f"Left out a panel of {', '.join(empty)}: it has no pair that can be compared.")
    boards = [board for board in boards if any((board, pair) in found for pair in pairs)]
    pairs = [pair for pair in pairs if any((board, pair) in found for board in boards)]
    names = [row_name(a.short) + ("" if base else f"\n{MINUS} {row_name(b.short)}") for a, b in pairs]
    panels = Panels(boards, titles, len(pairs) * (0.1 + 0.14 * max(name.count("\n") + 1 for name in names)))
    is_marked = False
    for panel, board in zip(panels.axes, boards, strict=True):
        panel.axvline(0, color=GREY, lw=0.8)
        for row, pair in enumerate(pairs):
            if comparison := found.get((board, pair)):
                is_unranked = any(e.faults for e in board.entries if _is_in(e.run.stored, comparison))
                is_marked |= is_unranked
                _draw(panel, row, comparison.verdict, UNRANKED_MARK * is_unranked)
            else:
                say_in_row(panel, row, "not compared")
        panel.margins(x=0.1)
        direction = " (lower is better)" * (not board.higher_is_better)
        panel.set_xlabel(panels.wrapped(f"Difference in {board.first.words}{direction}"))
    panels.name_rows(names)
    caption = [
        f"Each model less {base.short}," if base else "The first model less the second,",
        "with the 95% interval of the paired difference, uncorrected.",
        f"{UNRANKED_MARK} A run is unranked, and only what both have counts." * is_marked,
        *caveats(boards, titles),
    ]
    return Drawing(panels.finished(caption), notes)


def _is_in(run: object, comparison: TaskComparison) -> bool:
    return any(run is compared.stored for compared in comparison.runs)


def _named(name: str, models: Sequence[Model]) -> Model:
    for field in ("short", "label", "name", "source"):
        matches = [model for model in models if getattr(model, field).casefold() == name.casefold()]
        if len(matches) > 1:
            raise BenchError(
                f"--baseline {name!r} fits several models: {'; '.join(m.short for m in matches)}."
            )
        if matches:
            return matches[0]
    raise BenchError(f"--baseline: {unknown('model', name, [model.short for model in models])}")


def _draw(panel: Axes, row: int, verdict: Verdict, mark: str) -> None:
    if verdict.leader is None:
        label, shape, colour, face = "no clear difference", "o", "0.45", "white"
    elif verdict.is_win or not verdict.is_directed:
        label, shape, colour, face = "clear difference", "o", BLUE, BLUE
    else:
        label, shape, colour, face = "no win: the one ahead is at the floor", "D", "#b85c00", "white"
    panel.plot(verdict.ci95, [row] * 2, color=colour, lw=1.3, solid_capstyle="butt")
    panel.plot(verdict.difference, row, shape, color=colour, mfc=face, ms=4.5, label=label)
    if mark:
        panel.annotate(mark, (verdict.ci95[1], row), (3, 0), textcoords="offset points", va="center")
