"""What `compare` prints: sentences, a table of tasks, or a table of overall scores."""

from collections.abc import Iterator, Sequence

from grounded_bench import BenchError
from grounded_bench.results import CONTROLS
from grounded_bench_leaderboard.comparing import Comparison, GroupComparison, TaskComparison
from grounded_bench_leaderboard.formats import Table
from grounded_bench_leaderboard.overall import Score
from grounded_bench_leaderboard.tables import Record, interval, interval_columns, p_value, task_label
from grounded_bench_leaderboard.verdicts import Verdict


def comparison_table(comparison: Comparison) -> Table:
    records: list[Record] = []
    shown: list[Record] = []
    first, second = (model.label for model in comparison.models)
    for task in comparison.tasks:
        for_programs, _ = _verdict_columns(comparison, task)
        records.append(
            {"task": task.task, "metric": task.metric, "higher_is_better": task.higher_is_better}
            | {"a": first, "b": second, "method_a": task.methods[0], "method_b": task.methods[1]}
            | {"n_items": task.n_items, "n_prompts": task.n_prompts}
            | _difference_columns(task.means, task.verdict)
            | {"p_corrected": task.p_corrected}
            | {"prompts_a_wins": task.prompts_won[0], "prompts_b_wins": task.prompts_won[1]}
            | for_programs
            | {"variant": task.variant, "slice": task.runs[0].selection.slice_text}
            | _gain_columns(task)
        )
        shown += [_shown_task(comparison, figure) for figure in (task, *task.gains.values())]
    for name, why in comparison.left_out:
        for rows in (records, shown):
            rows.append(dict.fromkeys(rows[0]) | {"task": name, "verdict": "not compared", "note": why})
    return Table(records, shown)


def _shown_task(comparison: Comparison, task: TaskComparison) -> Record:
    """A gain that comes with a headline has no part in the correction over tasks."""
    corrected = p_value(task.p_corrected) if any(task is other for other in comparison.tasks) else None
    wins = "{} to {} of {}".format(*task.prompts_won, task.n_prompts)
    return (
        {"task": task_label(task.runs[0])}
        | _shown_difference(comparison, task.means, task.verdict)
        | {"p (Holm)": corrected, "prompts won": None, "seeds won": None}
        | {f"{task.variant}s won": wins if task.verdict.is_directed else None}
        | _verdict_columns(comparison, task)[1]
    )


def _gain_columns(task: TaskComparison) -> Record:
    names = ("a", "b", "difference", "ci95_low", "ci95_high", "p_value")
    columns: Record = {}
    for control in CONTROLS:
        columns |= dict.fromkeys(keys := [f"gain_{control}_{name}" for name in names])
        if gain := task.gains.get(control):
            figures = (*gain.means, gain.verdict.difference, *gain.verdict.ci95, gain.verdict.p_value)
            columns |= zip(keys, figures, strict=True)
    return columns


def overall_comparison_table(comparison: Comparison) -> Table:
    if not comparison.groups:
        reasons = (f"  {group}: {why}" for group, why in comparison.groups_left_out)
        raise BenchError("\n".join(["There is no group that both models ran whole.", *reasons]))
    records: list[Record] = []
    shown: list[Record] = []
    for group in comparison.groups:
        means = [entry.score.mean for entry in group.ranking.ranked]
        for_programs, for_readers = _verdict_columns(comparison, group)
        records.append(
            {"group": group.ranking.group, "tasks": ", ".join(group.ranking.tasks)}
            | {"a": comparison.models[0].label, "b": comparison.models[1].label}
            | _difference_columns(means, group.verdict)
            | for_programs
        )
        shown.append(
            {"group": group.ranking.group} | _shown_difference(comparison, means, group.verdict) | for_readers
        )
    return Table(records, shown)


def _difference_columns(means: Sequence[float], verdict: Verdict) -> Record:
    return {"mean_a": means[0], "mean_b": means[1], "difference": verdict.difference} | interval_columns(
        verdict.ci95
    )


def _shown_difference(comparison: Comparison, means: Sequence[float], verdict: Verdict) -> Record:
    return {
        **{
            f"{side}: {model.label}": mean
            for side, model, mean in zip("AB", comparison.models, means, strict=True)
        },
        "A - B": verdict.difference,
        "95% interval": interval(verdict.ci95, "+"),
        "p": p_value(verdict.p_value),
    }


