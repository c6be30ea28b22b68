"""All that the page knows of a task before it opens any samples. static/filters.js reads it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from grounded_bench import BLIND, Sample
from grounded_bench.results import (
    DEFAULT_CONDITION,
    PICTURES,
    StoredItem,
    StoredRun,
    gold_place,
    prompts_beside_the_bank,
    read_sampled,
)
from grounded_bench.utils import hash_json
from grounded_bench_viewer.blocks import json_block
from grounded_bench_viewer.gallery import Gallery
from grounded_bench_viewer.outcomes import ALL_QUESTIONS, Record, headline_records, is_part_of, records_of

ITEMS_PER_BLOCK = 50
SCORE_DECIMALS = 4


def on_the_same_items(runs: Iterable[StoredRun]) -> dict[str, list[StoredRun]]:
    """By the task's label. An id means the same item only where the task file and the data are the same."""
    versions: dict[str, dict[str, list[StoredRun]]] = {}
    for run in sorted(runs, key=lambda run: (run.task, run.result.model.casefold())):
        made = run.result.provenance
        data = sorted((name, digest) for name, digest in made.data_sha256.items() if name != PICTURES)
        versions.setdefault(run.task, {}).setdefault(hash_json([made.task_sha256, data]), []).append(run)
    return {
        f"{task} (version {digest[:6]})" if len(groups) > 1 else task: group
        for task, groups in versions.items()
        for digest, group in groups.items()
    }


def model_labels(runs: Sequence[StoredRun]) -> list[str]:
    """Each model's name, and what sets its run apart from others of that name."""

    def traits(run: StoredRun) -> list[str]:
        arguments = run.result.provenance.arguments.items()
        return [*(f"{key}={value}" for key, value in arguments), *run.result.partial, *run.result.custom]

    labels = []
    for run in runs:
        namesakes = [traits(other) for other in runs if other.result.model == run.result.model]
        apart = [trait for trait in traits(run) if any(trait not in other for other in namesakes)]
        labels.append(f"{run.result.model} ({', '.join(apart)})" if apart else run.result.model)
    counts = Counter(labels)
    return [
        f"{label} ({'/'.join(run.folder.resolve().parts[-3:])})" if counts[label] > 1 else label
        for label, run in zip(labels, runs, strict=True)
    ]


class TaskIndex:
    """Takes in one run after another, so that only one's samples are in memory at a time."""

    def __init__(self, name: str, gallery: Gallery) -> None:
        self._name, self._gallery = name, gallery
        self._items: dict[str, dict[str, Any]] = {}
        self._prompts: dict[str, int] = {}
        self._runs: list[dict[str, Any]] = []

    def block(self) -> bytes:
        items = self._items.values()
        columns = list({name: None for item in items for name in item["columns"]})
        rows = [[item["id"], item["text"], [item["columns"].get(name) for name in columns]] for item in items]
        return json_block(self._name, {"columns": columns, "items": rows, "runs": self._runs})

    def add(self, run: StoredRun, label: str) -> Iterator[bytes]:
        """Gives the blocks of the run's samples."""
        samples, items = read_sampled(run)
        result, name = run.result, f"{self._name}-run-{len(self._runs)}"
        by_item: dict[str, list[Sample]] = {item: [] for item in items}
        for sample in samples:
            by_item[sample.item].append(sample)
        prompts, published = self._numbered_prompts(run, samples), prompts_beside_the_bank(run)
        records: dict[tuple[str, str], dict[str, Record]] = {}
        for item, own in by_item.items():
            for scope, record in records_of(own, prompts, published).items():
                records.setdefault(scope, {})[item] = record
        main = BLIND if result.is_blind else DEFAULT_CONDITION
        graded, marks = any(s.correct is not None for s in samples), records.get((main, ALL_QUESTIONS), {})
        counted = headline_records(run, marks, prompts)
        gives_headline = bool(counted and all(is_part_of(counted[item], marks[item]) for item in counted))
        # Another `rule` or `where` makes other items right.
        is_credit = graded and run.headline.scale == "share" and result.higher_is_better
        self._runs.append(
            result.model_dump(include={"metric", "description", "mean", "ci95", "floor", "variant"})
            | {
                "label": label,
                "name": name,
                "notes": [*(f"Partial: {why}." for why in result.partial), *result.warnings],
                "graded": graded,
                "givesHeadline": gives_headline,
                "headline": [*map(counted.get, items)]
                if counted and is_credit and not gives_headline
                else None,
                "main": main,
                "slices": [*result.slices],
                "prompts": {number: prompt for prompt, number in prompts.items()},
                "published": [prompts[prompt] for prompt in prompts if prompt in published],
                "perBlock": ITEMS_PER_BLOCK,
                "items": [self._numbered_item(items[item], own[0]) for item, own in by_item.items()],
                "scopes": [[*scope, [found.get(item) for item in items]] for scope, found in records.items()],
                "pictures": [self._pictures(item) for item in items.values()],
            }
        )
        in_order = list(by_item.values())
        for number, start in enumerate(range(0, len(in_order), ITEMS_PER_BLOCK)):
            part = in_order[start : start + ITEMS_PER_BLOCK]
            lines = [[_line(sample, prompts[sample.prompt]) for sample in own] for own in part]
            yield json_block(f"{name}-{number}", lines)

    def _numbered_prompts(self, run: StoredRun, samples: Sequence[Sample]) -> dict[str, int]:
        """Two runs share a prompt only if they give that name the same text."""
        result = run.result
        numbers = {}
        for name in dict.fromkeys([*result.prompts, *(sample.prompt for sample in samples)]):
            key = hash_json([name, result.prompts.get(name), result.answer_words.get(name)])
            numbers[name] = self._prompts.setdefault(key, len(self._prompts))
        return numbers

    def _numbered_item(self, item: StoredItem, first: Sample) -> int:
        new = {"number": len(self._items), "id": item.item, "columns": {}}
        known = self._items.setdefault(item.item, new | {"text": first.input or " ".join(first.choices)})
        known["columns"] |= item.columns
        return int(known["number"])

    def _pictures(self, item: StoredItem) -> list[tuple[str, list[int]]]:
        return [
            (condition, [self._gallery.number(picture, self._name) for picture in pictures])
            for condition, pictures in item.pictures.items()
        ]


def _line(sample: Sample, prompt: int) -> dict[str, object]:
    """What static/samples.js shows of a sample."""
    line = {
        "prompt": prompt,
        "condition": sample.condition,
        "question": sample.question,
        "order": sample.order,
        "input": sample.input,
        "choices": sample.choices,
        "answers": sample.answers,
        "scores": [round(score, SCORE_DECIMALS) for score in sample.exclusive_scores] or None,
        "tokens": sample.tokens,
        "picked": sample.picked,
        "prediction": sample.prediction,
        "gold": sample.gold,
        "goldPlace": gold_place(sample),
        "correct": sample.correct,
        "value": sample.value,
        "reply": sample.reply,
        "extra": sample.extra,
        "truncated": sample.truncated or None,
        "pictures": sample.pictures if len({*sample.pictures}) > 1 else None,
    }
    return {key: value for key, value in line.items() if value is not None}
