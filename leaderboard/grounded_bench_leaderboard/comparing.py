"""Two models, task by task: paired differences, with Holm's correction over the tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grounded_bench import BenchError
from grounded_bench.results import PICTURES, StoredRun, read_runs
from grounded_bench.stats import ALPHA, Estimate, Outcomes, holm
from grounded_bench_leaderboard.boards import Standings, in_order
from grounded_bench_leaderboard.comparability import (
    Reading,
    flaws_of,
    same_wording,
    supersedes,
    task_difference,
)
from grounded_bench_leaderboard.models import Model, models_of


@dataclass(frozen=True)
class Difference:
    """The first model less the second, on the items and prompts that both have."""

    task: str
    metric: str
    higher_is_better: bool
    methods: tuple[str, str]
    means: tuple[float, float]
    estimate: Estimate
    p_value: float
    notes: Sequence[str]

    @property
    def wins(self) -> tuple[int, int]:
        """On how many prompts each model is ahead."""
        ahead = np.array([*self.estimate.by_prompt.values()]).round(6) * (1 if self.higher_is_better else -1)
        return int((ahead > 0).sum()), int((ahead < 0).sum())

    @property
    def winner(self) -> int | None:
        return int((self.estimate.mean > 0) != self.higher_is_better) if self.p_value < ALPHA else None


@dataclass(frozen=True)
class Comparison:
    models: tuple[Model, Model]
    differences: Sequence[Difference]
    left_out: dict[str, str]
    """By task, why it was not compared."""

    def verdict(self, each: Difference) -> str:
        if each.winner is not None:
            same = self.models[0] == self.models[1]
            return f"{'AB'[each.winner] if same else self.models[each.winner].label} is better"
        low, high = each.estimate.ci95
        return "no clear difference" + " once all the tasks are allowed for" * (low > 0 or high < 0)


def compare_folders(first: Path, second: Path) -> Comparison:
    sides = [in_order(read_runs([path])) for path in (first, second)]
    models = models_of([*sides[0], *sides[1]])
    for path, runs in zip((first, second), sides, strict=True):
        if len(labels := sorted(model.label for model in {models[run] for run in runs})) > 1:
            raise BenchError(f"{path} holds several models: {'; '.join(labels)}. Name a folder of one.")
    found = compare_runs((models[sides[0][0]], models[sides[1][0]]), *sides)
    if not found.differences:
        lines = (f"  {task}: {why}" for task, why in found.left_out.items())
        raise BenchError("\n".join(["These results have no task on which they can be compared.", *lines]))
    return found


def beside_their_bases(standings: Standings) -> Iterator[Comparison]:
    """Each model against those that it declares it was built on, on the text tasks that rank both."""
    text_only = [
        board
        for board in standings.boards
        if board.ranked and not board.reading.blind
        if PICTURES not in board.ranked[0].result.provenance.data_sha256
    ]
    for model, base in product(
        [each for each in standings.models if each.built_on and each.sees], standings.models
    ):
        if base != model and base.name.casefold() in map(str.casefold, model.built_on):
            sides = [[e.run for b in text_only if (e := b.by_model.get(m)) and e.rank] for m in (model, base)]
            if (found := compare_runs((model, base), *sides)).differences:
                yield found


def compare_runs(
    models: tuple[Model, Model], first: Sequence[StoredRun], second: Sequence[StoredRun]
) -> Comparison:
    """Of several runs of a task, those on its newest definition count, then the fullest, then the newest."""
    chosen, left_out = [], {}
    for task in sorted({run.task for run in [*first, *second]}):
        sides = [[run for run in reversed(side) if run.task == task] for side in (first, second)]
        found, why = [], ""
        for a, b in product(*sides):
            try:
                found.append(_Pair((a, b), *_shared(a, b), sides))
            except BenchError as error:
                why = why or str(error)
        if found:
            chosen.append(max(found, key=_Pair.merit))
        else:
            left_out[task] = why or f"only {models[0 if sides[0] else 1].label} ran it"
    return Comparison(models, _differences(chosen), left_out)


class _Pair(NamedTuple):
    """Two runs that are alike, and their outcomes on what both were asked."""

    runs: tuple[StoredRun, StoredRun]
    ours: Outcomes
    theirs: Outcomes
    candidates: Sequence[Sequence[StoredRun]]
    """All the runs of the task on each side."""

    def merit(self) -> tuple[int, bool, int]:
        newer = sum(
            supersedes(other.result, run.result)
            for run, side in zip(self.runs, self.candidates, strict=True)
            for other in side
        )
        return -newer, not any(run.result.custom for run in self.runs), self.ours.values.size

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
        if len(self.ours.prompts) == 1:
            yield "one prompt, so the test says nothing of other wordings"
        if any(run.headline.values.shape != self.ours.values.shape for run in self.runs):
            yield "only the items and prompts that both runs have are counted"


def _differences(pairs: Sequence[_Pair]) -> list[Difference]:
    gaps = [pair.ours.minus(pair.theirs) for pair in pairs]
    p_values = holm(np.array([gap.p_value() for gap in gaps])).tolist()
    return [
        Difference(
            task=pair.runs[0].result.task,
            metric=pair.runs[0].result.metric,
            higher_is_better=bool(pair.runs[0].result.higher_is_better),
            methods=(pair.runs[0].result.method, pair.runs[1].result.method),
            means=(pair.ours.estimate().mean, pair.theirs.estimate().mean),
            estimate=gap.estimate(),
            p_value=p_value,
            notes=list(pair.notes()),
        )
        for pair, gap, p_value in zip(pairs, gaps, p_values, strict=True)
    ]


def _shared(a: StoredRun, b: StoredRun) -> tuple[Outcomes, Outcomes]:
    """Each run's outcomes on what both were asked. Runs that are not alike raise an error that says how."""
    one, other = a.result, b.result
    if one.higher_is_better is None:
        raise BenchError("its metric has no better or worse")
    if Reading.of(a) != Reading.of(b):
        raise BenchError(f"the answers were read differently ({Reading.of(a)}; {Reading.of(b)})")
    if why := task_difference(one, other):
        raise BenchError(why)
    same_items = a.headline.items == b.headline.items
    prompts = [
        name for name in a.headline.prompts if name in b.headline.prompts and same_wording(one, other, name)
    ]
    if not prompts:
        raise BenchError("the runs share no prompt")
    ours, theirs = a.headline.under(prompts), b.headline.under(prompts)
    if same_items:
        return ours, theirs
    rows = {item: row for row, item in enumerate(theirs.items)}
    if not ours.separable or not (
        shared := {n: rows[item] for n, item in enumerate(ours.items) if item in rows}
    ):
        raise BenchError("the runs are on different items")
    return ours.among(list(shared)), theirs.among(list(shared.values()))
