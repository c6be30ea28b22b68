"""A task with its data loaded, and the trials that make up a run of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grounded_bench.errors import BenchError
from grounded_bench.hashing import hash_file
from grounded_bench.tasks.catalog import TaskFile
from grounded_bench.tasks.items import Item, blamed_on, read_items
from grounded_bench.tasks.kinds import KINDS, Question
from grounded_bench.tasks.spec import TaskSpec, for_question
from grounded_bench.tasks.templates import render


@dataclass(frozen=True, slots=True)
class Trial:
    """One question about one item, under one prompt and condition. It becomes one sample record."""

    item: Item
    prompt: str
    condition: str
    question: str | None
    asked: Question


class Task:
    def __init__(self, file: TaskFile) -> None:
        self.path = file.path
        self.spec = TaskSpec.parse_from(file.keys, str(file.path))
        self.name = self.spec.name
        self.kind = KINDS[self.spec.kind]

    def load(self, data_dir: Path) -> tuple[list[Item], dict[str, str]]:
        """Every item, and the SHA-256 of each data file."""
        files = {}
        for source in self.spec.data:
            if isinstance(source, str):
                files[source] = self.path.parent / source
            else:
                files[source.path] = source.fetch(data_dir)
        for path in files.values():
            if not path.is_file():
                raise BenchError(f"{self.path}: the data file {path} does not exist.")
        items = read_items(self.spec, list(files.values()))
        return items, {name: hash_file(path) for name, path in files.items()}

    def trials(self, items: Sequence[Item], prompts: Sequence[str]) -> list[Trial]:
        return [trial for item in items for trial in self._trials_of(item, prompts)]

    def _trials_of(self, item: Item, prompts: Sequence[str]) -> Iterator[Trial]:
        for condition in self.spec.condition_names:
            changes = self.spec.conditions.get(condition, {})
            with blamed_on(f"{item.origin}, condition {condition!r}"):
                values = {**item.values, **{key: render(new, item.values) for key, new in changes.items()}}
            for prompt in prompts:
                for question in self.spec.questions:
                    template = for_question(self.spec.prompts[prompt], question)
                    with blamed_on(f"{item.origin}, prompt {prompt!r}"):
                        asked = self.kind.ask(self.spec, template, question, values)
                    yield Trial(item, prompt, condition, question, asked)
