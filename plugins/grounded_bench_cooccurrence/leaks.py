"""Which items a corpus gives away, and how models do on those and on the rest."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from grounded_bench import BLIND, BenchError, Catalog, Task, evaluate, first_texts, load_dataset
from grounded_bench.results import StoredRun, read_runs
from grounded_bench.stats import Estimate
from grounded_bench.utils import corpus_files, corpus_lines, require_writable, write_atomically
from grounded_bench_cooccurrence.lines import facts_of, stating

KINDS = ("choice", "cloze")


def report(
    corpus: str,
    lines: Path | None,
    results: list[Path],
    tasks: list[str] | None,
    data_dir: Path,
    include_path: list[Path],
    no_cache: bool,
) -> Iterator[str]:
    runs, catalog = read_runs(results) if results else [], Catalog(include_path)
    if not (tasks or runs):
        raise BenchError("Name some results to split, or some tasks with --tasks.")
    if lines and lines.exists():
        raise BenchError(f"{lines} already exists. Give --lines the name of a new file.")
    if lines:
        require_writable(lines.parent, "folder")
    names = tasks or list({run.task: None for run in runs})
    chosen = {}
    for task in map(Task, catalog.resolve(names)):
        if task.spec.kind in KINDS and next(iter(task.metrics.values())).use == "accuracy":
            chosen[task.name] = task
        else:
            yield f"Skipped {task.name}: only the accuracy of a choice or cloze task can be given away."
    if not chosen:
        raise BenchError("None of these tasks has answers that a corpus could give away.")
    with tempfile.TemporaryDirectory() as folder:
        evaluate(
            chosen,
            "cooccurrence",
            model_args={"corpus": corpus},
            include_path=include_path,
            no_cache=no_cache,
            output_path=folder,
            data_dir=data_dir,
        )
        baselines = read_runs([Path(folder)])
    for baseline in baselines:
        task, outcomes, floor = chosen[baseline.task], baseline.headline, baseline.result.floor or 0
        given = given_away(outcomes.items, outcomes.values)
        yield f"\n{task.name}: the corpus gives away {len(given)} of {len(outcomes.items)} items."
        yield f"The baseline gets {_shown(baseline.result)}, against a floor of {floor:.3f}."
        if baseline.result.ci95[0] <= floor:
            yield "That is not clearly better, so the items below may be right by luck."
        for item in load_dataset(task, data_dir).items:
            if item.id in given:
                text = " ".join(" | ".join(first_texts(task, item)).split())
                yield f"  {item.id}\t{', '.join(task.kind.golds(task.spec, item.values))}\t{text}"
        for run in runs:
            if run.task == task.name:
                yield from _split(run, baseline, given)
    if lines:
        yield _write_lines(lines, Path(corpus).expanduser(), chosen.values(), data_dir)


def _write_lines(file: Path, corpus: Path, tasks: Iterable[Task], data_dir: Path) -> str:
    facts = {fact for task in tasks for fact in facts_of(task, load_dataset(task, data_dir).items)}
    found = Counter(stating(facts, corpus_lines(corpus_files(corpus))))
    write_atomically(file, (f"{line}\n".encode() for line in found))
    return f"\n{found.total():,} lines state an answer. {file} has the {len(found):,} distinct ones."


def given_away(items: Iterable[str], outcomes: np.ndarray) -> set[str]:
    """The items that are right under more than half of the prompts that they met. The rest are NaN."""
    right, met = (outcomes == 1).sum(axis=1), (~np.isnan(outcomes)).sum(axis=1)
    return set(compress(items, 2 * right > met))


def _split(run: StoredRun, baseline: StoredRun, given: set[str]) -> Iterator[str]:
    ours, theirs = baseline.result.provenance, run.result.provenance
    yield f"{run.result.model}{f' ({BLIND})' * run.result.is_blind}, {run.folder.name}: {_shown(run.result)}"
    if ours.task_version != theirs.task_version or not ours.data_sha256.items() <= theirs.data_sha256.items():
        yield "  not split: it ran on another version of the task."
        return
    for label, side in (("given away", True), ("the rest", False)):
        rows = [row for row, item in enumerate(run.headline.items) if (item in given) == side]
        yield f"  {label + ':':12}{_shown(run.headline.among(rows).estimate()) if rows else 'no items'}"


def _shown(figure: Estimate) -> str:
    return f"{figure.mean:.3f} [{figure.ci95[0]:.3f},{figure.ci95[1]:.3f}] on {figure.n_items} items"
