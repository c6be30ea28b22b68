"""A small known model of Functional Distributional Semantics, and its inference written plainly."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

WORDS = ["cat", "dog", "tail", "bone", "chasing", "has"]
COUNTS = np.array([[9, 0, 3], [7, 0, 2], [0, 0, 8], [0, 0, 3], [0, 7, 0], [0, 9, 0]])
VECTORS = np.array([[1.6, -0.6], [1.1, 0.9], [-1.4, 0.3], [-0.5, 1.5], [0.2, -1.5], [-1.0, -1.1]])
MEAN = np.array([0.6, 0.1, -0.2, -0.7, -0.5, 0.5])
_EVENT_TO = np.array([[0.5, 0.2], [-0.1, 0.4], [1, 0], [0, 1], [-0.4, 0.3], [0.2, 0.5]])
COVARIANCE = _EVENT_TO @ _EVENT_TO.T + np.diag([0.9, 0.8, 0, 0, 0.7, 1.0])
"""Subject and object are each a linear function of the event, plus noise of their own."""


def write_model(folder, **changed):
    """In format 1, which every later release must read."""
    arrays = {"counts": COUNTS, "vectors": VECTORS, "mean": MEAN, "covariance": COVARIANCE} | changed
    record = {key: arrays.pop(key, value) for key, value in [("format_version", 1), ("words", WORDS)]}
    Path(folder).mkdir()
    Path(folder, "fds.json").write_text(json.dumps(record | {"training": {}}))
    np.savez(Path(folder, "fds.npz"), **arrays)
    return str(folder)


def production(pixies, vectors=VECTORS):
    truths = expit(pixies @ vectors.T)
    return truths / truths.sum(axis=-1, keepdims=True)


def truth(word, about, said, beta=None, decay=None):
    """The published objective, minimised without its derivatives. `said` has words by the role's number."""
    roles = sorted({about, *said})
    usual = (0.07, 0) if len(roles) == 1 else (0.1, 0.05)
    beta, decay = beta or usual[0], usual[1] if decay is None else decay
    places = [2 * role + n for role in roles for n in (0, 1)]
    mean, precision = MEAN[places], np.linalg.inv(COVARIANCE[np.ix_(places, places)])

    def moments(point, role):
        u, log_s = point.reshape(2, -1, 2)[:, roles.index(role)]
        return VECTORS @ u, VECTORS**2 @ np.exp(log_s)

    def loss(point):
        u, log_s = point.reshape(2, -1)
        total = beta * (
            -log_s.sum() + (u - mean) @ precision @ (u - mean) + np.diag(precision) @ np.exp(log_s)
        )
        for role, name in said.items():
            a, b = moments(point, role)
            own = expit((a - 0.319 * b**0.781) / np.sqrt(1 + 0.205 * b**0.870))[WORDS.index(name)]
            total -= np.log(own) - np.log(expit(a / np.sqrt(1 + 0.368 * b)).sum())
        return total + decay / 2 * point @ point

    a, b = moments(minimize(loss, np.concatenate([mean, 0 * mean]), tol=1e-7).x, about)
    return expit(a / np.sqrt(1 + 0.368 * b))[WORDS.index(word)]
