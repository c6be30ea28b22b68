"""Which runs may be ranked together: the same reading of answers, on the same edition of a task."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grounded_bench.hashing import hash_json
from grounded_bench.stored import Run
from grounded_bench.tasks.spec import TaskSpec


class Reading(NamedTuple):
    blind: bool
    form: str
    """The rewording that the task was given, if any."""
    replied: bool

    @classmethod
    def of(cls, run: Run) -> "Reading":
        form, reworded, _ = run.result.method.partition("_by_")
        return cls(run.is_blind, form if reworded else "", run.result.invalid_rate is not None)

    def __str__(self) -> str:
        source = "from parsed replies" if self.replied else "from scores"
        return ", ".join(filter(None, ["blind" * self.blind, self.form.replace("_", " "), source]))


class Edition(NamedTuple):
    version: int
    definition: str
    prompts: str
    data: str
    items: str

    @classmethod
    def of(cls, run: Run) -> "Edition":
        result, made, table = run.result, run.result.provenance, run.headline
        metric = [result.metric, result.higher_is_better, table.scale]
        items = hash_json([metric, table.items, table.clusters.tolist(), table.classes.tolist()])
        return cls(
            made.task_version, made.task_sha256, made.prompts_sha256, hash_json(made.data_sha256), items
        )


def reasons_against(runs: Sequence[Run], spec: TaskSpec | None) -> dict[Run, list[str]]:
    """Why each of these runs of one task cannot be ranked. `spec` is the installed task, if there is one.

    The edition that counts is the installed one, or else the one of the highest version that most runs have.
    """
    reasons = {run: flaws_of(run) for run in runs}
    editions = {run: Edition.of(run) for run in runs if not reasons[run]}
    if not editions:
        return reasons
    counts = Counter(editions.values())
    newest = {edition: run.result.provenance.created for run, edition in editions.items()}
    version = spec.version if spec else max(counts).version
    installed = (spec.sha256, hash_json([spec.prompts, spec.answer_words])) if spec else None
    chosen = max(counts, key=lambda e: (e.version == version, e[1:3] == installed, counts[e], newest[e], e))
    for run, edition in editions.items():
        if edition.version != version:
            reasons[run] = [f"task version {edition.version}, and not {version}"]
        elif differing := [
            name for name in Edition._fields if getattr(edition, name) != getattr(chosen, name)
        ]:
            reasons[run] = [f"differs from the ranked runs in the task's {' and '.join(differing)}"]
    return reasons


def flaws_of(run: Run) -> list[str]:
    """What keeps a run unranked, whatever the other runs are."""
    result = run.result
    return [
        *(f"partial: {each}" for each in result.partial),
        *(f"custom: {each}" for each in result.custom),
        *["its metric has no better or worse"] * (result.higher_is_better is None),
    ]
