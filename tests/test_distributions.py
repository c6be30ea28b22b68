"""Gold distributions, synonyms and the best prompt for each item, against SciPy and exhaustive search."""

import json
import math
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.spatial.distance import jensenshannon

from grounded_bench import BenchError, Response
from grounded_bench.grading.pooling import pooled
from grounded_bench.results.reading import read_run
from grounded_bench.stats import distributions
from support import run

TASTES = ["sweet", "sour", "bitter", "salty"]
COUNTS = np.random.default_rng(0).poisson([5, 3, 1, 1], (12, 4)) + np.array([1, 0, 0, 0])
METRICS = {
    "across": {"use": "spearman_across_items"},
    **{name: {"use": f"distribution_{name}"} for name in ("spearman", "kendall", "top_1", "js")},
}
PLAIN = {
    "spearman": lambda shares, gold: stats.spearmanr(shares, gold)[0],
    "kendall": lambda shares, gold: stats.kendalltau(shares, gold)[0],
    "top_1": lambda shares, gold: gold[shares.argmax()] == gold.max(),
    "js": lambda shares, gold: jensenshannon(shares, gold) ** 2,
}


@pytest.fixture
def tastes(make_task):
    def make(counts=COUNTS, **keys):
        rows = [
            {"food": f"food {n}", "counts": own.tolist(), "top": TASTES[own.argmax()]}
            for n, own in enumerate(counts)
        ]
        task = {
            "kind": "cloze",
            "data": "items.jsonl",
            "choices": TASTES,
            "gold": "{{ top }}",
            "gold_distribution": "{{ counts }}",
            "prompts": {
                name: f"{{{{ food }}}} {name} {{{{ blank }}}}." for name in ("is", "tastes", "seems")
            },
            "metrics": METRICS,
        }
        return make_task("\n".join(map(json.dumps, rows)), **task | keys)

    return make


def shares_of(samples):
    """Items x prompts x choices."""
    return special.softmax(np.reshape([line["scores"] for line in samples], (len(COUNTS), 3, 4)), axis=2)


def number_in(text):
    return int(text.partition("food ")[2].split()[0])


def test_every_metric_agrees_with_scipy(tastes, scripted):
    best = {f"best_{name}": METRICS[name] | {"best_prompt": True} for name in ("kendall", "js")}
    result, samples = run(tastes(metrics=METRICS | best), "scripted")
    shares, golds, figures = shares_of(samples), COUNTS / COUNTS.sum(axis=1, keepdims=True), result["metrics"]
    tables = {
        name: np.array([[plain(cell, gold) for cell in row] for row, gold in zip(shares, golds, strict=True)])
        for name, plain in PLAIN.items()
    }
    for name, table in tables.items():
        assert [*figures[name]["by_prompt"].values()] == pytest.approx(table.mean(axis=0))
    across = [[stats.spearmanr(shares[:, p, c], golds[:, c])[0] for c in range(4)] for p in range(3)]
    assert [*result["by_prompt"].values()] == pytest.approx(across @ golds.mean(axis=0))
    assert figures["best_kendall"]["mean"] == pytest.approx(tables["kendall"].max(axis=1).mean())
    assert figures["best_js"]["mean"] == pytest.approx(tables["js"].min(axis=1).mean())
    bound = figures["best_kendall"]
    assert (bound["floor"], bound["higher_is_better"]) == (None, None)
    assert bound["description"].startswith("only an upper bound")
    stored = read_run(Path("results", result["folder"]))
    assert stored.result.metrics["kendall"].ci95 == pytest.approx(figures["kendall"]["ci95"], abs=1e-5)


def test_the_gold_itself_is_perfect(tastes, scripted):
    counts = COUNTS + 1
    scripted.score = lambda text, option: math.log(counts[number_in(text), TASTES.index(option)] / 99)
    result, _ = run(tastes(counts), "scripted")
    assert [result["metrics"][name]["mean"] for name in METRICS] == pytest.approx([1, 1, 1, 1, 0], abs=1e-9)


