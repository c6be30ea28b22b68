"""Each item meets a part of the bank: which part, and what becomes of the figures."""

import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.stats import norm

from grounded_bench import BenchError, Response
from grounded_bench.cli import main
from grounded_bench.results import read_run
from grounded_bench.stats.anova import TwoWayAnova
from grounded_bench.tasks.design import deal_prompts
from support import run, table_of

PROMPTS = {f"p{n}": f"{{{{ claim }}}} ({n})" for n in range(17)}
BANK = {"prompts": PROMPTS, "prompts_per_item": 4, "published_prompts": "p0"}
ROWS = [f"Claim {n}.,{'No' if n % 4 else 'Yes'},t{n // 2}\n" for n in range(192)]


@pytest.fixture
def bank_task(make_task):
    return lambda rows=ROWS, **keys: make_task("claim,answer,topic\n" + "".join(rows), **BANK | keys)


def met(samples):
    """The prompts that each claim met."""
    found = {}
    for line in samples:
        found.setdefault(line["input"].partition(" (")[0], set()).add(line["prompt"])
    return found


def test_each_item_meets_its_share_and_each_prompt_meets_the_classes_evenly(bank_task, scripted):
    result, samples = run(bank_task(), "scripted")
    assert {(len(own), "p0" in own) for own in met(samples).values()} == {(5, True)}
    counts = Counter((line["gold"], line["prompt"]) for line in samples if line["prompt"] != "p0")
    assert {(gold, count) for (gold, _), count in counts.items()} == {("Yes", 12), ("No", 36)}
    assert len({frozenset(own) for own in met(samples).values()}) > 150
    assert (len(scripted.asked), result["prompts_per_item"], result["partial"]) == (192 * 5, 4, [])
    assert list(result["by_prompt"]) == list(PROMPTS)[1:]
    assert list(result["metrics"]["published"]["by_prompt"]) == ["p0"]
    assert read_run(Path("results", result["folder"])).result.by_prompt == pytest.approx(result["by_prompt"])


@pytest.mark.parametrize("keys", [{}, {"cluster": "topic"}])
def test_the_design_depends_on_the_content_alone(bank_task, scripted, keys):
    whole = met(run(bank_task(**keys), "scripted")[1])
    assert met(run(bank_task(**keys), "scripted", limit=20, seed=3)[1]).items() <= whole.items()
    shuffled = bank_task(
        random.Random(0).sample(ROWS, len(ROWS)), **keys, prompts=dict(reversed(PROMPTS.items()))
    )
    assert met(run(shuffled, "scripted")[1]) == whole
    assert (whole["Claim 0."] == whole["Claim 1."] and whole["Claim 6."] == whole["Claim 7."]) == bool(keys)


def test_named_prompts_meet_every_item_and_are_the_headline(bank_task, scripted):
    whole, _ = run(bank_task(), "scripted")
    result, samples = run(bank_task(), "scripted", prompts="published,p3")
    assert (list(result["by_prompt"]), len(samples)) == (["p0", "p3"], 2 * 192)
    assert result["by_prompt"]["p0"] == whole["metrics"]["published"]["mean"]
    every, samples = run(bank_task(), "scripted", prompts=list(PROMPTS))
    assert (every["partial"], len(samples)) == (["17 of 17 prompts"], 17 * 192)
    assert every["folder"] != whole["folder"]


@pytest.mark.parametrize(("given", "each", "custom"), [("all", 16, True), (2, 2, True), ("4", 4, False)])
def test_prompts_per_item_overrides_the_task_file(bank_task, scripted, given, each, custom):
    result, samples = run(bank_task(), "scripted", prompts_per_item=given)
    assert (result["n_prompts"], result["prompts_per_item"], len(samples)) == (16, each, 192 * (each + 1))
    assert bool(result["custom"]) == custom == ("--prompts_per_item" in result["provenance"]["command"])


