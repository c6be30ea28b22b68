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
from grounded_bench.requests import Choice, Cloze, before_answer, before_blank, whole_words
from grounded_bench.utils import hash_json, require_writable, write_atomically

PREFIX = "gb_"
KINDS = ("choice", "cloze", "minimal_pair")
METRIC_OF_RULE = {"sum": "acc", "per_character": "acc_norm"}
BY_ITEM = Path(__file__).with_name("by_item.py")


class _Function(str):
    """The name of a Python function, as lm-eval's YAML gives it."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Function, lambda dumper, name: dumper.represent_scalar("!function", str(name)))


def _refusal(task: Task) -> str | None:
    if task.spec.image or task.spec.kind not in KINDS:
        return f"only {', '.join(KINDS)} tasks without pictures can be exported."
    if task.spec.kind == "cloze" and not hasattr(task.spec, "choices"):
        return "lm-eval ranks no whole vocabulary, so a cloze needs `choices`."
    if getattr(task.spec, "first_token", False):
        return "lm-eval scores whole answers, and not their first tokens."
    if getattr(task.spec, "synonyms", None):
        return "lm-eval cannot add up the probabilities of a choice's `synonyms`."
    return None


def export_tasks(plan: Plan, output: Path) -> Iterator[str]:
    """Write the tasks, and yield a line about each."""
    require_writable(output, "output folder")
    for task in plan.tasks:
        if reason := _refusal(task):
            if task.name in plan.config.tasks:
                raise BenchError(f"Cannot export {task.name}: {reason}")
            yield f"Skipped {task.name}: {reason}"
            continue
        documents: dict[str, list[dict[str, Any]]] = {}
        for trial in (trials := plan.task_run(task).trials):
            documents.setdefault(trial.variant, []).append(_document(trial))
        folder, group = output / task.name, PREFIX + task.name
        folder.mkdir(exist_ok=True)
        # lm-eval's mean over lines would give more weight to an item with more orders.
        by_item = len({len(trial.asked.options) for trial in trials if trial.asked.order}) > 1
        if by_item:
            write_atomically(folder / BY_ITEM.name, [BY_ITEM.read_bytes()])
        rules = [str(metric.options.get("rule", task.kind.rule)).lower() for metric in task.metrics.values()]
        metrics = [name for rule, name in METRIC_OF_RULE.items() if rule in ("sum", *rules) or by_item]
        # As in the headline, published prompts stand apart from a bank.
        bank = task.variants if plan.config.prompts else task.headline_variants
        groups: dict[str, dict[str, str]] = {}
        for (prompt, lines), suffix in zip(documents.items(), _suffixes(documents), strict=True):
            names = groups.setdefault(group if prompt in bank else f"{group}_published", {})
            # A space is lm-eval's delimiter where all items have one, since a chat template then drops it.
            spaced = all(line["text"].endswith(" ") for line in lines)
            if spaced:
                lines = [line | {"text": line["text"][:-1]} for line in lines]
            content = "".join(json.dumps(line) + "\n" for line in lines)
            name = f"{group}_{suffix}"
            if names.setdefault(content, name) == name:  # Prompts that give the same text count once.
                write_atomically(folder / f"{name}.jsonl", [content.encode()])
                config = _config(task, name, folder / f"{name}.jsonl", spaced)
                _write_yaml(folder / f"{name}.yaml", config | _scoring(metrics, by_item))
        means = [{"metric": metric, "aggregation": "mean", "weight_by_size": False} for metric in metrics]
        flag = (
            "with --apply_chat_template for a chat model"
            if task.spec.kind == "choice"
            else "without a chat template"
        )
        for name, names in sorted(groups.items()):
            members = {"group": name, "task": [*names.values()], "aggregate_metric_list": means}
            _write_yaml(folder / f"{name}.yaml", members)
            yield f"{name}: {len(names)} tasks in {folder}; run it {flag}. {_counterpart(task, rules[0])}"


def _counterpart(task: Task, rule: str) -> str:
    """Which of lm-eval's figures to read."""
    if rule not in METRIC_OF_RULE:
        return f"lm-eval has no metric that ranks by `{rule}`, so its `acc` is not the headline."
    headline = task.metrics[task.headline]
    if getattr(task.spec, "gold_distribution", None) and headline.use != "accuracy":
        return "lm-eval compares no distributions, so its `acc` is not the headline."
    if headline.use != "accuracy":
        return f"Its `{METRIC_OF_RULE[rule]}` is the share of lines right, and not the headline."
    is_plain = not (headline.where or headline.options.keys() - {"rule"})
    has_one_line = len(task.questions) == 1 and not task.spec.conditions
    if is_plain and has_one_line and not task.spec.prompts_per_item:
        return f"Its `{METRIC_OF_RULE[rule]}` is the headline."
    return f"Its `{METRIC_OF_RULE[rule]}` ranks as the headline does, but is a plain mean over all lines."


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
        text, choices = whole_words(before_blank(request), request.answers)[:2]
    return {
        "item": trial.item.id,
        "condition": trial.condition,
        "question": trial.question or "",
        **({"order": asked.order} if asked.order else {}),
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
        "metadata": {"version": task.spec.version, "licence": task.spec.licence, "source": task.spec.source},
    }


def _scoring(metrics: Iterable[str], by_item: bool) -> dict[str, Any]:
    mean = _Function(f"{BY_ITEM.stem}.weighted_mean") if by_item else "mean"
    own = {"process_results": _Function(f"{BY_ITEM.stem}.process_results")} if by_item else {}
    return own | {
        "metric_list": [{"metric": m, "aggregation": mean, "higher_is_better": True} for m in metrics]
    }


def _write_yaml(path: Path, config: dict[str, Any]) -> None:
    write_atomically(path, [yaml.dump(config, Dumper=_Dumper, sort_keys=False).encode()])
