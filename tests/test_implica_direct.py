"""`implica_direct`: its readings, its control, its figures and their intervals."""

import csv
import io
import random
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from scipy.stats import mannwhitneyu, norm

import grounded_bench_tasks
from grounded_bench import BenchError
from grounded_bench.requests import BLANK
from grounded_bench_tasks.implica_direct.control import PRONOUN, shared_words
from grounded_bench_tasks.implica_direct.parts import mean_of_parts
from plain import Plain
from support import items_of, run

TASKS = Path(grounded_bench_tasks.__file__).parent
KEYS = yaml.safe_load((TASKS / "implica_direct/task.yaml").read_text())
PAIRS = list(csv.DictReader(io.StringIO((TASKS / "implica_fresh/items.csv").read_text())))
PARTS = ["related", "causal_vs_temporal", "direction"]
RELATIONS = ["causal", "temporal", "unrelated"]


@pytest.fixture
def direct(make_task):
    """The task's own file, on pairs that need no download, and with its first few prompts."""

    def make(pairs=PAIRS, prompts=3, **keys):
        rows = io.StringIO()
        writer = csv.DictWriter(rows, list(pairs[0]))
        writer.writeheader()
        writer.writerows(pairs)
        own = {"name": "direct", "data": "items.csv", "prompts": dict([*KEYS["prompts"].items()][:prompts])}
        unused = dict.fromkeys(["loader", "slices", "choices", "gold", "groups", "domain"])
        return make_task(rows.getvalue(), **KEYS | unused | own | keys)

    return make


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def noise(*texts):
    return random.Random(repr(texts)).random()


def varying(text, answer):
    return -30 + len(words(text) & words(answer)) + 4 * noise(text, answer)


def auroc(high, low):
    return mannwhitneyu(high, low).statistic / len(high) / len(low)


def expected_parts(samples, condition, together=False):
    """From the pairs and the script. The samples only tell which prompts each pair met."""

    def g(first, second, link):
        seen = first if condition == "default" else shared_words(first, second)
        answer = re.sub(r"^(The|An?) ", lambda article: article[0].lower(), second).removesuffix(".")
        context = f"{seen.removesuffix('.')}. " if seen else ""
        return varying(f"{context}{link} {BLANK}.", answer) - varying(f"{link} {BLANK}.", answer)

    pairs, groups, wins = {pair["id"]: pair for pair in PAIRS}, {}, []
    for item, prompt in {(sample["item"], sample["prompt"]) for sample in samples}:
        a, b, relation = (pairs[item][column] for column in ("sentence_a", "sentence_b", "relation"))
        links = KEYS["prompts"][prompt]
        after = g(a, b, links["temporal"])
        group = groups.setdefault(together or prompt, {relation: [] for relation in RELATIONS})
        group[relation].append((after, g(a, b, links["causal"]) - after))
        if relation != "unrelated":
            wins.append((1 + np.sign(after - g(b, a, links["temporal"]))) / 2)
    related, causes = [], []
    for group in groups.values():
        causal, temporal, unrelated = (np.array(group[relation]) for relation in RELATIONS)
        both = [*causal[:, 0], *temporal[:, 0]]
        related += [auroc(both, unrelated[:, 0])] * (len(both) + len(unrelated))
        causes += [auroc(causal[:, 1], temporal[:, 1])] * len(both)
    parts = dict(zip(PARTS, map(np.mean, (related, causes, wins)), strict=True))
    return {"mean_of_parts": np.mean([*parts.values()]), **parts}


