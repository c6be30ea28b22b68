"""How a result was made, and the command that would make it again."""

import platform
import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from grounded_bench.requests import Response
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import PICTURES, Provenance, Settings, hash_prompts
from grounded_bench.run.arguments import joined_key_values
from grounded_bench.run.assign import Assignment, Model
from grounded_bench.run.plan import Plan, TaskRun
from grounded_bench.tasks.spec import BLIND, PerQuestion
from grounded_bench.tasks.task import Task
from grounded_bench.utils.hashing import hash_json

LIBRARIES = ("grounded-bench", "jinja2", "numpy", "pillow", "scipy")


def recorded_variants(task_run: TaskRun) -> tuple[dict[str, PerQuestion], dict[str, list[str]]]:
    """The templates of those that were run, and their answer words."""
    variants = task_run.variants
    return {v.name: v.templates for v in variants}, {
        v.name: [*v.answer_words] for v in variants if v.answer_words
    }


def settings_of(plan: Plan, model: Model, assignment: Assignment, conditions: list[str]) -> Settings:
    task_run = assignment.task_run
    hashes = dict(task_run.dataset.hashes)
    if pictures := task_run.selection.pictures.values():
        are_drawn = task_run.task.spec.image_drawn
        hashes[PICTURES] = hash_json([each.hash_pixels() if are_drawn else each.sha256 for each in pictures])
    return Settings(
        **assignment.identity,
        task_version=task_run.task.spec.version,
        task_sha256=task_run.task.sha256,
        data_sha256=hashes,
        prompts_sha256=hash_prompts(*recorded_variants(task_run)),
        limit=plan.config.sampling.limit,
        seed=plan.config.sampling.seed,
        conditions=conditions,
        device=model.settings.device,
        batch_size=model.settings.batch_size,
        named_prompts=task_run.overrides_design,
    )


def provenance_of(
    plan: Plan,
    model: Model,
    task_run: TaskRun,
    settings: Settings,
    responses: Iterable[Response],
    outcomes: OutcomeFile,
) -> Provenance:
    task, details = task_run.task, dict[str, set[str]]()
    for response in responses:
        for key, value in response.details.items():
            details.setdefault(key, set()).add(value)
    return Provenance(
        **dict(settings),
        unchanged_task_sha256=(Task(task.file) if plan.custom[task] else task).sha256,
        arguments=model.backend.arguments(),
        command=_command(plan, model, task_run),
        scoring={key: ", ".join(sorted(values)) for key, values in sorted(details.items())},
        libraries={"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        created=datetime.now(UTC).isoformat(timespec="microseconds"),
        outcomes_sha256=outcomes.sha256,
        asked_revision=str(model.settings.args.get("revision") or "") or None,
    )


def _command(plan: Plan, model: Model, task_run: TaskRun) -> str:
    """Results get published, so it has no flag that names a local folder, and no folder in a path."""
    task, sampling, overrides = task_run.task, plan.config.sampling, plan.config.overrides
    controls, has_pictures = ",".join(sampling.controls) or "none", bool(task.spec.image)
    flags: dict[str, object] = {
        "--tasks": task.name,
        "--model": model.backend_name,
        "--model_args": joined_key_values(model.backend.arguments()),
        "--limit": sampling.limit,
        "--seed": sampling.seed,
        "--prompts": plan.config.prompts and ",".join(v.name for v in task_run.variants),
        "--controls": has_pictures and controls != BLIND and controls,
    }
    if plan.custom[task]:
        flags |= {
            "--extra_prompts": overrides.extra_prompts and overrides.extra_prompts.name,
            "--num_fewshot": None if overrides.num_fewshot is None else str(overrides.num_fewshot),
            "--prompts_per_item": overrides.prompts_per_item,
            "--task_args": joined_key_values({k: Path(v).name for k, v in overrides.task_args.items()}),
        }
    words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
    switches = ["--allow_missing_images"] * (has_pictures and sampling.allow_missing_images)
    return shlex.join(["grounded-bench", *words, *switches])
