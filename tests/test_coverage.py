"""Seeded simulations: the 95% intervals cover the truth about 95% of the time.

An answer is right when a latent normal variable is positive, so the true accuracy is known exactly.
"""

import itertools

import numpy as np
import pytest
from scipy.stats import beta, norm

from grounded_bench.stats.anova import TwoWayAnova
from grounded_bench.stats.pseudovalues import auroc_values, spearman_values
from support import table_of

RUNS = 1500
EFFECTS = {  # The SDs of the item, prompt and interaction effects.
    "items_dominate": (2.0, 0.2, 0.5),
    "mixed": (1.0, 0.3, 1.0),
    "prompts_matter": (1.0, 0.6, 0.7),
    "noise_dominates": (0.3, 0.05, 1.0),
}


def outcomes(rng, truth, n, k, effects, cluster_size=1):
    item, prompt, interaction = effects
    latent = norm.ppf(np.reshape(truth, (-1, 1))) * np.linalg.norm(effects) + prompt * rng.normal(size=k)
    items = item * rng.normal(size=(n // cluster_size, 1)).repeat(cluster_size, axis=0)
    return (latent + items + interaction * rng.normal(size=(n, k)) > 0).astype(float)


def mean_interval(values, clusters, classes):
    return table_of(values, clusters, classes).estimate().ci95


def coverage(truth, interval, runs=RUNS):
    return np.mean([low <= truth <= high for low, high in (interval() for _ in range(runs))])


def latent_tables(effects, n, k, runs, seed=0):
    """Standard normal, as a stack of `runs` tables."""
    rng, (item, prompt, interaction) = np.random.default_rng(seed), EFFECTS[effects]
    parts = {(runs, n, 1): item, (runs, 1, k): prompt, (runs, n, k): interaction}
    latent = sum(size * rng.standard_normal(shape, np.float32) for shape, size in parts.items())
    return latent / np.linalg.norm(EFFECTS[effects])


def coverage_of_stack(tables, truth):
    rows = np.arange(tables.shape[1])
    low, high = TwoWayAnova(tables, rows, 0 * rows).each().bounded_intervals(0, 1)
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("effects", EFFECTS)
@pytest.mark.parametrize(("n", "k"), list(itertools.product([12, 38, 600], [2, 3, 4, 5, 13])))
def test_interval_of_an_accuracy(effects, n, k):
    latent = latent_tables(effects, n, k, RUNS)
    truths = (0.02, 0.5, 0.7, 0.85, 0.98)
    covered = {p: coverage_of_stack((latent < norm.ppf(p)).astype(float), p) for p in truths}
    print(f"coverage {effects} n={n} k={k}:", *(f"{p}: {share:.3f}" for p, share in covered.items()))
    assert min(covered.values()) >= 0.93
    if n > 12 and k > 4:  # It is not wider than it need be.
        assert max(covered[0.5], covered[0.7]) <= 0.99


@pytest.mark.parametrize(("n", "k", "most"), [(60, 6, 0.02), (12, 6, 0.05), (60, 4, 0.03), (600, 8, 0.01)])
@pytest.mark.parametrize("start", ["none right", "all right", "the same in each class"])
def test_near_a_bound_or_no_variance_one_outcome_moves_the_interval_only_a_little(n, k, most, start):
    classes = np.arange(n) % 3 if start == "the same in each class" else np.zeros(n, int)
    table = np.full((n, k), 1.0) * (start != "none right") * (classes == 0)[:, None]
    for cells in ([(0, 0), (1, 0)], [(0, 0), (0, 1)], [(0, 0), (1, 1)]):
        changed, intervals = table.copy(), [mean_interval(table, None, classes.tolist())]
        for cell in cells:
            changed[cell] = 1 - changed[cell]
            intervals.append(mean_interval(changed, None, classes.tolist()))
        assert np.abs(np.diff(intervals, axis=0)).max() < most


def test_none_of_sixty_reaches_the_exact_binomial_bound():
    assert mean_interval(np.zeros((60, 6)), None, None) == pytest.approx((0, beta.ppf(0.975, 1, 60)))


def test_a_figure_within_one_cluster_covers_that_clusters_items():
    assert mean_interval(np.ones((24, 5)), [0] * 24, None) == mean_interval(np.ones((24, 5)), None, None)


def test_clusters_are_needed_and_suffice():
    rng, n = np.random.default_rng(0), 240

    def interval(clusters):
        return mean_interval(outcomes(rng, 0.7, n, 6, (2.0, 0.1, 0.5), cluster_size=4), clusters, [0] * n)

    assert 0.93 <= coverage(0.7, lambda: interval([i // 4 for i in range(n)])) <= 0.99
    assert coverage(0.7, lambda: interval(range(n))) < 0.85


def test_interval_of_a_mean_over_unequal_classes():
    rng, sizes, truths = np.random.default_rng(0), [120, 40, 20], [0.95, 0.1, 0.6]
    classes, by_item = np.repeat(range(3), sizes).tolist(), np.repeat(truths, sizes)
    share = coverage(
        np.mean(truths),
        lambda: mean_interval(outcomes(rng, by_item, 180, 8, EFFECTS["mixed"]), range(180), classes),
    )
    assert 0.93 <= share <= 0.99


def test_interval_of_an_auroc():
    rng, n, k = np.random.default_rng(0), 80, 5
    positive = np.arange(n) < n / 2

    def interval():
        signal = positive[:, None] * (1 + 0.3 * rng.normal(size=k))
        values = signal + 0.8 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, k))
        columns = [auroc_values(column, positive) for column in values.T]
        return table_of(np.column_stack(columns), scale="area").estimate().ci95

    assert 0.93 <= coverage(norm.cdf(1 / np.sqrt(2 + 0.3**2)), interval) <= 0.99


@pytest.mark.parametrize(("n", "signal"), [(40, 0.3), (200, 1.0), (200, 2.5)])
def test_interval_of_a_rank_correlation(n, signal):
    rng, k = np.random.default_rng(0), 5
    slopes = signal * (1 + 0.2 * norm.ppf(np.linspace(0.0005, 0.9995, 1000)))
    truth = np.mean(6 / np.pi * np.arcsin(slopes / np.hypot(slopes, 1) / 2))

    def interval():
        human = rng.normal(size=(n, 1))
        noise = 0.8 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, k))
        scores = human * signal * (1 + 0.2 * rng.normal(size=k)) + noise
        columns = [spearman_values(column, human[:, 0]) for column in scores.T]
        return table_of(np.column_stack(columns), scale="correlation").estimate().ci95

    assert 0.93 <= coverage(truth, interval, runs=800) <= 0.995


@pytest.mark.parametrize(("n", "k"), [(38, 5), (600, 8), (200, 1)])
@pytest.mark.parametrize("gain", [0, 0.15])
def test_interval_of_a_paired_difference(n, k, gain):
    rng, scale = np.random.default_rng(0), np.linalg.norm([1, 0.5, 0.2, 0.7])

    def interval():
        shared = rng.normal(size=(n, 1))
        own = [0.5 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, k)) for _ in range(2)]
        own = [each + 0.2 * (rng.normal(size=k) if k > 1 else rng.normal(size=(n, 1))) for each in own]
        first, second = (
            norm.ppf(p) * scale + shared + each > 0 for p, each in zip((0.6 + gain, 0.6), own, strict=True)
        )
        return table_of(first).minus(table_of(second)).estimate().ci95

    assert 0.93 <= coverage(gain, interval) <= 0.99


@pytest.mark.parametrize("items", [4, 8, 24])
def test_the_interval_of_a_mean_far_from_zero(items):
    chance = np.random.default_rng(items)
    tables = 70 + chance.normal(0, 4, (500, items, 1))
    ends = np.array([table_of(table, scale="real").estimate().ci95 for table in tables])
    assert np.mean((ends[:, 0] <= 70) & (ends[:, 1] >= 70)) >= 0.93
    if items >= 8:
        assert np.median(ends[:, 1] - ends[:, 0]) < 2 * 2 * 1.96 * 4 / items**0.5