def test_a_model_that_knows_only_which_answers_are_common_does_not_beat_a_floor(tastes, scripted):
    scripted.score = lambda text, option: math.log(COUNTS[:, TASTES.index(option)].sum()) - 9 - len(text) / 7
    figures = run(tastes(), "scripted")[0]["metrics"]
    assert (figures["across"]["mean"], figures["across"]["floor"]) == (0, 0)
    for name in ("spearman", "kendall", "top_1"):
        assert 0.5 < figures[name]["mean"] <= figures[name]["floor"]
    assert figures["js"]["mean"] >= figures["js"]["floor"]


@pytest.mark.parametrize("seed", range(10))
def test_the_floors_are_the_best_fixed_answers(seed):
    chance = np.random.default_rng(seed)
    counts = chance.poisson(chance.gamma(1, 1, 5), (15, 5)) + np.eye(5)[chance.integers(0, 5, 15)]
    golds = counts / counts.sum(axis=1, keepdims=True)
    rankings = np.array(list(product(range(5), repeat=5)), dtype=float)
    for direction in (distributions.spearman_direction, distributions.kendall_direction):
        best = (direction(rankings) @ direction(golds).T).mean(axis=1).max()
        assert distributions.best_fixed_correlation(golds, direction) == pytest.approx(best)
    least = optimize.minimize(
        lambda roots: (jensenshannon(golds, roots[None] ** 2, axis=1) ** 2).mean(), golds.mean(axis=0) ** 0.5
    )
    assert distributions.least_fixed_divergence(golds) == pytest.approx(least.fun, abs=1e-5)


def test_the_gold_shares_move_with_lettered_options(tastes, scripted):
    def score(text, letter):
        shown = text.partition(f"{letter}. ")[2].split()[0]
        return math.log(COUNTS[number_in(text), TASTES.index(shown)] / 99 + 1e-12)

    scripted.score = score
    prompts = {"plain": "{{ food }} is\n{{ lettered_options }}"}
    result, _ = run(tastes(kind="choice", lettered=True, prompts=prompts), "scripted")
    assert [result["metrics"][name]["mean"] for name in ("kendall", "js")] == pytest.approx([1, 0], abs=1e-9)


def test_replies_give_everything_to_their_answer(tastes, scripted):
    def respond(requests):
        for request in requests:
            reply = "tart" if number_in(request.text) else "I cannot say."
            yield {request: Response(request.text, request.answers, None, None, "reply", reply=reply)}

    scripted.respond = respond
    result, samples = run(tastes(synonyms={"sour": "tart"}), "scripted")
    assert {line["prediction"] for line in samples} == {"sour", None}
    given = [np.ones(4), *[np.eye(4)[1]] * 11]
    expected = np.mean([PLAIN["js"](*pair) for pair in zip(given, COUNTS, strict=True)])
    assert result["metrics"]["js"]["mean"] == pytest.approx(expected)


@pytest.mark.parametrize("keys", [{}, {"kind": "choice", "prompts": {"plain": "{{ food }} is"}}])
def test_synonyms_add_their_probabilities(tastes, scripted, keys):
    chances = {"sweet": 0.3, "sour": 0.2, "bitter": 0.1, "salty": 0.05, "tart": 0.08, "sharp": 0.07}
    scripted.score = lambda text, word: math.log(chances[word] if "food" in text else 0.1)
    metrics = {"accuracy": {}, "pmi": {"options": {"rule": "pmi"}}}
    _, [line, *_] = run(tastes(synonyms={"sour": ["tart", "sharp"]}, metrics=metrics, **keys), "scripted")
    assert np.exp(line["scores"]) == pytest.approx([0.3, 0.35, 0.1, 0.05])
    assert np.exp(line["baseline"]) == pytest.approx([0.1, 0.3, 0.1, 0.1])
    assert (line["prediction"], line["answer_mass"]) == ("sour", pytest.approx(0.8))
    assert {word: math.exp(score) for word, score in line["extra"]["words"]} == pytest.approx(chances)


