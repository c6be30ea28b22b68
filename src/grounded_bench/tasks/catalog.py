"""Finding task files, and resolving the names of tasks and groups."""

from collections.abc import Iterable
from pathlib import Path

from grounded_bench import registry
from grounded_bench.errors import BenchError, unknown
from grounded_bench.tasks.files import TaskFile
from grounded_bench.utils.folders import StrPath


def task_paths(folder: Path) -> list[Path]:
    """The YAML files at any depth, less the hidden ones and those that start with `_`."""
    return [
        path
        for path in sorted([*folder.rglob("*.yaml"), *folder.rglob("*.yml")])
        if not path.name.startswith("_")
        and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]


def read_task(path: Path) -> TaskFile | None:
    """None for a YAML file that is not meant as a task."""
    task = TaskFile.read(path)
    if path.stem != "task" and not task.keys.keys() & {"kind", "prompts"}:
        return None
    if "name" not in task.keys:
        raise BenchError(f"{path}: the task has no `name`.")
    return task


class Catalog:
    """Every task of the installed plugins and of the folders in `include_path`."""

    def __init__(self, include_path: Iterable[StrPath] = ()) -> None:
        self.tasks: dict[str, TaskFile] = {}
        self.groups: dict[str, list[str]] = {}
        self.problems: list[str] = []
        """Files that could not be read. They do not stop the other tasks."""
        folders = [Path(folder).expanduser() for folder in include_path]
        for folder in folders:
            if not folder.is_dir():
                raise BenchError(f"The task folder {folder} (--include_path) is not a folder.")
        files: dict[Path, Path] = {}
        for folder in map(Path, [*registry.task_folders(), *folders]):
            if not folder.is_dir():
                self.problems.append(f"{folder}, which a plugin offers, is not a folder.")
            for path in task_paths(folder):
                files.setdefault(path.resolve(), path)
        for path in files.values():
            self._add(path)
        if clash := self.groups.keys() & self.tasks.keys():
            raise BenchError(f"{min(clash)!r} names both a task and a group.")

    def _add(self, path: Path) -> None:
        try:
            task = read_task(path)
        except BenchError as error:
            self.problems.append(str(error))
            return
        if task is None:
            return
        if other := self.tasks.get(task.name):
            raise BenchError(f"Two tasks are called {task.name!r}: {other.path} and {path}.")
        self.tasks[task.name] = task
        for group in task.groups:
            self.groups.setdefault(group, []).append(task.name)

    def groups_without_downloads(self) -> list[str]:
        def downloads(task: TaskFile) -> bool:
            data = task.keys.get("data", [])
            return not all(isinstance(source, str) for source in (data if isinstance(data, list) else [data]))

        return [
            name
            for name, members in sorted(self.groups.items())
            if not any(downloads(self.tasks[m]) for m in members)
        ]

    def resolve(self, names: Iterable[str]) -> list[TaskFile]:
        """The tasks that `names` stand for, each once, in order."""
        chosen = {}
        for name in names:
            if name not in self.tasks and name not in self.groups:
                lines = [str(unknown("task", name, [*self.tasks, *self.groups]))]
                raise BenchError("\n".join(lines + [f"Not loaded: {problem}" for problem in self.problems]))
            for member in self.groups.get(name, [name]):
                chosen[member] = self.tasks[member]
        return list(chosen.values())
