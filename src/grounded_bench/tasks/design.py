"""The sparse design: which prompts of its bank each item meets."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kind import Variant
from grounded_bench.tasks.task import Task

Design = Mapping[str, Sequence[Variant]]
"""The variants that each item meets, by its id."""


def design_of(task: Task, items: Sequence[Item], named: Sequence[Variant] | None = None) -> Design:
    """`items` are all the task's. Published prompts meet every item, and so do those that are `named`."""
    per_item, variants = task.spec.prompts_per_item, list(task.variants.values())
    if named is not None or not isinstance(per_item, int) or per_item >= len(task.headline_variants):
        return dict.fromkeys((item.id for item in items), variants if named is None else named)
    clusters: dict[str, list[Item]] = {}
    for item in items:
        clusters.setdefault(item.cluster, []).append(item)
    bank, design = sorted(task.headline_variants), dict[str, Sequence[Variant]]()
    members = list(clusters.values())
    keys = [_content_key(task, group[0]) for group in members]
    classes = [Counter(item.label for item in group) for group in members]
    for group, places in zip(members, deal_prompts(keys, classes, len(bank), per_item), strict=True):
        left_out = {*bank} - {bank[place] for place in places}
        met = [variant for variant in variants if variant.name not in left_out]
        design |= dict.fromkeys((item.id for item in group), met)
    return design


def deal_prompts(
    keys: Sequence[str], classes: Sequence[Mapping[tuple[str, ...], int]], prompts: int, per_item: int
) -> list[list[int]]:
    """For each cluster, the places of its prompts. `classes` counts its items by class.

    Clusters take turns, and each takes the prompts that have so far met its classes least. A hash of its key
    decides among equals, so that prompts meet in ever new company, and the same on every platform.
    """
    digests = [hashlib.shake_128(key.encode()) for key in keys]
    turns = sorted(range(len(keys)), key=lambda n: (-sum(classes[n].values()), digests[n].digest(8)))
    by_class = {label: np.zeros(prompts, dtype=np.int64) for counts in classes for label in counts}
    in_all, dealt = np.zeros(prompts, dtype=np.int64), [list[int]()] * len(keys)
    for n in turns:
        luck = np.frombuffer(digests[n].digest(4 * prompts), dtype=">u4")
        load = np.sum([count * by_class[label] for label, count in classes[n].items()], axis=0)
        places = np.lexsort((luck, in_all, load))[:per_item]
        for label, count in classes[n].items():
            by_class[label][places] += count
            in_all[places] += count
        dealt[n] = places.tolist()
    return dealt


def _content_key(task: Task, item: Item) -> str:
    """Its cluster's name, unless that is only the number of its row."""
    if task.spec.cluster or item.cluster != item.id or item.values.get(task.spec.id or "id", "") != "":
        return item.cluster
    return repr(sorted((name, str(value)) for name, value in item.values.items()))
