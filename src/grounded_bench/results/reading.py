"""Reading saved results. Intervals are computed from the outcomes, with this release's estimator."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from grounded_bench.errors import BenchError, each_checked, first_line
from grounded_bench.grading.samples import Sample
from grounded_bench.grading.summary import FigureKey
from grounded_bench.results.files import OUTCOMES, RESULTS, SAMPLES, read_sample_file
from grounded_bench.results.migration import migrated
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import SCHEMA_VERSION, Result, Settings, folder_for, hash_prompts
from grounded_bench.stats.outcomes import Estimate, Outcomes, estimate_all, precision_of_all
from grounded_bench.tasks.spec import BLIND

FILES = (RESULTS, OUTCOMES)
"""A compact result. Neither holds any text of the dataset."""
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class StoredRun:
    folder: Path
    result: Result
    outcomes: Mapping[FigureKey, Outcomes]

    @property
    def headline(self) -> Outcomes:
        return self.outcomes["metrics", self.result.metric]

    @property
    def task(self) -> str:
        """Without the ending that marks a text model's run of a picture task."""
        return self.result.task.removesuffix(f"_{BLIND}") if self.result.is_blind else self.result.task


def read_runs(paths: Iterable[Path]) -> list[StoredRun]:
    """Every result under these folders. One error names all that are damaged."""
    folders: dict[Path, Path] = {}
    for path in paths:
        root = path.parent if path.name in FILES and path.is_file() else path
        if not (found := sorted(_folders_under(root))):
            raise BenchError(f"{path} holds no results." if path.exists() else f"{path} does not exist.")
        folders |= {folder.resolve(): folder for folder in found}
    return _read_together(folders.values())


def _folders_under(root: Path) -> Iterator[Path]:
    """Links are followed, so that no result is left out in silence."""
    seen = set()
    for folder, below, files in os.walk(root, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            below.clear()
        elif not {*files}.isdisjoint(FILES):
            yield Path(folder)
        seen.add(real)


def read_run(folder: Path) -> StoredRun:
    return _read_together([folder])[0]


class _Loaded(NamedTuple):
    """A run whose figures are still those that its file states."""

    run: StoredRun
    edit: str | None


def _read_together(folders: Iterable[Path]) -> list[StoredRun]:
    """Runs of one task have tables of one design, and those are estimated far faster together."""
    loaded: list[_Loaded | BenchError] = []
    for folder in folders:
        try:
            loaded.append(_load(folder))
        except BenchError as error:
            loaded.append(error)
    # In an order that does not depend on the folders' names, so that no last digit does.
    runs = [each.run for each in loaded if isinstance(each, _Loaded)]
    runs.sort(key=lambda run: run.result.provenance.outcomes_sha256)
    estimates = estimate_all(table for run in runs for table in run.outcomes.values())
    precisions = precision_of_all(run.headline for run in runs)

    def checked(each: _Loaded | BenchError) -> StoredRun:
        if isinstance(each, BenchError):
            raise each
        _replace_estimates(run := each.run, estimates)
        run.result.precision = precisions[run.headline]
        if each.edit:
            raise BenchError(f"{run.folder} is damaged or edited: {each.edit}.")
        return run

    return each_checked(checked, loaded)


def _load(folder: Path) -> _Loaded:
    with blamed_for_damage(folder / RESULTS):
        document = json.loads((folder / RESULTS).read_bytes())
        if (version := document["schema_version"]) not in range(1, SCHEMA_VERSION + 1):
            raise BenchError(f"{folder / RESULTS} has schema_version {version}. A newer release may read it.")
    with blamed_for_damage(folder / OUTCOMES):
        outcome_file = OutcomeFile.model_validate_json((folder / OUTCOMES).read_bytes())
        tables = outcome_file.read()
    with blamed_for_damage(folder / RESULTS):
        document, outcome_file = migrated(document, outcome_file, lambda: _samples_if_kept(folder))
        result = Result.model_validate(document)
        tables = tables if version == SCHEMA_VERSION else outcome_file.read()
    if result.metric not in result.metrics:
        raise BenchError(f"{folder} is damaged or edited: its headline is none of its metrics.")
    if missing := next((key for key, _ in result.figures() if key not in tables), None):
        raise BenchError(f"{folder} is damaged: {OUTCOMES} has nothing for {'.'.join(missing)}.")
    return _Loaded(StoredRun(folder, result, tables), _edit_in(result, outcome_file))


def read_samples_of(folder: Path) -> list[Sample]:
    with blamed_for_damage(folder / SAMPLES):
        return read_sample_file(folder / SAMPLES)


def _samples_if_kept(folder: Path) -> list[Sample]:
    return read_samples_of(folder) if (folder / SAMPLES).exists() else []


@contextmanager
def blamed_for_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise BenchError(f"{file} is damaged: {cause}.") from None
    except (OSError, LookupError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise BenchError(f"{file} is damaged: {type(error).__name__}, {first_line(error)}.") from None


def _replace_estimates(run: StoredRun, estimates: Mapping[Outcomes, Estimate]) -> None:
    """Replace each figure's estimate, once its counts and plain means prove to be those of its outcomes."""
    folder, result, tables = run.folder, run.result, run.outcomes
    for key, figure in [(("metrics", result.metric), result), *result.figures()]:
        estimate = estimates[tables[key]]
        # With empty cells, a prompt's mean is an estimate too.
        for field in ("n_items", "mean", "floor", *["by_prompt"] * tables[key].is_complete):
            if not _agree(stated := getattr(figure, field), computed := getattr(estimate, field)):
                raise BenchError(
                    f"{folder} is damaged or edited: {RESULTS} gives {stated} as the {field} of "
                    f"{'.'.join(key)}, and its outcomes give {computed}."
                )
        vars(figure).update(vars(estimate))


def _agree(stated: float | dict[str, float] | None, computed: float | dict[str, float] | None) -> bool:
    if isinstance(stated, dict) and isinstance(computed, dict):
        return list(stated) == list(computed) and all(_agree(stated[key], computed[key]) for key in stated)
    if isinstance(stated, float) and isinstance(computed, float):
        return abs(stated - computed) <= TOLERANCE
    return stated == computed


def _edit_in(result: Result, outcome_file: OutcomeFile) -> str | None:
    made = result.provenance
    if outcome_file.sha256 != made.outcomes_sha256:
        return "its outcomes are not those that were run"
    if hash_prompts(result.prompts, result.answer_words) != made.prompts_sha256 or not (
        result.by_prompt.keys() <= result.prompts.keys()
    ):
        return "its prompts are not those that were run"
    folder = folder_for(result.task, result.model, Settings.model_validate(made.model_dump()))
    if result.folder != folder or result.higher_is_better != result.metrics[result.metric].higher_is_better:
        return "its task, model, metric or settings were changed"
    return None
