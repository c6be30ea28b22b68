"""The figures behind the page that sets two models side by side.

They are scripts, since a page that was opened from a file may not fetch JSON. Each model has one, with its
tests against the models below it, so the page loads two files however many pairs there are.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.overall import GroupEntry, GroupRanking
from grounded_bench_leaderboard.tables import interval
from grounded_bench_leaderboard.verdicts import Verdict, Verdicts

SENTENCES = [
    Verdict(difference, (0, 0), 0, leader, is_win, (False, False)).sentence(["{0}", "{1}"])
    for difference, leader, is_win in [
        (np.nan, None, False),
        (0, None, False),
        *((0, leader, is_win) for is_win in (False, True) for leader in (0, 1)),
    ]
]
"""Each verdict's wording, by its code."""


def pair_files(
    models: Sequence[Model], rankings: Sequence[Board | GroupRanking]
) -> Iterator[tuple[str, str]]:
    found: dict[Model, dict[int, Mapping[str, Any]]] = {model: {} for model in models}
    for number, ranking in enumerate(rankings):
        tests = _encoded(ranking.verdicts)
        entries: Sequence[Entry | GroupEntry] = ranking.ranked
        for row, entry in enumerate(entries):
            score = entry.result if isinstance(entry, Entry) else entry.score
            found[entry.model][number] = {
                "mean": f"{score.mean:.3f}",
                "interval": interval(score.ci95),
                "atFloor": entry.at_floor,
                "warnings": len(entry.warnings),
                "row": row,
                "tests": tests[row, row + 1 :].ravel(),
            }
    for model, own in found.items():
        figures = json.dumps(own, separators=(",", ":"), default=np.ndarray.tolist)
        yield f"pairs/{model.slug}.js", f"FIGURES[{json.dumps(model.slug)}] = {figures};\n"


def _encoded(verdicts: Verdicts) -> NDArray[np.int64]:
    """For each pair: the difference, its interval and p, all in thousandths, and the verdict's code."""
    tests, leads, wins = verdicts.tests, verdicts.leads, verdicts.wins
    figures = np.nan_to_num(np.stack(tests, axis=-1)).round(12)
    figures[..., -1][tests.p_values < 0.001] = 0
    scaled = figures * 1000
    # Halfway between two thousandths, only Python's own rounding gives the digit that the pages print.
    halfway = np.abs(scaled % 1 - 0.5) < 1e-6
    values, places = np.unique(figures[halfway], return_inverse=True)
    scaled[halfway] = np.array([round(value, 3) * 1000 for value in values.tolist()])[places]
    codes = np.where(np.isnan(tests.differences), 0, 1 + leads + 2 * leads.T + 2 * (wins | wins.T))
    return np.dstack([np.rint(scaled), codes]).astype(np.int64)
