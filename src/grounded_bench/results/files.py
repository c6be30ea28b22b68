"""The three files of a result's folder."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from grounded_bench.grading.samples import Sample
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.schema import Result
from grounded_bench.utils.folders import write_atomically

RESULTS, OUTCOMES, SAMPLES = "results.json", "outcomes.json", "samples.jsonl"
_SAMPLE = TypeAdapter(Sample)


def write_result(output_path: Path, result: Result, samples: Sequence[Sample], outcomes: OutcomeFile) -> None:
    """Write results.json last, so that a folder with a results.json is complete."""
    folder = output_path / result.folder
    folder.mkdir(parents=True, exist_ok=True)
    lines = (_SAMPLE.dump_json(sample, exclude_defaults=True) + b"\n" for sample in samples)
    write_atomically(folder / SAMPLES, lines)
    write_atomically(folder / OUTCOMES, [outcomes.model_dump_json(exclude_none=True).encode(), b"\n"])
    write_atomically(folder / RESULTS, [result.model_dump_json(indent=2).encode(), b"\n"])


def read_sample_file(file: Path) -> list[Sample]:
    return [_SAMPLE.validate_json(line) for line in file.read_bytes().splitlines()]
