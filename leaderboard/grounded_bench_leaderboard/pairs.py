"""Which run of a task stands for each of two models, and the cells in which the two can be compared."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from grounded_bench import BenchError
from grounded_bench.results import StoredRun
from grounded_bench.stats import Outcomes, shared_cells
from grounded_bench_leaderboard.boards import filled_cells
from grounded_bench_leaderboard.comparability import (
    Reading,
    flaws_of,
    same_wording,
    supersedes,
    task_difference,
)
from grounded_bench_leaderboard.selection import SelectedRun


class Pair(NamedTuple):
    """Two runs that are alike, and their outcomes on what both were asked."""

    runs: tuple[SelectedRun, SelectedRun]
    ours: Outcomes
    theirs: Outcomes
    candidates: Sequence[Sequence[SelectedRun]]
    """All the runs of the task on each side."""

    def merit(self) -> tuple[int, bool, int, int]:
        newer = sum(
            supersedes(other.result, run.result)
            for run, side in zip(self.runs, self.candidates, strict=True)
            for other in side
        )
        custom, partial = (
            sum(bool(getattr(run.result, key)) for run in self.runs) for key in ("custom", "partial")
        )
        return -newer, not custom, -partial, filled_cells(self.ours)

    @property
    def is_cut(self) -> bool:
        return any(filled_cells(run.headline) != filled_cells(self.ours) for run in self.runs)

    def notes(self) -> Iterator[str]:
        for name, run, side in zip(("first", "second"), self.runs, self.candidates, strict=True):
            yield from (f"the {name} run is {flaw}" for flaw in flaws_of(run))
            for other in side:
                if supersedes(other.result, run.result):
                    yield f"{other.folder} is on a newer definition of the task, which only one model ran"
                elif other is not run:
                    older = supersedes(run.result, other.result)
                    reasons = ["an older definition of the task"] if older else flaws_of(other)
                    yield f"passed over {other.folder} ({'; '.join(reasons) or 'another run of the task'})"
        yield from dict.fromkeys(run.floor_note for run in self.runs if run.floor_note)
        variant = self.runs[0].result.variant
        if len(self.ours.prompts) == 1:
            others = "wordings" if variant == "prompt" else f"{variant}s"
            yield f"one {variant}, so the test says nothing of other {others}"
        if self.is_cut:
            cells = filled_cells(self.ours)
            yield f"only the items and {variant}s that both runs have are counted ({cells} cells)"


def best_pair(sides: Sequence[Sequence[SelectedRun]]) -> Pair:
    """Each side's runs are newest first. Those on the newest definition count, then the fullest."""
    pairs, errors = [], []
    for a, b in product(*sides):
        try:
            pairs.append(Pair((a, b), *_shared(a, b), sides))
        except BenchError as error:
            errors.append(error)
    if not pairs:
        raise errors[0]
    return max(pairs, key=Pair.merit)


def _shared(a: StoredRun, b: StoredRun) -> tuple[Outcomes, Outcomes]:
    """Each run's outcomes on what both were asked. Runs that are not alike raise an error that says how."""
    one, other = a.result, b.result
    if Reading.of(a) != Reading.of(b):
        raise BenchError(f"the answers were read differently ({Reading.of(a)}; {Reading.of(b)})")
    if why := task_difference(one, other):
        raise BenchError(why)
    prompts = [
        name for name in a.headline.prompts if name in b.headline.prompts and same_wording(one, other, name)
    ]
    if not prompts:
        raise BenchError(f"the runs share no {one.variant}")
    ours, theirs = a.headline.under(prompts), b.headline.under(prompts)
    if ours.items != theirs.items:
        rows = {item: row for row, item in enumerate(theirs.items)}
        common = {row: rows[item] for row, item in enumerate(ours.items) if item in rows}
        if not ours.separable or not common:
            raise BenchError("the runs are on different items")
        ours, theirs = ours.among(list(common)), theirs.among(list(common.values()))
    if shared := shared_cells([ours, theirs]):
        return shared[0], shared[1]
    whole = "" if ours.separable else f", and {one.metric} cannot be computed from a part of its table"
    raise BenchError(f"the items met different {one.variant}s in the two runs{whole}")
