"""What a trained head is given by a model, and the same model with random weights."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch
import transformers

import tiny
from grounded_bench import BenchError, HiddenStates
from grounded_bench_local import Head, LabelWords, TrainedHead, WordEncoder
from support import answer, load, run

SENTENCES = [("The", "cat", "chased", "mice"), ("Is", "grass", "10 000", "l'", "oüsse", "?"), ("No",)]


def encoder_of(model, **options):
    engine = load(model, **options).engine
    return WordEncoder(engine.family, engine.scorer)


@pytest.mark.parametrize("model", ["tiny_bert", "tiny_gpt2", "tiny_t5", "tiny_llava"])
def test_word_vectors_are_those_of_hidden_states_frozen_or_tunable(model, request):
    folder, backend = request.getfixturevalue(model), "llava" if "llava" in model else "hf"
    asked = [HiddenStates.of_words(words, mean_of_layers=True) for words in SENTENCES]
    wanted = np.concatenate([r.vectors()[0] for r in answer(load(folder, backend=backend), asked)])
    frozen = encoder_of(folder, backend=backend)
    tunable = frozen.tunable()
    tunable.module.training = True  # Which pads the batch, and leaves the layers' dropout off.
    for encoder in (frozen, tunable):
        found = torch.cat(encoder(SENTENCES))
        assert found.requires_grad == (encoder is tunable)
        assert found.detach().numpy() == pytest.approx(wanted, rel=2e-3, abs=2e-3)


def test_a_long_sentence_is_read_whole_in_windows(tmp_path):
    folder = tiny.save(tmp_path / "short", "bert", "AutoModelForMaskedLM", max_position_embeddings=22)
    words = tuple(np.random.default_rng(0).choice(["cat", "mouse", "grass", "red"], 47).tolist())
    model = transformers.AutoModel.from_pretrained(folder)
    ids = tiny.tokenizer()(" " + " ".join(words))["input_ids"]
    assert len(ids) == 47
    [found] = encoder_of(folder, layer=-1)([("The", *words)])
    ids = tiny.tokenizer()("The")["input_ids"] + ids
    for word, start in [(0, 0), (9, 0), (10, 5), (29, 15), (30, 25), (47, 28)]:
        states = model(torch.tensor([[2, *ids[start : start + 20], 3]])).last_hidden_state[0]
        assert found[word].tolist() == pytest.approx(states[1 + word - start].tolist(), abs=1e-4)


@dataclass(frozen=True, eq=False)
class Vandal(Head):
    """Ruins its copy of the model, and labels each word with what the original and chance then give."""

    seed: int = 0

    def identity(self):
        return 1

    def train(self, encoder):
        for weights in encoder.tunable().module.parameters():
            weights.data.zero_()
        luck = str(torch.rand(1).item())

        def predict(sentences):
            return [tuple((f"{word[0]:.3f}", luck) for word in words) for words in encoder(sentences)]

        return TrainedHead(predict, {})


def test_training_is_seeded_and_leaves_the_model_and_the_random_state_alone(tiny_bert):
    words, backend = ("a", "<mask>", "cat"), load(tiny_bert)
    plain, state = [f"{word[0]:.3f}" for word in encoder_of(tiny_bert)([words])[0]], torch.get_rng_state()
    with torch.inference_mode():
        a, b, c = (answer(backend, [LabelWords(words, Vandal(seed))])[0].labels for seed in (1, 1, 2))
    assert a == b != c
    assert [labels[0] for labels in c] == plain
    assert torch.equal(state, torch.get_rng_state())


def test_random_weights_are_another_model_and_always_the_same_one(tiny_bert, make_task):
    task, args = make_task(), {"pretrained": str(tiny_bert)}
    trained, its = run(task, model_args=args)
    untrained, first = run(task, model_args=args | {"random_weights": True})
    torch.manual_seed(5)
    _, second = run(task, model_args=untrained["provenance"]["arguments"], no_cache=True)
    assert its[0]["scores"] != first[0]["scores"] == second[0]["scores"]
    assert untrained["model"] == f"{trained['model']} (random weights)"
    with pytest.raises(BenchError, match="random_weights goes with no"):
        load(tiny_bert, random_weights=True, device_map="auto")