def _verdict_columns(
    comparison: Comparison, subject: TaskComparison | GroupComparison
) -> tuple[Record, Record]:
    """For programs, and for readers."""
    verdict = subject.verdict
    words = {
        "verdict": verdict.sentence(comparison.labels),
        "note": "; ".join(subject.notes),
        "warnings": " ".join(subject.warnings),
    }
    at_floor = {"at_floor_a": verdict.at_floor[0], "at_floor_b": verdict.at_floor[1]}
    return words | {"p_value": verdict.p_value} | at_floor, words


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield from (f"{side}: {model.label}" for side, model in zip("AB", comparison.models, strict=True))
    warned_of: dict[str, Sequence[str]] = {}
    for task in comparison.tasks:
        yield f"\n{task.task}: {task.verdict.sentence(comparison.labels)}."
        sliced = f" where {text}" if (text := task.runs[0].selection.slice_text) else ""
        yield "  {}{}{}: A {:.3f}, B {:.3f} on {} items".format(
            task.metric,
            sliced,
            ", lower is better" * (task.higher_is_better is False),
            *task.means,
            task.n_items,
        )
        corrected = f" (corrected p {p_value(task.p_corrected)})" * (len(comparison.tasks) > 1)
        yield _difference_line(task.verdict) + corrected
        yield "  {}s {}: A {}, B {}, of {}{}".format(
            task.variant,
            "won" if task.verdict.is_directed else "with the higher value",
            *task.prompts_won,
            task.n_prompts,
            ", each on the items that it met" * task.is_sparse,
        )
        yield from _gain_lines(task, comparison.labels)
        yield f"  read by {' and '.join(dict.fromkeys(task.methods))}"
        yield from _notes(task.notes)
        if warned_of.get(task.task) != task.warnings:  # Once for all of a task's metrics.
            yield from (f"  Warning for {warning}" for warning in task.warnings)
        warned_of[task.task] = task.warnings
    for group in comparison.groups:
        first, second = group.ranking.ranked
        yield f"\nOverall on {group.ranking.group}: {group.verdict.sentence(comparison.labels)}."
        yield _scores_line("from the floor (0) to a perfect score (1)", first.score, second.score)
        yield _difference_line(group.verdict)
        if len(first.by_domain) > 1:
            for domain, score in first.by_domain.items():
                yield _scores_line(domain, score, second.by_domain[domain])
        yield from _notes(group.notes)
        if warned := [
            task.task for task in comparison.tasks if task.warnings and task.task in group.ranking.tasks
        ]:
            yield f"  The warnings on {', '.join(warned)} bear on this verdict."
    yield ""
    yield from (f"Not compared: {task}, since {why}." for task, why in comparison.left_out)
    yield from (f"No overall score on {group}, since {why}." for group, why in comparison.groups_left_out)
    corrected = " A corrected p allows for all these tasks (Holm)." * (len(comparison.tasks) > 1)
    yield f"Each verdict, with its 95% interval and p, is that of its own paired test.{corrected}"


def _gain_lines(task: TaskComparison, labels: Sequence[str]) -> Iterator[str]:
    """Each run's own gain, even if only one has any, and then their paired difference."""
    by_side = dict(zip("AB", (run.gains() for run in task.runs), strict=True))
    for control in CONTROLS:
        if own := {side: gains[control] for side, gains in by_side.items() if control in gains}:
            figures = (
                f"{side} {run.result.mean:+.3f} {interval(run.result.ci95, '+')}" for side, run in own.items()
            )
            yield f"  {next(iter(own.values())).words}: {', '.join(figures)}"
        if gain := task.gains.get(control):
            yield f"  {_difference_line(gain.verdict)}: on the gain, {gain.verdict.sentence(labels)}"


def _scores_line(title: str, *scores: Score) -> str:
    figures = (
        f"{side} {score.mean:.3f} {interval(score.ci95)}{' (at floor)' * score.at_floor}"
        for side, score in zip("AB", scores, strict=True)
    )
    return f"  {title}: {', '.join(figures)}"


def _difference_line(verdict: Verdict) -> str:
    return f"  A - B: {verdict.difference:+.3f} {interval(verdict.ci95, '+')}, p {p_value(verdict.p_value)}"


def _notes(notes: Sequence[str]) -> Iterator[str]:
    return (f"  Note: {note}." for note in notes)
