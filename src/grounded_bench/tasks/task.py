"""A task with its data loaded, and the trials that make up a run of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from grounded_bench.errors import BenchError
from grounded_bench.hashing import hash_file
from grounded_bench.tasks.catalog import TaskFile
from grounded_bench.tasks.items import Item, blamed_on, read_items
from grounded_bench.tasks.kinds import KINDS, Kind, Question, Values, View
from grounded_bench.tasks.spec import DEFAULT_CONDITION, TaskSpec, for_question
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

    def values_of(self, item: Item) -> dict[str, Values]:
        """The item's values under each condition that the task defines."""
        found = {DEFAULT_CONDITION: item.values}
        for condition, changes in self.spec.conditions.items():
            with blamed_on(f"{item.origin}, condition {condition!r}"):
                found[condition] = {
                    **item.values,
                    **{k: render(new, item.values) for k, new in changes.items()},
                }
        return found

    def picture_names(self, values: Values) -> list[str]:
        return [render(image, values).strip() for image in self.spec.image]

    def pictures_of(self, item: Item) -> dict[str, str | None]:
        """The name of each picture that the item needs, and its address if it has one."""
        download = self.spec.image_download
        with blamed_on(item.origin):
            found = {
                name: render(download.url, values) if download else None
                for values in self.values_of(item).values()
                for name in self.picture_names(values)
            }
            if "" in found:
                raise BenchError("the picture's name is empty.")
        return found

    def trials(
        self, item: Item, views: Mapping[str, View], prompts: Sequence[str], kind: Kind
    ) -> Iterator[Trial]:
        for (condition, view), prompt, question in product(views.items(), prompts, self.spec.questions):
            template = for_question(self.spec.prompts[prompt], question)
            with blamed_on(f"{item.origin}, prompt {prompt!r}"):
                asked = kind.ask(self.spec, template, question, view)
            yield from (Trial(item, prompt, condition, question, each) for each in asked)
