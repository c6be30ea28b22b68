"""Which of a task's items a run covers, and how each is presented."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grounded_bench.data.pictures.picture import Picture
from grounded_bench.errors import each_checked
from grounded_bench.tasks.allowance import Allowance
from grounded_bench.tasks.conditions import views_of
from grounded_bench.tasks.items import Item, sample_clusters, sample_items, sample_together
from grounded_bench.tasks.kind import View
from grounded_bench.tasks.pictures import TaskPictures
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.trials import first_texts


@dataclass(frozen=True)
class Sampling:
    """The user's choice of items and controls, which is the same for every task."""

    limit: int | None = None
    seed: int = 0
    controls: Sequence[str] = (BLIND,)
    image_dirs: Sequence[Path] = ()
    allow_missing_images: bool = False


@dataclass(frozen=True)
class Selection:
    items: Sequence[Item]
    views: Mapping[str, Mapping[str, View]]
    """By item id, then by condition."""
    main_condition: str
    """The one that stands for the task: `blind`, where it has pictures and the model cannot see."""
    partial: Sequence[str]
    """Why these are not all the items."""
    pictures: Mapping[str, Picture] = field(default_factory=dict)


@Allowance()
def select_items(
    task: Task, items: Sequence[Item], sampling: Sampling, sees: bool, data_dir: Path, verbose: bool
) -> Selection:
    partial, at_hand = [], items
    store = TaskPictures(task, data_dir, sampling.image_dirs) if task.spec.image and sees else None
    if store and sampling.allow_missing_images and len(at_hand := store.complete(items)) < len(items):
        partial.append(f"{len(items) - len(at_hand)} items lack their pictures")
    chosen = _sample(task, at_hand, sampling)
    pictures = store.collect(chosen, verbose) if store else {}
    if len(chosen) < len(items):
        each_checked(lambda item: first_texts(task, item), items)  # A fault must not hide outside the sample.
        partial.append(f"{len(chosen)} of {len(items)} items")
    if task.spec.image and not sees:
        return Selection(chosen, {item.id: {BLIND: View(item.values)} for item in chosen}, BLIND, partial)
    views = views_of(task, chosen, pictures, sampling.controls if store else (), sampling.seed)
    return Selection(chosen, views, DEFAULT_CONDITION, partial, pictures)


def _sample(task: Task, items: Sequence[Item], sampling: Sampling) -> list[Item]:
    if task.kind.samples_clusters(task.spec):
        return sample_clusters(items, sampling.limit, sampling.seed)
    if column := task.spec.keep_together:
        return sample_together(items, sampling.limit, sampling.seed, column)
    return sample_items(items, sampling.limit, sampling.seed)