@pytest.mark.parametrize("per_item", [2, 4], ids=["sparse", "whole"])
def test_every_figure_and_gain_matches_scipy(direct, scripted, per_item):
    scripted.score = varying
    result, samples = run(direct(prompts=4, prompts_per_item=per_item), "scripted")
    assert len({(sample["item"], sample["prompt"]) for sample in samples}) == per_item * len(PAIRS)
    assert len(scripted.asked) == len(set(scripted.asked))
    whole, control = (expected_parts(samples, condition) for condition in ("default", "shared_words"))
    assert list(result["metrics"]) == list(whole)
    for name, figure in result["metrics"].items():
        gain = result["gains"][name]["shared_words"]
        assert (figure["mean"], figure["floor"]) == pytest.approx((whole[name], 0.5))
        assert (gain["control_mean"], gain["mean"]) == pytest.approx(
            (control[name], whole[name] - control[name])
        )
        assert gain["mean"] != 0
        assert gain["ci95"][0] < gain["mean"] < gain["ci95"][1]
    assert [figure["n_items"] for figure in result["metrics"].values()] == [213, 213, 142, 142]
    assert not result["warnings"]


def test_a_small_run_ranks_all_its_prompts_together(direct, scripted):
    scripted.score = varying
    result, samples = run(direct(prompts=12), "scripted", limit=12)
    assert result["mean"] == pytest.approx(expected_parts(samples, "default", True)["mean_of_parts"])


def test_a_model_that_ignores_the_first_sentence_is_at_chance(direct, scripted):
    def score(text, answer):
        return -30 * noise(text.removesuffix(".").split(". ")[-1], answer)

    scripted.score = score
    result, _ = run(direct(), "scripted")
    assert [figure["mean"] for figure in result["metrics"].values()] == [0.5] * 4


def test_a_model_that_only_repeats_words_gains_nothing_over_the_control(direct, scripted):
    def score(text, answer):
        return -30 + sum(noise(word) for word in sorted(words(text) & words(answer)))

    scripted.score = score
    result, _ = run(direct(), "scripted")
    assert result["metrics"]["related"]["mean"] != 0.5
    assert [gains["shared_words"]["mean"] for gains in result["gains"].values()] == [0] * 4


def test_a_model_that_knows_the_events_beats_the_control_on_every_part(direct, scripted):
    known = {(pair["sentence_a"], pair["sentence_b"].lower()): pair["relation"] for pair in PAIRS}

    def score(text, answer):
        first, _, link = text.removesuffix(".").rpartition(". ")
        relation = known.get((f"{first}.", f"{answer.lower()}."), "unrelated")
        return -30 + (relation != "unrelated") + (relation == "causal" and "result" in link)

    scripted.score = score
    result, _ = run(direct(prompts=1), "scripted")
    assert [figure["mean"] for figure in result["metrics"].values()] == [1] * 4
    assert all(gains["shared_words"]["ci95"][0] > 0.4 for gains in result["gains"].values())


def test_a_model_without_probabilities_of_text_is_refused(direct, scripted):
    scripted.score = lambda text, answer: 0.0
    with pytest.raises(BenchError, match="no probability of a sentence"):
        run(direct(PAIRS[:3]), "scripted")


def test_an_unknown_relation_is_refused(direct, scripted):
    with pytest.raises(BenchError, match="relation 'none'"):
        run(direct([*PAIRS[:3], PAIRS[3] | {"relation": "none"}]), "scripted")


@pytest.mark.parametrize(
    ("sentence", "other", "kept"),
    [
        ("Nadia planted some tulips.", "Nadia watered every tulip.", "Nadia tulips"),
        ("Omar's dog barked at Pia.", "Omar woke up.", "Omar's"),
        ("The pilot waved to Ines.", "She waved back.", "The pilot waved Ines"),
        ("Snow covered her bicycle.", "A kettle boiled.", "Her"),
        ("Two cats hissed.", "One cat fled.", "Cats"),
        ("Rain fell.", "A kettle boiled.", ""),
    ],
)
def test_the_control_keeps_shared_words_pronouns_and_antecedents(sentence, other, kept):
    assert shared_words(sentence, other) == kept


