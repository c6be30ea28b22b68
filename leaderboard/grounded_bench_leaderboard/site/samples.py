"""The sample browser: the items whose outcome depends most on the prompt."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from markupsafe import Markup, escape

from grounded_bench import Item, Task, first_texts, load_dataset
from grounded_bench.results import StoredRun

MOST_SHOWN = 60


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
    columns: Sequence[str]
    rows: Markup
    """Each has an item's id, its outcomes and its text. The most divided come first."""


def divided_items(run: StoredRun, texts: ItemTexts) -> DividedItems | None:
    """A site can have half a million such rows, so they are joined here and not in a template."""
    table = run.headline
    if not table.separable or len(table.prompts) < 2:
        return None
    spread = (np.var if table.is_complete else np.nanvar)(table.values, axis=1).round(9)
    shown = np.argsort(-spread, kind="stable")[: min(np.count_nonzero(spread), MOST_SHOWN)]
    values, has_text, prompts = table.values[shown], texts.knows(run), tuple(table.prompts)
    is_binary = table.scale == "share" and bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    columns = ("Right under", "Wrong under") if is_binary else (f"Score under each {run.result.variant}",)
    rows = []
    for row, outcomes in zip(shown.tolist(), values, strict=True):
        item = table.items[row]
        text = f'<td class="whole"><pre>{escape(texts.text(run.task, item))}</pre>' if has_text else ""
        rows.append(f"{_heading(item)}{_cells(columns, prompts, outcomes.tobytes())}{text}\n")
    return DividedItems(has_text, columns, Markup("".join(rows))) if rows else None


@lru_cache(maxsize=2**14)
def _heading(item: str) -> str:
    return f'<tr><th scope="row">{escape(item)}'


@lru_cache(maxsize=2**14)
def _cells(columns: tuple[str, ...], prompts: tuple[str, ...], outcomes: bytes) -> str:
    named = zip(prompts, np.frombuffer(outcomes).tolist(), strict=True)
    met = {prompt: value for prompt, value in named if not math.isnan(value)}
    if len(columns) == 1:
        cells = [[f"{prompt}\N{NO-BREAK SPACE}{value:.2f}" for prompt, value in met.items()]]
    else:
        cells = [[prompt for prompt, value in met.items() if value == wanted] for wanted in (1, 0)]
    return "".join(
        f'<td data-label="{label}">{escape(", ".join(cell))}'
        for label, cell in zip(columns, cells, strict=True)
    )
