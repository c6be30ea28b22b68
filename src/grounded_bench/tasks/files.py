"""A task file as written: its keys, and the line on which each stands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from grounded_bench import limits
from grounded_bench.errors import BenchError, first_line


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


def read_yaml(path: Path) -> dict[str, Any]:
    too_large = BenchError(f"{path} is over the limit of {limits.TASK_FILE_BYTES // 10**6} MB.")
    try:
        if path.stat().st_size > limits.TASK_FILE_BYTES:
            raise too_large
        keys = yaml.load(path.read_text(encoding="utf-8-sig"), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BenchError(f"{path}{line}: {error.problem}.") from None
    except (OSError, UnicodeDecodeError, RecursionError, yaml.YAMLError) as error:
        raise BenchError(f"Cannot read {path} as UTF-8 YAML: {first_line(error)}") from None
    waiting, size = [keys], 0
    while waiting:  # Aliases can make a small file stand for a vast one.
        value = waiting.pop()
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if (size := size + 1 + len(value or "")) > limits.TASK_FILE_BYTES:
            raise too_large
    return keys if isinstance(keys, dict) else {}


def line_of(path: Path, keys: tuple[str, ...]) -> int | None:
    """The line of the deepest of these nested keys that the file has."""
    node, line = yaml.compose(path.read_text(encoding="utf-8-sig"), yaml.BaseLoader), None
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            children = {name.value: (name, value) for name, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(index): (value, value) for index, value in enumerate(node.value)}
        else:
            break
        if key not in children:
            break
        marked, node = children[key]
        line = marked.start_mark.line + 1
    return line


@dataclass(frozen=True)
class TaskFile:
    """A task before it is validated."""

    path: Path
    keys: dict[str, Any]
    included: tuple[Path, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "TaskFile":
        """A file's keys, laid over those of the file that its `include` key names."""
        chain, keys = [path], read_yaml(path)
        while "include" in keys:
            chain.append(chain[-1].parent / str(keys.pop("include")))
            if len({each.resolve() for each in chain}) < len(chain):
                raise BenchError(f"{path} includes itself.")
            keys = read_yaml(chain[-1]) | keys
        return cls(path, keys, tuple(chain[1:]))

    @property
    def name(self) -> str:
        return str(self.keys["name"])

    @property
    def groups(self) -> list[str]:
        groups = self.keys.get("groups", [])
        return [str(group) for group in (groups if isinstance(groups, list) else [groups])]

    @property
    def card(self) -> Path | None:
        return card if (card := self.path.with_name("README.md")).is_file() else None

    def at(self, *keys: str) -> str:
        """The file and line of a key, for a message."""
        for path in (self.path, *self.included):
            if line := line_of(path, keys):
                return f"{path}, line {line}"
        return str(self.path)
