"""Naming the boxes of held-out pictures, against a baseline that knows only each role's word frequencies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import log_expit, log_softmax

from grounded_bench import ROLES
from grounded_bench.stats import Outcomes
from grounded_bench_fds.storage import Parameters
from grounded_bench_fds.training.examples import ROWS_AT_ONCE, Examples
from grounded_bench_fds.world import Array

PARTS = {"all": ROLES, "nouns": ("subject", "object"), "relations": ("verb",)}
MEASURES = ("accuracy", "log_probability")
FEWEST_CLUSTERS = 2
CROSS_VALIDATION = 2
"""Folds train on each other's pictures, which can double the variance that their outcomes show."""


def held_out_figures(*folds: tuple[Parameters, Examples]) -> dict[str, Any]:
    """Each fold is a model and its held-out examples, in which a word that the model lacks is -1.

    Each word of a box counts once in each role.
    """
    scored: dict[str, list[Array]] = {name: [] for name in ROLES}
    groups: dict[str, list[Any]] = {name: [] for name in ROLES}
    unseen = 0
    for (fold, (model, examples)), (role, name) in product(enumerate(folds), enumerate(ROLES)):
        cases = np.stack([examples.rows[:, role], examples.words[:, role], examples.groups], axis=1)
        cases = np.unique(cases, axis=0)
        known = (cases[:, 1] >= 0) & (model.counts[cases[:, 1], role] > 0)
        rows, words, own = cases[known].T
        unseen += int((~known).sum())
        groups[name].append(own * len(folds) + fold)
        scored[name] += [
            _scored(model, role, examples.pixies[rows[at : at + ROWS_AT_ONCE]], words[at : at + ROWS_AT_ONCE])
            for at in range(0, len(rows) + 1, ROWS_AT_ONCE)
        ]
    figures, effect = {}, CROSS_VALIDATION if len(folds) > 1 else 1
    for part, names in PARTS.items():
        values = np.concatenate([each for name in names for each in scored[name]], axis=-1)
        of_boxes = np.concatenate([each for name in names for each in groups[name]])
        distinct, clusters = np.unique(of_boxes, return_inverse=True)
        if len(distinct) >= FEWEST_CLUSTERS:
            figures[part] = {"boxes": len(clusters), "clusters": len(distinct)} | {
                measure: _compared(pair, clusters, measure, effect)
                for measure, pair in zip(MEASURES, values, strict=True)
            }
    return {"unseen_words": unseen, "figures": figures}


def _scored(model: Parameters, role: int, pixies: Any, words: Any) -> Array:
    """MEASURES by model and baseline by boxes. Both choose among the words that were seen in the role."""
    offered = np.flatnonzero(model.counts[:, role])
    counts, own = model.counts[offered, role], np.searchsorted(offered, words)
    logs = log_softmax(log_expit(pixies @ model.vectors[offered].T), axis=1)
    accuracies = [logs.argmax(axis=1) == own, counts.argmax() == own]
    return np.array([accuracies, [logs[np.arange(len(own)), own], np.log(counts[own] / counts.sum())]])


def _compared(pair: Array, clusters: Any, measure: str, design_effect: float) -> dict[str, Any]:
    items, classes = list(map(str, range(len(clusters)))), np.zeros_like(clusters)
    model, baseline = (
        Outcomes(
            items, ["boxes"], values[:, None], clusters, classes, "share" if measure == "accuracy" else "real"
        )
        for values in pair
    )
    gain = replace(model.minus(baseline), design_effect=design_effect).estimate()
    return {"fds": pair[0].mean(), "frequency": pair[1].mean(), "difference": gain.mean, "ci95": gain.ci95}


def described(found: Mapping[str, Any]) -> Iterator[str]:
    if not (figures := found["figures"]):
        yield "Too few pictures were held out to test the model."
        return
    yield f"Naming held-out boxes, with 95% intervals over {figures['all']['clusters']:,} pictures or scenes:"
    yield f"  {'':27}{'boxes':>8}{'fds':>8}{'frequency':>11}{'difference':>12}"
    for measure in MEASURES:
        for part, own in figures.items():
            model, baseline, gain, (low, high) = own[measure].values()
            label = f"{measure.replace('_', '-')}, {part}"
            cells = f"{own['boxes']:8,}{model:8.3f}{baseline:11.3f}{gain:+12.3f}"
            yield f"  {label:27}{cells} [{low:+.3f}, {high:+.3f}]"
    if unseen := found["unseen_words"]:
        yield f"Not counted: {unseen:,} boxes whose word was never seen in that role."
