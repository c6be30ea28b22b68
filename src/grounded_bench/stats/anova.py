"""The two-way analysis of variance of tables of items by prompts, whose cells may be empty."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from grounded_bench.stats.dyads import ObjectJackknife
from grounded_bench.stats.intervals import Array, Means, Sizes

Codes = NDArray[np.intp]


def codes(labels: Iterable[Hashable]) -> Codes:
    """Labels as 0, 1, 2, ... in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.intp)


def class_weights(classes: Codes) -> Array:
    """Item weights that sum to 1 and give each class an equal share."""
    sizes = np.bincount(classes)
    weights: Array = 1 / (len(sizes) * sizes[classes])
    return weights


class TwoWayAnova:
    """A stack of tables with the same empty (NaN) cells. Items and prompts are random effects.

    A table's mean is the weighted mean of its rows' means. Prompt effects are fitted by least squares from
    the differences within rows, and each cluster enters as the total of its items' weighted deviations.
    Every mean square is the squared length of a vector that is linear in the table, so that of a difference
    between two tables is a squared distance.
    """

    def __init__(
        self,
        tables: Array,
        clusters: Codes,
        classes: Codes,
        blocks: Codes | None = None,
        dyads: Codes | None = None,
        design_effect: float = 1,
    ) -> None:
        """Prompt effects are fitted within each class, and within each of the `blocks` if they are given.

        With `dyads`, it is the objects that were drawn, and the items are pairs of them. The variance that
        is owed to items is multiplied by the `design_effect`.
        """
        self._design_effect = design_effect
        self._filled = filled = ~np.isnan(tables[0])
        self._weights = weights = class_weights(classes)
        # A figure that lies within one cluster is a figure for that cluster, and its items are the draws.
        self._clusters = clusters if clusters.any() else np.arange(len(clusters))
        n, sizes = int(self._clusters.max()) + 1, np.bincount(classes)
        # The classes' shares are fixed, so differences between them are not sampling error.
        self._strata = classes if sizes.min() > 1 and n > len(sizes) else np.zeros_like(classes)
        self._blocks = (
            self._strata
            if blocks is None
            else codes(zip(self._strata.tolist(), blocks.tolist(), strict=True))
        )
        share = filled / filled.sum(axis=1, keepdims=True)
        self._cell_weights = cell_weights = share * weights[:, None]
        tables = tables if filled.all() else np.where(filled, tables, 0)
        rows = np.einsum("mik,ik->mi", tables, share)
        within = tables - rows[..., None]
        self.means: Array = rows @ weights

        effects, information, fitted_freedom = self._fit_prompts(within, share)
        luck = np.einsum("mik,ik->mi", effects, share)  # In which prompts each item happened to meet.
        residuals = np.subtract(within, effects, out=effects)  # In place, since a stack can be large.
        residuals += luck[..., None]
        residuals *= cell_weights
        residuals = self._by_cluster(residuals)
        cells = int(np.count_nonzero(self._by_cluster(cell_weights[None])))
        self._residual_freedom = cells - n - fitted_freedom
        freedom = max(n - int(self._strata.max()) - 1, 1)
        prompt_weights = float((cell_weights.sum(axis=0) ** 2).sum())
        scale = prompt_weights / squared if (squared := float((information**2).sum())) > 1e-20 else 0
        self._residual_in_prompts = scale * (1 - n / cells)
        deviations = [self._centred(rows), self._centred(rows - luck)]
        self._vectors = [
            np.einsum("mik,ik->mk", within, cell_weights) * scale**0.5,
            residuals.reshape(len(tables), -1) * (cells / max(self._residual_freedom, 1)) ** 0.5,
            *(self._by_cluster(each * weights) * (n / freedom) ** 0.5 for each in deviations),
        ]
        effective_clusters = 1 / (self._by_cluster(weights[None]) ** 2).sum()
        self._sizes = Sizes(effective_clusters, 1 / prompt_weights, int(filled.sum()), freedom)
        if dyads is not None and (objects := ObjectJackknife(dyads, weights, self._strata)).count > 1:
            self._vectors += map(objects.shifts, deviations)
            self._sizes = self._sizes._replace(
                clusters=min(effective_clusters, objects.effective_objects),
                cluster_freedom=min(freedom, objects.freedom),
            )

    def each(self) -> Means:
        return self._combined(self.means, *(np.einsum("ij,ij->i", each, each) for each in self._vectors))

    def differences(self, first: Codes, second: Codes) -> Means:
        """Of the tables at `first` less those at `second`."""
        grams = [each @ each.T for each in self._vectors]
        squares = [gram[first, first] + gram[second, second] - 2 * gram[first, second] for gram in grams]
        return self._combined(self.means[first] - self.means[second], *np.maximum(squares, 0))

    def prompt_means(self) -> Array | None:
        """For each table, the mean that each prompt would have on all the items. None if too few tell.

        A prompt that met only some items has a noisy effect, which is shrunk by its reliability. The
        effects are then stretched until their SD is the one estimated for a whole table, since shrunk
        values lie too close together (constrained Bayes, Louis 1984).
        """
        effects = self._effects
        if not self._filled.all():
            if self._residual_freedom < effects.shape[1]:
                return None
            noise = np.outer(self.each().from_residual / (self._cell_weights**2).sum(), self._extra_noise)
            signal = np.maximum(effects.var(axis=1, ddof=1) - noise.mean(axis=1), 0)[:, None]
            effects = effects * signal / np.maximum(signal + noise, 1e-300)
            effects -= effects.mean(axis=1, keepdims=True)
            effects *= np.sqrt(signal / np.maximum(effects.var(axis=1, ddof=1, keepdims=True), 1e-300))
        return self.means[:, None] + effects

    def _fit_prompts(self, within: Array, share: Array) -> tuple[Array, Array, int]:
        """Each cell's prompt effect, fitted within its block; the information matrix; and its rank."""
        k = share.shape[1]
        by_stratum, total, rank = [], np.zeros((k, k)), 0
        self._effects, self._extra_noise = np.zeros((len(within), k)), np.zeros(k)
        for stratum in range(self._blocks.max() + 1):
            rows = np.flatnonzero(self._blocks == stratum)
            weights, stratum_weight = self._cell_weights[rows], self._weights[rows].sum()
            own_cells = within if len(rows) == len(share) else within[:, rows]
            information = np.diag(weights.sum(axis=0)) - weights.T @ share[rows]
            values, vectors = np.linalg.eigh(information)
            estimable = values > 1e-9 * stratum_weight / k
            inverse = (vectors[:, estimable] / values[estimable]) @ vectors[:, estimable].T
            by_stratum.append(np.einsum("mik,ik->mk", own_cells, weights) @ inverse)
            total, rank = total + information, rank + int(estimable.sum())
            self._effects += stratum_weight * by_stratum[-1]
            # The variance of each effect per unit of residual variance, beyond what a whole table has.
            own = inverse.diagonal() * (weights**2).sum() / stratum_weight
            self._extra_noise += stratum_weight**2 * np.maximum(own - (1 - 1 / k) / len(rows), 0)
        return np.stack(by_stratum, axis=1).take(self._blocks, axis=1), total, rank

    def _centred(self, rows: Array) -> Array:
        members = np.equal.outer(np.arange(self._strata.max() + 1), self._strata) * self._weights
        centred: Array = rows - (rows @ members.T / members.sum(axis=1))[:, self._strata]
        return centred

    def _by_cluster(self, values: Array) -> Array:
        """Totals over the second axis."""
        if (n := self._clusters.max() + 1) == len(self._clusters):
            return values
        order = np.argsort(self._clusters, kind="stable")
        return np.add.reduceat(values[:, order], np.searchsorted(self._clusters[order], np.arange(n)), axis=1)

    def _combined(self, means: Array, prompts: Array, residual: Array, *items: Array) -> Means:
        """The item and prompt terms each contain the residual, and neither can truly be below it.

        Raw row means also hold the effects of the prompts that each item met, and adjusted ones the error
        of fitting those. Both overstate the item term, so the smaller counts. A whole table has one.

        Leaving out objects counts what is a pair's own twice, once with each object, so it is taken off
        once (after Aronow, Samii & Assenova 2015).
        """
        by_clusters, by_objects = np.array(items[:2]), np.array(items[2:])
        raw, adjusted = np.maximum(by_objects - by_clusters, by_clusters) if len(by_objects) else by_clusters
        from_prompts = np.maximum(prompts - residual * self._residual_in_prompts, 0)
        from_items = self._design_effect * np.maximum(np.minimum(raw, adjusted), residual)
        return Means(means, from_items, from_prompts, residual, self._sizes)
