"""A task's data, loaded: its items, and the hashes that identify them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grounded_bench.data.downloads import Download
from grounded_bench.errors import BenchError
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.items import Item, read_items
from grounded_bench.tasks.task import Task
from grounded_bench.utils.hashing import hash_file
from grounded_bench.utils.text import on_disk


@dataclass(frozen=True)
class Dataset:
    items: Sequence[Item]
    hashes: Mapping[str, str]
    """The SHA-256 of each data file."""


def load_dataset(task: Task, data_dir: Path) -> Dataset:
    files = {}
    for source in task.spec.data:
        if isinstance(source, str):
            files[source] = on_disk(task.file.path.parent, source)
        else:
            files[source.name] = source.fetch(data_dir)
    for path in files.values():
        if not path.is_file():
            raise BenchError(f"{task.file.at('data')}: the data file {path} does not exist.")
    with Allowance():
        items = read_items(task, list(files.values()))
    files |= {name: path for name, value in task.spec.parameters.items() if (path := Path(value)).is_file()}
    return Dataset(items, {name: hash_file(path) for name, path in files.items()})


def known_hashes(task: Task) -> dict[str, str]:
    """The SHA-256 of each data file that is pinned by it or lies beside the task. Nothing is fetched."""
    sources, folder = task.spec.data, task.file.path.parent
    here = {source: on_disk(folder, source) for source in sources if isinstance(source, str)}
    pinned = {source.name: source.sha256 for source in sources if isinstance(source, Download)}
    return pinned | {name: hash_file(path) for name, path in here.items() if path.is_file()}
