"""One task's share of a run: which trials to put to the model, and the result that they give."""

import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from grounded_bench.hashing import hash_json
from grounded_bench.requests import Request, Response
from grounded_bench.results import Provenance, Result, Settings, folder_for
from grounded_bench.samples import Sample, grade, merge_same_prompts
from grounded_bench.stats.diagnostics import diagnose
from grounded_bench.stats.summary import Summariser
from grounded_bench.tasks.items import sample_items
from grounded_bench.tasks.task import Task

LIBRARIES = ("grounded-bench", "jinja2", "numpy", "scipy")


class Job:
    def __init__(
        self, task: Task, prompts: Sequence[str], data_dir: Path, limit: int | None, seed: int
    ) -> None:
        self.task = task
        self._summarise = Summariser(task.spec)
        items, self._data_hashes = task.load(data_dir)
        self._summarise.check_selections(items)
        chosen = sample_items(items, limit, seed)
        self._limit, self._seed = limit, seed
        self._prompts = {name: task.spec.prompts[name] for name in prompts}
        self._partial = []
        if len(chosen) < len(items):
            self._partial.append(f"{len(chosen)} of {len(items)} items")
        if len(prompts) < len(task.spec.prompts):
            self._partial.append(f"{len(prompts)} of {len(task.spec.prompts)} prompts")
        self.trials = task.trials(chosen, prompts)
        self.requests = list(dict.fromkeys(r for trial in self.trials for r in trial.asked.requests))

    def origin_of(self, request: Request) -> str:
        trial = next(trial for trial in self.trials if request in trial.asked.requests)
        return f"Task {self.task.name}, item {trial.item.id!r}, prompt {trial.prompt!r}"

    def finish(
        self, responses: Mapping[Request, Response], model: str, backend: Mapping[str, Any]
    ) -> tuple[Result, list[Sample]]:
        """Grade the responses. `backend` holds the fields of `Settings` that describe the model."""
        spec, low_mass = self.task.spec, self.task.kind.low_mass
        graded = [grade(trial, responses, offers_answers=low_mass is not None) for trial in self.trials]
        samples, merged = merge_same_prompts(graded)
        summary = self._summarise(samples)
        metric, headline = next(iter(summary.metrics.items()))
        diagnostics = diagnose(samples, low_mass)
        diagnostics.warnings += sorted({text for each in responses.values() for text in each.warnings})
        settings = Settings(
            **backend,
            task_version=spec.version,
            task_sha256=hash_json(spec.model_dump(exclude_defaults=True)),
            data_sha256=self._data_hashes,
            prompts_sha256=hash_json(self._prompts),
            limit=self._limit,
            seed=self._seed,
        )
        details: dict[str, set[str]] = {}
        for response in responses.values():
            for key, value in response.details.items():
                details.setdefault(key, set()).add(value)
        result = Result(
            task=spec.name,
            model=model,
            method=", ".join(sorted({response.method for response in responses.values()})),
            metric=metric,
            **dict(headline),
            **dict(diagnostics),
            **dict(summary),
            partial=self._partial,
            prompts=self._prompts,
            merged_prompts=merged,
            provenance=Provenance(
                **dict(settings),
                scoring={key: ", ".join(sorted(values)) for key, values in sorted(details.items())},
                libraries={"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
                created=datetime.now(UTC).isoformat(timespec="seconds"),
            ),
            folder=folder_for(spec.name, model, settings),
        )
        return result, samples
