"""What a user lays over a task from the command line. A changed task gives a result marked as custom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from grounded_bench.errors import BenchError, blamed_on, unknown
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.files import read_yaml
from grounded_bench.tasks.task import Task


@dataclass(frozen=True)
class Overrides:
    extra_prompts: Path | None = None
    num_fewshot: int | None = None
    task_args: Mapping[str, str] = field(default_factory=dict)
    prompts_per_item: int | Literal["all"] | None = None

    def apply(self, catalog: Catalog, names: Sequence[str]) -> list[tuple[Task, list[str]]]:
        """Each task, and how it differs from the one in its file."""
        plain = {file.name: Task(file) for file in catalog.resolve(names)}
        extra = read_yaml(self.extra_prompts, text_keys=None) if self.extra_prompts else {}
        if self.extra_prompts and not (
            extra and all(isinstance(prompts, dict) for prompts in extra.values())
        ):
            raise BenchError(f"{self.extra_prompts} must map each task's name to its new prompts, by name.")
        if absent := extra.keys() - catalog.tasks.keys():
            raise BenchError(f"{self.extra_prompts}: {unknown('task', min(absent), catalog.tasks)}")
        if extra and not extra.keys() & plain.keys():
            raise BenchError(f"{self.extra_prompts} has prompts for none of the tasks in --tasks.")
        known = {name for task in plain.values() for name in task.spec.parameters}
        if absent := self.task_args.keys() - known:
            raise BenchError(f"--task_args: {unknown('key', min(absent), known)}")
        return [self._changed(task, extra.get(name, {})) for name, task in plain.items()]

    def _changes_the_design(self, task: Task) -> bool:
        def count(per_item: int | str | None) -> int:
            return min(per_item, bank) if isinstance(per_item, int) else bank

        bank, wanted = len(task.headline_variants), self.prompts_per_item
        return bool(wanted and task.spec.prompts) and count(wanted) != count(task.spec.prompts_per_item)

    def _changed(self, task: Task, prompts: Mapping[str, Any]) -> tuple[Task, list[str]]:
        keys: dict[str, Any] = {}
        custom, spec = [], task.spec
        if prompts and not spec.prompts:
            raise BenchError(f"{self.extra_prompts}: {task.name} has seeds, and no prompts.")
        if prompts:
            if taken := prompts.keys() & task.file.keys["prompts"].keys():
                raise BenchError(f"{self.extra_prompts}: {task.name} has a prompt called {min(taken)!r}.")
            keys["prompts"] = task.file.keys["prompts"] | prompts
            custom.append(f"added prompts: {', '.join(prompts)}")
        if self.num_fewshot not in (None, spec.num_fewshot):
            keys["num_fewshot"] = self.num_fewshot
            custom.append(f"num_fewshot={self.num_fewshot}")
        if self._changes_the_design(task):
            keys["prompts_per_item"] = self.prompts_per_item
            custom.append(f"prompts_per_item={self.prompts_per_item}")
        given = {
            name: value for name, value in self.task_args.items() if spec.parameters.get(name, value) != value
        }
        if given:
            keys["parameters"] = spec.parameters | given
            custom += [f"{name}={Path(value).name}" for name, value in given.items()]
        with blamed_on(f"With {'; '.join(custom)}"):
            return Task(task.file, keys) if keys else task, custom
