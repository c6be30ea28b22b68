"""Two models, task by task and group by group: their paired differences, and the verdict on each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grounded_bench import BenchError, Catalog, Task
from grounded_bench.results import PICTURES, StoredRun, read_runs
from grounded_bench.stats import Outcomes, PairedDifferences, holm, prompts_won, shared_cells
from grounded_bench_leaderboard.boards import Standings, filled_cells, in_order
from grounded_bench_leaderboard.comparability import (
    Reading,
    flaws_of,
    reasons_against,
    same_wording,
    supersedes,
    task_difference,
)
from grounded_bench_leaderboard.models import Model, models_of
from grounded_bench_leaderboard.overall import GroupRanking, GroupTask, reason_for_no_score
from grounded_bench_leaderboard.verdicts import Verdict, Verdicts


@dataclass(frozen=True)
class TaskComparison:
    """The first model less the second, in the cells that both have."""

    task: str
    metric: str
    variant: str
    higher_is_better: bool
    methods: tuple[str, str]
    means: tuple[float, float]
    n_items: int
    n_prompts: int
    is_sparse: bool
    prompts_won: tuple[int, int]
    verdict: Verdict
    p_corrected: float
    """By Holm's method, over the tasks of the comparison. No verdict rests on it."""
    notes: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class GroupComparison:
    ranking: GroupRanking
    """Of the two models, in their order."""
    verdict: Verdict
    notes: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class Comparison:
    models: tuple[Model, Model]
    tasks: Sequence[TaskComparison]
    left_out: dict[str, str]
    """By task, why it was not compared."""
    groups: Sequence[GroupComparison] = ()
    groups_left_out: Sequence[tuple[str, str]] = ()
    """The groups whose tasks were all compared but that have no overall score, and why."""

    @property
    def labels(self) -> tuple[str, str]:
        return _labels(self.models)


def _labels(models: tuple[Model, Model]) -> tuple[str, str]:
    return ("A", "B") if models[0] == models[1] else (models[0].label, models[1].label)


def compare_folders(first: Path, second: Path, include_path: Iterable[str] = ()) -> Comparison:
    sides = [in_order(read_runs([path])) for path in (first, second)]
    models = models_of([*sides[0], *sides[1]])
    for path, runs in zip((first, second), sides, strict=True):
        if len(labels := sorted(model.label for model in {models[run] for run in runs})) > 1:
            raise BenchError(f"{path} holds several models: {'; '.join(labels)}. Name a folder of one.")
    comparison, pairs = _compare_runs((models[sides[0][0]], models[sides[1][0]]), *sides)
    if not pairs:
        lines = (f"  {task}: {why}" for task, why in comparison.left_out.items())
        raise BenchError("\n".join(["These results have no task on which they can be compared.", *lines]))
    return _with_groups(comparison, pairs, Catalog(include_path))


def beside_their_bases(standings: Standings) -> Iterator[Comparison]:
    """Each model against those that it declares it was built on, on the text tasks that rank both."""
    text_only = [
        board
        for board in standings.boards
        if board.ranked and not board.reading.blind
        if PICTURES not in board.ranked[0].result.provenance.data_sha256
    ]
    derived = [model for model in standings.models if model.built_on and model.sees]
    for model, base in product(derived, standings.models):
        if base != model and base.name.casefold() in map(str.casefold, model.built_on):
            sides = [
                [board.by_model[side].run for board in text_only if side in board.rows]
                for side in (model, base)
            ]
            if (comparison := _compare_runs((model, base), *sides)[0]).tasks:
                yield comparison


class _Pair(NamedTuple):
    """Two runs that are alike, and their outcomes on what both were asked."""

    runs: tuple[StoredRun, StoredRun]
    ours: Outcomes
    theirs: Outcomes
    candidates: Sequence[Sequence[StoredRun]]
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
        variant = self.runs[0].result.variant
        if len(self.ours.prompts) == 1:
            others = "wordings" if variant == "prompt" else f"{variant}s"
            yield f"one {variant}, so the test says nothing of other {others}"
        if self.is_cut:
            cells = filled_cells(self.ours)
            yield f"only the items and {variant}s that both runs have are counted ({cells} cells)"


