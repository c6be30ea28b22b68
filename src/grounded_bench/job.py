"""One task's share of a run: which trials to put to the model, and the result that they give."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, NamedTuple

from grounded_bench import limits
from grounded_bench.backend import Backend
from grounded_bench.errors import BenchError, each_checked
from grounded_bench.grading.diagnostics import diagnose
from grounded_bench.grading.grade import grade
from grounded_bench.grading.inputs import check_unknown_tokens, merge_same_prompts
from grounded_bench.grading.rehearsal import rehearse
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.grading.summary import Scheme, summarise
from grounded_bench.hashing import hash_json
from grounded_bench.pictures.gallery import Gallery
from grounded_bench.pictures.picture import Picture
from grounded_bench.requests import Request, Response
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import PICTURES, Provenance, Result, Settings, folder_for, hash_prompts
from grounded_bench.scope import Scope
from grounded_bench.tasks.advice import advice, contradictions
from grounded_bench.tasks.conditions import present
from grounded_bench.tasks.examples import Examples
from grounded_bench.tasks.items import Item, sample_items
from grounded_bench.tasks.kinds import Kind, View
from grounded_bench.tasks.questions import AS_QUESTIONS
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION
from grounded_bench.tasks.task import Task

LIBRARIES = ("grounded-bench", "jinja2", "numpy", "pillow", "scipy")
REHEARSED_ITEMS = 50


class Finished(NamedTuple):
    result: Result
    samples: list[Sample]
    outcomes: OutcomeFile


class Job:
    def __init__(
        self, task: Task, prompts: Sequence[str], scope: Scope, sees: bool = False, custom: Sequence[str] = ()
    ) -> None:
        self.task, self._scope, self._custom = task, scope, custom
        blind_only = bool(task.spec.image) and not sees
        self.name = f"{task.name}_{BLIND}" if blind_only else task.name
        self.main = BLIND if blind_only else DEFAULT_CONDITION
        items, self._data_hashes = task.load(scope.data_dir)
        self._scheme = Scheme.of(task, items, self.main)
        self._items, self.advice = items, list(advice(task, items))
        self.pictures: Mapping[str, Picture] = {}
        self._prompts = {name: task.spec.prompts[name] for name in prompts}
        self._partial: list[str] = []
        if task.spec.image and sees:
            chosen, self.pictures = self._with_pictures(items)
            views = present(task, chosen, self.pictures, scope.controls, scope.seed)
        else:
            chosen = sample_items(items, scope.limit, scope.seed)
            blind = {item.id: {BLIND: View(item.values)} for item in chosen}
            views = blind if blind_only else present(task, chosen, {}, (), scope.seed)
        if len(chosen) < len(items):
            each_checked(task.first_texts, items)  # A fault must not hide outside the sample.
            self._partial.append(f"{len(chosen)} of {len(items)} items")
        if len(prompts) < len(task.spec.prompts):
            self._partial.append(f"{len(prompts)} of {len(task.spec.prompts)} prompts")
        planned = len(prompts) * len(task.spec.questions) * sum(map(len, views.values()))
        if planned > limits.SAMPLES:
            raise BenchError(
                f"Task {task.name} would have {planned:,} samples, which is over the limit of "
                f"{limits.SAMPLES:,}. Use fewer items (--limit) or prompts (--prompts)."
            )
        self._views = [(item, views[item.id]) for item in chosen]
        self._ask(task.kind)
        self.advice += contradictions(task, self.trials)
        few = {item.id for item in chosen[: None if scope.thorough else REHEARSED_ITEMS]}
        self.advice += rehearse(
            self._scheme,
            [trial for trial in self.trials if trial.item.id in few],
            task.kind.low_mass is not None,
            whole=len(few) == len(chosen) and not self._partial,
        )

    def _ask(self, kind: Kind) -> None:
        self._kind, prompts, task = kind, list(self._prompts), self.task
        by_item = each_checked(lambda each: list(task.trials(*each, prompts, kind)), self._views)
        self.trials = [trial for trials in by_item for trial in trials]
        if task.spec.num_fewshot:
            examples = Examples(
                self._items,
                task.spec.num_fewshot,
                self._scope.seed,
                lambda item, prompt, question: task.ask(item, View(item.values), prompt, question, kind)[0],
            )
            self.trials = list(map(examples.before, self.trials))
        self._requests: dict[tuple[str, ...], list[Request]] = {}

    def ask_as_questions(self) -> None:
        """Reword the task for a model that only answers questions, if its kind has such a form."""
        if kind := AS_QUESTIONS.get(self.task.spec.kind):
            self._ask(kind)

    def _with_pictures(self, items: list[Item]) -> tuple[list[Item], dict[str, Picture]]:
        scope = self._scope
        gallery = Gallery(self.task, scope.data_dir, scope.image_dirs)
        at_hand = gallery.complete(items) if scope.allow_missing_images else items
        if len(at_hand) < len(items):
            self._partial.append(f"{len(items) - len(at_hand)} items lack their pictures")
        chosen = sample_items(at_hand, scope.limit, scope.seed)
        pictures = gallery.collect(chosen, scope.verbose)
        self._data_hashes[PICTURES] = hash_json([picture.sha256 for picture in pictures.values()])
        return chosen, pictures

    def requests(self, *conditions: str) -> list[Request]:
        """Each request once: those of the given conditions, or of all."""
        if not conditions or all(trial.condition in conditions for trial in self.trials):
            conditions = ()
        if conditions not in self._requests:
            trials = (trial for trial in self.trials if not conditions or trial.condition in conditions)
            self._requests[conditions] = list({each: None for t in trials for each in t.asked.requests})
        return self._requests[conditions]

    def drop(self, condition: str) -> None:
        self.trials = [trial for trial in self.trials if trial.condition != condition]
        self._requests = {}

    def origin_of(self, request: Request) -> str:
        trial = next(trial for trial in self.trials if request in trial.asked.requests)
        return f"Task {self.task.name}, item {trial.item.id!r}, prompt {trial.prompt!r}"

    def finish(
        self, responses: Mapping[Request, Response], model: Backend, backend: Mapping[str, Any]
    ) -> Finished:
        """Grade the responses. `backend` holds the fields of `Settings` that describe the model."""
        spec, low_mass, seed = self.task.spec, self._kind.low_mass, self._scope.seed
        graded = [
            grade(trial, [responses[each] for each in trial.asked.requests], low_mass is not None)
            for trial in self.trials
        ]
        lessons = {trial.prompt: getattr(trial.asked.requests[0], "lesson", None) for trial in self.trials}
        samples, merged = merge_same_prompts(graded, lessons)
        unknown_tokens = check_unknown_tokens(self.trials, responses)
        summary, tables = summarise(self._scheme, samples)
        outcomes = OutcomeFile.of(tables)
        if self._kind.form:  # They were measured by likelihood.
            for figure in summary.metrics.values():
                figure.published = {}
        metric, headline = next(iter(summary.metrics.items()))
        diagnostics = diagnose(samples, self.main, low_mass)
        diagnostics.warnings += unknown_tokens
        diagnostics.warnings += sorted({text for each in responses.values() for text in each.warnings})
        words = {name: spec.answer_words[name] for name in self._prompts if name in spec.answer_words}
        settings = Settings(
            **backend,
            task_version=spec.version,
            task_sha256=spec.sha256,
            data_sha256=self._data_hashes,
            prompts_sha256=hash_prompts(self._prompts, words),
            limit=self._scope.limit,
            seed=seed,
            conditions=list(grouped(samples, "condition")),
        )
        details: dict[str, set[str]] = {}
        for response in responses.values():
            for key, value in response.details.items():
                details.setdefault(key, set()).add(value)
        methods = ", ".join(sorted({responses[request].method for request in self.requests(self.main)}))
        usage: Counter[str] = Counter()
        for response in responses.values():
            if response.usage:
                usage.update(response.usage)
        result = Result(
            task=self.name,
            model=model.name,
            method=f"{self._kind.form}_by_{methods}" if self._kind.form else methods,
            usage=dict(sorted(usage.items())),
            metric=metric,
            **dict(headline),
            **dict(diagnostics),
            **dict(summary),
            partial=self._partial + ([f"{cut} truncated replies"] if (cut := diagnostics.truncated) else []),
            custom=[*self._custom, *[f"examples drawn with seed {seed}"] * bool(seed and spec.num_fewshot)],
            sees=model.sees,
            built_on=model.built_on(),
            prompts=self._prompts,
            answer_words=words,
            merged_prompts=merged,
            provenance=Provenance(
                **dict(settings),
                unchanged_task_sha256=(Task(self.task.file).spec if self._custom else spec).sha256,
                arguments=model.arguments(),
                command=self._scope.command(
                    spec, [*self._prompts], settings.backend, model.arguments(), bool(self._custom)
                ),
                scoring={key: ", ".join(sorted(values)) for key, values in sorted(details.items())},
                libraries={"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
                created=datetime.now(UTC).isoformat(timespec="microseconds"),
                outcomes_sha256=outcomes.sha256,
            ),
            folder=folder_for(self.name, model.name, settings),
        )
        return Finished(result, samples, outcomes)
