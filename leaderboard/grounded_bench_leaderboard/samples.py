"""The sample browser: the items whose outcome depends most on the prompt."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grounded_bench import Item, Task, first_texts, load_dataset
from grounded_bench.results import StoredRun
from grounded_bench_leaderboard.views import FEW

MOST_SHOWN = 60
_MARKS = {1: "\N{CHECK MARK}", 0: "\N{BALLOT X}"}


class ItemTexts:
    """Items in words, from the installed tasks. Results themselves hold none."""

    def __init__(self, tasks: Mapping[str, Task], data_dir: Path, restricted_too: bool) -> None:
        self._tasks = {
            name: task for name, task in tasks.items() if restricted_too or task.spec.redistributable
        }
        self._data_dir = data_dir
        self._loaded, self.text = cache(self._load), cache(self._text)

    def knows(self, run: StoredRun) -> bool:
        """Whether text may be shown, and is that of the items that were run."""
        made = run.result.provenance
        if run.task not in self._tasks or self._tasks[run.task].sha256 != made.task_sha256:
            return False
        return self._loaded(run.task)[1].items() <= made.data_sha256.items()

    def _load(self, name: str) -> tuple[dict[str, Item], Mapping[str, str]]:
        dataset = load_dataset(self._tasks[name], self._data_dir)
        return {item.id: item for item in dataset.items}, dataset.hashes

    def _text(self, name: str, item_id: str) -> str:
        task, item = self._tasks[name], self._loaded(name)[0].get(item_id)
        if item is None:
            return ""
        gold = ", ".join(task.kind.golds(task.spec, item.values))
        return "\n".join([*first_texts(task, item), *[f"Gold: {gold}"] * bool(gold)])


class DividedItems(NamedTuple):
    has_text: bool
    prompts: Sequence[str]
    """The order of the outcomes. Empty where each row names its own prompts."""
    rows: list[tuple[str, list[str], str]]
    """An item's id, its outcomes as lines, and its text. The most divided come first."""


def divided_items(run: StoredRun, texts: ItemTexts) -> DividedItems | None:
    table = run.headline
    if not table.separable or len(table.prompts) < 2:
        return None
    spread = np.nanvar(table.values, axis=1).round(9)
    divided = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    shown, has_text = divided[:MOST_SHOWN], texts.knows(run)
    marks: Mapping[float, str] = dict(_MARKS.items()) if table.scale == "share" else {}
    in_one_order = table.is_complete and len(table.prompts) <= FEW
    rows = []
    for row in shown.tolist():
        met = np.flatnonzero(~np.isnan(table.values[row])).tolist()
        outcomes = [marks.get(value) or f"{value:.2f}" for value in table.values[row, met].tolist()]
        names = [table.prompts[column] for column in met]
        lines = [" ".join(outcomes)] if in_one_order else _by_outcome(outcomes, names)
        rows.append((table.items[row], lines, texts.text(run.task, table.items[row]) if has_text else ""))
    return DividedItems(has_text, table.prompts if in_one_order else (), rows)


def _by_outcome(outcomes: Sequence[str], prompts: Sequence[str]) -> list[str]:
    names: dict[str, list[str]] = {}
    for outcome, prompt in zip(outcomes, prompts, strict=True):
        names.setdefault(outcome, []).append(prompt)
    return [f"{outcome} {', '.join(names[outcome])}" for outcome in sorted(names)]
