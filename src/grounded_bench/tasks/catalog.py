"""Finding task files, and resolving the names of tasks and groups."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from grounded_bench import registry
from grounded_bench.errors import BenchError, first_line, unknown
from grounded_bench.folders import StrPath


class _TextLoader(yaml.BaseLoader):
    """Reads every scalar as text, so that `No` and `007` stay as typed, and refuses repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="put quotes around {{ }}", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} appears twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _read(path: Path, including: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A YAML file's keys, laid over those of the file that its `include` key names."""
    if path.resolve() in including:
        raise BenchError(f"{path} includes itself.")
    try:
        keys = yaml.load(path.read_text(encoding="utf-8-sig"), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BenchError(f"{path}{line}: {error.problem}.") from None
    except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
        raise BenchError(f"Cannot read {path} as UTF-8 YAML: {first_line(error)}") from None
    if not isinstance(keys, dict):
        return {}
    if "include" in keys:
        return _read(path.parent / str(keys.pop("include")), (*including, path.resolve())) | keys
    return keys


@dataclass(frozen=True)
class TaskFile:
    """A task as written, before it is validated."""

    path: Path
    keys: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.keys["name"])

    @property
    def groups(self) -> list[str]:
        groups = self.keys.get("groups", [])
        return [str(group) for group in (groups if isinstance(groups, list) else [groups])]


class Catalog:
    """Every task of the installed plugins and of the folders in `include_path`."""

    def __init__(self, include_path: Iterable[StrPath] = ()) -> None:
        self.tasks: dict[str, TaskFile] = {}
        self.groups: dict[str, list[str]] = {}
        self.problems: list[str] = []
        """Files that could not be read. They do not stop the other tasks."""
        folders = [*registry.task_folders(), *(Path(folder).expanduser() for folder in include_path)]
        files: dict[Path, Path] = {}
        for folder in folders:
            if not folder.is_dir():
                raise BenchError(f"The task folder {folder} (--include_path) is not a folder.")
            for path in sorted([*folder.rglob("*.yaml"), *folder.rglob("*.yml")]):
                hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
                if not hidden and not path.name.startswith("_"):
                    files.setdefault(path.resolve(), path)
        for path in files.values():
            self._add(path)
        if clash := self.groups.keys() & self.tasks.keys():
            raise BenchError(f"{min(clash)!r} names both a task and a group.")

    def _add(self, path: Path) -> None:
        try:
            task = TaskFile(path, _read(path))
        except BenchError as error:
            self.problems.append(str(error))
            return
        if path.stem != "task" and not task.keys.keys() & {"kind", "prompts"}:
            return
        if "name" not in task.keys:
            self.problems.append(f"{path}: the task has no `name`.")
            return
        if other := self.tasks.get(task.name):
            raise BenchError(f"Two tasks are called {task.name!r}: {other.path} and {path}.")
        self.tasks[task.name] = task
        for group in task.groups:
            self.groups.setdefault(group, []).append(task.name)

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
