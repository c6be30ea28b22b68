"""Samples as one tidy table, with each item's own columns. docs/analysis.md describes the columns."""

from __future__ import annotations

import json
import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grounded_bench.grading.samples import Sample
from grounded_bench.results.item_file import names_beside
from grounded_bench.results.numbers import numbers_in
from grounded_bench.results.reading import StoredRun
from grounded_bench.results.sampled import (
    gold_place,
    prompts_beside_the_bank,
    read_sampled,
    runs_with_samples,
)
from grounded_bench.utils.folders import StrPath

if TYPE_CHECKING:
    from pandas import DataFrame, Series

TEXT, NUMBER, TRUTH, TUPLE = "text", "float64", "bool", "object"
LEADING = {
    **dict.fromkeys(["model", "task", "item", "prompt", "condition", "question"], TEXT),
    **{"order": "Int64", "correct": NUMBER, "prediction": TEXT, "gold": TEXT},
    **dict.fromkeys(["value", "gold_score", "margin"], NUMBER),
}
TRAILING = {
    **{"cluster": TEXT, "published_prompt": TRUTH, "answer_mass": NUMBER},
    **{"input": TEXT, "reply": TEXT, "truncated": TRUTH},
    **dict.fromkeys(["answers", "choices", "scores", "tokens", "baseline", "picked", "pictures"], TUPLE),
    **dict.fromkeys(["extra", "variant", "method", "model_args", "checkpoint", "result"], TEXT),
}
COLUMNS = LEADING | TRAILING
"""Every table has them all, so that the name of an item's column does not depend on the kind of task."""


def read_samples(results: StrPath | Iterable[StrPath], tasks: str | Iterable[str] | None = None) -> DataFrame:
    """A pandas DataFrame with a row for each sample, and the item's own columns.

    `results` is a result's folder, a folder with results at any depth, or a list of such folders. `tasks`
    keeps only those tasks. Bad input raises `BenchError`.
    """
    given = [results] if isinstance(results, str | os.PathLike) else results
    names = [name.strip() for name in tasks.split(",")] if isinstance(tasks, str) else [*(tasks or ())]
    notices: list[str] = []
    frame = sample_frame([Path(path).expanduser() for path in given], names, notices.append)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return frame


def sample_frame(
    paths: Sequence[Path], tasks: Collection[str] | None, warn: Callable[[str], None]
) -> DataFrame:
    import pandas

    runs = runs_with_samples(paths, tasks, warn)
    [((model, task), most)] = Counter((run.result.model, run.result.task) for run in runs).most_common(1)
    if most > 1:
        warn(
            f"{model} has {most} results of {task}, which grouping by `model` would pool. "
            "The column `result` tells them apart."
        )
    ours, theirs = (
        pandas.concat(parts, ignore_index=True) for parts in zip(*map(_frames, runs), strict=True)
    )
    names = names_beside(COLUMNS, [*theirs])
    own = {name: _typed(theirs[column]) for name, column in zip(names, theirs, strict=True)}
    own_frame = pandas.DataFrame(own, index=ours.index)
    return pandas.concat([ours[[*LEADING]], own_frame, ours[[*TRAILING]]], axis="columns")


def _frames(run: StoredRun) -> tuple[DataFrame, DataFrame]:
    """Our columns, and the items' own as text."""
    import pandas

    samples, items = read_sampled(run)
    result, published = run.result, prompts_beside_the_bank(run)
    of_run = result.model_dump(include={"model", "task", "variant", "method"}) | {
        "model_args": _model_args(run),
        "checkpoint": result.checkpoint.label if result.checkpoint else None,
        "result": run.folder.as_posix(),
    }
    cells: dict[str, Sequence[Any]] = {name: [text] * len(samples) for name, text in of_run.items()}
    cells["gold_score"], cells["margin"] = zip(*map(_gold_score_and_margin, samples), strict=True)
    cells["published_prompt"] = [sample.prompt in published for sample in samples]
    cells["extra"] = [json.dumps(s.extra, ensure_ascii=False) if s.extra else None for s in samples]
    ours = {
        name: _series(cells.get(name) or [getattr(sample, name) for sample in samples], dtype)
        for name, dtype in COLUMNS.items()
    }
    theirs = pandas.DataFrame([item.columns for item in items.values()], index=[*items], dtype=object)
    return pandas.DataFrame(ours), theirs.loc[[sample.item for sample in samples]]


def _model_args(run: StoredRun) -> str:
    return ",".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in run.result.provenance.arguments.items()
    )


def _gold_score_and_margin(sample: Sample) -> tuple[float | None, float | None]:
    if (place := gold_place(sample)) is None or place >= len(sample.scores or ()):
        return None, None
    others = [*sample.exclusive_scores]
    score = others.pop(place)
    return score, score - max(others) if others else None


def _series(cells: Any, dtype: str) -> Series:
    import pandas

    # Before pandas 3, `str` would spell a missing cell out as "None".
    return pandas.Series(cells, dtype=pandas.Series([""]).dtype if dtype == TEXT else dtype)


def _typed(cells: Series) -> Series:
    if numbers := numbers_in(cells.dropna().unique()):
        return cells.map(numbers)
    return _series(cells.where(cells != ""), TEXT)
