"""Which runs may be ranked together: the same reading of answers, on the same edition of a task."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from grounded_bench import Task, known_hashes
from grounded_bench.results import PICTURES, Result, StoredRun, hash_prompts
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.selection import SelectedRun

NO_DIRECTION = "its metric has no better or worse"


class Reading(NamedTuple):
    blind: bool
    form: str
    """The rewording that the task was given, if any."""
    replied: bool

    @classmethod
    def of(cls, run: StoredRun) -> "Reading":
        form, reworded, _ = run.result.method.partition("_by_")
        return cls(run.result.is_blind, form if reworded else "", run.result.is_from_replies)

    def __str__(self) -> str:
        source = "from parsed replies" if self.replied else "from scores"
        return ", ".join(filter(None, ["blind" * self.blind, self.form.replace("_", " "), source]))


class TaskRevision(NamedTuple):
    version: int
    definition: str
    prompts: str
    data: str
    items: Hashable

    @classmethod
    def of(cls, run: StoredRun) -> "TaskRevision":
        result, made, table = run.result, run.result.provenance, run.headline
        metric = (result.metric, result.higher_is_better, table.scale)
        items = (metric, tuple(table.items), table.clusters.tobytes(), table.classes.tobytes())
        return cls(
            made.task_version, made.task_sha256, made.prompts_sha256, hash_json(made.data_sha256), items
        )


def reasons_against(runs: Sequence[SelectedRun], task: Task | None) -> dict[SelectedRun, list[str]]:
    """Why each of these runs of one task cannot be ranked. `task` is the installed one, if there is one."""
    return {
        run: reasons + [NO_DIRECTION] * (run.result.higher_is_better is None)
        for run, reasons in _faults(runs, task).items()
    }


def _faults(runs: Sequence[SelectedRun], task: Task | None) -> dict[SelectedRun, list[str]]:
    """The runs are oldest first. Of the editions left, the newest of the highest version counts."""
    outdated = _outdated_beside(task) if task else lambda run: []
    reasons = {run: flaws_of(run) or outdated(run.stored) for run in runs}
    editions = {run: TaskRevision.of(run) for run in runs if not reasons[run]}
    if not editions:
        return reasons
    counts = Counter(editions.values())
    last_run = {edition[:-1]: place for place, edition in enumerate(editions.values())}
    # Editions that differ in their items alone cannot all be whole, so there the largest is believed.
    merits = {
        edition: (edition.version, last_run[edition[:-1]], run.result.n_items, counts[edition], place)
        for place, (run, edition) in enumerate(editions.items())
    }
    chosen = max(merits, key=merits.__getitem__)
    for run, edition in editions.items():
        if edition.version != chosen.version:
            reasons[run] = [f"task version {edition.version}, and not {chosen.version}"]
        elif differing := [
            name for name in TaskRevision._fields if getattr(edition, name) != getattr(chosen, name)
        ]:
            reasons[run] = [f"differs from the newest runs in the task's {' and '.join(differing)}"]
    return reasons


def _outdated_beside(task: Task) -> Callable[[StoredRun], list[str]]:
    """How a run differs from the installed task, whose side is worked out once."""
    hashes, metric = known_hashes(task), (task.headline, task.higher_is_better)
    prompts = hash_prompts(task.templates, task.answer_words)

    def outdated(run: StoredRun) -> list[str]:
        made, spec = run.result.provenance, task.spec
        if made.task_version != spec.version:
            return [f"task version {made.task_version}, and not {spec.version}"]
        agrees = {
            "definition": made.task_sha256 == task.sha256,
            "metric": (run.result.metric, run.result.higher_is_better) == metric,
            "prompts": made.prompts_sha256 == prompts,
            "data": hashes.items() <= made.data_sha256.items(),
        }
        differing = " and ".join(part for part, same in agrees.items() if not same)
        return [f"differs from the installed task in its {differing}"] if differing else []

    return outdated


def task_difference(one: Result, other: Result) -> str | None:
    """How the task itself differs between two runs, its prompts and the user's changes aside."""
    ours, theirs = one.provenance, other.provenance
    if ours.task_version != theirs.task_version:
        return f"the task's versions differ ({ours.task_version} and {theirs.task_version})"
    changed = one.custom != other.custom
    definitions = {
        (
            r.metric,
            r.higher_is_better,
            r.provenance.unchanged_task_sha256,
            changed or r.provenance.task_sha256,
        )
        for r in (one, other)
    }
    if len(definitions) > 1:
        return "the task was defined differently"
    # The hash of the pictures covers those that were shown, so it differs with the sample.
    same_sample = (one.partial, ours.seed, ours.limit) == (other.partial, theirs.seed, theirs.limit)
    first, second = (
        {pair for pair in made.data_sha256.items() if same_sample or pair[0] != PICTURES}
        for made in (ours, theirs)
    )
    if first != second and not (changed and (first <= second or second <= first)):
        return "the task's data differs"
    return None


def supersedes(later: Result, earlier: Result) -> bool:
    """Whether the task had changed by the later run, so that the earlier is on an outdated definition."""
    versions = later.provenance.task_version - earlier.provenance.task_version
    if versions or later.provenance.created <= earlier.provenance.created:
        return versions > 0
    shared = later.prompts.keys() & earlier.prompts.keys()
    reworded = any(not same_wording(later, earlier, name) for name in shared)
    are_whole = not any(run.custom or run.partial for run in (later, earlier))
    return bool(
        task_difference(later, earlier) or reworded or (are_whole and later.prompts != earlier.prompts)
    )


def same_wording(one: Result, other: Result, prompt: str) -> bool:
    return (one.prompts[prompt], one.answer_words.get(prompt)) == (
        other.prompts[prompt],
        other.answer_words.get(prompt),
    )


def flaws_of(run: StoredRun) -> list[str]:
    """What keeps a run unranked, whatever the other runs are."""
    result = run.result
    return [
        *(f"partial: {reason}" for reason in result.partial),
        *(f"custom: {change}" for change in result.custom),
    ]
