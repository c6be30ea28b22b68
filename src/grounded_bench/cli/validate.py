"""The `validate` command: all that a run does before it asks a model, and then decoding each picture."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench.errors import BenchError, each_checked
from grounded_bench.run.plan import render
from grounded_bench.tasks.catalog import Catalog, read_task, task_paths
from grounded_bench.tasks.dataset import load_dataset
from grounded_bench.tasks.selection import Sampling, select_items
from grounded_bench.tasks.task import Task


def validate_tasks(path: Path, data_dir: Path, image_dirs: Sequence[Path]) -> Iterator[str]:
    """Yield lines about the sound tasks, and then raise an error with the faults of the others."""
    if not path.exists():
        raise BenchError(f"{path} does not exist.")
    taken, faults, found = Catalog().tasks, [], 0
    for task_path in task_paths(path) if path.is_dir() else [path]:
        try:
            if file := read_task(task_path):
                found += 1
                other = taken.setdefault(file.name, file)
                if other.path.read_bytes() != file.path.read_bytes():  # An installed copy is no clash.
                    raise BenchError(f"{file.at('name')}: {other.path} has this name too.")
                yield from _validated(Task(file), data_dir, image_dirs)
        except BenchError as error:
            faults.append(str(error))
    if faults or not found:
        raise BenchError("\n".join(faults) or f"{path} holds no task file.")


def _validated(task: Task, data_dir: Path, image_dirs: Sequence[Path]) -> Iterator[str]:
    is_remote, dataset = task.spec.image_download is not None and not image_dirs, load_dataset(task, data_dir)
    selection = select_items(
        task, dataset.items, Sampling(image_dirs=image_dirs), not is_remote, data_dir, False
    )
    task_run = render(task, task.kind, None, dataset, selection, seed=0)
    warnings = list(task_run.lint(thorough=True))
    each_checked(lambda picture: picture.open().size, selection.pictures.values())
    yield from (f"Warning: {line}" for line in warnings)
    counts = f"{len(dataset.items):,} items, {len(task.variants)} {task.kind.variant_type}s"
    yield (
        f"{task.name} is valid: {counts}."
        + " Its pictures are downloaded by a run, and were not checked." * is_remote
    )
