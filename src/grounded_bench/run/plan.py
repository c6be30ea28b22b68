"""From the user's choices to rendered trials, before any model is asked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from grounded_bench.data.downloads import DownloadError
from grounded_bench.errors import BenchError, blamed_on, each_checked, unknown
from grounded_bench.grading.rehearsal import rehearse
from grounded_bench.grading.rules import PMI
from grounded_bench.grading.scheme import Scheme, scheme_of
from grounded_bench.requests import Request
from grounded_bench.run.config import RunConfig
from grounded_bench.run.events import Listener
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.dataset import Dataset, load_dataset
from grounded_bench.tasks.design import design_of
from grounded_bench.tasks.examples import FewShotExamples
from grounded_bench.tasks.kind import Kind, Variant
from grounded_bench.tasks.lint import lint_items, lint_trials
from grounded_bench.tasks.selection import Selection, select_items
from grounded_bench.tasks.spec import BLIND, PUBLISHED
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.trials import Trial, requests_of, trials_of
from grounded_bench.utils import limits

REHEARSED_ITEMS = 50


@dataclass(frozen=True, eq=False)
class TaskRun:
    """One task, rendered. It knows no model, and serves any that takes this form of it."""

    task: Task
    kind: Kind[Any]
    """The task's own, or its question form."""
    variants: Sequence[Variant]
    dataset: Dataset
    selection: Selection
    trials: Sequence[Trial]
    scheme: Scheme
    overrides_design: bool
    """Whether the task has a bank, and the user named prompts to meet every item instead."""

    @property
    def name(self) -> str:
        return f"{self.task.name}_{BLIND}" if self.selection.main_condition == BLIND else self.task.name

    @property
    def partial(self) -> list[str]:
        """Why this is not a full run."""
        run, total = len(self.variants), len(self.task.variants)
        return [
            *self.selection.partial,
            *[f"{run} of {total} {self.task.kind.variant_type}s"] * (run < total or self.overrides_design),
        ]

    @cached_property
    def requests(self) -> list[Request]:
        return requests_of(self.trials)

    def requests_under(self, condition: str) -> list[Request]:
        trials = [trial for trial in self.trials if trial.condition == condition]
        return self.requests if len(trials) == len(self.trials) else requests_of(trials)

    def without(self, condition: str) -> "TaskRun":
        return replace(self, trials=[trial for trial in self.trials if trial.condition != condition])

    def origin_of(self, request: Request) -> str:
        trial = next(trial for trial in self.trials if request in trial.requests)
        return (
            f"Task {self.task.name}, item {trial.item.id!r}, {self.task.kind.variant_type} {trial.variant!r}"
        )

    def lint(self, thorough: bool = False) -> Iterator[str]:
        """Warnings, and an error for what cannot give a figure.

        `thorough` tries the metrics on every item.
        """
        yield from lint_items(self.task, self.dataset.items)
        yield from lint_trials(self.task, self.trials, self.dataset.items)
        tried = {item.id for item in self.selection.items[: None if thorough else REHEARSED_ITEMS]}
        trials = [trial for trial in self.trials if trial.item.id in tried]
        whole = len(tried) == len(self.selection.items) and not self.partial
        yield from rehearse(self.scheme, self.kind, trials, whole)


