"""Items that are pairs of objects: the jackknife over objects, its coverage, and the key `dyad`."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import yaml
from scipy.stats import norm, t

from grounded_bench import BenchError
from grounded_bench.results import read_run
from grounded_bench.stats import PairedDifferences
from grounded_bench.stats.anova import TwoWayAnova, codes
from support import run, table_of

RUNS = 1000
DESIGNS = {
    "25 objects on five levels": [p for p in itertools.permutations(range(25), 2) if p[0] % 5 != p[1] % 5],
    "9 objects against 40": [*itertools.product(range(9), range(9, 49))],
    "10 objects": [*itertools.permutations(range(10), 2)],
    "one pair in ten of 40 objects": [*itertools.combinations(range(40), 2)][::10],
}
EFFECTS = {  # The SDs of the object, pair, prompt and remaining effects.
    "objects_dominate": (1.0, 0.3, 0.1, 0.5),
    "mixed": (0.5, 0.7, 0.2, 1.0),
    "no_object_effect": (0.0, 1.0, 0.1, 1.0),
}


def latent_tables(dyads, effects, seed, prompts=6):
    rng, (objects, pair, prompt, rest) = np.random.default_rng(seed), EFFECTS[effects]
    pairs = codes(map(frozenset, dyads.tolist()))
    rows = objects * rng.normal(size=(RUNS, dyads.max() + 1))[:, dyads].sum(axis=2)
    rows += pair * rng.normal(size=(RUNS, pairs.max() + 1))[:, pairs]
    latent = rows[..., None] + prompt * rng.normal(size=(RUNS, 1, prompts))
    latent += rest * rng.standard_normal(latent.shape, np.float32)
    return latent / np.linalg.norm([objects, *EFFECTS[effects]]), pairs


@pytest.mark.parametrize("effects", EFFECTS)
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth_and_equal_models_seldom_differ(design, effects):
    dyads = np.array(DESIGNS[design])
    latent, pairs = latent_tables(dyads, effects, seed=0)

    def covered(truth, dyads):
        analysis = TwoWayAnova((latent < norm.ppf(truth)) * 1.0, pairs, 0 * pairs, dyads=dyads)
        low, high = analysis.each().bounded_intervals(0, 1)
        return np.mean((low <= truth) & (truth <= high))

    shares = [covered(truth, dyads) for truth in (0.5, 0.85)]
    right = (latent < 0.5) * 1.0
    gaps = TwoWayAnova(right - np.roll(right, 1, axis=0), pairs, 0 * pairs, dyads=dyads).each()
    false_wins, by_pairs = np.mean(gaps.p_values(1) < 0.05), covered(0.5, None)
    print(f"{design}, {effects}: coverage {shares}, by pairs alone {by_pairs}, called different {false_wins}")
    assert min(shares) >= 0.93
    assert false_wins <= 0.065
    if effects == "objects_dominate":
        assert by_pairs < 0.9
        assert shares[0] <= 0.99


@pytest.mark.parametrize("classes", [1, 2])
def test_the_interval_is_that_of_really_leaving_out_each_object(classes):
    rng = np.random.default_rng(1)
    dyads = np.array([*itertools.combinations(range(60), 2)])[::3]
    labels = np.arange(len(dyads)) % classes
    values = rng.normal(size=60)[dyads].sum(axis=1) + rng.normal(size=len(dyads)) + 3 * labels
    table = replace(table_of(values[:, None], classes=labels, scale="real"), dyads=dyads)

    def mean(kept):
        return np.mean([values[kept & (labels == label)].mean() for label in range(classes)])

    whole, n = mean(labels >= 0), len(values)
    shifts = np.array([mean((dyads != left).all(axis=1)) - whole for left in np.unique(dyads)])
    jackknife = (len(shifts) - 1) * np.mean(shifts**2)
    independent = sum(values[labels == label].var() for label in range(classes)) / classes / (n - classes)
    shares = np.bincount(dyads.ravel()) / n
    freedom = (shares**2).sum() ** 2 / (shares**4).sum() - 1
    half = t.ppf(0.975, freedom) * np.sqrt(jackknife - independent)
    assert table.estimate().ci95 == pytest.approx((whole - half, whole + half))
    tests = PairedDifferences([table, replace(table, values=0 * table.values)]).tests()
    assert (tests.lows[0, 1], tests.highs[0, 1]) == pytest.approx((whole - half, whole + half))


def test_pairs_that_all_name_one_object_are_a_figure_for_that_object():
    values = np.random.default_rng(2).random((30, 4))
    star = replace(table_of(values), dyads=np.array([(0, other) for other in range(1, 31)]))
    assert star.estimate().ci95 == pytest.approx(table_of(values).estimate().ci95)


def write_task(folder, respell=str, **keys):
    rows = [
        f"o{a},{respell(f'o{b}')},{'Yes' if a > b else 'No'},{(a + b) % 2}" for a, b in DESIGNS["10 objects"]
    ]
    folder.mkdir()
    (folder / "items.csv").write_text("\n".join(["a,b,answer,part", *rows]))
    spec = {"name": folder.name, "kind": "choice", "data": "items.csv", "choices": ["Yes", "No"]}
    spec |= {"gold": "{{ answer }}", "slices": "part", "dyad": ["a", "b"]}
    spec["prompts"] = {word: f"{{{{ a }}}} is {word} than {{{{ b }}}}?" for word in ("larger", "bigger")}
    (folder / "task.yaml").write_text(yaml.safe_dump(spec | keys))
    return folder


@pytest.mark.parametrize("respell", [str, str.upper])
def test_a_run_stores_its_objects_whatever_their_spelling(scripted, tmp_path, respell):
    knows = ("o1", "o2", "o5", "o7")  # It is right just where it knows one of the two objects.

    def score(text, option):
        a, b = text.lower().split()[0], text.lower().split()[4].strip("?")
        return -1 - ((option.strip() == "Yes") != ((a > b) == (a in knows or b in knows)))

    scripted.score = score
    result, samples = run(write_task(tmp_path / "sizes", respell), "scripted")
    assert len({sample["cluster"] for sample in samples}) == 45
    pairs = DESIGNS["10 objects"]
    right = [[float(f"o{a}" in knows or f"o{b}" in knows)] * 2 for a, b in pairs]
    by_pairs = table_of(right, clusters=map(frozenset, pairs))
    expected = replace(by_pairs, dyads=np.array(pairs))
    assert result["ci95"] == pytest.approx(expected.estimate().ci95)
    assert np.ptp(result["ci95"]) > 1.5 * np.ptp(by_pairs.estimate().ci95)
    stored = read_run(tmp_path / "results" / result["folder"]).headline
    assert stored.estimate().ci95 == pytest.approx(result["ci95"])
    odd = [row for row, pair in enumerate(pairs) if sum(pair) % 2]
    assert result["slices"]["part"]["1"]["ci95"] == pytest.approx(stored.among(odd).estimate().ci95)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dyad": ["a", "a"]}, "two different columns"),
        ({"dyad": "a"}, "two different columns"),
        ({"dyad": ["a", "c"]}, "reads 'c'"),
        ({"cluster": "part"}, "leave out `cluster`"),
    ],
)
def test_a_faulty_dyad_is_refused(scripted, tmp_path, keys, message):
    with pytest.raises(BenchError, match=message):
        run(write_task(tmp_path / "sizes", **keys), "scripted")