def test_only_a_task_that_asks_for_it_is_sparse(bank_task, scripted):
    result, samples = run(bank_task(prompts_per_item=None), "scripted", prompts_per_item="all")
    assert (result["n_prompts"], len(samples), result["custom"]) == (17, 17 * 192, [])
    assert "published" not in result["metrics"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompts_per_item": 1}, "greater than or equal to 2|'all'"),
        ({"published_prompts": "pO"}, "Unknown prompt 'pO'"),
        ({"published_prompts": list(PROMPTS)}, "there is no bank"),
        ({"answer_words_by_prompt": {"q": ["A", "B"]}}, "Unknown prompt 'q'"),
        ({"answer_words_by_prompt": {"p1": ["A"]}}, "a different word for each"),
    ],
)
def test_a_faulty_bank_is_refused_with_its_line(bank_task, scripted, keys, message):
    with pytest.raises(BenchError, match=rf"task.yaml, line \d+: .*({message})"):
        run(bank_task(**keys), "scripted")


def test_a_small_task_is_told_how_many_prompts_each_item_needs(bank_task, capsys):
    assert main(["validate", str(bank_task(ROWS[:100]))]) == 0
    assert "each prompt meets only about 25 items" in (printed := capsys.readouterr().out)
    assert "8 would do" in printed


def test_a_prompt_may_offer_its_own_answer_words(bank_task, scripted):
    _, samples = run(bank_task(answer_words_by_prompt={"p1": ["True", "False"]}), "scripted")
    offered = {(line["prompt"] == "p1", *line["choices"], *line["answers"]) for line in samples}
    assert offered == {(True, "True", "False", "Yes", "No"), (False, "Yes", "No", "Yes", "No")}


def test_prompts_that_a_model_reads_alike_count_once_and_lose_no_item(bank_task, scripted):
    def response(request):
        claim = request.text.partition(" (")[0]
        return Response(claim, request.answers, (scripted.score(claim, "Yes"), -2.0), None, "script")

    scripted.respond = lambda requests: [{request: response(request) for request in requests}]
    result, samples = run(bank_task(), "scripted")
    assert (result["n_items"], list(result["by_prompt"]), len(samples)) == (192, ["p1"], 2 * 192)
    assert result["mean"] == result["metrics"]["published"]["mean"]


def design(n, per_item, classes, k=64):
    filled = np.zeros((n, k), dtype=bool)
    for row, places in enumerate(
        deal_prompts(list(map(str, range(n))), [{(c,): 1} for c in classes], k, per_item)
    ):
        filled[row, places] = True
    return filled


def coverage(tables, filled, classes, truth):
    analysis = TwoWayAnova(np.where(filled, tables, np.nan), np.arange(len(classes)), classes)
    low, high = analysis.each().bounded_intervals(0, 1)
    return np.mean((low <= truth) & (truth <= high))


SIZES = [(600, 8), (109, 30)]
EFFECTS = [
    (2.0, 0.2, 0.5),
    (1.0, 0.6, 0.7),
    (0.3, 0.05, 1.0),
]  # The SDs of items, prompts and their interaction.


def normal(rng, *shape):
    return rng.standard_normal(shape, np.float32)


@pytest.mark.parametrize(("n", "per_item"), SIZES)
@pytest.mark.parametrize("effects", EFFECTS)
def test_the_interval_of_a_sparse_accuracy(n, per_item, effects):
    rng, (item, prompt, rest), classes = np.random.default_rng(0), effects, np.zeros(n, int)
    filled, runs = design(n, per_item, classes), 1000
    latent = (
        item * normal(rng, runs, n, 1) + prompt * normal(rng, runs, 1, 64) + rest * normal(rng, runs, n, 64)
    )
    covered = [
        coverage(latent < norm.ppf(p) * np.linalg.norm(effects), filled, classes, p) for p in (0.3, 0.85)
    ]
    print(f"sparse coverage n={n} {effects}:", *covered)
    assert all(0.93 <= share <= 0.99 for share in covered)


