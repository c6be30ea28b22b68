"""Variational inference: from the words that describe a situation to a distribution over its pixies.

A word with the vector v is true of a pixie x with the probability t = sigmoid(v . x). Under a Gaussian, v . x
has a mean a and a variance b, and the expectations of t and log t have close approximations in those two.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from grounded_bench import BenchError
from grounded_bench_fds.world import Array, Gaussian

SPREAD = 0.368
SHIFT, SHIFT_POWER, LOG_SPREAD, LOG_SPREAD_POWER = 0.319, 0.781, 0.205, 0.870
LOG_VARIANCES = (-30, 15)
STATIONARY = 1e-3
"""The largest derivative that an optimum may have."""


class Pixies(NamedTuple):
    """Independent Gaussians: pixies by dimensions."""

    means: Array
    variances: Array


class Expectation(NamedTuple):
    value: Array
    by_a: Array
    by_b: Array


def log_expected_truth(a: Array, b: Array) -> Expectation:
    """log E[t], and its derivatives."""
    scale = (1 + SPREAD * b) ** -0.5
    slope = expit(-a * scale) * scale
    return Expectation(log_expit(a * scale), slope, -slope * a * scale**2 * SPREAD / 2)


def expected_log_truth(a: Array, b: Array) -> Expectation:
    """E[log t], and its derivatives."""
    b = np.maximum(b, 1e-12)  # The derivative is infinite at 0.
    shift, spread = SHIFT * b**SHIFT_POWER, LOG_SPREAD * b**LOG_SPREAD_POWER
    scale = (1 + spread) ** -0.5
    slope = expit((shift - a) * scale) * scale
    by_b = -slope / b * (SHIFT_POWER * shift + (a - shift) * scale**2 * LOG_SPREAD_POWER * spread / 2)
    return Expectation(log_expit((a - shift) * scale), slope, by_b)


class Lexicon:
    def __init__(self, vectors: Array) -> None:
        self.vectors, self._squares = vectors, vectors**2

    def truths(self, mean: Array, variance: Array) -> Array:
        """E[t] of every word, for one pixie."""
        return np.exp(log_expected_truth(self.vectors @ mean, self._squares @ variance).value)

    def log_production(self, word: int, mean: Array, variance: Array) -> tuple[float, Array, Array]:
        """E[log t] of the word less log sum E[t] of all, and its gradients in the mean and the variance."""
        a, b = self.vectors @ mean, self._squares @ variance
        own, each = expected_log_truth(a[word], b[word]), log_expected_truth(a, b)
        shares = np.exp(each.value - (top := each.value.max()))
        total = shares.sum()
        by_a, by_b = -shares / total * each.by_a, -shares / total * each.by_b
        by_a[word] += own.by_a
        by_b[word] += own.by_b
        return float(own.value - top - np.log(total)), by_a @ self.vectors, by_b @ self._squares


class Posterior:
    """Fits pixies under one prior. The objective is in docs/fds.md."""

    def __init__(self, prior: Gaussian, lexicon: Lexicon, beta: float, weight_decay: float) -> None:
        self._mean, self._lexicon, self._beta, self._decay = prior.mean, lexicon, beta, weight_decay
        self._root = np.linalg.cholesky(prior.covariance)
        self._precisions = np.diag(np.linalg.inv(prior.covariance))

    def given(self, words: Mapping[int, int]) -> Pixies:
        """`words` has the word of each pixie that has one. The search starts at the prior's mean."""
        size = len(self._mean)
        found = minimize(
            self._loss,
            np.concatenate([np.zeros(size), -np.log(self._precisions)]),
            args=(words,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None)] * size + [LOG_VARIANCES] * size,
            options={"ftol": 1e-14, "gtol": 1e-7},
        )
        if not np.abs(found.jac).max() < STATIONARY:
            raise BenchError("inference found no optimum. Try a larger beta.")
        return self._pixies(found.x)

    def _pixies(self, point: Array) -> Pixies:
        """The means are searched for in coordinates in which the prior is standard, which is far quicker."""
        standard, log_variances = point.reshape(2, -1)
        shape = (-1, self._lexicon.vectors.shape[1])
        return Pixies(
            (self._mean + self._root @ standard).reshape(shape), np.exp(log_variances).reshape(shape)
        )

    def _loss(self, point: Array, words: Mapping[int, int]) -> tuple[float, Array]:
        standard, logs = point.reshape(2, -1)
        means, variances = self._pixies(point)
        relative = self._precisions * variances.ravel()
        loss = self._beta * (standard @ standard + relative.sum() - logs.sum())
        loss += self._decay / 2 * ((means**2).sum() + logs @ logs)
        by_means, by_variances = self._decay * means, np.zeros_like(variances)
        for pixie, word in words.items():
            value, by_mean, by_variance = self._lexicon.log_production(word, means[pixie], variances[pixie])
            loss -= value
            by_means[pixie] -= by_mean
            by_variances[pixie] -= by_variance
        by_standard = 2 * self._beta * standard + by_means.ravel() @ self._root
        by_logs = self._beta * (relative - 1) + self._decay * logs + (by_variances * variances).ravel()
        return float(loss), np.concatenate([by_standard, by_logs])
