"""Items that are pairs of objects, where two items that share an object are no independent draws."""

import numpy as np
from numpy.typing import NDArray

from grounded_bench.stats.intervals import Array

_WHOLE = 1 - 1e-9


class ObjectJackknife:
    """Leaves out one object at a time, with every item that names it (Snijders & Borgatti 1999).

    An object that all the items of a stratum name is part of what that stratum means, and is not left out.
    """

    def __init__(self, dyads: NDArray[np.intp], weights: Array, strata: NDArray[np.intp]) -> None:
        """`dyads` has a row for each item, with the codes of its two objects."""
        rows = np.concatenate([np.arange(len(dyads)), np.flatnonzero(dyads[:, 0] != dyads[:, 1])])
        objects = np.concatenate([dyads[:, 0], dyads[rows[len(dyads) :], 1]])
        _, places = np.unique(objects * (strata.max() + 1) + strata[rows], return_inverse=True)
        shares = np.bincount(places, weights[rows])[places] / np.bincount(strata, weights)[strata[rows]]
        drawn = shares < _WHOLE
        self._rows, self._objects = rows[drawn], np.unique(objects[drawn], return_inverse=True)[1]
        self._factors = weights[self._rows] / (1 - shares[drawn])
        self._weights = np.bincount(self._objects, weights[self._rows])
        self.count = len(self._weights)

    def shifts(self, deviations: Array) -> Array:
        """For each table, a vector whose squared length is the jackknife's variance of the mean.

        `deviations` are those of the items from the mean of their stratum.
        """
        terms = deviations[:, self._rows] * self._factors
        totals = np.stack([np.bincount(self._objects, table) for table in terms])
        scaled: Array = totals * ((self.count - 1) / self.count) ** 0.5
        return scaled

    @property
    def effective_objects(self) -> float:
        """So many objects, each in an equal share of the pairs, would be worth as much."""
        return float(self._weights.sum() ** 2 / (self._weights**2).sum())

    @property
    def freedom(self) -> float:
        """Satterthwaite's, were all objects to vary alike.

        A few objects that are in most pairs leave little.
        """
        return max(float((self._weights**2).sum() ** 2 / (self._weights**4).sum()) - 1, 1)
