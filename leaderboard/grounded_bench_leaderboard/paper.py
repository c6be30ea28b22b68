"""What goes into the table for a paper: models by tasks, with marks and a legend."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.models import Model, in_reading_order
from grounded_bench_leaderboard.verdicts import AT_FLOOR
from grounded_bench_leaderboard.words import capitalised, in_words

FLOOR_MARK, UNRANKED_MARK = "\N{DAGGER}", "\N{DOUBLE DAGGER}"
MISSING, LOWER = "\N{EN DASH}", "\N{DOWNWARDS ARROW}"


class Entered(NamedTuple):
    """A cell. Its text is ours, and holds nothing of a user's."""

    value: str
    interval: str = ""
    is_bold: bool = False
    marks: str = ""


class PaperTable(NamedTuple):
    headings: Sequence[Sequence[str]]
    """The lines above each column of figures."""
    models: Sequence[tuple[str, Sequence[Entered]]]
    references: Sequence[tuple[str, Sequence[Entered]]]
    """The floor, people's level and the number of items."""
    legend: str


def title_of(board: Board, titles: Mapping[str, str]) -> str:
    """The task, and how its answers were read unless that was from scores."""
    reading = board.reading
    apart = ["blind" * reading.blind, in_words(reading.form), "replies" * reading.replied]
    return titles[board.task] + f" ({', '.join(filter(None, apart))})" * any(apart)


def models_on(boards: Sequence[Board]) -> list[Model]:
    return in_reading_order(model for board in boards for model in board.cells)


def paper_table(boards: Sequence[Board], titles: Mapping[str, str]) -> PaperTable:
    models, figures = models_on(boards), list(dict.fromkeys(board.first.words for board in boards))
    headings = [
        [title_of(board, titles) + f" {LOWER}" * (not board.higher_is_better)]
        + [board.first.words] * (len(figures) > 1)
        for board in boards
    ]
    columns = [_column(board, models) for board in boards]
    rows = [(model.short, cells) for model, *cells in zip(models, *columns, strict=True)]
    references = {
        "Floor": [_range([e.result.floor for e in board.representative], ".3f") for board in boards],
        "Human": [_range([board.human], ".3f") for board in boards],
        "Items": [_range([e.result.n_items for e in board.representative], ",") for board in boards],
    }
    subject = capitalised(figures[0]) if len(figures) == 1 else "Means"
    cells = [cell for column in columns for cell in column]
    return PaperTable(
        headings,
        rows,
        [(name, row) for name, row in references.items() if any(cell.value != MISSING for cell in row)],
        " ".join(_legend(subject, boards, cells, titles)),
    )


def unbeaten(board: Board) -> list[Entry]:
    """The best of those that clear the floor, and whoever is not clearly worse. None without a rival."""
    best = next((row for row, entry in enumerate(board.ranked) if not entry.at_floor), None)
    if best is None or len(board.ranked) < 2:
        return []
    verdicts = (board.verdicts.between(best, row) for row in range(len(board.ranked)))
    return [
        entry
        for row, (entry, verdict) in enumerate(zip(board.ranked, verdicts, strict=True))
        if row == best or (verdict.is_compared and verdict.leader != 0)
    ]


def marks_of(entry: Entry) -> str:
    return FLOOR_MARK * entry.at_floor + UNRANKED_MARK * bool(entry.faults)


def _column(board: Board, models: Sequence[Model]) -> list[Entered]:
    bold, sign = unbeaten(board), "+" * board.first.is_gain

    def cell(entry: Entry) -> Entered:
        low, high = entry.result.ci95
        interval = f"[{low:{sign}.3f}, {high:{sign}.3f}]"
        return Entered(f"{entry.result.mean:{sign}.3f}", interval, entry in bold, marks_of(entry))

    return [cell(board.cells[model]) if model in board.cells else Entered(MISSING) for model in models]


def _range(values: Sequence[float | None], form: str) -> Entered:
    """Each run has its own floor and items, which nearly always agree."""
    known = sorted(value for value in values if value is not None)
    ends = dict.fromkeys(f"{value:{form}}" for value in known[:1] + known[-1:])
    return Entered(" to ".join(ends) or MISSING)


def _legend(
    subject: str, boards: Sequence[Board], cells: Sequence[Entered], titles: Mapping[str, str]
) -> Iterator[str]:
    varied = {f"{b.variant}s" for b in boards if any(e.result.n_prompts > 1 for e in b.cells.values())}
    yield f"{subject}, with 95% intervals over items{' and ' * bool(varied)}{' or '.join(sorted(varied))}."
    if any(cell.is_bold for cell in cells):
        yield "Bold: the best score, and those not clearly worse (paired test at 0.05, uncorrected)."
    yield from mark_legend(boards)
    if any(not board.higher_is_better for board in boards):
        yield f"{LOWER} Lower is better."
    if any(cell.value == MISSING for cell in cells):
        yield f"{MISSING} No result."
    if any(entry.result.floor is not None for board in boards for entry in board.representative):
        yield "The floor is what a model gets without knowing the answer."
    if any(board.first.is_gain for board in boards):
        yield "A gain is the score less the same under the control, paired by item."
    yield from caveats(boards, titles)


def mark_legend(boards: Sequence[Board]) -> Iterator[str]:
    entries = [entry for board in boards for entry in board.cells.values()]
    if any(entry.at_floor for entry in entries):
        yield f"{FLOOR_MARK} {capitalised(AT_FLOOR)}."
    if kinds := sorted({_kind_of(fault) for entry in entries for fault in entry.faults}):
        yield f"{UNRANKED_MARK} Unranked: {', or '.join(kinds)}."


def _kind_of(fault: str) -> str:
    kind = fault.partition(":")[0]
    return f"a {kind} run" if kind in ("partial", "custom") else "a run on another edition of the task"


def caveats(boards: Sequence[Board], titles: Mapping[str, str]) -> Iterator[str]:
    """What each effect is, and then each caveat once, with its columns unless it holds for all."""
    effects = {board.first.words: board.first.result.description for board in boards if is_effect(board)}
    yield from (f"{capitalised(words)}: {text.rstrip('.')}." for words, text in effects.items() if text)
    has_several = len({board.first.words for board in boards}) > 1
    columns: dict[str, list[str]] = {}
    for board in boards:
        entries = board.cells.values()
        has_one = all(entry.result.n_prompts == 1 for entry in entries)
        own = [
            board.caveat,
            *(entry.run.floor_note for entry in entries),
            "a higher value is neither better nor worse" * (board.first.result.higher_is_better is None),
            f"there is one {board.variant}, so the intervals say nothing of others" * has_one,
        ]
        for caveat in filter(None, dict.fromkeys(own)):
            name = title_of(board, titles) + f" ({board.first.words})" * has_several
            columns.setdefault(caveat, []).append(name)
    for caveat, names in columns.items():
        yield f"{capitalised(caveat)}." if len(names) == len(boards) else f"On {', '.join(names)}, {caveat}."


def is_effect(board: Board) -> bool:
    """Whether it has no direction and no bounds, so that it is read against 0, and by its description."""
    return board.first.result.higher_is_better is None and board.first.headline.scale == "real"
