"""Which differences are real: the paired test's calibration, rank ranges, and `compare`."""

import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

from grounded_bench.cli import main
from grounded_bench.stats import PairedDifferences, holm, prompt_sensitivity, rank_ranges
from grounded_bench.stats.anova import TwoWayAnova
from grounded_bench.stats.sensitivity import variance_shares
from support import run, table_of


def simulated(rng, skills, n, k, favourites, level=0.5):
    """Models meet the same items and prompts, and each also has its own luck with both."""
    shared = level + rng.normal(size=(n, 1)) + 0.3 * rng.normal(size=k)
    own = (0.5 * rng.normal(size=(n, 1)) + favourites * rng.normal(size=k) + skill for skill in skills)
    return [table_of(shared + luck + 0.7 * rng.normal(size=(n, k)) > 0) for luck in own]


@pytest.mark.parametrize(
    ("n", "k", "favourites", "level"),
    [(38, 5, 0.5, 0.5), (109, 13, 0.6, -0.8), (300, 6, 0.4, 1.6), (200, 4, 0, 0.5)],
)
def test_equal_models_are_called_different_at_most_6_5_percent_of_the_time(n, k, favourites, level):
    rng = np.random.default_rng(0)
    pairs = (simulated(rng, (0, 0), n, k, favourites, level) for _ in range(10_000))
    gaps, rows = np.stack([a.values - b.values for a, b in pairs]), np.arange(n)
    rate = np.mean(TwoWayAnova(gaps, rows, 0 * rows).each().p_values(span=1) < 0.05)
    print(f"false differences n={n} k={k}: {rate:.4f}")
    assert 0.01 < rate <= 0.065


def test_a_real_difference_is_found_and_the_interval_agrees_with_the_test():
    rng = np.random.default_rng(0)
    gaps = [a.minus(b) for a, b in (simulated(rng, (0.5, 0), 200, 8, 0.25) for _ in range(300))]
    found = [gap.p_value() < 0.05 for gap in gaps]
    assert found == [gap.estimate().ci95[0] > 0 for gap in gaps]
    assert 0.75 < np.mean(found) < 1


def test_with_one_prompt_it_is_the_paired_t_test():
    a, b = simulated(np.random.default_rng(0), (0.3, 0), 300, 1, 0)
    assert a.minus(b).p_value() == pytest.approx(ttest_rel(a.values, b.values).pvalue[0], rel=0.02)


@pytest.mark.parametrize("scale", ["share", "real", "correlation"])
def test_all_pairs_at_once_equal_each_pair_alone_on_the_prompts_that_it_shares(scale):
    models = simulated(np.random.default_rng(0), (0, 0.2, 0.5, 0.6), 80, 6, 0.2)
    models[1] = models[1].under(["p4", "p0", "p2"])
    # A pair that differs on one item rests on the least width, which a far-off third model must not move.
    models.append(table_of(np.vstack([1 - models[0].values[:1], models[0].values[1:]])))
    models.append(table_of(models[2].values * (1 if scale == "share" else 50)))
    models = [replace(model, scale=scale) for model in models]
    tests = PairedDifferences(models).tests()
    for a, b in permutations(range(len(models)), 2):
        gap = models[a].minus(models[b])
        alone = (gap.estimate().mean, *gap.estimate().ci95, gap.p_value())
        assert [part[a, b] for part in tests] == pytest.approx(alone, abs=1e-7)


def test_pseudo_values_are_not_compared_on_a_part_of_their_cells():
    whole = np.random.default_rng(0).random((30, 4))
    holed = np.where(np.eye(30, 4), np.nan, whole - 0.4)
    for scale, p_value in {"share": 0, "area": 1}.items():
        tests = PairedDifferences([table_of(table, scale=scale) for table in (whole, holed)]).tests()
        assert tests.p_values[0, 1] == pytest.approx(p_value, abs=1e-4)
        assert np.isnan(tests.differences[0, 1]) == p_value


def test_models_that_cannot_be_told_apart_share_a_rank():
    tests = PairedDifferences(simulated(np.random.default_rng(0), (2, 0, 0, -2), 300, 8, 0.1)).tests()
    assert rank_ranges(tests.leads(True), tests.p_values) == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert rank_ranges(tests.leads(False), tests.p_values) == [(4, 4), (2, 3), (2, 3), (1, 1)]


def test_a_rank_range_corrects_for_that_models_comparisons_and_no_others():
    wins = np.zeros((5, 5), dtype=bool)
    wins[0, 4] = True
    for p_value, ranks in {0.012: [(1, 4), (2, 5)], 0.013: [(1, 5), (1, 5)]}.items():  # 0.05 / 4 is between.
        assert rank_ranges(wins, np.where(wins | wins.T, p_value, 1))[::4] == ranks


