"""Word-aligned hidden states, against one plain forward pass for each sentence."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from grounded_bench import BenchError, HiddenStates, WordStates
from grounded_bench.run.cache import ResponseCache
from support import answer, load

SENTENCES = [["The", "élan", "chased", "mice", "."], ["The", "élan", "chased", "dice", "."], ["Grass"]]
POOLS = {
    "first": lambda rows: rows[:, 0],
    "last": lambda rows: rows[:, -1],
    "mean": lambda rows: rows.mean(1),
}


def plain_states(folder, words, before, after, pool):
    """Layers x words x features. Each word is tokenized alone, so no offsets are used."""
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    ids, places = tokenizer.convert_tokens_to_ids(before), []
    for number, word in enumerate(words):
        pieces = tokenizer.tokenize(" " * bool(number) + word)
        places.append([len(ids) + n for n, piece in enumerate(pieces) if piece != "Ġ"])
        ids += tokenizer.convert_tokens_to_ids(pieces)
    with torch.no_grad():
        output = model(
            torch.tensor([ids + tokenizer.convert_tokens_to_ids(after)]), output_hidden_states=True
        )
    states = torch.cat(output.hidden_states).numpy()
    return np.stack([POOLS[pool](states[:, found]) for found in places], axis=1)


@pytest.mark.parametrize(
    ("model", "before", "after"),
    [("tiny_gpt2", ["<|endoftext|>"], []), ("tiny_bert", ["<s>"], ["</s>"]), ("tiny_t5", [], ["</s>"])],
)
def test_each_word_gets_the_states_of_its_own_tokens(model, before, after, request):
    folder = request.getfixturevalue(model)
    cases = [(words, pool) for words in SENTENCES for pool in POOLS]
    responses = answer(load(folder), [HiddenStates.of_words(words, subwords=pool) for words, pool in cases])
    for (words, pool), response in zip(cases, responses, strict=True):
        expected = plain_states(folder, words, before, after, pool)
        np.testing.assert_allclose(response.vectors(), expected, rtol=1e-3, atol=1e-3)


def test_layers_are_chosen_by_number_or_depth_and_may_be_averaged(tiny_bert):
    options = [{}, {"layers": (-1, 0), "depths": (0.5,)}, {"layers": (1, 2), "mean_of_layers": True}]
    every, chosen, mean = answer(load(tiny_bert), [HiddenStates.of_words(SENTENCES[0], **o) for o in options])
    assert (every.layers, chosen.layers, mean.layers) == ((0, 1, 2), (2, 0, 1), (1, 2))
    np.testing.assert_array_equal(chosen.vectors(), every.vectors()[[2, 0, 1]])
    np.testing.assert_allclose(mean.vectors(), every.vectors()[1:].mean(0, keepdims=True), atol=3e-3)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (HiddenStates("The cat", ((0, 3),), layers=(3,)), "layers are 0 to 2, and not 3"),
        (HiddenStates("The cat", ((9, 12),)), "has no tokens"),
        (HiddenStates.of_words(["cat"] * 300), "the model takes 256"),
        (HiddenStates.of_words(["The", "<mask>"]), "a special token"),
    ],
)
def test_what_cannot_be_read_is_an_error(tiny_gpt2, asked, message):
    with pytest.raises(BenchError, match=message):
        answer(load(tiny_gpt2), [asked])


def test_only_a_causal_model_serves_a_request_that_needs_one(tiny_gpt2, tiny_bert):
    asked = HiddenStates.of_words(["The", "cat"], causal_only=True)
    assert load(tiny_gpt2).refusal(asked) is None
    assert "needs a causal model" in load(tiny_bert).refusal(asked)


def test_the_cache_holds_states_compactly_and_drops_damaged_ones(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2, 5, 768))
    vectors[0, 0, 0] = 3e6  # Too large for 16 bits.
    asked, response = HiddenStates.of_words(SENTENCES[0]), WordStates.of(vectors, (0, 1), "text")
    np.testing.assert_allclose(response.vectors(), vectors, rtol=1e-3, atol=1e-5)
    with (
        closing(ResponseCache(tmp_path)) as cache,
        closing(sqlite3.connect(tmp_path / "responses.sqlite")) as db,
    ):
        cache.put({}, {asked: response})
        assert cache.get({}, [asked]) == {asked: response}
        assert db.execute("SELECT length(response) FROM responses").fetchone()[0] < 2.75 * vectors.size
        with db:
            db.execute("UPDATE responses SET response = replace(response, '[2,5,768]', '[2,4,768]')")
        assert cache.get({}, [asked]) == {}
    with pytest.raises(BenchError, match="not finite"):
        WordStates.of(vectors * np.nan, (0, 1), "text")
