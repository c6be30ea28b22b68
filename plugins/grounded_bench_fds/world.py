"""The world model: a Gaussian over the pixies of a situation's subject, event and object."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
RIDGE = 1e-3
"""Added to each variance, which is about 1. An event's box is often its subject's, and so is its pixie."""


class Gaussian(NamedTuple):
    mean: Array
    covariance: Array

    def of_roles(self, roles: Sequence[int]) -> "Gaussian":
        """The marginal of a world model, whose numbers are three pixies in a row."""
        places = np.arange(len(self.mean)).reshape(3, -1)[list(roles)].ravel()
        return Gaussian(self.mean[places], self.covariance[np.ix_(places, places)])


def fit_gaussian(batches: Iterable[NDArray[np.floating]]) -> Gaussian:
    """The mean and covariance of rows that need not fit in memory together."""
    count, total, products = 0, np.zeros(1), np.zeros((1, 1))
    for batch in batches:
        rows = batch.astype(np.float64)
        count, total, products = count + len(rows), total + rows.sum(axis=0), products + rows.T @ rows
    mean = total / count
    return Gaussian(mean, products / count - np.outer(mean, mean))


def fit_world(situations: Iterable[NDArray[np.floating]]) -> Gaussian:
    """The likeliest Gaussian in which subject and object are independent given the event.

    Each batch is situations by roles by dimensions.
    """
    mean, covariance = fit_gaussian(batch.reshape(len(batch), -1) for batch in situations)
    size = len(mean) // 3
    x, y, z = (slice(role * size, (role + 1) * size) for role in range(3))
    covariance += RIDGE * np.eye(len(mean))
    covariance[x, z] = covariance[x, y] @ np.linalg.solve(covariance[y, y], covariance[y, z])
    covariance[z, x] = covariance[x, z].T
    return Gaussian(mean, covariance)
