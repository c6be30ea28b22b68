"""Metrics, floors, ties and warnings, on outcomes that are known in advance."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import mannwhitneyu, spearmanr

from grounded_bench import BenchError
from support import run, table_of, trials_of


def always(word):
    return lambda text, option: -0.1 if option == word else -3.0


def meaning(scripted, word):
    """Yes or No, whatever words the prompt in hand offers for them."""
    return ["Yes", "No"][scripted.current.answers.index(word)]


@pytest.mark.parametrize(("word", "mean"), [("Yes", 1), ("No", 0)])
def test_extreme_scores_have_open_intervals_and_one_prompt_has_no_sd(make_task, scripted, word, mean):
    scripted.score = always(word)
    task = make_task("claim,answer\n" + "".join(f"Claim {i}.,Yes\n" for i in range(25)))
    for prompts, sd in [("plain", None), ("plain,quoted", 0)]:
        result, _ = run(task, "scripted", prompts=prompts)
        assert (result["mean"], result["sd"]) == (mean, sd)
        assert mean in result["ci95"]
        assert 0.12 < result["ci95"][1] - result["ci95"][0] < 0.16


@given(
    arrays(float, st.tuples(st.integers(1, 9), st.integers(1, 4)), elements=st.sampled_from([0, 0.5, 1])),
    st.data(),
)
def test_an_interval_always_holds_its_mean_and_has_width(table, data):
    labels = st.lists(st.integers(0, 2), min_size=len(table), max_size=len(table))
    clusters, classes = data.draw(labels), np.array(data.draw(labels))
    mean = np.mean([table[classes == label].mean() for label in set(classes)])
    low, high = table_of(table, clusters, classes.tolist()).estimate().ci95
    assert 0 <= low <= mean + 1e-12
    assert mean - 1e-12 <= high <= 1
    assert high - low > 0.01


def test_one_item_gives_no_certainty_however_many_prompts_it_has():
    low, high = table_of([[1] * 7 + [0]]).estimate().ci95
    assert high - low > 0.95


def test_choice_order_changes_nothing_and_ties_are_shared(make_task, scripted):
    scripted.score = lambda text, option: -1.0 if "Fire" in text or option == "Yes" else -2.0
    for choices in (["Yes", "No"], ["No", "Yes"]):
        result, samples = run(make_task(choices=choices), "scripted", prompts="plain")
        assert [(s["prediction"], s["correct"]) for s in samples] == [
            ("Yes", 1),
            ("Yes", 0),
            (None, 0.5),
            (None, 0.5),
        ]
        assert (result["mean"], result["ties"]) == (0.5, 2)
        assert "2 of 4 answers are ties" in result["warnings"][-1]


def test_the_order_of_the_choices_changes_nothing_on_a_real_model(make_task, tiny_gpt2):
    first, second = (
        run(make_task(choices=choices), model_args={"pretrained": str(tiny_gpt2)})[1]
        for choices in (["Yes", "No"], ["No", "Yes"])
    )
    assert [s["prediction"] for s in first] == [s["prediction"] for s in second]
    assert [s["scores"] for s in first] == [pytest.approx(s["scores"][::-1], abs=1e-3) for s in second]


@pytest.mark.parametrize("word", ["Yes", "No"])
def test_a_constant_answer_gets_the_floor_of_a_third_and_a_warning(scripted, word):
    scripted.score = lambda text, option: always(word)(text, meaning(scripted, option))
    result, _ = run("implica_fresh", "scripted")
    assert [result["mean"], result["floor"], result["prompt_agreement"]] == pytest.approx([1 / 3, 1 / 3, 1])
    assert result["metrics"]["cause_yes_rate"]["mean"] == (word == "Yes")
    assert [result["metrics"][name]["mean"] for name in ("cause_balanced", "cause_auroc")] == [0.5, 0.5]
    assert f"One answer to everything: {word!r}" in result["warnings"][0]


def test_mere_relatedness_gets_two_thirds(scripted, tmp_path):
    trials = trials_of("implica_fresh")
    related = {t.asked.requests[0].text for t in trials if t.item.tags["relation"] != "unrelated"}
    scripted.score = lambda text, option: always("Yes" if text in related else "No")(
        text, meaning(scripted, option)
    )
    result, _ = run("implica_fresh", "scripted")
    assert result["mean"] == pytest.approx(2 / 3)
    assert {k: v["mean"] for k, v in result["slices"]["relation"].items()} == {
        "causal": 1,
        "temporal": 0,
        "unrelated": 1,
    }
    figures = {name: figure["mean"] for name, figure in result["metrics"].items()}
    assert (figures["causal_vs_temporal"], figures["precede_auroc"], figures["cause_balanced"]) == (
        0.5,
        1,
        0.75,
    )
    assert not result["warnings"]


def test_auroc_matches_scipy(scripted):
    score = scripted.score
    scripted.score = lambda text, option: round(score(text, option) * 2) / 2
    result, samples = run("implica_fresh", "scripted", limit=60, prompts="original,form,quiz")
    for prompt, value in result["metrics"]["cause_auroc"]["by_prompt"].items():
        lines = [s for s in samples if (s["prompt"], s["question"]) == (prompt, "cause")]
        yes, no = (
            [s["scores"][0] - s["scores"][1] for s in lines if s["gold"] == gold] for gold in ("Yes", "No")
        )
        assert value == pytest.approx(mannwhitneyu(yes, no).statistic / len(yes) / len(no))


PAIRS = {"kind": "minimal_pair", "choices": None, "gold": None, "better": "{{ a }}", "worse": "{{ b }}"}
PAIRS["prompts"] = {"bare": "{{ sentence }}", "framed": "So {{ sentence }}"}


def test_spearman_matches_scipy(make_task, scripted):
    ratings = np.random.default_rng(0).integers(1, 8, size=(30, 2))
    options = {"ratings": ["ra", "rb"]}
    task = make_task(
        "a,b,ra,rb\n" + "".join(f"good {i},bad {i},{a},{b}\n" for i, (a, b) in enumerate(ratings)),
        **PAIRS,
        tags=["ra", "rb"],
        metrics={
            "all": {"use": "spearman", "options": options},
            "gap": {"use": "spearman", "options": {**options, "gap": True}},
        },
    )
    result, samples = run(task, "scripted")
    scores = np.array([s["scores"] for s in samples if s["prompt"] == "framed"])
    assert result["by_prompt"]["framed"] == pytest.approx(
        spearmanr(scores.ravel(), ratings.ravel()).statistic
    )
    gap = spearmanr(np.diff(scores).ravel(), np.diff(ratings).ravel()).statistic
    assert result["metrics"]["gap"]["by_prompt"]["framed"] == pytest.approx(gap)
    assert -1 < result["ci95"][0] < result["mean"] < result["ci95"][1] < 1


def test_consistency_counts_matched_items_only(make_task, scripted):
    scripted.score = lambda text, option: -1.0 if "+" in option else -2.0
    rows = "a,b,twin\n+1,1,x\n+2,2,x\n3,+3,y\n4,+4,y\n+5,5,z\n6,+6,z\n+7,7,\n8,+8,\n+9,9,alone\n"
    metrics = {"accuracy": {}, "steady": {"use": "consistency", "options": {"same": "twin"}}}
    result, _ = run(make_task(rows, **PAIRS, tags="twin", metrics=metrics), "scripted")
    assert (result["mean"], result["floor"]) == (pytest.approx(5 / 9), 0.5)
    assert [result["metrics"]["steady"][key] for key in ("mean", "n_items")] == pytest.approx([2 / 3, 3])


def test_low_mass_on_the_answers_is_reported_per_prompt(make_task, scripted):
    scripted.score = lambda text, option: (
        math.log(0.01 if "correct" in text else 0.4) - (option == "No") * 1e-9
    )
    result, _ = run(make_task(), "scripted")
    assert result["answer_mass"] == pytest.approx({"plain": 0.8, "quoted": 0.02})
    assert result["warnings"][-1].endswith("understood: quoted (2.0%).")


def test_a_prompt_that_shows_a_causal_model_nothing_of_the_item_is_an_error(make_task, tiny_gpt2):
    task = make_task(kind="cloze", prompts={"late": "It is {{ blank }}: {{ claim }}"})
    with pytest.raises(BenchError, match="Prompt 'late' gives this model the same text for every item"):
        run(task, model_args={"pretrained": str(tiny_gpt2)})
