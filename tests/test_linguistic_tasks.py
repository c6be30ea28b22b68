"""ExpliCa, coherence, French agreement, COGS, the novel words and the similarity sets."""

import math
import re
from collections import Counter

import numpy as np
import pytest

from grounded_bench.data.tables import read_table
from grounded_bench.requests import BLANK, Infill, Response
from grounded_bench_tasks.french_agreement.forms import other_participle, other_verb
from support import items_of, run


def items(name, published):
    return items_of(name, published(name))


def tally(found, column):
    return Counter(item.values[column] for item in found)


def test_explica_gives_the_published_figure_from_the_published_perplexities(published, scripted):
    folder = published("explica")
    rows = read_table(folder / "implica/Qwen2.5-7B-Instruct.csv", ["connected_sent", "perplexity"])
    perplexity = {row["connected_sent"]: float(row["perplexity"]) for row in rows}

    def response(text):  # Lengths differ wildly, so a sum in place of a mean would show.
        length = 1 + len(text) % 5
        return Response("", (text,), (-length * math.log(perplexity[text]),), (length,), "published")

    scripted.respond = lambda requests: [{each: response(each.text) for each in requests}]
    result, _ = run("explica", "scripted", data_dir=folder, prompts="bare")
    assert (result["n_items"], f"{result['mean']:.6f}") == (848, "0.593160")


@pytest.mark.parametrize("compatible", [True, False])
def test_coherence_is_zero_just_for_the_conditionals_of_one_joint_distribution(
    make_task, scripted, compatible
):
    joint = np.random.default_rng(0).dirichlet(np.ones(9)).reshape(3, 3)
    other = joint if compatible else joint * [[3, 1, 1], [1, 1, 1], [1, 1, 1]]
    x_given_y, y_given_x = joint / joint.sum(0), other / other.sum(1, keepdims=True)

    def score(text, word):
        first, second = text.split()
        return math.log(
            x_given_y[int(word), int(second)] if first == BLANK else y_given_x[int(first), int(word)]
        )

    scripted.serves, scripted.score = (Infill,), score
    keys = {"kind": "coherence", "loader": "coherence", "choices": None, "gold": None}
    keys |= {"prompts": {"bare": "{{ sentence }}"}, "metrics": {"incoherence": {"use": "mean_error"}}}
    result, _ = run(make_task("frame,x1,x2,y1,y2\nX Y,0,1,0,2\n", **keys), "scripted")
    assert result["mean"] == pytest.approx(0 if compatible else math.log(3), abs=1e-9)
    assert result["higher_is_better"] is False


def test_coherence_runs_on_a_masked_model(tiny_bert):
    result, _ = run("coherence", model_args={"pretrained": str(tiny_bert)}, limit=4)
    assert list(result["slices"]["fillers"]) == ["natural", "unnatural"]
    assert result["min"] > 0


def test_the_french_rules_give_all_103_published_wrong_forms(published):
    file = published("french_agreement") / "french_agreement/ud_obj-pp_transformer-28-2.raw-pred"
    if not file.exists():
        pytest.skip(f"needs the published {file.name}")
    rows = read_table(file, ["class", "form", "correct_number"])
    right, wrong = ([row for row in rows if row["class"] == side] for side in ("correct", "wrong"))
    assert len(right) == 103
    assert [other_participle(row["form"], row["correct_number"]) for row in right] == [
        row["form"] for row in wrong
    ]


@pytest.mark.parametrize(
    "pair",
    ["est sont", "mangea mangèrent", "parle parlent", "tient tiennent", "avait avaient", "prend prennent"],
)
def test_a_french_verb_changes_number_both_ways(pair):
    singular, plural = pair.split()
    assert (other_verb(singular, "sing"), other_verb(plural, "plur")) == (plural, singular)


def test_french_forms_that_are_ambiguous_are_left_out(published):
    assert [other_verb("finit", "sing"), other_verb("durent", "plur"), other_participle("pris", "sing")] == [
        None
    ] * 3
    found = items("french_agreement", published)
    assert tally(found, "file") == {"subject": 629, "participle": 1939, "participle_ud": 103}


def test_cogs_shows_each_needed_word_and_never_the_item(published):
    found = items("cogs", published)
    assert set(tally(found, "case").values()) == {5}
    assert tally(found, "generalization") == {"lexical": 90, "structural": 15}
    for values in (item.values for item in found):
        shown = " ".join(each["form"] for each in values["examples"])
        assert set(re.findall("[A-Za-z]{2,}", values["form"])) - {"AND"} <= set(re.findall(r"\w+", shown))
        assert values["sentence"] not in [each["sentence"] for each in values["examples"]]


def test_novel_word_tests_are_sorted_by_order_and_voice(published):
    nouns, verb = items("novel_nouns", published), items("novel_verb", published)
    assert tally(nouns, "tested") == {"other": 3744, "taught": 48}
    assert tally(verb, "tested") == {"other": 3024, "taught": 48}
    for item in [*nouns, *verb]:
        assert item.tags["tested"] == "other" or (item.tags["order"], item.tags["voice"]) == (
            "same",
            "active",
        )
        assert item.tags["voice"] == "active" or re.search(
            r"\b(was|were|is|be|been|get|gets|got|gotten)(n't)?\b", item.values["sentence"].lower()
        )


@pytest.mark.parametrize(
    ("name", "count"), [("men", 3000), ("simlex", 999), ("gs2011", 199), ("relpron", 73)]
)
def test_similarity_sets_are_whole_and_run(published, tiny_gpt2, name, count):
    assert len(items(name, published)) == count
    options = {"data_dir": published(name), "limit": 12, "prompts": "meaning"}
    result, _ = run(name, model_args={"pretrained": str(tiny_gpt2)}, **options)
    assert result["metric"] == ("map" if name == "relpron" else "spearman")
    assert -1 <= result["ci95"][0] < result["mean"] < result["ci95"][1] <= 1
