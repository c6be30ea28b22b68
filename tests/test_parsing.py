"""The kind `dependency_parsing`, and the task `old_french`."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch

import plain_conll
from grounded_bench import BenchError, Catalog, Task, load_dataset
from grounded_bench_parsing.decoding import best_tree
from grounded_bench_parsing.head import Parser
from grounded_bench_parsing.network import Biaffine
from grounded_bench_parsing.recipe import Settings
from grounded_bench_parsing.treebank import read_treebank, tree_fault
from support import run

NOUNS = ["cat", "mouse", "grass", "color"]
CLEAN = (
    "# newdoc id = d\n# sent_id = s1\n"
    "1-2\tdél\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tdé\t_\tADP\t_\t_\t3\tcase:det\t_\t_\n"
    "2\t#\t_\tSYM\t_\t_\t3\tdep\t_\t_\n"
    "2.1\tgone\t_\tVERB\t_\t_\t_\t_\t3:conj\t_\n"
    "3\t10 000\t_\tNUM\t_\todd\t0\troot\t_\t_\n\n"
    "1\t_\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
)


def treebank(count, seed):
    """Made-up clauses in which a marker shows the object, and a long arc now and then crosses another."""
    chance, lines = random.Random(seed), []
    for number in range(count):
        parts = {
            "S": [("S", chance.choice(NOUNS), "NOUN", "V", "nsubj")],
            "V": [("V", chance.choice(["chased", "is"]), "VERB", None, "root")],
            "O": [("m", "of", "ADP", "O", "case:acc"), ("O", chance.choice(NOUNS), "NOUN", "V", "obj")],
        }
        order = chance.choice(["SVO", "SOV", "OVS"])
        words = [word for role in order for word in parts[role]]
        for _ in range(chance.choice([1, 1, 2, 6])):  # Nothing shows whose these are, or their tag.
            colour, tag = chance.choice(["red", "green", "true", "not"]), chance.choice(["ADJ", "ADV"])
            words.append(("a", colour, tag, chance.choice("SSO"), chance.choice(["amod", "amod:x", "acl"])))
        places = {word[0]: place for place, word in enumerate(words, 1)}
        lines += [f"# newdoc id = text{number}"] * (number in (0, 7))
        lines += [f"# order = {order}", "1-2\tjoined" + "\t_" * 8]
        for place, (_, form, tag, head, relation) in enumerate(words, 1):
            lines.append(f"{place}\t{form}\t_\t{tag}\t_\t_\t{places.get(head, 0)}\t{relation}\t_\t_")
        lines += [f"{len(words)}.1\tempty" + "\t_" * 8, ""]
    return "\n".join(lines) + "\n"


@pytest.fixture
def task(tmp_path):
    (folder := tmp_path / "clauses").mkdir()
    (folder / "train.conllu").write_text(treebank(100, 0))
    (folder / "test.conllu").write_text(treebank(60, 1))
    keys = "name: clauses\nkind: dependency_parsing\ndata: [train.conllu, test.conllu]\n"
    (folder / "task.yaml").write_text(
        keys + "parameters: {epochs: 10, rate: 0.02, arc_size: 32, batch_words: 150}"
    )
    return folder


def test_every_figure_follows_the_conll_2018_rules(task, tiny_bert, monkeypatch):
    result, samples = run(task, model_args={"pretrained": str(tiny_bert)})
    gold = (task / "test.conllu").read_text()
    seeds = [[s for s in samples if s["prompt"] == f"seed_{seed}"] for seed in (1, 2, 3, 4)]
    parses = [plain_conll.with_predictions(gold, own) for own in seeds]
    counts = [plain_conll.counts(gold, parse) for parse in parses]
    sizes = np.array([sentence["words"] for sentence in counts[0]])
    for name in ("las", "uas", "upos"):
        right = np.array([[sentence[name] for sentence in own] for own in counts])
        figure = result["metrics"][name]
        assert list(figure["by_prompt"].values()) == pytest.approx(right.sum(axis=1) / sizes.sum())
        assert figure["floor"] < figure["ci95"][0] < figure["ci95"][1] < 0.95
        first = result["slices"]["text"]["text0"] if name == "las" else result["metrics"][f"{name}_text0"]
        assert first["mean"] == pytest.approx(right[:, :7].sum() / sizes[:7].sum() / 4)

    words, orders = plain_conll.words_of(gold), [line[-3:] for line in gold.splitlines() if "order" in line]
    arguments = [
        (t[6], t[7]) == (g[6], g[7])
        for parse in parses
        for order, truth, guess in zip(orders, words, plain_conll.words_of(parse), strict=True)
        for t, g in zip(truth, guess, strict=True)
        if order == "OVS" and t[7] in ("nsubj", "obj")
    ]
    assert result["slices"]["order"]["OVS"]["mean"] == pytest.approx(np.mean(arguments))
    sides = Counter(int(w[6]) - int(w[0]) for sentence in words for w in sentence if w[6] != "0")
    assert result["metrics"]["uas"]["floor"] == pytest.approx(max(sides[1], sides[-1]) / sizes.sum())
    table = json.loads(Path("results", result["folder"], "outcomes.json").read_text())["tables"][0]
    assert np.bincount(table["clusters"]).tolist() == sizes.tolist()
    assert len(set(parses)) == 4
    assert not result["warnings"]

    monkeypatch.delattr(Parser, "train")  # A rerun is cached, and so is a sample of the sentences.
    _, few = run(task, model_args={"pretrained": str(tiny_bert)}, limit=3)
    assert len({sample["cluster"] for sample in few}) == 3
    assert all(sample in samples for sample in few)


def test_tuning_teaches_the_encoder_and_other_files_can_be_named(task, tiny_bert):
    Path("dev.conllu").write_text(treebank(12, 2))
    Path("other.conllu").write_text(treebank(20, 3))

    def las(settings):
        args = f"dev=dev.conllu,test=other.conllu,{settings}"
        result, _ = run(task, model_args={"pretrained": str(tiny_bert)}, task_args=args, prompts="seed_1")
        assert result["n_items"] == sum(map(len, plain_conll.words_of(treebank(20, 3))))
        assert {"dev", "test"} <= result["provenance"]["data_sha256"].keys()
        return result["mean"]

    still, moved = (las(f"rate=0.002,tune=true,encoder_rate={rate}") for rate in (1e-9, 0.01))
    assert moved > still + 0.05
    assert las("lstm_layers=1,lstm_size=16") > 0.5


def test_a_sentence_is_scored_alike_whatever_shares_its_batch():
    torch.manual_seed(0)
    network = Biaffine(torch.randn(9, 8), 3, 4, Settings(lstm_layers=2, lstm_size=5, arc_size=6)).eval()
    torch.nn.init.normal_(network.arc.weight)
    short, long = torch.randn(2, 8), torch.randn(5, 8)
    alone, together = network([short]).arcs[0], network([long, short]).arcs[1, :2]
    assert torch.allclose(alone, together[:, :3], atol=1e-5)
    assert together.isfinite().nonzero().tolist() == [[0, 0], [0, 2], [1, 0], [1, 1]]


@pytest.mark.parametrize("size", [1, 2, 5])
def test_decoding_finds_the_best_of_all_trees_with_one_root(size):
    trees = np.array([heads for heads in product(range(size + 1), repeat=size) if not tree_fault(heads)])
    assert len(trees) == size ** (
        size - 1
    )  # Cayley's count of rooted trees, so crossing arcs are among them.
    chance = np.random.default_rng(0)
    for scale, for_root in [(1, 0), (100, 0), (1, 10), (1, -10)] * 12:
        scores = chance.normal(size=(size, size + 1)) * scale
        scores[:, 0] += for_root
        assert best_tree(scores) == trees[scores[np.arange(size), trees].sum(axis=1).argmax()].tolist()
    assert not tree_fault(best_tree(np.zeros((size, size + 1))))


def read(text, encoding="utf-8"):
    Path("t.conllu").write_bytes(text.encode(encoding))
    return [replace(tree, origin="") for tree in read_treebank(Path("t.conllu"))]


def test_a_treebank_reads_the_same_however_it_was_saved():
    first, second = clean = read(CLEAN)
    assert (first.words, first.heads) == (("dé", "#", "10 000"), (3, 3, 0))
    assert (first.relations, second.words, second.document) == (("case", "dep", "root"), ("_",), "d")
    for text in [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.strip().replace("é", "e\u0301"),
        "\n# A title\n\n" + CLEAN.replace("\n\n", "\n\t\t \n\n"),
        CLEAN.replace("\t", "   "),
    ]:
        assert read(text) == clean
    assert read(CLEAN + "\ufeff" + CLEAN) == clean * 2
    with pytest.raises(BenchError, match="not UTF-8"):
        read(CLEAN, "cp1252")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n\n1", "\n1", "line 1: word 4 has the ID 1. Is a blank line missing"),
        ("X\t_\t_\t0", "X\t_\t_\t_", "line 9: word 1 has no HEAD"),
        ("\tSYM\t_\t_\t3\tdep\t_\t_", "", "word 2 has no UPOS"),
        ("3\tdep", "4\tdep", "the HEAD 4, and there are 3 words"),
        ("3\tdep", "0\tdep", "2 words have the HEAD 0"),
        ("3\tdep", "2\tdep", "lead into a cycle"),
        ("1-2", "2-Jan", "not CoNLL-U"),
        ("\t", ",", "not CoNLL-U"),
        (CLEAN, "# nothing\n", "has no sentences"),
    ],
)
def test_a_damaged_treebank_is_refused_with_the_place(old, new, message):
    with pytest.raises(BenchError, match=message):
        read(CLEAN.replace(old, new))


def test_it_refuses_to_test_on_the_training_sentences(task, tiny_bert):
    with pytest.raises(BenchError, match="60 of the 60 test sentences are also in"):
        run(task, model_args={"pretrained": str(tiny_bert)}, task_args=f"train={task}/test.conllu")


def test_old_french_holds_what_its_card_says(published):
    [file] = Catalog().resolve(["old_french"])
    words = load_dataset(Task(file), published("old_french")).items
    trees = {word.cluster: word.values["tree"] for word in words}.values()
    lessons = words[0].values["parser"].lessons
    assert (len(words), len(trees), len(lessons.training), len(lessons.held_out)) == (17358, 1927, 1658, 184)
    assert sorted(Counter(tree.document for tree in trees).values()) == [238, 361, 617, 711]
    to_next = sum(head == word + 1 for tree in trees for word, head in enumerate(tree.heads, 1))
    assert round(to_next / len(words), 3) == 0.337