class Plan:
    """The tasks of a run. Each is loaded once, and rendered once in each form, however many models run."""

    def __init__(self, config: RunConfig, listener: Listener | None = None) -> None:
        self.config, self.listener = config, listener or Listener()
        self._catalog = Catalog(config.include_path)
        self.custom = dict(config.overrides.apply(self._catalog, config.tasks))
        """For each task, how the user has changed it."""
        known = {name for task in self.custom for name in task.variants}
        known |= {PUBLISHED for task in self.custom if task.spec.published_prompts}
        if absent := [name for name in config.prompts or () if name not in known]:
            raise unknown("prompt", absent[0], known)
        for problem in self._catalog.problems:
            self.listener.notice(f"Not loaded: {problem}")
        self.tasks = [task for task in self.custom if self._named(task) != []]
        for task in self.custom:
            if task not in self.tasks:
                self.skip(task, "it has none of the prompts in --prompts.")
        self._dataset, self._selection = cache(self._load), cache(self._select)
        self._rendered, self._linted = cache(self._render), set[TaskRun]()

    def task_run(self, task: Task, sees: bool = False, as_questions: bool = False) -> TaskRun:
        """`as_questions` rewords it for a model that only answers questions, if its kind has such a form."""
        kind = (as_questions and task.kind.question_form) or task.kind
        return self._rendered(task, sees and bool(task.spec.image), kind)

    def served_run(self, task: Task, sees: bool, serves: Collection[type[Request]]) -> TaskRun:
        """The task in the first of its forms that a backend serves, or else in its own."""
        own = self.task_run(task, sees)
        forms = [form for needed, form in task.kind.forms.items() if needed in serves]
        if not forms or all(type(request) in serves for request in own.requests):
            return own
        return self._rendered(task, sees and bool(task.spec.image), forms[0])

    def lint(self, sees: bool) -> None:
        """Check every task in this form, and report its warnings, unless that has been done."""
        for task_run in (self.task_run(task, sees) for task in self.tasks):
            if task_run not in self._linted:
                for warning in task_run.lint():
                    self.listener.notice(f"Warning: {warning}")
                self._linted.add(task_run)

    def skip(self, task: Task, reason: str) -> None:
        """A task of a group is left out and named. One that was asked for by name is an error."""
        if task.name in self.config.tasks and not self.config.may_skip_named:
            raise BenchError(f"Cannot run {task.name}: {reason}")
        self.listener.notice(f"Skipped {task.name}: {reason}")

    def _named(self, task: Task) -> list[Variant] | None:
        if (given := self.config.prompts) is None:
            return None
        wanted = {*given, *(task.spec.published_prompts if PUBLISHED in given else ())}
        return [variant for name, variant in task.variants.items() if name in wanted]

    def _load(self, task: Task) -> Dataset:
        try:
            return load_dataset(task, self.config.data_dir)
        except DownloadError as error:
            at_hand = " or ".join(f"--tasks {name}" for name in self._catalog.groups_without_downloads())
            raise BenchError(f"{error}" + f"\n  These need no download: {at_hand}" * bool(at_hand)) from None

    def _select(self, task: Task, sees: bool) -> Selection:
        config, items = self.config, self._dataset(task).items
        return select_items(task, items, config.sampling, sees, config.data_dir, config.verbose)

    def _render(self, task: Task, sees: bool, kind: Kind[Any]) -> TaskRun:
        dataset, selection = self._dataset(task), self._selection(task, sees)
        return render(task, kind, self._named(task), dataset, selection, self.config.sampling.seed)


def render(
    task: Task,
    kind: Kind[Any],
    named: Sequence[Variant] | None,
    dataset: Dataset,
    selection: Selection,
    seed: int,
) -> TaskRun:
    """`named` are the variants that the user chose. None leaves it to the task's design."""
    scheme = scheme_of(task, dataset.items, selection.main_condition, named is not None)
    design = design_of(task, dataset.items, named)
    planned = len(task.questions) * sum(
        len(design[item.id]) * len(selection.views[item.id]) * kind.orders(task.spec, item.values)
        for item in selection.items
    )
    if planned > limits.SAMPLES:
        raise BenchError(
            f"Task {task.name} would have {planned:,} samples, which is over the limit of "
            f"{limits.SAMPLES:,}. Use fewer items (--limit) or prompts (--prompts)."
        )
    with Allowance():
        by_item = each_checked(
            lambda item: list(trials_of(task, kind, item, selection.views[item.id], design[item.id])),
            selection.items,
        )
        trials = [trial for own in by_item for trial in own]
        if task.spec.num_fewshot:
            trials = list(map(FewShotExamples(task, kind, dataset.items, seed).before, trials))
    if any(measure.rule == PMI for measure in scheme.measures):
        with blamed_on(lambda: task.file.at("pmi_context")):
            trials = [replace(trial, baseline=kind.baseline(task.spec, trial.asked)) for trial in trials]
    variants, has_bank = named or list(task.variants.values()), bool(task.spec.prompts_per_item)
    return TaskRun(task, kind, variants, dataset, selection, trials, scheme, has_bank and named is not None)
