"""The conditions under which each item is presented: the task's own, and the controls for pictures."""

from collections.abc import Mapping, Sequence
from itertools import compress

from grounded_bench.data.pictures.picture import Picture
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.items import Item, changed_values
from grounded_bench.tasks.kind import Values, View
from grounded_bench.tasks.spec import BLIND, DEFAULT_CONDITION, SHUFFLED
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.templates import render
from grounded_bench.utils.hashing import hash_json


def values_by_condition(task: Task, item: Item) -> dict[str, Values]:
    """The item's values under each condition that the task defines."""
    found = {DEFAULT_CONDITION: item.values}
    for condition, changes in task.spec.conditions.items():
        with blamed_on(f"{item.origin}, condition {condition!r}"):
            found[condition] = changed_values(task.spec, item, changes)
    return found


def picture_names(task: Task, values: Values) -> list[str]:
    return [render(image, values).strip() for image in task.spec.image]


def views_of(
    task: Task, items: Sequence[Item], pictures: Mapping[str, Picture], controls: Sequence[str], seed: int
) -> dict[str, dict[str, View]]:
    """Each item's views, by its id and the condition."""
    views = {
        item.id: {
            condition: View(values, tuple(pictures[name] for name in picture_names(task, values)))
            for condition, values in values_by_condition(task, item).items()
        }
        for item in items
    }
    if BLIND in controls:
        for item in items:
            views[item.id][BLIND] = View(item.values)
    if SHUFFLED in controls:
        own = {item.id: views[item.id][DEFAULT_CONDITION].pictures for item in items}
        for item, donor in _donors(items, own, seed):
            views[item.id][SHUFFLED] = View(item.values, own[donor.id])
    return views


def _donors(
    items: Sequence[Item], own: Mapping[str, tuple[Picture, ...]], seed: int
) -> list[tuple[Item, Item]]:
    """Pair each item with the next, in a seeded ring, that shares neither its cluster nor a picture.

    A reference picture, which all items show in the same place beside others, does not count as shared.
    """
    varies = [len({*place}) > 1 for place in zip(*own.values(), strict=True)]
    if any(varies):
        own = {name: tuple(compress(pictures, varies)) for name, pictures in own.items()}
    ring = sorted(items, key=lambda item: hash_json([seed, SHUFFLED, item.id]))
    pairs = []
    for place, item in enumerate(ring):
        later = (ring[(place + step) % len(ring)] for step in range(1, len(ring)))
        apart = (
            other
            for other in later
            if other.cluster != item.cluster and not {*own[other.id]} & {*own[item.id]}
        )
        if (donor := next(apart, None)) is None:
            raise BenchError(
                f"The shuffled control finds no other picture for item {item.id!r}. Use more items."
            )
        pairs.append((item, donor))
    return pairs
