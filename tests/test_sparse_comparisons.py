"""Seeded simulations of comparing models where each item meets 8 prompts of 64.

An answer is right when a latent normal variable is positive, so each model's true accuracy is known exactly.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from grounded_bench.stats import (
    PairedDifferences,
    Scores,
    domain_weights,
    overall_scores,
    overall_tests,
    prompt_sensitivity,
    prompts_won,
    rank_ranges,
)
from grounded_bench.stats.anova import TwoWayAnova
from grounded_bench.stats.sensitivity import variance_shares
from support import table_of

BANK, MET = 64, 8


def design(rng, n, k=BANK, met=MET):
    """Which prompts each item meets: the bank is dealt out again and again."""
    dealt = np.concatenate([rng.permutation(k) for _ in range(-(-n * met // k))])[: n * met]
    filled = np.zeros((n, k), dtype=bool)
    np.put_along_axis(filled, dealt.reshape(n, met), True, axis=1)
    return filled


def outcomes(rng, accuracies, filled, runs=1, favourites=0.4):
    """Runs x models x items x prompts. Models share some item and prompt effects, and have their own."""
    (n, k), (rows, columns), models = filled.shape, np.nonzero(filled), len(accuracies)

    def effect(size, sd, shared):
        return sd * rng.standard_normal((runs, 1 if shared else models, size), np.float32)

    latent = (effect(n, 1, True) + effect(n, 0.5, False))[..., rows]
    latent += (effect(k, 0.3, True) + effect(k, favourites, False))[..., columns]
    latent += effect(len(rows), 0.7, False)
    tables = np.full((runs, models, n, k), np.nan)
    tables[..., filled] = latent < norm.ppf(accuracies)[:, None] * np.linalg.norm(
        [1, 0.5, 0.3, favourites, 0.7]
    )
    return tables


def analysis(tables):
    rows = np.arange(tables.shape[1])
    return TwoWayAnova(tables, rows, 0 * rows)


@pytest.mark.parametrize(
    ("n", "accuracy", "favourites"), [(109, 0.3, 0.4), (109, 0.5, 1.0), (48, 0.85, 0.1), (300, 0.6, 0.4)]
)
def test_equal_models_are_called_different_at_most_6_percent_of_the_time(n, accuracy, favourites):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(20):
        tables = outcomes(rng, [accuracy] * 2, design(rng, n), 100, favourites)
        p_values += list(analysis(tables[:, 0] - tables[:, 1]).each().p_values(span=1))
    rate = np.mean(np.less(p_values, 0.05))
    print(
        f"false differences n={n} accuracy={accuracy} favourites={favourites}: {rate:.4f} of {len(p_values)}"
    )
    assert 0.015 < rate <= 0.06


@pytest.mark.parametrize(("models", "runs"), [(8, 200), (50, 40)])
@pytest.mark.parametrize("spread", [0, 0.05, 0.4])
def test_a_rank_range_holds_the_true_rank_at_least_94_percent_of_the_time(models, runs, spread):
    rng, ranges = np.random.default_rng(0), []
    accuracies = np.linspace(0.5 + spread / 2, 0.5 - spread / 2, models)
    for tables in outcomes(rng, accuracies, design(rng, 109), runs):
        tests = PairedDifferences([table_of(table) for table in tables]).tests()
        ranges.append(rank_ranges(tests.leads(True), tests.p_values))
    best, worst = np.moveaxis(ranges, 2, 0)
    # A model that ties with others could hold any of their ranks, and its range must have them all.
    first, last = 1 + (accuracies[:, None] < accuracies).sum(1), (accuracies[:, None] <= accuracies).sum(1)
    held, width = np.mean((best <= first) & (last <= worst)), np.mean(worst - best + 1)
    print(f"rank held models={models} spread={spread}: {held:.4f}, in a range of {width:.1f} ranks")
    assert held >= 0.94
    assert spread < 0.4 or width < 0.6 * models


@pytest.mark.parametrize("gain", [0, 0.03])
def test_the_overall_scores_interval_and_test(gain):
    rng, pairs, batches = np.random.default_rng(0), 25, 40
    tasks = [  # Domain, items, prompts, prompts per item, accuracy, floor.
        ("colours", 109, BANK, MET, 0.35, 0.23),
        ("events", 120, 6, 6, 0.8, 0.5),
        ("events", 38, 6, 6, 0.7, 0.5),
        ("causes", 96, BANK, MET, 0.6, 0.5),
    ]
    weights = domain_weights([task[0] for task in tasks])
    floors = np.array([[task[5]] * 2 * pairs for task in tasks])
    truth = (0.12 / 0.77 + (0.6 + 0.4) / 2 + 0.2) / 3
    true_gain = gain * (1 / 0.77 + 2 + 2) / 3
    covered, gain_covered, called = [], [], []
    for _ in range(batches):
        figures, differences = [], []
        for _, n, k, met, accuracy, _ in tasks:
            tables = outcomes(rng, [accuracy + gain, accuracy], design(rng, n, k, met), pairs).reshape(
                -1, n, k
            )
            means = analysis(tables).each()
            figures.append([means.values, *means.bounded_intervals(0, 1)])
            differences.append(PairedDifferences([table_of(table) for table in tables]))
        scores = overall_scores(Scores(*np.moveaxis(figures, 1, 0)), floors, weights)
        tests = overall_tests(differences, [range(2 * pairs)] * len(tasks), floors, weights)
        _, lows, highs, p_values = (part.diagonal(1)[::2] for part in tests)
        assert np.array_equal(p_values < 0.05, (lows > 0) | (highs < 0))
        covered.append((scores.lows[1::2] <= truth) & (truth <= scores.highs[1::2]))
        gain_covered.append((lows <= true_gain) & (true_gain <= highs))
        called.append(p_values < 0.05)
    coverage, gain_coverage, rate = map(np.mean, (covered, gain_covered, called))
    print(f"overall gain={gain}: covered {coverage:.3f}, difference {gain_coverage:.3f}, called {rate:.3f}")
    assert 0.93 <= coverage <= 0.99
    assert 0.93 <= gain_coverage <= 0.99
    assert rate > 0.1 if gain else rate <= 0.06


def test_variance_shares_of_a_sparse_table_are_those_of_the_whole_one():
    rng = np.random.default_rng(0)
    whole = outcomes(rng, np.linspace(0.3, 0.7, 8), np.ones((600, BANK), dtype=bool))[0]
    sparse = np.where(design(rng, 600), whole, np.nan)
    assert variance_shares(sparse) == pytest.approx(variance_shares(whole), abs=0.01)
    assert variance_shares(np.where(design(rng, 600, met=1), whole, np.nan)) == {}


@pytest.mark.parametrize("favourites", [0, 0.4])
def test_a_sparse_table_tells_how_often_one_prompt_would_reverse_a_pair(favourites):
    rng = np.random.default_rng(0)
    whole = outcomes(rng, np.linspace(0.4, 0.6, 5), np.ones((300, BANK), dtype=bool), favourites=favourites)[
        0
    ]

    def reversed_pairs(filled):
        return prompt_sensitivity([table_of(np.where(filled, table, np.nan)) for table in whole], True)[3]

    estimate = np.median([reversed_pairs(design(rng, 300)) for _ in range(9)])
    assert estimate == pytest.approx(reversed_pairs(True), abs=0.04)


def test_prompts_are_won_on_the_items_that_they_met_with_classes_weighted():
    gap = table_of([[1, np.nan, 0], [np.nan, -1, 0], [np.nan, -1, 0], [0, 1, np.nan]])
    assert prompts_won(gap) == (1, 1)
    assert prompts_won(replace(gap, classes=np.array([0, 0, 0, 1]))) == (2, 0)


def test_a_liking_for_one_answer_does_not_hide_the_prompts_that_reverse_two_models():
    rng = np.random.default_rng(5)
    blocks = np.arange(320) % 2
    liking = np.outer(2 * blocks - 1, rng.normal(0, 1, BANK))
    whole = 0.03 + rng.normal(0, 0.1, BANK) + liking + rng.normal(0, 0.05, liking.shape)
    filled = np.zeros(whole.shape, dtype=bool)
    for block in (0, 1):
        filled[blocks == block] = design(rng, 160)
    models = [
        replace(table_of(np.where(filled, table, np.nan), scale="real"), blocks=blocks)
        for table in (whole, 0 * whole)
    ]
    reversing = int((np.sign(whole.mean(axis=0)) != np.sign(whole.mean())).sum())
    found = prompt_sensitivity(models, True).other_order
    assert found == pytest.approx(reversing, abs=3)
    assert found == (np.sign(models[0].prompt_means()) != np.sign(models[0].estimate().mean)).sum()