def _compare_runs(
    models: tuple[Model, Model], first: Sequence[StoredRun], second: Sequence[StoredRun]
) -> tuple[Comparison, dict[str, _Pair]]:
    """Of several runs of a task, those on its newest definition count, then the fullest, then the newest."""
    chosen, left_out = {}, {}
    for task in sorted({run.task for run in [*first, *second]}):
        sides = [[run for run in reversed(side) if run.task == task] for side in (first, second)]
        pairs, why = [], ""
        for a, b in product(*sides):
            try:
                pairs.append(_Pair((a, b), *_shared(a, b), sides))
            except BenchError as error:
                why = why or str(error)
        if pairs:
            chosen[task] = max(pairs, key=_Pair.merit)
        else:
            left_out[task] = why or f"only {models[0 if sides[0] else 1].label} ran it"
    tasks = [_compare_pair(pair, _labels(models)) for pair in chosen.values()]
    corrected = holm(np.array([task.verdict.p_value for task in tasks])).tolist()
    tasks = [replace(task, p_corrected=p_value) for task, p_value in zip(tasks, corrected, strict=True)]
    return Comparison(models, tasks, left_out), chosen


def _compare_pair(pair: _Pair, labels: Sequence[str]) -> TaskComparison:
    first, second = results = [run.result for run in pair.runs]
    upwards, tests = bool(first.higher_is_better), PairedDifferences([pair.ours, pair.theirs]).tests()
    verdict = Verdicts(tests, [result.at_floor for result in results], upwards).between(0, 1)
    higher, lower = prompts_won(pair.ours.minus(pair.theirs))
    return TaskComparison(
        task=first.task,
        metric=first.metric,
        variant=first.variant,
        higher_is_better=upwards,
        methods=(first.method, second.method),
        means=(pair.ours.estimate().mean, pair.theirs.estimate().mean),
        n_items=len(pair.ours.items),
        n_prompts=len(pair.ours.prompts),
        is_sparse=not pair.ours.is_complete,
        prompts_won=(higher, lower) if upwards else (lower, higher),
        verdict=verdict,
        p_corrected=verdict.p_value,
        notes=[*verdict.floor_notes(labels), *pair.notes()],
        warnings=_labelled(labels, [result.warnings for result in results]),
    )


def _labelled(labels: Sequence[str], warnings: Sequence[Sequence[str]]) -> list[str]:
    return [f"{label}: {warning}" for label, own in zip(labels, warnings, strict=True) for warning in own]


def _with_groups(comparison: Comparison, pairs: dict[str, _Pair], catalog: Catalog) -> Comparison:
    groups, left_out = [], []
    for group, names in sorted(catalog.groups.items()):
        if not pairs.keys() >= set(names):
            continue
        members = {name: pairs[name] for name in sorted(names)}
        installed = {name: Task(catalog.tasks[name]) for name in members}
        unranked = (
            f"a run of {name} is unranked ({reason})"
            for name, pair in members.items()
            for reasons in reasons_against(pair.runs, installed[name]).values()
            for reason in reasons
        )
        runs = [run for pair in members.values() for run in pair.runs]
        if why := next(unranked, None) or reason_for_no_score(runs):
            left_out.append((group, why))
            continue
        tasks = [
            GroupTask(installed[name], pair.runs, PairedDifferences([pair.ours, pair.theirs]), (0, 1))
            for name, pair in members.items()
        ]
        ranking = GroupRanking(group, comparison.models, tasks)
        verdict = ranking.verdicts.between(0, 1)
        notes = verdict.floor_notes(comparison.labels)
        if cut := [name for name in ranking.tasks if members[name].is_cut]:
            notes.append(f"on {', '.join(cut)}, the difference counts only the cells that both runs have")
        warnings = _labelled(comparison.labels, [entry.warnings for entry in ranking.ranked])
        groups.append(GroupComparison(ranking, verdict, notes, warnings))
    return replace(comparison, groups=groups, groups_left_out=left_out)


def _shared(a: StoredRun, b: StoredRun) -> tuple[Outcomes, Outcomes]:
    """Each run's outcomes on what both were asked. Runs that are not alike raise an error that says how."""
    one, other = a.result, b.result
    if one.higher_is_better is None:
        raise BenchError("its metric has no better or worse")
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
