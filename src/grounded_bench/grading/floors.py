"""The floor of an accuracy: the most that a model gets without knowing any answer."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from grounded_bench.grading.calibration import share_their_texts
from grounded_bench.grading.rules import CALIBRATED
from grounded_bench.grading.samples import Sample
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.intervals import Array

Cell = Sequence[Sample]


def all_right(cell: Cell, credit: Callable[[Sample], float]) -> float:
    """The product over an item's questions. One that was asked in several orders gives their mean."""
    if len(cell) == 1:
        return credit(cell[0])
    orders: dict[tuple[str, str | None], list[float]] = {}
    for sample in cell:
        orders.setdefault((sample.condition, sample.question), []).append(credit(sample))
    return math.prod(sum(credits) / len(credits) for credits in orders.values())


def one_order(cell: Cell) -> Cell:
    """A line for each question, for what does not depend on the order of its options."""
    return [line for line in cell if line.order == cell[0].order]


def accuracy_floor(grid: Grid[Sample], weights: Array) -> float:
    """The best of guessing, of always giving the same answers, and of always picking the same shown place.

    A model can follow another of these under each prompt, so the floor is the mean of each prompt's best.
    No constant answer survives calibration, so there the floor is chance.
    """
    cells = grid.first_cells
    guessing = [all_right(cell, lambda line: 1 / len(line.choices) if line.choices else 0) for cell in cells]
    is_calibrated = any(line.rule == CALIBRATED for line in grid.items)
    if is_calibrated and share_their_texts(grid.items):
        return max(float(weights @ guessing), _even_handed(cells, weights))
    anywhere = max(float(weights @ guessing), _best_constant(list(map(_golds, cells)), weights))
    if is_calibrated:  # Only the letters were, so a liking for a text such as "Neither" is left.
        return anywhere
    if len({line.answers for cell in cells for line in cell}) == 1:  # A place is then just an answer.
        return anywhere
    by_prompt = [
        _best_place([grid.rows[row][column] for row in rows], weights[rows])
        for column, rows in enumerate(map(np.flatnonzero, grid.filled.T))
    ]
    return float(np.maximum(by_prompt, anywhere).mean())


def _even_handed(cells: Sequence[Cell], weights: Array) -> float:
    """The most that answers get which ignore the item, and take each option equally often.

    An item's answers may still move together, as Yes to both questions or No to both. The best mixture of
    such patterns is a linear programme.
    """
    shares: defaultdict[tuple[tuple[object, ...], ...], float] = defaultdict(float)
    for cell, weight in zip(cells, weights.tolist(), strict=True):
        shares[tuple((line.condition, line.question, line.gold) for line in one_order(cell))] += weight
    if max(map(len, shares)) == 1:
        return 0
    from scipy.optimize import linprog

    uses = [[answer in golds for golds in shares] for answer in set().union(*shares)]
    limits = np.full(len(uses), 1 / len(cells[0][0].choices))
    return -float(linprog(-np.array([*shares.values()]), np.array(uses, dtype=float), limits).fun or 0)


def _best_constant(answers: Sequence[Hashable], weights: Array) -> float:
    """The largest share of the weight that has one answer. None stands for an item that none gets right."""
    shares: defaultdict[Hashable, float] = defaultdict(float)
    for answer, weight in zip(answers, weights.tolist(), strict=True):
        shares[answer] += weight * (answer is not None)
    return max(shares.values()) / float(weights.sum())


def _golds(cell: Cell) -> Hashable:
    """Whole sentences, and the letters of a two-way question, are no constant answers. A lettered option's
    text is one, under whichever letter it stands."""
    line = cell[0]
    if line.lettered:
        return tuple(line.gold for line in one_order(cell))
    return (
        tuple(line.gold for line in cell)
        if line.order is None and (line.answers or not line.choices)
        else None
    )


def _best_place(cells: Sequence[Cell], weights: Array) -> float:
    """Where the options vary in number, always the second and always the last but one are two habits."""
    forwards: list[Hashable] = []
    backwards: list[Hashable] = []
    for cell in cells:
        places = [place for line in cell if (place := _shown_place(line)) is not None]
        is_shown = len(places) == len(cell)
        forwards.append(tuple(places) if is_shown else None)
        backwards.append(tuple(place - len(cell[0].answers or ()) for place in places) if is_shown else None)
    return max(_best_constant(forwards, weights), _best_constant(backwards, weights))


def _shown_place(line: Sample) -> int | None:
    """The gold's place among the options in the text, by their last mention. None unless all are shown."""
    options = line.answers
    if options and line.lettered and line.order is None:
        return options.index(str(line.gold))
    if not options or line.order is not None or not all(option in line.input for option in options):
        return None
    # The longest goes first, so that the `cat` of `black cat` is no mention of its own.
    any_option = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    mentions = re.findall(rf"(?<![A-Za-z0-9])(?:{any_option})(?![A-Za-z0-9])", line.input)
    shown = list(dict.fromkeys(reversed(mentions)))[::-1]
    return shown.index(line.gold) if len(shown) == len(options) else None