@pytest.mark.parametrize(("n", "per_item"), SIZES)
@pytest.mark.parametrize(("skill", "share"), [(0, 1 / 2), (0.5, 1 / 2), (0.5, 1 / 3), (1.2, 1 / 3)])
def test_the_interval_of_a_sparse_calibrated_accuracy(n, per_item, skill, share):
    """A model with strong preferences that differ by prompt. Its truth is the figure of an endless task."""
    rng, runs, yes = np.random.default_rng(0), 1000, np.arange(n) < round(share * n)
    filled, sign = design(n, per_item, yes), np.where(yes, 1, -1)[:, None]
    odds = sign * skill * (1 + 0.3 * normal(rng, runs, 1, 64)) + 3 * normal(rng, runs, 1, 64)
    odds = odds + 0.8 * normal(rng, runs, n, 1) + 0.6 * normal(rng, runs, n, 64)
    preference = (odds * filled).sum(axis=1, keepdims=True) / filled.sum(axis=0)
    skills = skill * (1 + 0.3 * norm.ppf(np.linspace(0.0005, 0.9995, 1000)))
    truth = np.mean([norm.cdf(2 * skills * other).mean() for other in (yes.mean(), 1 - yes.mean())])
    covered = coverage(sign * (odds - preference) > 0, filled, yes.astype(int), truth)
    print(f"calibrated coverage n={n} skill={skill} share={share:.2f}: {covered}")
    assert 0.93 <= covered <= 0.99


def test_the_spread_over_prompts_is_that_of_the_whole_table():
    rng, n, runs = np.random.default_rng(0), 200, 100
    classes = np.zeros(n, int)
    tables = (normal(rng, runs, n, 1) + 0.2 * normal(rng, runs, 1, 64) + normal(rng, runs, n, 64) > 0) * 1.0
    sparse = np.where(design(n, 8, classes), tables, np.nan)
    whole, plain = tables.mean(axis=1), np.nanmean(sparse, axis=1)
    corrected = TwoWayAnova(sparse, np.arange(n), classes).prompt_means()
    for spread in (np.std, np.ptp):
        assert np.median(spread(corrected, axis=1) / spread(whole, axis=1)) == pytest.approx(1, abs=0.08)
        assert np.median(spread(plain, axis=1) / spread(whole, axis=1)) > 1.5


def test_prompts_that_differ_less_than_noise_get_no_spread_rather_than_one_of_zero():
    rng, filled = np.random.default_rng(0), design(200, 4, np.zeros(200, int))
    noise = [np.where(filled, rng.random(filled.shape) < 0.5, np.nan) for _ in range(20)]
    found = [table_of(table).estimate() for table in noise]
    assert 5 <= sum(each.sd is None and not each.by_prompt for each in found) <= 15
    assert all(each.sd is None or each.sd > 0 for each in found)
    assert table_of(np.where(filled, 1, np.nan)).estimate().sd == 0


def test_a_liking_for_one_answer_does_not_pass_for_noise(bank_task, scripted):
    """Each prompt gives one answer to everything, and some know a little besides."""

    def score(text, option):
        claim, prompt = map(int, re.findall(r"\d+", text))
        knows = prompt % 3 == 0 and random.Random(text).random() < 0.2
        return -1.0 - (option != ["Yes", "No"][claim % 2 if knows else prompt % 2])

    scripted.score = score
    task = bank_task([f"Claim {n}.,{['Yes', 'No'][n % 2]},t\n" for n in range(192)])
    sparse, whole = (run(task, "scripted", prompts_per_item=count)[0]["sd"] for count in (4, "all"))
    assert sparse == pytest.approx(whole, rel=0.3)


def test_an_export_keeps_the_design_and_sets_the_published_prompts_apart(bank_task):
    assert main(["export", "--tasks", "kitchen", "--include_path", str(bank_task())]) == 0
    folder = Path("lm_eval_tasks/kitchen")
    bank, published = (
        yaml.safe_load((folder / f"gb_kitchen{end}.yaml").read_text())["task"] for end in ("", "_published")
    )
    assert (len(bank), published) == (16, ["gb_kitchen_p0"])
    assert [len((folder / f"{name}.jsonl").read_text().splitlines()) for name in (bank[0], *published)] == [
        48,
        192,
    ]
