"""The `export` command: text tasks as lm-eval tasks, one per prompt."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from grounded_bench import BenchError, Plan, Task, Trial
from grounded_bench.requests import Choice, Cloze, before_answer, before_blank, continuations, whole_words
from grounded_bench.utils import hash_json, require_writable, write_atomically

PREFIX = "gb_"
KINDS = ("choice", "cloze", "minimal_pair")


def export_tasks(plan: Plan, output: Path) -> Iterator[str]:
    """Write the tasks, and yield a line about each."""
    require_writable(output, "output folder")
    for task in plan.tasks:
        if task.spec.image or task.spec.kind not in KINDS:
            reason = f"only {', '.join(KINDS)} tasks without pictures can be exported."
            if task.name in plan.config.tasks:
                raise BenchError(f"Cannot export {task.name}: {reason}")
            yield f"Skipped {task.name}: {reason}"
            continue
        documents: dict[str, list[dict[str, Any]]] = {}
        for trial in plan.task_run(task).trials:
            documents.setdefault(trial.variant, []).append(_document(trial))
        folder, group = output / task.name, PREFIX + task.name
        folder.mkdir(exist_ok=True)
        names: dict[str, str] = {}
        for lines, suffix in zip(documents.values(), _suffixes(documents), strict=True):
            # A space is lm-eval's delimiter where all items have one, since a chat template then drops it.
            spaced = task.spec.kind == "choice" and all(line["text"].endswith(" ") for line in lines)
            if spaced:
                lines = [line | {"text": line["text"][:-1]} for line in lines]
            content = "".join(json.dumps(line) + "\n" for line in lines)
            name = f"{group}_{suffix}"
            if names.setdefault(content, name) == name:  # Prompts that give the same text count once.
                write_atomically(folder / f"{name}.jsonl", [content.encode()])
                _write_yaml(folder / f"{name}.yaml", _config(task, name, folder / f"{name}.jsonl", spaced))
        metric = {"metric": "acc", "aggregation": "mean", "weight_by_size": False}
        _write_yaml(
            folder / f"{group}.yaml",
            {"group": group, "task": [*names.values()], "aggregate_metric_list": [metric]},
        )
        flag = (
            "with --apply_chat_template for a chat model"
            if task.spec.kind == "choice"
            else "without a chat template"
        )
        yield f"{group}: {len(names)} tasks in {folder}; run it {flag}."


def _suffixes(prompts: Iterable[str]) -> list[str]:
    """Each name's letters and digits, in any script. Names that could share a file also get a hash."""
    plain = {
        name: re.sub("_+", "_", "".join(c if unicodedata.category(c)[0] in "LMN" else "_" for c in name))
        for name in prompts
    }
    uses = Counter(suffix.casefold() for suffix in plain.values())
    return [
        suffix if uses[suffix.casefold()] == 1 else f"{suffix}_{hash_json(name)[:8]}"
        for name, suffix in plain.items()
    ]


def _document(trial: Trial) -> dict[str, Any]:
    asked, request = trial.asked, trial.asked.requests[0]
    text, choices = "", asked.options
    if isinstance(request, Choice):
        text, choices = before_answer(request.text, request.answers), request.answers
    if isinstance(request, Cloze):  # lm-eval scores the wrong tokens where an answer fuses with its stem.
        text, choices = continuations(*whole_words(before_blank(request), request.answers)[:2])
    return {
        "item": trial.item.id,
        "condition": trial.condition,
        "question": trial.question or "",
        "text": text,
        "choices": choices,
        "gold": asked.options.index(str(asked.gold)),
    }


def _config(task: Task, name: str, data: Path, spaced: bool) -> dict[str, Any]:
    # The texts are columns and not templates, so lm-eval reads none of them as Jinja.
    return {
        "task": name,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data.resolve())}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "text",
        "doc_to_choice": "choices",
        "doc_to_target": "gold",
        "target_delimiter": " " if spaced else "",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
        "metadata": {"version": task.spec.version, "licence": task.spec.licence, "source": task.spec.source},
    }


def _write_yaml(path: Path, config: dict[str, Any]) -> None:
    write_atomically(path, [yaml.safe_dump(config, sort_keys=False).encode()])
