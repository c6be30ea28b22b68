"""Reading saved results. Intervals are computed from the outcomes, with this release's estimator."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from grounded_bench.errors import BenchError, each_checked, first_line
from grounded_bench.grading.samples import Sample
from grounded_bench.grading.summary import FigureKey
from grounded_bench.results.files import OUTCOMES, RESULTS, SAMPLES, read_sample_file
from grounded_bench.results.migration import migrated
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import SCHEMA_VERSION, Result, Settings, folder_for, hash_prompts
from grounded_bench.stats.outcomes import Estimate, Outcomes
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
    return each_checked(read_run, folders.values())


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
    with blamed_for_damage(folder / RESULTS):
        document = json.loads((folder / RESULTS).read_bytes())
        if (version := document["schema_version"]) not in range(1, SCHEMA_VERSION + 1):
            raise BenchError(f"{folder / RESULTS} has schema_version {version}. A newer release may read it.")
    with blamed_for_damage(folder / OUTCOMES):
        outcome_file = OutcomeFile.model_validate_json((folder / OUTCOMES).read_bytes())
        outcome_file.read()
    with blamed_for_damage(folder / RESULTS):
        document, outcome_file = migrated(document, outcome_file, lambda: _samples_if_kept(folder))
        result, tables = Result.model_validate(document), outcome_file.read()
    _estimate_anew(folder, result, tables)
    result.precision = tables["metrics", result.metric].precision()
    if fault := _edit_in(result, outcome_file):
        raise BenchError(f"{folder} is damaged or edited: {fault}.")
    return StoredRun(folder, result, tables)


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


def _estimate_anew(folder: Path, result: Result, tables: Mapping[FigureKey, Outcomes]) -> None:
    """Replace each figure's estimate, once its counts and plain means prove to be those of its outcomes."""
    if result.metric not in result.metrics:
        raise BenchError(f"{folder} is damaged or edited: its headline is none of its metrics.")
    estimates = {table: table.estimate() for table in set(tables.values())}
    for key, figure in [(("metrics", result.metric), result), *result.figures()]:
        if key not in tables:
            raise BenchError(f"{folder} is damaged: {OUTCOMES} has nothing for {'.'.join(key)}.")
        estimate = estimates[tables[key]]
        # With empty cells, a prompt's mean is an estimate too.
        for field in ("n_items", "mean", "floor", *["by_prompt"] * tables[key].is_complete):
            if not _agree(stated := getattr(figure, field), computed := getattr(estimate, field)):
                raise BenchError(
                    f"{folder} is damaged or edited: {RESULTS} gives {stated} as the {field} of "
                    f"{'.'.join(key)}, and its outcomes give {computed}."
                )
        for field in Estimate.model_fields:
            setattr(figure, field, getattr(estimate, field))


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
