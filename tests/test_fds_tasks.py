"""The backend `fds` on similarity and ranking tasks, and what it does with words that it lacks."""

import json
from pathlib import Path

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import plain_fds as known
from grounded_bench import BenchError, evaluate, loader
from grounded_bench.cli import main
from support import run

PAIRS = [("cat", "dog", 9), ("dog", "bone", 6), ("tail", "cat", 4), ("has", "chasing", 2), ("bone", "has", 1)]
PROMPTS = {f"p{n}": f"{n}: {{{{ phrase }}}}" for n in range(12)}
KEYS = {"choices": None, "gold": None, "prompts": PROMPTS}


@pytest.fixture
def pairs(make_task):
    def make(rows, **keys):
        text = "a,b,rating\n" + "".join(f"{a},{b},{rating}\n" for a, b, rating in rows)
        keys = {"phrases": ["{{ a }}", "{{ b }}"], "tags": "rating"} | keys
        return make_task(text, kind="similarity", **KEYS | keys)

    return make


@pytest.fixture
def model():
    return {"pretrained": known.write_model("known")}


def test_pairs_outside_the_vocabulary_are_counted_and_keep_the_run_unranked(pairs, model, capsys):
    task = pairs(
        [("cat", "zebra", 5), *PAIRS, *((f"gnu{n}", "cat", n) for n in range(54))], prompts_per_item=2
    )
    result, samples = run(task, "fds", model_args=model)
    expected = [known.truth(b, role := int(a == "has"), {role: a}) for a, b, _ in PAIRS]
    assert [sample["value"] for sample in samples] == pytest.approx(expected, abs=1e-4)
    assert result["mean"] == pytest.approx(spearmanr(expected, [pair[2] for pair in PAIRS]).statistic)
    assert (result["n_items"], result["n_prompts"]) == (5, 1)
    assert result["partial"] == ["55 of 60 items left out, as the model's vocabulary does not cover them"]
    assert run(task, "fds", model_args=model)[1] == samples
    assert main(["submit", "results"]) == 1
    assert "55 of 60 items left out" in "".join(capsys.readouterr())
    assert run(pairs(PAIRS), "fds", model_args=model)[0]["partial"] == []


def test_a_word_class_sets_the_role_and_the_rank_is_among_the_vocabulary(pairs, model):
    task = pairs(PAIRS, fields={"word_class": "adjective"})
    truths = [{word: known.truth(word, 2, {2: a}) for word in known.WORDS} for a, _, _ in PAIRS]
    ranks = [sum(t <= own[b] for t in own.values()) / 6 for own, (_, b, _) in zip(truths, PAIRS, strict=True)]
    _, samples = run(task, "fds", model_args=model | {"score": "rank"})
    assert [sample["value"] for sample in samples] == pytest.approx(ranks)


def test_a_task_file_can_describe_situations(pairs, model):
    fields = {"entities": "{{ [['object', a, 'have', '']] }}"}
    _, samples = run(pairs(PAIRS[:3], fields=fields), "fds", model_args=model)
    expected = [known.truth(b, 2, {0: a, 1: "has"}) for a, b, _ in PAIRS[:3]]
    assert [sample["value"] for sample in samples] == pytest.approx(expected, abs=1e-4)
    assert (samples[0]["input"], samples[0]["choices"]) == ("dog", ["the object in: cat has"])
    with pytest.raises(BenchError, match=r"each \[role, subject, verb, object\]"):
        run(pairs(PAIRS, fields={"entities": "{{ a }}"}), "fds", model_args=model)


def test_gs2011_asks_for_the_landmark_of_the_event(make_task, model):
    rows = ["p chase cat dog have 2 L", "p have dog bone chase 5 H", "p have cat tail chase 3 L"]
    keys = {"phrases": ["{{ triple }}", "{{ other }}"], "tags": "rating", "loader": "gs2011"}
    _, samples = run(
        make_task("\n".join(["header", *rows]), kind="similarity", **KEYS, **keys), "fds", model_args=model
    )
    asked = [("has", "cat chasing dog"), ("chasing", "dog has bone"), ("chasing", "cat has tail")]
    expected = [known.truth(word, 1, dict(enumerate(triple.split()))) for word, triple in asked]
    assert [sample["value"] for sample in samples] == pytest.approx(expected, abs=1e-4)


def test_relpron_asks_of_the_head_and_ranks_unknown_clauses_last(make_task, model):
    lines = [
        "SBJ cat_N: dog_N that have_V tail_N",
        "SBJ cat_N: dog_N that purr_V tail_N",
        "OBJ bone_N: tail_N that dog_N chase_V",
        "OBJ zebra_N: cat_N that bone_N have_V",
    ]
    task = make_task("\n".join(lines), kind="ranking", loader="relpron", **KEYS)
    result, samples = run(task, "fds", model_args=model)
    clauses = [(2, "bone has cat"), (0, "dog has tail"), None, (2, "dog chasing tail")]
    precisions = []
    for sample, term, relevant in zip(samples, ["cat", "bone"], [[0, 1, 1, 0], [0, 0, 0, 1]], strict=True):
        scores = [known.truth(term, c[0], dict(enumerate(c[1].split()))) if c else 0 for c in clauses]
        assert sample["scores"] == pytest.approx(scores, abs=1e-4)
        precisions.append(average_precision_score(relevant, scores))
    assert result["mean"] == pytest.approx(sum(precisions) / 2)
    assert result["partial"] == ["1 of 3 items left out, as the model's vocabulary does not cover them"]
    assert any("covers 75.0% of the candidates" in warning for warning in result["warnings"])


def test_the_published_clauses_have_their_heads_in_the_right_role(published):
    file = published("relpron") / "relpron/relpron.test"
    values = next(iter(loader("relpron")([file]))).values
    roles = [entity[0] for entity in values["entities"]]
    assert roles.count("subject") == file.read_text().count("SBJ ")
    for clause, (role, *words) in zip(values["candidates"], values["entities"], strict=True):
        assert clause.split()[0] == words[0 if role == "subject" else 2]


def test_a_task_with_too_few_known_words_says_so(pairs, model):
    run(pairs([*PAIRS, ("cat", "zebra", 5)]), "fds", model_args=model)
    with pytest.raises(BenchError, match="6 words cover none of the items"):
        run(pairs([("cat", "zebra", 5)] * 2 + [("cat", "zebra", 4)]), "fds", model_args=model)
    with pytest.raises(BenchError, match=r"(?s)undefined.*2 of 3 items are left out"):
        run(pairs([PAIRS[0], ("cat", "zebra", 5), ("gnu", "zebra", 4)]), "fds", model_args=model)
    with pytest.raises(BenchError, match="train-fds"):
        evaluate("men", "fds")


def test_a_changed_model_is_not_served_from_the_cache(pairs, model):
    task, record = pairs(PAIRS), Path("known/fds.json")
    before = run(task, "fds", model_args=model)[0]["mean"]
    record.write_text(json.dumps(json.loads(record.read_text()) | {"words": known.WORDS[::-1]}))
    assert run(task, "fds", model_args=model)[0]["mean"] != before
