"""Two models, task by task and group by group: their paired differences, and the verdict on each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from grounded_bench import BenchError, Catalog, Task
from grounded_bench.results import PICTURES, StoredRun, read_runs
from grounded_bench.stats import PairedDifferences, holm, prompts_won
from grounded_bench_leaderboard.boards import Board, Standings, among_tasks, in_order
from grounded_bench_leaderboard.comparability import (
    reasons_against,
)
from grounded_bench_leaderboard.models import Model, models_of
from grounded_bench_leaderboard.overall import GroupRanking, GroupTask, reason_for_no_score
from grounded_bench_leaderboard.pairs import Pair, best_pair
from grounded_bench_leaderboard.selection import (
    STORED_HEADLINE,
    SelectedRun,
    Selection,
    select_all,
)
from grounded_bench_leaderboard.verdicts import Verdict, Verdicts


@dataclass(frozen=True)
class TaskComparison:
    """The first model less the second, in the cells that both have."""

    runs: tuple[SelectedRun, SelectedRun]
    task: str
    metric: str
    variant: str
    higher_is_better: bool | None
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
    gains: Mapping[str, "TaskComparison"]
    """By control, the same for the two runs' gains from seeing."""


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
    left_out: Sequence[tuple[str, str]]
    """The tasks that were not compared, and why."""
    groups: Sequence[GroupComparison] = ()
    groups_left_out: Sequence[tuple[str, str]] = ()
    """The groups whose tasks were all compared but that have no overall score, and why."""

    @property
    def labels(self) -> tuple[str, str]:
        return _labels(self.models)


def _labels(models: tuple[Model, Model]) -> tuple[str, str]:
    return ("A", "B") if models[0] == models[1] else (models[0].label, models[1].label)


def compare_folders(
    first: Path,
    second: Path,
    include_path: Iterable[str] = (),
    tasks: Sequence[str] = (),
    selections: Sequence[Selection] = (STORED_HEADLINE,),
) -> Comparison:
    sides, catalog = [in_order(read_runs([path])) for path in (first, second)], Catalog(include_path)
    wanted = among_tasks([*sides[0], *sides[1]], tasks, catalog)
    sides = [[run for run in side if run.task in wanted] or side for side in sides]
    models = models_of([*sides[0], *sides[1]])
    for path, runs in zip((first, second), sides, strict=True):
        if len(labels := sorted(model.label for model in {models[run] for run in runs})) > 1:
            raise BenchError(f"{path} holds several models: {'; '.join(labels)}. Name a folder of one.")
    ours, theirs = ([run for run in side if run.task in wanted] for side in sides)
    comparison, pairs = _compare_runs((models[sides[0][0]], models[sides[1][0]]), ours, theirs, selections)
    if not pairs:
        lines = (f"  {task}: {why}" for task, why in comparison.left_out)
        raise BenchError("\n".join(["These results have no task on which they can be compared.", *lines]))
    if list(selections) != [STORED_HEADLINE]:
        return comparison
    groups = [name for name in tasks if name in catalog.groups] or list(catalog.groups)
    return _with_groups(comparison, {pair.runs[0].task: pair for pair in pairs}, catalog, groups)


def compare_on(board: Board, first: Model, second: Model) -> TaskComparison | None:
    """What `compare` says of two models on a board's figure. None where it would not compare them."""
    ours, theirs = (
        in_order(entry.run.stored for entry in board.entries if entry.model == model)
        for model in (first, second)
    )
    comparison, _ = _compare_runs((first, second), ours, theirs, [board.first.selection])
    return next(iter(comparison.tasks), None)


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
        if base != model and base.source.casefold() in map(str.casefold, model.built_on):
            sides = [
                [board.by_model[side].run.stored for board in text_only if side in board.rows]
                for side in (model, base)
            ]
            if (comparison := _compare_runs((model, base), sides[0], sides[1])[0]).tasks:
                yield comparison


def _compare_runs(
    models: tuple[Model, Model],
    first: Sequence[StoredRun],
    second: Sequence[StoredRun],
    selections: Sequence[Selection] = (STORED_HEADLINE,),
) -> tuple[Comparison, list[Pair]]:
    chosen, left_out = [], []
    for task, selection in product(sorted({run.task for run in [*first, *second]}), selections):
        sides = [[run for run in reversed(side) if run.task == task] for side in (first, second)]
        try:
            if not all(sides):
                raise BenchError(f"only {models[0 if sides[0] else 1].label} ran it")
            chosen.append(best_pair([_selected(side, selection) for side in sides]))
        except BenchError as error:
            left_out.append((task, str(error)))
    tasks = [_compare_pair(pair, _labels(models)) for pair in chosen]
    corrected = holm(np.array([task.verdict.p_value for task in tasks])).tolist()
    tasks = [replace(task, p_corrected=p_value) for task, p_value in zip(tasks, corrected, strict=True)]
    return Comparison(models, tasks, list(dict.fromkeys(left_out))), chosen


def _selected(runs: Sequence[StoredRun], selection: Selection) -> list[SelectedRun]:
    found, lacking = select_all(runs, selection)
    if not found:
        raise BenchError(f"a run lacks the figure ({str(lacking[runs[0]]).removesuffix('.')})")
    return found


def _compare_pair(pair: Pair, labels: Sequence[str]) -> TaskComparison:
    first, second = results = [run.result for run in pair.runs]
    tests, gains = PairedDifferences([pair.ours, pair.theirs]).tests(), {}
    verdict = Verdicts(tests, [result.at_floor for result in results], first.higher_is_better).between(0, 1)
    ours, theirs = (run.gains() for run in pair.runs)
    for control in filter(theirs.__contains__, ours):
        with suppress(BenchError):
            gains[control] = _compare_pair(best_pair([[ours[control]], [theirs[control]]]), labels)
    higher, lower = prompts_won(pair.ours.minus(pair.theirs))
    return TaskComparison(
        runs=pair.runs,
        task=first.task,
        metric=first.metric,
        variant=first.variant,
        higher_is_better=first.higher_is_better,
        methods=(first.method, second.method),
        means=(pair.ours.estimate().mean, pair.theirs.estimate().mean),
        n_items=len(pair.ours.items),
        n_prompts=len(pair.ours.prompts),
        is_sparse=not pair.ours.is_complete,
        prompts_won=(lower, higher) if first.higher_is_better is False else (higher, lower),
        verdict=verdict,
        p_corrected=verdict.p_value,
        notes=[*verdict.floor_notes(labels), *pair.notes()],
        warnings=_labelled(labels, [result.warnings for result in results]),
        gains=gains,
    )


def _labelled(labels: Sequence[str], warnings: Sequence[Sequence[str]]) -> list[str]:
    return [f"{label}: {warning}" for label, own in zip(labels, warnings, strict=True) for warning in own]


def _with_groups(
    comparison: Comparison, pairs: dict[str, Pair], catalog: Catalog, wanted: Sequence[str]
) -> Comparison:
    groups, left_out = [], []
    for group, names in sorted(catalog.groups.items()):
        if group not in wanted or not pairs.keys() >= set(names):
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
