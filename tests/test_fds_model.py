"""The equations of Functional Distributional Semantics, against sampling and against a plain version."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, log_expit

import plain_fds as known
from grounded_bench import ROLES, BenchError
from grounded_bench.cli import main
from grounded_bench_fds.inference import expected_log_truth, log_expected_truth
from grounded_bench_fds.model import Model
from grounded_bench_fds.training.examples import Examples
from grounded_bench_fds.training.lexicon import default_epochs, fit_lexicon
from grounded_bench_fds.world import fit_world

SITUATIONS = [{0: "cat"}, {1: "has"}, {0: "dog", 2: "bone"}, {0: "cat", 1: "has", 2: "tail"}]


def situations(count, seed=0):
    return (
        np.random.default_rng(seed).multivariate_normal(known.MEAN, known.COVARIANCE, count).reshape(-1, 3, 2)
    )


def named(said):
    return {ROLES[role]: word for role, word in said.items()}


def test_training_recovers_a_known_model_from_its_samples():
    pixies = situations(20_000).reshape(-1, 2).astype(np.float32)
    chance = np.random.default_rng(1).random((len(pixies), 1))
    words = (known.production(pixies).cumsum(axis=1) < chance).sum(axis=1).reshape(-1, 3)
    examples = Examples(pixies, np.arange(len(pixies)).reshape(-1, 3), words, np.arange(len(words)))
    world = fit_world(examples.situations())
    vectors = fit_lexicon(examples, default_epochs(words.size), 1 / words.size, seed=0)
    assert world.mean == pytest.approx(known.MEAN, abs=0.03)
    assert world.covariance == pytest.approx(known.COVARIANCE, abs=0.05)
    assert vectors == pytest.approx(known.VECTORS, abs=0.1)


def test_subject_and_object_are_made_independent_given_the_event():
    data = situations(500)
    data[:, 2] += 3 * data[:, 0]
    covariance, plain = (
        fit_world([data[:100], data[100:]]).covariance,
        np.cov(data.reshape(-1, 6).T, bias=True),
    )
    assert np.linalg.inv(covariance)[:2, 4:] == pytest.approx(0, abs=1e-9)
    assert np.linalg.eigvalsh(covariance).min() > 0
    for pair in (slice(0, 4), slice(2, 6)):
        assert covariance[pair, pair] == pytest.approx(plain[pair, pair], abs=2e-3)


def test_the_approximations_agree_with_sampling():
    noise = np.random.default_rng(0).standard_normal(50_000)
    a, b = np.array(list(product(np.arange(-6.0, 7), [0, 0.1, 1, 4, 9, 16]))).T
    logits = a[:, None] + np.sqrt(b)[:, None] * np.concatenate([noise, -noise])
    assert np.exp(log_expected_truth(a, b).value) == pytest.approx(expit(logits).mean(axis=1), abs=0.015)
    errors = expected_log_truth(a, b).value - log_expit(logits).mean(axis=1)
    assert errors[(a >= -2) & (b <= 9)] == pytest.approx(0, abs=0.1)
    assert errors.max() == pytest.approx(1.3, abs=0.05)  # It is too high for a word that is surely false.


@pytest.mark.parametrize("said", SITUATIONS)
def test_with_the_true_bound_inference_agrees_with_importance_sampling(said):
    model, drawn = Model.load(known.write_model("m"), beta=0.5, weight_decay=0), situations(100_000)
    weights = np.prod(
        [known.production(drawn[:, n])[:, known.WORDS.index(w)] for n, w in said.items()], axis=0
    )
    for about, role in enumerate(ROLES):
        sampled = np.average(expit(drawn[:, about] @ known.VECTORS.T), axis=0, weights=weights)
        assert [*model.truths(about=role, **named(said)).values()] == pytest.approx(sampled, abs=0.03)


@pytest.mark.parametrize("said", SITUATIONS)
def test_inference_finds_the_optimum_of_the_published_objective(said):
    model = Model.load(known.write_model("m"))
    for about, role in enumerate(ROLES):
        expected = known.truth("dog", about, said)
        assert model.truth("dog", about=role, **named(said)) == pytest.approx(expected, abs=1e-4)


def test_the_command_answers_as_python_does(capsys):
    asked = ["ask-fds", known.write_model("m"), "--subject", "Cats", "--verb", "have", "--about", "object"]
    assert main([*asked, "tail", "bone", "--model_args", "beta=0.5,weight_decay=0"]) == 0
    truths = {word: known.truth(word, 2, {0: "cat", 1: "has"}, 0.5, 0) for word in ("tail", "bone")}
    assert capsys.readouterr().out.split() == [x for w, truth in truths.items() for x in (f"{truth:.3g}", w)]
    assert main(asked) == 0
    listed = capsys.readouterr().out.split()
    assert (sorted(listed[1::2]), listed[::2]) == (sorted(known.WORDS), sorted(listed[::2], reverse=True))
    assert main([*asked, "--model_args", "lemmas=False"]) == 1
    assert "Unknown word 'cats'. Did you mean 'cat'?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"about": "subject"}, "needs a subject, a verb or an object"),
        ({"about": "agent", "subject": "cat"}, "one of subject, verb, object"),
        ({"about": "verb", "subject": "chase"}, "Unknown word 'chase'"),
    ],
)
def test_a_question_that_cannot_be_answered_is_an_error(asked, message):
    with pytest.raises(BenchError, match=message):
        Model.load(known.write_model("m")).truth("cat", **asked)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"format_version": 2}, "A newer release"),
        ({"words": [*known.WORDS[1:], "dog"]}, "differ in size"),
        ({"mean": known.MEAN * np.nan}, "not finite"),
        ({"covariance": -known.COVARIANCE}, "not positive definite"),
        ({"vectors": np.array([{}], dtype=object)}, "allow_pickle=False"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_refused(changed, message):
    with pytest.raises(BenchError, match=message):
        Model.load(known.write_model("m", **changed))


def test_a_model_that_was_cut_short_is_refused():
    arrays = Path(known.write_model("m"), "fds.npz")
    arrays.write_bytes(arrays.read_bytes()[:300])
    with pytest.raises(BenchError, match="is damaged"):
        Model.load("m")