@pytest.mark.parametrize(
    ("synonym", "chance", "prefixes", "pooled_chance"),
    [("Yes", 0.4, (), 0.4), ("Yes", 0.1, (), 0.5), ("yes sir", 0.1, ((0, 2),), 0.4)],
)
def test_no_probability_is_counted_twice(synonym, chance, prefixes, pooled_chance):
    scores = tuple(np.log([0.4, 0.2, chance]))
    response = Response("", ("yes", "no", synonym), scores, (1, 1, 1), "script", prefixes=prefixes)
    assert np.exp(pooled(response, [0]).scores) == pytest.approx([pooled_chance, 0.2])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"gold_distribution": None}, "needs the task's key `gold_distribution`"),
        ({"gold_distribution": "{{ counts[:3] }}"}, "4 choices, and 3 `gold_distribution`"),
        ({"gold_distribution": ["1", "2"]}, "a number for each choice"),
        *[
            ({"gold_distribution": [x, "0", "0", "0"]}, "numbers of 0 or more")
            for x in ["0", "-1", "nan", "1,5"]
        ],
        ({"choices": TASTES[::-1]}, "must follow the order of `choices`"),
        ({"synonyms": {"soar": "tart"}}, "'soar'"),
        ({"synonyms": {"sour": "sweet"}}, "not all different"),
        (
            {"synonyms": {"sour": "tart"}, "metrics": {"a": {"options": {"rule": "per_token"}}}},
            "no one length",
        ),
        ({"synonyms": {"sour": "tart"}, "kind": "choice", "lettered": True}, "together with `lettered`"),
        ({"metrics": {"best": {"best_prompt": True}}}, "cannot be the headline"),
        ({"metrics": {"a": {}, "b": METRICS["across"] | {"best_prompt": True}}}, "no best prompt of its own"),
    ],
)
def test_faults_are_named_before_a_model_runs(tastes, scripted, keys, message):
    with pytest.raises(BenchError, match=message):
        run(tastes(**keys), "scripted")
    assert not scripted.asked


def test_first_tokens_are_read_at_one_mask_and_count_once(tastes, tiny_bert, tiny_gpt2):
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    synonyms = {"sour": ["tart", "sourish"], "bitter": ["harsh"]}
    task = tastes(
        COUNTS[:2], first_token=True, synonyms=synonyms, prompts={"a": "So {{ blank }} {{ food }}."}
    )
    _, [line, _] = run(task, model_args={"pretrained": str(tiny_bert)})
    tokenizer, model = (
        AutoTokenizer.from_pretrained(tiny_bert),
        AutoModelForMaskedLM.from_pretrained(tiny_bert),
    )

    def tokens(text):
        return tokenizer(text, add_special_tokens=False)["input_ids"]

    given, place = tokenizer("So sweet food 0.")["input_ids"], 1 + len(tokens("So"))
    given[place : place + len(tokens(" sweet"))] = [tokenizer.mask_token_id]
    with torch.no_grad():
        chances = model(torch.tensor([given])).logits[0, place].softmax(0)
    firsts = [{tokens(f" {word}")[0] for word in [taste, *synonyms.get(taste, ())]} for taste in TASTES]
    assert len(firsts[1]) == 2
    assert np.exp(line["scores"]) == pytest.approx([chances[[*own]].sum().item() for own in firsts], rel=1e-3)
    with pytest.raises(BenchError, match="both sides of a blank"):
        run(task, model_args={"pretrained": str(tiny_gpt2)})


def test_the_example_in_the_docs_runs(tmp_path, scripted):
    page = (Path(__file__).parents[1] / "docs/distributions.md").read_text(encoding="utf-8")
    (folder := tmp_path / "hues").mkdir()
    for name, language in (("items.csv", "csv"), ("task.yaml", "yaml")):
        (folder / name).write_text(page.split(f"```{language}\n")[1].split("```")[0])
    result, _ = run(folder, "scripted")
    assert [*result["metrics"]] == ["correlation", "divergence", "kendall", "best_prompt_kendall"]
    assert result["metrics"]["best_prompt_kendall"]["mean"] > result["metrics"]["kendall"]["max"]
