"""Reading saved results. Every figure is computed again from the outcomes, so an edited one is caught."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from grounded_bench.errors import BenchError, each_checked, first_line
from grounded_bench.outcome_files import OutcomeFile
from grounded_bench.results import SCHEMA_VERSION, Result, Settings, folder_for, hash_prompts
from grounded_bench.stats.outcomes import Estimate, Outcomes
from grounded_bench.tasks.spec import BLIND

FILES = ("results.json", "outcomes.json")
"""A compact result. Neither holds any text of the dataset."""
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    result: Result
    headline: Outcomes

    @property
    def task(self) -> str:
        """Without the ending that marks a text model's run of a picture task."""
        return self.result.task.removesuffix(f"_{BLIND}") if self.result.is_blind else self.result.task


def read_runs(paths: Iterable[Path]) -> list[Run]:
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


def read_run(folder: Path) -> Run:
    name = FILES[0]
    try:
        content = (folder / name).read_bytes()
        if (version := json.loads(content)["schema_version"]) != SCHEMA_VERSION:
            raise BenchError(f"{folder / name} has schema_version {version}. A newer release may read it.")
        result = Result.model_validate_json(content)
        tables = OutcomeFile.model_validate_json((folder / (name := FILES[1])).read_bytes()).read()
        headline = tables["metrics", result.metric]
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise BenchError(f"{folder / name} is damaged: {cause}.") from None
    except (OSError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise BenchError(
            f"{folder / name} is damaged: {type(error).__name__}, {first_line(error)}."
        ) from None
    estimates = {each: each.estimate() for each in set(tables.values())}
    for key, figure in [(("metrics", result.metric), result), *result.figures()]:
        if key not in tables:
            raise BenchError(f"{folder} is damaged: {FILES[1]} has nothing for {'.'.join(key)}.")
        if field := _differing(figure, estimates[tables[key]]):
            stated, computed = getattr(figure, field), getattr(estimates[tables[key]], field)
            raise BenchError(
                f"{folder} is damaged or edited: {FILES[0]} gives {stated} as the {field} of "
                f"{'.'.join(key)}, and its outcomes give {computed}."
            )
    if hash_prompts(result.prompts, result.answer_words) != result.provenance.prompts_sha256 or not (
        result.by_prompt.keys() <= result.prompts.keys()
    ):
        raise BenchError(f"{folder} is damaged or edited: its prompts are not those that were run.")
    settings = Settings.model_validate(result.provenance.model_dump())
    direction = getattr(result.metrics.get(result.metric), "higher_is_better", "none")
    if (
        result.folder != folder_for(result.task, result.model, settings)
        or result.higher_is_better != direction
    ):
        raise BenchError(f"{folder} is damaged or edited: its task, model, metric or settings were changed.")
    return Run(folder, result, headline)


def _differing(stated: Estimate, computed: Estimate) -> str | None:
    """The first field in which two estimates differ by more than rounding."""
    if list(stated.by_prompt) != list(computed.by_prompt):
        return "by_prompt"
    for field in Estimate.model_fields:
        for a, b in zip(*(_numbers(getattr(each, field)) for each in (stated, computed)), strict=True):
            if a != b and (a is None or b is None or not abs(a - b) <= TOLERANCE):
                return field
    return None


def _numbers(value: float | tuple[float, ...] | dict[str, float] | None) -> Iterable[float | None]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else [value]
