"""A task file as written: its keys, and the line on which each stands."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from grounded_bench.errors import BenchError, first_line
from grounded_bench.requests import MARKERS
from grounded_bench.tasks.typos import typos
from grounded_bench.utils import limits
from grounded_bench.utils.text import nfc, on_disk


class Block(str):
    """The text of a `|` or `>` block, less the line break that YAML ends it with."""


class _TextConstructor(yaml.constructor.BaseConstructor):
    """Reads every scalar as text, so that `No` and `007` stay as typed, and refuses repeated keys."""

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        try:  # JSON's way to write an emoji, as two escapes, is left in halves by PyYAML.
            text = nfc(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeDecodeError:
            raise _fault(node, "an escape gives half of a character (a lone surrogate)") from None
        if MARKERS.search(text):
            raise _fault(node, "a Unicode noncharacter (U+FDD0 to U+FDEF) is not allowed")
        return Block(text[:-1]) if node.style in ("|", ">") and text.endswith("\n") else text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault(key, "put quotes around {{ }}")
            if (name := self.construct_scalar(key)) in seen:
                raise _fault(key, f"{name!r} appears twice")
            seen.add(name)
        return super().construct_mapping(node, deep)


def _fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


class _LibyamlComposer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """Builds nodes from libyaml's events. libyaml's own composer crashes the process on deep nesting."""

    def __init__(self, source: str) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        self._parser = yaml.CBaseLoader(source)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)


@lru_cache(maxsize=64)
def _compose(source: str) -> yaml.Node | None:
    """Remembered by the text, so a file that several tasks include is parsed once, and is never stale."""
    node: yaml.Node | None = yaml.compose(source, yaml.BaseLoader)
    return node


@lru_cache(maxsize=64)
def _compose_quickly(source: str) -> yaml.Node | None:
    """For the catalog, which reads every task. PyYAML's parser has the last word, and words the errors."""
    if yaml.__with_libyaml__:
        with suppress(yaml.YAMLError):
            return _LibyamlComposer(source).get_single_node()
    return _compose(source)


def _load(root: yaml.Node | None, source: str, text_keys: Collection[str] | None) -> Any:
    if not isinstance(root, yaml.MappingNode):
        return {}
    keys = _TextConstructor().construct_document(root)
    for key, value in root.value:
        if text_keys is None or key.value in text_keys:
            for node, problem in typos(value, source, key.start_mark.column):
                raise _fault(node, problem)
    return keys


def read_yaml(path: Path, text_keys: Collection[str] | None = ()) -> dict[str, Any]:
    """`text_keys` are those that hold text for a model, which is checked for typos. None stands for all."""
    return _read(path, _compose, text_keys)


def _read(
    path: Path, compose: Callable[[str], yaml.Node | None], text_keys: Collection[str] | None = ()
) -> dict[str, Any]:
    too_large = BenchError(f"{path} is over the limit of {limits.TASK_FILE_BYTES // 10**6} MB.")
    try:
        if path.stat().st_size > limits.TASK_FILE_BYTES:
            raise too_large
        source = path.read_text(encoding="utf-8-sig")
        keys = _load(compose(source), source, text_keys)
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
    node, line = _compose_quickly(path.read_text(encoding="utf-8-sig")), None
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            children = {nfc(name.value): (name, value) for name, value in node.value}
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
        chain, keys = [path], _read(path, _compose_quickly)
        while "include" in keys:
            chain.append(on_disk(chain[-1].parent, str(keys.pop("include"))))
            if len({file.resolve() for file in chain}) < len(chain):
                raise BenchError(f"{path} includes itself.")
            included = _read(chain[-1], _compose_quickly)
            keys = {key: value for key, value in included.items() if key not in ("title", "intro")} | keys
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

    def check_for_typos(self, text_keys: Collection[str]) -> None:
        for path in (self.path, *self.included):
            read_yaml(path, text_keys)

    def at(self, *keys: str) -> str:
        """The file and line of a key, for a message."""
        for path in (self.path, *self.included):
            if line := line_of(path, keys):
                return f"{path}, line {line}"
        return str(self.path)
