"""Two models, task by task: paired differences, with Holm's correction over the tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from grounded_bench.errors import BenchError
from grounded_bench.results import PICTURES
from grounded_bench.stats.intervals import ALPHA, holm
from grounded_bench.stats.outcomes import Estimate, Outcomes
from grounded_bench.stored import Run, read_runs
from grounded_bench_leaderboard.boards import Standings, in_order
from grounded_bench_leaderboard.likeness import Reading, flaws_of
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


def compare_runs(models: tuple[Model, Model], first: Sequence[Run], second: Sequence[Run]) -> Comparison:
    """Where a side has several runs of a task, the fullest pair counts, and then the newest."""
    chosen, left_out = [], {}
    for task in sorted({run.task for run in [*first, *second]}):
        sides = [[run for run in reversed(side) if run.task == task] for side in (first, second)]
        found, why = [], f"only {models[0 if sides[0] else 1].label} ran it"
        for a, b in product(*sides):
            try:
                found.append((a, b, *_shared(a, b)))
            except BenchError as error:
                why = str(error)
        if found:
            chosen.append(
                max(found, key=lambda x: (not (x[0].result.custom or x[1].result.custom), x[2].values.size))
            )
        else:
            left_out[task] = why
    gaps = [ours.minus(theirs) for _, _, ours, theirs in chosen]
    p_values = holm(np.array([gap.p_value() for gap in gaps])).tolist()
    differences = [
        Difference(
            task=a.result.task,
            metric=a.result.metric,
            higher_is_better=bool(a.result.higher_is_better),
            methods=(a.result.method, b.result.method),
            means=(ours.estimate().mean, theirs.estimate().mean),
            estimate=gap.estimate(),
            p_value=p_value,
            notes=list(_notes(a, b, gap)),
        )
        for (a, b, ours, theirs), gap, p_value in zip(chosen, gaps, p_values, strict=True)
    ]
    return Comparison(models, differences, left_out)


def _shared(a: Run, b: Run) -> tuple[Outcomes, Outcomes]:
    """Each run's outcomes on what both were asked. Runs that are not alike raise an error that says how."""
    one, other = a.result, b.result
    if one.higher_is_better is None:
        raise BenchError("its metric has no better or worse")
    if Reading.of(a) != Reading.of(b):
        raise BenchError(f"the answers were read differently ({Reading.of(a)}; {Reading.of(b)})")
    if (versions := [each.provenance.task_version for each in (one, other)])[0] != versions[1]:
        raise BenchError(f"the task's versions differ ({versions[0]} and {versions[1]})")
    changed = one.custom != other.custom  # The notes then say what differs.
    definitions = {
        (
            each.metric,
            each.higher_is_better,
            each.provenance.unchanged_task_sha256,
            changed or each.provenance.task_sha256,
        )
        for each in (one, other)
    }
    if len(definitions) > 1:
        raise BenchError("the task was defined differently")
    same_items = a.headline.items == b.headline.items
    data = [
        {name: each for name, each in result.provenance.data_sha256.items() if same_items or name != PICTURES}
        for result in (one, other)
    ]
    if data[0] != data[1] and not (
        changed and (data[0].items() <= data[1].items() or data[1].items() <= data[0].items())
    ):
        raise BenchError("the task's data differs")
    prompts = [
        name
        for name in a.headline.prompts
        if name in b.headline.prompts and one.prompts[name] == other.prompts[name]
        if one.answer_words.get(name) == other.answer_words.get(name)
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


def _notes(a: Run, b: Run, gap: Outcomes) -> Iterator[str]:
    for side, run in zip(("first", "second"), (a, b), strict=True):
        yield from (f"the {side} run is {flaw}" for flaw in flaws_of(run))
    if len(gap.prompts) == 1:
        yield "one prompt, so the test says nothing of other wordings"
    if any(run.headline.values.shape != gap.values.shape for run in (a, b)):
        yield "only the items and prompts that both runs have are counted"