@pytest.mark.parametrize("family", ["causal", "masked"])
def test_the_scores_are_those_of_a_plain_scorer(direct, request, family):
    model = request.getfixturevalue("tiny_gpt2" if family == "causal" else "tiny_bert")
    plain = Plain(model, "AutoModelForCausalLM" if family == "causal" else "AutoModelForMaskedLM")
    pair = {"sentence_a": "The cat chased Ann", "sentence_b": "The mouse is red."}
    pairs = [{"id": relation, **pair, "relation": relation} for relation in RELATIONS]
    _, samples = run(direct(pairs, prompts=1), model_args={"pretrained": str(model)})

    def g(first, link, second):
        joined, alone = (
            plain.continuation(text, second) if family == "causal" else plain.fill(text, second, ".")
            for text in (f"{first} {link}", link)
        )
        return joined - alone

    found = {
        (s["condition"], s["question"], s["order"]): s["value"] for s in samples if s["item"] == "causal"
    }
    expected = {}
    for condition, a, b in [
        ("default", "The cat chased Ann.", "The mouse is red."),
        ("shared_words", "The.", "The."),
    ]:
        expected[condition, "temporal", 0] = g(a, "After that,", " the mouse is red")
        expected[condition, "temporal", 1] = g(b, "After that,", " the cat chased Ann")
        expected[condition, "causal", 0] = g(a, "As a result,", " the mouse is red")
    assert found == pytest.approx(expected, abs=1e-3)


def simulated(chance, pairs, spread):
    """Samples of 12 prompts, 2 to a pair, in which the parts are correlated, and each prompt has a skill."""
    skills, samples = chance.normal(0.5, spread, 12), []
    for number in range(pairs):
        relation, shared = RELATIONS[number % 3], chance.normal(0, 0.7**0.5)
        if not number % 18:
            order = chance.permutation(12).reshape(6, 2)
        for prompt in order[number % 18 // 3]:
            after, extra, lead = shared + chance.normal(0, 0.3**0.5, 3)
            after += skills[prompt] * 2**0.5 * (relation != "unrelated")
            values = {("temporal", 0): after}
            if relation != "unrelated":
                values["causal", 0] = after + extra + skills[prompt] * 2**0.5 * (relation == "causal")
                values["temporal", 1] = after - lead - skills[prompt]
            cell = {
                "item": number,
                "cluster": number,
                "prompt": str(prompt),
                "get": {"relation": relation}.get,
            }
            samples += [SimpleNamespace(**cell, question=q, order=o, value=v) for (q, o), v in values.items()]
    return samples


@pytest.mark.parametrize("spread", [0, 0.2])
def test_the_headline_interval_covers_the_truth(spread):
    chance, truth = np.random.default_rng(0), norm.cdf(0.5 / (1 + spread**2) ** 0.5)
    found = [mean_of_parts(simulated(chance, 198, spread), parts=PARTS).estimate() for _ in range(150)]
    assert np.mean([low < truth < high for low, high in (estimate.ci95 for estimate in found)]) >= 0.92
    half_width = np.mean([np.ptp(estimate.ci95) / 2 for estimate in found])
    assert 0.9 < half_width / (1.96 * np.std([estimate.mean for estimate in found])) < 1.35


def test_the_figures_that_the_card_gives_for_counting_words(published):
    pairs = [item.values for item in items_of("implica_direct", published("implica_direct"))]
    overlap, wins = {relation: [] for relation in RELATIONS}, []
    for pair in pairs:
        a, b = words(pair["sentence_a"]), words(pair["sentence_b"])
        overlap[pair["relation"]].append(len(a & b) / len(a | b))
        if pair["relation"] != "unrelated":
            first, second = (len(PRONOUN.findall(pair[column])) for column in ("sentence_a", "sentence_b"))
            wins.append((1 + np.sign(second - first)) / 2)
    causal, temporal, unrelated = overlap.values()
    figures = [auroc(causal + temporal, unrelated), auroc(causal, temporal), np.mean(wins)]
    card = (TASKS / "implica_direct/README.md").read_text()
    assert re.findall(r"\| (0\.\d\d) \|$", card, re.MULTILINE) == [f"{figure:.2f}" for figure in figures], (
        figures
    )
