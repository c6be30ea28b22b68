"""A task with its data loaded, and the trials that make up a run of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from grounded_bench.data.downloads import Download
from grounded_bench.data.text import on_disk
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.hashing import hash_file
from grounded_bench.requests import Choice, readable
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.items import Item, changed_values, read_items
from grounded_bench.tasks.kinds import Kind, Question, Values, View
from grounded_bench.tasks.prompts import multiplied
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
    def __init__(self, file: TaskFile, changes: Mapping[str, Any] | None = None) -> None:
        """`changes` are keys that the user has laid over the file's."""
        self.file = file
        self.spec = multiplied(TaskSpec.parse_from({**file.keys, **(changes or {})}, file.at), file)
        self.name, self.kind = self.spec.name, self.spec.behaviour
        self._allowance = Allowance()

    def load(self, data_dir: Path) -> tuple[list[Item], dict[str, str]]:
        """Every item, and the SHA-256 of each data file."""
        files = {}
        for source in self.spec.data:
            if isinstance(source, str):
                files[source] = on_disk(self.file.path.parent, source)
            else:
                files[source.name] = source.fetch(data_dir)
        for path in files.values():
            if not path.is_file():
                raise BenchError(f"{self.file.at('data')}: the data file {path} does not exist.")
        self._allowance = Allowance()
        with self._allowance:
            items = read_items(self.spec, list(files.values()), self.file)
        files |= {
            name: path for name, value in self.spec.parameters.items() if (path := Path(value)).is_file()
        }
        return items, {name: hash_file(path) for name, path in files.items()}

    def known_hashes(self) -> dict[str, str]:
        """The SHA-256 of each data file that is pinned by it or lies beside the task. Nothing is fetched."""
        folder = self.file.path.parent
        here = {each: on_disk(folder, each) for each in self.spec.data if isinstance(each, str)}
        pinned = {each.name: each.sha256 for each in self.spec.data if isinstance(each, Download)}
        return pinned | {name: hash_file(path) for name, path in here.items() if path.is_file()}

    def values_of(self, item: Item) -> dict[str, Values]:
        """The item's values under each condition that the task defines."""
        found = {DEFAULT_CONDITION: item.values}
        for condition, changes in self.spec.conditions.items():
            with blamed_on(f"{item.origin}, condition {condition!r}"), self._allowance:
                found[condition] = changed_values(self.spec, item, changes)
        return found

    def picture_names(self, values: Values) -> list[str]:
        return [render(image, values).strip() for image in self.spec.image]

    def pictures_of(self, item: Item) -> dict[str, str | None]:
        """The name of each picture that the item needs, and its address if it has one."""
        download = self.spec.image_download
        with blamed_on(item.origin), self._allowance:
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
            for asked in self.ask(item, view, prompt, question, kind):
                yield Trial(item, prompt, condition, question, asked)

    def ask(self, item: Item, view: View, prompt: str, question: str | None, kind: Kind) -> list[Question]:
        with blamed_on(f"{item.origin}, prompt {prompt!r}"), self._allowance:
            asked = kind.ask(self.spec, for_question(self.spec.prompts[prompt], question), question, view)
        if (words := self.spec.answer_words.get(prompt)) and isinstance(
            first := asked[0].requests[0], Choice
        ):
            return [replace(asked[0], requests=(replace(first, answers=tuple(words)),))]
        return asked

    def first_texts(self, item: Item) -> list[str]:
        """What the first prompt makes of an item, to show to a person."""
        trials = self.trials(item, {"": View(item.values)}, list(self.spec.prompts)[:1], self.kind)
        return list(dict.fromkeys(readable(each) for trial in trials for each in trial.asked.requests))
