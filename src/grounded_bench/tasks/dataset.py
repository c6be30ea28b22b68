"""A task's data, loaded: its items, and the hashes that identify them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grounded_bench.data.downloads import Download
from grounded_bench.data.sources import LocalDataset
from grounded_bench.data.splits import Split
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.items import Item, read_items
from grounded_bench.tasks.task import Task
from grounded_bench.utils.hashing import hash_file
from grounded_bench.utils.text import on_disk


@dataclass(frozen=True)
class Dataset:
    items: Sequence[Item]
    hashes: Mapping[str, str]
    """The SHA-256 of each data file, or of a dataset's split."""


def load_dataset(task: Task, data_dir: Path) -> Dataset:
    files: dict[str, Path | Split] = {}
    for source in task.spec.data:
        name = source if isinstance(source, str) else source.name
        files[name] = (
            _beside(task, source) if isinstance(source, str | LocalDataset) else source.fetch(data_dir)
        )
    for path in files.values():
        if isinstance(path, Path) and not path.is_file():
            advice = " For a dataset's folder, write {dataset: FOLDER, split: NAME}." * path.is_dir()
            raise BenchError(f"{task.file.at('data')}: the data file {path} does not exist.{advice}")
    with Allowance():
        items = read_items(task, list(files.values()))
    files |= {name: path for name, value in task.spec.parameters.items() if (path := Path(value)).is_file()}
    return Dataset(items, {name: _hash(file) for name, file in files.items()})


def known_hashes(task: Task) -> dict[str, str]:
    """The SHA-256 of each data file that is pinned by it or lies beside the task. Nothing is fetched."""
    hashes = {}
    for source in task.spec.data:
        if isinstance(source, Download):
            hashes[source.name] = source.sha256
        elif isinstance(source, str | LocalDataset):
            with suppress(BenchError, FileNotFoundError, IsADirectoryError):
                hashes[source if isinstance(source, str) else source.name] = _hash(_beside(task, source))
    return hashes


def _beside(task: Task, source: str | LocalDataset) -> Path | Split:
    home = task.file.path.parent
    with blamed_on(lambda: task.file.at("data")):
        return on_disk(home, source) if isinstance(source, str) else source.find(home)


def _hash(file: Path | Split) -> str:
    return file.sha256 if isinstance(file, Split) else hash_file(file)