def test_ranges_are_disjoint_only_if_there_is_a_win():
    wins = np.triu(np.ones((4, 4), dtype=bool), 1)
    wins[0, 3] = False  # The first beats two that beat the last, and yet does not beat the last.
    first, *_, last = rank_ranges(wins, np.where(wins | wins.T, 1e-6, 1))
    assert (first, last) == ((1, 3), (3, 4))


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_sensitivity_counts_the_prompts_that_would_change_the_order():
    def model(*shares):
        return table_of(np.arange(10)[:, None] < shares)

    found = prompt_sensitivity([model(9, 9, 4), model(5, 5, 5), model(1, 6, 1)], higher_is_better=True)
    assert found[:4] == pytest.approx((3, 2, 1, 2 / 9))


def test_variance_shares_recover_known_components():
    rng = np.random.default_rng(0)
    shapes = {
        "models": (60, 1, 1),
        "items": (1, 80, 1),
        "models x prompts": (60, 1, 9),
        "the rest": (60, 80, 9),
    }
    effects = [rng.normal(size=shape) for shape in shapes.values()]
    shares = variance_shares(sum(effect / effect.std() for effect in effects))
    assert shares == pytest.approx({name: 0.25 * (name in shapes) for name in shares}, abs=0.03)


def test_compare_gives_the_difference_the_wins_and_a_verdict(contender, capsys):
    for task in ("one", "two"):
        contender("good", 0.9 if task == "one" else 0.6, task)
        contender("poor", 0.6, task)
    contender("good", 0.9, "alone")
    assert main(["compare", "results/good", "results/poor"]) == 0
    printed = capsys.readouterr().out
    for line in [
        "one: good is better.",
        "two: no clear difference.",
        "prompts won: A 4, B 0, of 4",
        "only good ran it",
    ]:
        assert line in printed
    assert main(["compare", "results/poor", "results/good", "--output_path", "out.json"]) == 0
    one, two, alone = json.loads(Path("out.json").read_text())
    assert one["difference"] == pytest.approx(one["mean_a"] - one["mean_b"])
    assert one["ci95_low"] < -0.3 < one["ci95_high"] < 0
    assert (one["verdict"], alone["verdict"]) == ("good is better", "not compared")
    assert one["p_corrected"] < 0.05 < two["p_corrected"]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"limit": 30}, 0, "on 30 items"),
        ({"prompts": "p0"}, 0, "one prompt, so the test says nothing of other wordings"),
        ({"num_fewshot": 1}, 0, "the second run is custom: num_fewshot=1"),
        ({"keys": {"version": 2}}, 1, "versions differ (1 and 2)"),
        ({"keys": {"gold": "Yes"}}, 1, "defined differently"),
        ({"keys": {"gold": "Yes"}, "num_fewshot": 1}, 1, "defined differently"),
        ({"keys": {"prompts": {"p0": "Other: {{ claim }}"}}}, 1, "share no prompt"),
        ({"rows": 99}, 1, "data differs"),
        ({"replies": True}, 1, "read differently"),
    ],
)
def test_compare_sets_only_like_beside_like(contender, capsys, options, status, message):
    contender("a", 0.7)
    contender("b", 0.7, **options)
    assert main(["compare", "results/a", "results/b"]) == status
    assert message in "".join(capsys.readouterr())


def test_a_folder_of_several_models_is_refused(contender, capsys):
    contender("a", 0.7)
    contender("b", 0.7)
    assert main(["compare", "results", "results/b"]) == 1
    assert "holds several models: a; b" in capsys.readouterr().err


@pytest.mark.parametrize(
    "change",
    [
        {"rows": 115},
        {"keys": {"cluster": "claim"}},
        {"keys": {"prompts": {"p0": "{{ claim }} (0)", "p1": "{{ claim }} (1)"}}},
    ],
)
def test_the_newest_definition_counts_and_what_is_passed_over_is_named(contender, capsys, change):
    old = [contender(name, skill) for name, skill in {"a": 0.95, "b": 0.4, "c": 0.5}.items()]
    contender("a", 0.4, **change)
    assert main(["compare", "results/a", "results/b"]) == 0
    if "prompts" not in str(
        change
    ):  # Runs with other prompts can still be compared on those that they share.
        assert "is on a newer definition of the task" in capsys.readouterr().out
    contender("b", 0.95, **change)
    assert main(["compare", "results/a", "results/b"]) == 0
    printed = capsys.readouterr().out
    assert "quiz: b is better" in printed
    assert all(f"passed over {folder} (an older definition" in printed for folder in old[:2])
    assert main(["table", "results", "--output_path", "table.json"]) == 0
    rows = json.loads(Path("table.json").read_text())
    assert [row["model"] for row in rows if row["rank_best"]] == ["b", "a"]
    assert sum("differs from the newest runs" in row["unranked_because"] for row in rows) == 3


def test_one_invalid_response_does_not_make_a_run_one_of_replies(contender, scripted):
    contender("a", 0.7)
    plain = scripted.respond

    def respond(requests):
        first, *others = plain(requests)
        return [{key: replace(answer, scores=None, reply="Hmm") for key, answer in first.items()}, *others]

    scripted.name, scripted.respond = "b", respond
    assert run(Path("tasks/quiz"), "scripted", no_cache=True)[0]["invalid_rate"] == 1 / 480
    assert main(["compare", "results/a", "results/b"]) == 0
