"""Linear probes under grouped cross-validation. Nothing here knows a task or a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Labels = NDArray[np.str_]
MOST_ITERATIONS = 1000
TIE = 1e-6
"""Labels whose probabilities differ by less than this share the credit."""


def folds_of(groups: Labels, count: int, seed: int) -> NDArray[np.intp]:
    """Each item's fold. A group lies in one, and the order of the items does not matter."""
    folds = np.zeros(len(groups), dtype=np.intp)
    splitter = GroupKFold(min(count, len({*groups})), shuffle=True, random_state=seed)
    for fold, (_, held_out) in enumerate(splitter.split(groups, groups=groups)):
        folds[held_out] = fold
    return folds


def can_be_probed(labels: Labels, groups: Labels, names: Labels) -> bool:
    """Whether each of the labels in `names` can be both learnt and tested."""
    return all(len({*groups[labels == name]}) > 1 for name in names)


def held_out_guesses(
    states: NDArray[np.float32], labels: Labels, folds: NDArray[np.intp], c: Sequence[float]
) -> NDArray[np.float64]:
    """Items x sorted labels: 1 for the guess of a probe that never saw the item's fold, or a share of a
    tie."""
    names = np.unique(labels)
    chances = np.zeros((len(labels), len(names)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for fold in np.unique(folds):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            if len({*labels[train]}) > 1:
                probe = _fitted(states[train].astype(np.float64), labels[train], folds[train], c)
                found = probe.predict_proba(states[test].astype(np.float64))
                chances[np.ix_(test, names.searchsorted(probe.classes_))] = found
    best = chances >= chances.max(axis=1, keepdims=True) - TIE
    guesses: NDArray[np.float64] = best / best.sum(axis=1, keepdims=True)
    return guesses


def _fitted(states: NDArray[np.float64], labels: Labels, folds: NDArray[np.intp], c: Sequence[float]) -> Any:
    """Among several values of C, the training folds choose, each being held out in turn."""
    regression = LogisticRegression(C=c[0], class_weight="balanced", max_iter=MOST_ITERATIONS)
    probe = make_pipeline(StandardScaler(), regression)
    splits = [(folds != fold, folds == fold) for fold in np.unique(folds)] if len(c) > 1 else []
    if usable := [split for split in splits if all({*labels[part]} == {*labels} for part in split)]:
        indices = [tuple(map(np.flatnonzero, split)) for split in usable]
        probe = GridSearchCV(
            probe, {"logisticregression__C": list(c)}, scoring="balanced_accuracy", cv=indices
        )
    return probe.fit(states, labels)
