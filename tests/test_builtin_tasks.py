"""The built-in tasks hold the items that their cards describe."""

import re
from collections import Counter
from statistics import fmean

import pytest

from grounded_bench import load_dataset
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.lint import FEWEST_VARIANTS
from grounded_bench.tasks.task import Task
from support import run

TASKS = Catalog().tasks


def items(name, data_dir=None):
    return load_dataset(Task(TASKS[name]), data_dir).items


def tally(found, *columns):
    return Counter(" ".join(item.values[column] for column in columns) for item in found)


@pytest.mark.parametrize("name", TASKS)
def test_each_task_has_a_card_and_credits(name):
    spec = Task(TASKS[name]).spec
    assert TASKS[name].path.with_name("README.md").read_text(encoding="utf-8").startswith(f"# {name}\n")
    assert spec.description
    assert spec.licence
    assert "model-written" in spec.source or "synthetic" in spec.source or spec.citation
    assert len(Task(TASKS[name]).variants) >= FEWEST_VARIANTS


def test_implica_pairs(published):
    pairs = items("implica", published("implica"))
    assert tally(pairs, "relation") == {"causal": 200, "temporal": 200, "unrelated": 200}
    assert tally(pairs, "socially_challenging", "relation")["yes causal"] == 70
    disputed = [pair.id for pair in pairs if pair.tags["disputed"] == "yes"]
    assert (len(disputed), disputed[0]) == (11, "2")


def test_implica_reversed_swaps_the_sentences_and_expects_no(published, scripted):
    scripted.score = lambda text, option: -1.0 - (option == "Yes")
    result, samples = run(
        "implica_reversed", "scripted", data_dir=published("implica"), limit=6, prompts="original"
    )
    assert Counter(
        (s["tags"]["relation"], s["condition"], s["question"]) for s in samples if s["gold"] == "Yes"
    ) == {
        ("causal", "default", "cause"): 2,
        ("causal", "default", "precede"): 2,
        ("temporal", "default", "precede"): 2,
    }
    forward, swapped = (re.findall(r"Sentence [AB]: (.*)", sample["input"]) for sample in samples[:4:2])
    assert forward == swapped[::-1] != swapped
    assert [result["mean"], result["floor"], result["conditions"]["swapped"]["mean"]] == pytest.approx(
        [1 / 3, 1 / 3, 1]
    )


def test_events_adapt_pairs(published, scripted):
    folder = published("events_adapt")
    pairs = items("events_adapt", folder)
    expected = {
        "impossible active": 128,
        "impossible passive": 128,
        "unlikely active": 129,
        "unlikely passive": 129,
    }
    assert tally(pairs, "type", "voice") == expected
    assert set(Counter(pair.cluster for pair in pairs).values()) == {2, 4}
    assert tally(pairs, "concreteness") == {"concrete": 172, "abstract": 342}
    result, _ = run("events_adapt", "scripted", data_dir=folder)
    assert {
        name: (figure["n_items"], len(figure["by_prompt"])) for name, figure in result["metrics"].items()
    } == {
        "accuracy": (514, 6),
        "bare_impossible": (128, 1),
        "bare_unlikely": (129, 1),
        "voice_consistency": (257, 6),
        "synonym_consistency": (158, 6),
    }


def test_dtfit_ratings_reproduce_the_human_figure(published):
    pairs = items("dtfit", published("dtfit"))
    agree = sum(
        float(pair.tags["plausible_rating"]) > float(pair.tags["implausible_rating"]) for pair in pairs
    )
    assert (len(pairs), agree) == (395, 391)
    assert tally(pairs, "concreteness") == {"concrete": 278, "abstract": 117}


def test_carrier_frames_keep_a_name_capitalised(published, scripted):
    _, samples = run("events_rev", "scripted", data_dir=published("events_rev"), prompts="true_that")
    assert Counter(text.split()[4] for s in samples for text in s["choices"]) == {"the": 75, "Santa": 1}


def test_implica_fresh_is_balanced_and_word_overlap_does_not_give_the_class_away():
    pairs, overlaps = items("implica_fresh"), {}
    assert tally(pairs, "relation") == {"causal": 71, "temporal": 71, "unrelated": 71}
    assert set(tally(pairs, "topic", "relation").values()) == {1}
    for pair in pairs:
        a, b = (set(re.findall(r"\w+", pair.values[side].lower())) for side in ("sentence_a", "sentence_b"))
        overlaps.setdefault(pair.tags["relation"], []).append(len(a & b) / len(a | b))
    means = [fmean(values) for values in overlaps.values()]
    assert max(means) - min(means) < 0.03


def test_events_fresh_pairs_are_reorderings():
    pairs = items("events_fresh")
    assert tally(pairs, "type") == {"impossible": 54, "unlikely": 48}
    for pair in pairs:
        good, bad = (
            sorted(re.findall(r"\w+", pair.values[side].lower())) for side in ("plausible", "implausible")
        )
        assert good == bad


def test_colors_fresh_names_no_colour():
    objects = items("colors_fresh")
    colours = tally(objects, "label")
    assert (len(objects), len(colours)) == (107, 11)
    assert not [each for each in objects if any(colour in each.values["item"].lower() for colour in colours)]


@pytest.mark.parametrize(
    ("fresh", "originals", "columns"),
    [
        ("implica_fresh", ["implica"], ["sentence_a", "sentence_b"]),
        ("events_fresh", ["events_adapt", "dtfit", "events_rev"], ["plausible", "implausible"]),
        ("colors_fresh", ["memory_colors"], ["item"]),
    ],
)
def test_starter_sets_share_nothing_with_the_published_ones(published, fresh, originals, columns):
    def texts(*names):
        found = [item for name in names for item in items(name, published(*originals))]
        return {re.sub(r"\W", "", item.values[column].lower()) for item in found for column in columns}

    assert not texts(fresh) & texts(*originals)
