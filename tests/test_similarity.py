"""Similarity from hidden states, from embedding models and from an API, each against a plain computation."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

from grounded_bench import BenchError
from grounded_bench.tasks.kinds.similarity import average_precision
from plain import Plain
from servers import Script, error
from support import run

PAIRS = [("cat", "mouse", 7), ("grass", "green cat", 3), ("red", "green", 9), ("snorkeler", "cat", 1)]


@pytest.fixture
def task(make_task):
    return make_task(
        "a,b,rating\n" + "".join(f"{a},{b},{rating}\n" for a, b, rating in PAIRS),
        kind="similarity",
        choices=None,
        gold=None,
        phrases=["{{ a }}", "{{ b }}"],
        tags="rating",
        prompts={"carried": "The {{ phrase }} is"},
    )


def check(result, samples, vector):
    vectors = [(np.asarray(vector(a)), np.asarray(vector(b))) for a, b, _ in PAIRS]
    expected = [u @ v / np.linalg.norm(u) / np.linalg.norm(v) for u, v in vectors]
    assert [sample["value"] for sample in samples] == pytest.approx(expected, abs=1e-4)
    assert result["mean"] == pytest.approx(spearmanr(expected, [pair[2] for pair in PAIRS]).statistic)


@pytest.mark.parametrize("layer", [None, -1])
@pytest.mark.parametrize(
    ("model", "auto_class", "start"),
    [("tiny_gpt2", "CausalLM", [1]), ("tiny_bert", "MaskedLM", [2]), ("tiny_t5", "Seq2SeqLM", [])],
)
def test_hidden_states_of_the_phrase_alone_are_pooled(request, task, model, auto_class, start, layer):
    folder = request.getfixturevalue(model)
    plain = Plain(folder, f"AutoModelFor{auto_class}")
    body = plain.model.encoder if model == "tiny_t5" else plain.model

    @torch.no_grad()
    def vector(phrase):
        before, own = start + plain.ids("The"), plain.ids(f" {phrase}")
        ids = torch.tensor([[*before, *own, *plain.ids(" is"), 3]])
        states = body(input_ids=ids, output_hidden_states=True).hidden_states
        return states[layer or 1][0, len(before) : len(before) + len(own)].mean(0)

    check(*run(task, model_args={"pretrained": str(folder), "layer": layer}), vector)


def test_an_embedding_model_embeds_the_whole_carrier(task):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    check(*run(task, "embedding"), lambda phrase: model.encode(f"The {phrase} is"))
    with pytest.raises(BenchError, match="serves no Cloze requests"):
        run("colors_fresh", "embedding")


def test_an_apis_embeddings_are_matched_by_index(task, serve):
    def vector(text):
        return [len(text), text.count("e"), text.count("a") * 3]

    def shuffled(body):
        data = [{"index": n, "embedding": vector(text)} for n, text in enumerate(body["input"])]
        return 200, {"model": "served", "data": data[::-1], "usage": {"prompt_tokens": 3}}, {}

    def through(answer):
        return run(task, "api", model_args={"model": "m", "base_url": serve(Script(answer).handler)})

    check(*through(shuffled), lambda phrase: vector(f"The {phrase} is"))
    with pytest.raises(BenchError, match="embeddings"):
        through(lambda body: error(501, "not supported"))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=1, max_size=20))
def test_average_precision_matches_scikit_learn_with_ties(ranked):
    relevant, scores = zip((True, 2), *ranked, strict=True)
    assert average_precision(relevant, scores) == pytest.approx(average_precision_score(relevant, scores))
