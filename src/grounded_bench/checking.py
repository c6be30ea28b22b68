"""The `validate` command: all that a run does before it asks a model, and then decoding each picture."""

from collections.abc import Iterator
from pathlib import Path

from grounded_bench.errors import BenchError, each_checked
from grounded_bench.job import Job
from grounded_bench.scope import Scope
from grounded_bench.tasks.catalog import Catalog, read_task, task_paths
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.task import Task


def check(path: Path, scope: Scope) -> Iterator[str]:
    """Yield lines about the sound tasks, and then raise an error with the faults of the others."""
    if not path.exists():
        raise BenchError(f"{path} does not exist.")
    taken, faults, found = Catalog().tasks, [], 0
    for each in task_paths(path) if path.is_dir() else [path]:
        try:
            if file := read_task(each):
                found += 1
                other = taken.setdefault(file.name, file)
                if other.path.read_bytes() != file.path.read_bytes():  # An installed copy is no clash.
                    raise BenchError(f"{file.at('name')}: {other.path} has this name too.")
                yield from _checked(file, scope)
        except BenchError as error:
            faults.append(str(error))
    if faults or not found:
        raise BenchError("\n".join(faults) or f"{path} holds no task file.")


def _checked(file: TaskFile, scope: Scope) -> Iterator[str]:
    task = Task(file)
    remote = task.spec.image_download is not None and not scope.image_dirs
    job = Job(task, list(task.spec.prompts), scope, sees=not remote)
    each_checked(lambda picture: picture.open().size, job.pictures.values())
    yield from (f"Warning: {line}" for line in job.advice)
    items = len({trial.item.id for trial in job.trials})
    unchecked = " Its pictures are downloaded by a run, and were not checked." * remote
    yield f"{task.name} is valid: {items:,} items, {len(task.spec.prompts)} prompts.{unchecked}"
