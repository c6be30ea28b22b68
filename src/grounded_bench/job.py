"""One task's share of a run: which trials to put to the model, and the result that they give."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from grounded_bench.hashing import hash_json
from grounded_bench.pictures.gallery import Gallery
from grounded_bench.pictures.picture import Picture
from grounded_bench.requests import Request, Response
from grounded_bench.results import Provenance, Result, Settings, folder_for
from grounded_bench.samples import Sample, grade, grouped, merge_same_prompts
from grounded_bench.stats.diagnostics import diagnose
from grounded_bench.stats.summary import Summariser
from grounded_bench.tasks.conditions import present
from grounded_bench.tasks.items import Item, sample_items
from grounded_bench.tasks.kinds import Kind, View
from grounded_bench.tasks.questions import AS_QUESTIONS
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION
from grounded_bench.tasks.task import Task

LIBRARIES = ("grounded-bench", "jinja2", "numpy", "pillow", "scipy")


@dataclass(frozen=True)
class Scope:
    """The user's choice of what to run, which is the same for every task."""

    data_dir: Path
    limit: int | None = None
    seed: int = 0
    controls: Sequence[str] = (BLIND,)
    image_dirs: Sequence[Path] = ()
    allow_missing_images: bool = False
    verbose: bool = False


class Job:
    def __init__(self, task: Task, prompts: Sequence[str], scope: Scope, sees: bool = False) -> None:
        self.task, self._scope = task, scope
        blind_only = bool(task.spec.image) and not sees
        self.name = f"{task.name}_{BLIND}" if blind_only else task.name
        self.main = BLIND if blind_only else DEFAULT_CONDITION
        self._summarise = Summariser(task.spec, self.main)
        items, self._data_hashes = task.load(scope.data_dir)
        self._summarise.check_selections(items)
        self._prompts = {name: task.spec.prompts[name] for name in prompts}
        self._partial: list[str] = []
        if task.spec.image and sees:
            chosen, pictures = self._with_pictures(items)
            views = present(task, chosen, pictures, scope.controls, scope.seed)
        else:
            chosen = sample_items(items, scope.limit, scope.seed)
            blind = {item.id: {BLIND: View(item.values)} for item in chosen}
            views = blind if blind_only else present(task, chosen, {}, (), scope.seed)
        if len(chosen) < len(items):
            self._partial.append(f"{len(chosen)} of {len(items)} items")
        if len(prompts) < len(task.spec.prompts):
            self._partial.append(f"{len(prompts)} of {len(task.spec.prompts)} prompts")
        self._views = [(item, views[item.id]) for item in chosen]
        self._ask(task.kind)

    def _ask(self, kind: Kind) -> None:
        self._kind, prompts = kind, list(self._prompts)
        self.trials = [t for item, views in self._views for t in self.task.trials(item, views, prompts, kind)]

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
        self._data_hashes["pictures"] = hash_json([picture.sha256 for picture in pictures.values()])
        return chosen, pictures

    def requests(self, *conditions: str) -> list[Request]:
        """Each request once: those of the given conditions, or of all."""
        trials = (trial for trial in self.trials if not conditions or trial.condition in conditions)
        return list(dict.fromkeys(request for trial in trials for request in trial.asked.requests))

    def drop(self, condition: str) -> None:
        self.trials = [trial for trial in self.trials if trial.condition != condition]

    def origin_of(self, request: Request) -> str:
        trial = next(trial for trial in self.trials if request in trial.asked.requests)
        return f"Task {self.task.name}, item {trial.item.id!r}, prompt {trial.prompt!r}"

    def finish(
        self, responses: Mapping[Request, Response], model: str, backend: Mapping[str, Any]
    ) -> tuple[Result, list[Sample]]:
        """Grade the responses. `backend` holds the fields of `Settings` that describe the model."""
        spec, low_mass = self.task.spec, self._kind.low_mass
        graded = [grade(trial, responses, offers_answers=low_mass is not None) for trial in self.trials]
        samples, merged = merge_same_prompts(graded)
        summary = self._summarise(samples)
        if self._kind.form:  # They were measured by likelihood.
            for figure in summary.metrics.values():
                figure.published = {}
        metric, headline = next(iter(summary.metrics.items()))
        diagnostics = diagnose(samples, self.main, low_mass)
        diagnostics.warnings += sorted({text for each in responses.values() for text in each.warnings})
        settings = Settings(
            **backend,
            task_version=spec.version,
            task_sha256=hash_json([spec.model_dump(exclude_defaults=True), metric]),
            data_sha256=self._data_hashes,
            prompts_sha256=hash_json(self._prompts),
            limit=self._scope.limit,
            seed=self._scope.seed,
            conditions=list(grouped(samples, "condition")),
        )
        details: dict[str, set[str]] = {}
        for response in responses.values():
            for key, value in response.details.items():
                details.setdefault(key, set()).add(value)
        methods = ", ".join(sorted({responses[request].method for request in self.requests(self.main)}))
        usage: Counter[str] = Counter()
        for response in responses.values():
            usage.update(response.usage)
        result = Result(
            task=self.name,
            model=model,
            method=f"{self._kind.form}_by_{methods}" if self._kind.form else methods,
            usage=dict(sorted(usage.items())),
            metric=metric,
            **dict(headline),
            **dict(diagnostics),
            **dict(summary),
            partial=self._partial + ([f"{cut} truncated replies"] if (cut := diagnostics.truncated) else []),
            prompts=self._prompts,
            merged_prompts=merged,
            provenance=Provenance(
                **dict(settings),
                scoring={key: ", ".join(sorted(values)) for key, values in sorted(details.items())},
                libraries={"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
                created=datetime.now(UTC).isoformat(timespec="seconds"),
            ),
            folder=folder_for(self.name, model, settings),
        )
        return result, samples
