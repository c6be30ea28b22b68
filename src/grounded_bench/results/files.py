"""The files of a result's folder."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from grounded_bench.grading.samples import Sample
from grounded_bench.results.item_file import StoredItem, stored_items
from grounded_bench.results.kind_tables import table_lines
from grounded_bench.results.outcome_file import OutcomeFile
from grounded_bench.results.pictures import PREVIEWS, embedded, preview_lines
from grounded_bench.results.schema import Result
from grounded_bench.tasks.selection import Selection
from grounded_bench.utils.folders import write_atomically

RESULTS, OUTCOMES, SAMPLES, ITEMS = "results.json", "outcomes.json", "samples.jsonl", "items.jsonl"
_SAMPLE, _ITEM = TypeAdapter(Sample), TypeAdapter(StoredItem)


def write_result(
    output_path: Path,
    result: Result,
    samples: Sequence[Sample],
    outcomes: OutcomeFile,
    selection: Selection,
    kind_tables: Sequence[str],
) -> None:
    """Write results.json last, so that a folder with a results.json is complete."""
    folder = output_path / result.folder
    folder.mkdir(parents=True, exist_ok=True)
    lines = (_SAMPLE.dump_json(sample, exclude_defaults=True) + b"\n" for sample in samples)
    write_atomically(folder / SAMPLES, lines)
    items = list(stored_items(selection, samples))
    write_atomically(folder / ITEMS, (_ITEM.dump_json(item, exclude_defaults=True) + b"\n" for item in items))
    for name in kind_tables:
        write_atomically(folder / f"{name}.csv", table_lines(name, samples, items))
    if pictures := embedded(selection.pictures.values()):
        write_atomically(folder / PREVIEWS, preview_lines(pictures))
    write_atomically(folder / OUTCOMES, [outcomes.model_dump_json(exclude_none=True).encode(), b"\n"])
    write_atomically(folder / RESULTS, [result.model_dump_json(indent=2).encode(), b"\n"])


def read_item_file(file: Path) -> list[StoredItem]:
    return [_ITEM.validate_json(line) for line in file.read_bytes().splitlines()]


def read_sample_file(file: Path) -> list[Sample]:
    return [_SAMPLE.validate_json(line) for line in file.read_bytes().splitlines()]
