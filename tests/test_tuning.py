"""Fine-tuning changes a copy of the model, and nothing else."""

from dataclasses import replace

import pytest
import torch

from grounded_bench import BenchError
from grounded_bench.requests import BLANK, HIDDEN, Infill, Sentence
from grounded_bench_local import FineTuning, TunedInfill
from grounded_bench_local.tuning import fine_tuned
from plain import Plain
from plain_tuning import infill, taught
from support import answer, load, run, scores

WORDS = ("thax", "gorx")
NOUNS = FineTuning(WORDS, ("The thax chased the gorx.", "Is the gorx red?"), WORDS, steps=60, rate=0.03)
EVERYTHING = replace(NOUNS, steps=20, rate=0.003, all_weights=True)
ANCHOR = ("The color of grass is green.", "The cat chased the mouse.", "Answer Yes or No.")


def slots(tuning):
    texts = (f"The {BLANK} chased the {HIDDEN}.", f"The {HIDDEN} chased the {BLANK}.")
    return [TunedInfill(text, WORDS, tuning) if tuning else Infill(text, WORDS) for text in texts]


@pytest.mark.parametrize("tuning", [NOUNS, EVERYTHING])
def test_the_words_are_learnt_by_seed_and_nothing_leaks(tiny_bert, tuning):
    backend, plain = load(tiny_bert), [*map(Sentence, ANCHOR), Sentence("The thax is red.")]
    before, state = scores(answer(backend, plain)), torch.get_rng_state()
    found = answer(backend, [*slots(tuning), *plain, *slots(replace(tuning, seed=1))])
    untaught = scores(answer(backend, slots(replace(tuning, steps=0))))
    first, other_seed = scores(found[:2]), scores(found[-2:])
    assert first[0] + first[3] > untaught[0] + untaught[3] + 2
    assert scores(found[2:-2]) == pytest.approx(before, abs=1e-5)
    assert scores(answer(backend, plain)) == before
    assert torch.equal(torch.get_rng_state(), state)
    assert first != pytest.approx(other_seed, abs=1e-3)
    assert first == pytest.approx(scores(answer(load(tiny_bert), slots(tuning))), abs=1e-4)


def test_only_tuning_all_weights_moves_them_and_the_kl_term_holds_them_back(tiny_bert):
    engine = load(tiny_bert).engine
    original, ids = (
        engine.scorer.forward.model,
        torch.tensor(engine.family.tokenize(ANCHOR[:1], special=True)),
    )

    @torch.no_grad()
    def drift(model):
        old, new = (version(input_ids=ids).logits[..., :250].log_softmax(-1) for version in (original, model))
        return (old.exp() * (old - new)).sum().item()

    anchored = replace(EVERYTHING, anchor=ANCHOR, anchor_weight=0.5, anchor_batch=3)
    frozen, free, held = (
        drift(fine_tuned(original, engine.family, tuning)[0]) for tuning in (NOUNS, EVERYTHING, anchored)
    )
    assert frozen == pytest.approx(0, abs=1e-5)
    assert 0 < held < free * 0.8


@pytest.mark.parametrize("masked", [WORDS, WORDS[:1]], ids=["in the head alone", "read as well"])
def test_each_seed_equals_a_plain_tuning_and_the_seeds_share_their_passes(tiny_bert, masked):
    backend, plain = load(tiny_bert), Plain(tiny_bert, "AutoModelForMaskedLM")
    tunings = [replace(NOUNS, masked_words=masked, steps=8, seed=seed) for seed in range(3)]
    texts = [f"The {BLANK} is{' not' * n} the {HIDDEN}." for n in range(3)] + [f"The gorx is the {BLANK}."]
    passes = []
    backend.engine.scorer.forward.model.bert.register_forward_hook(
        lambda module, args, output: passes.append(not module.training) or None
    )
    found, shared = (
        answer(backend, [TunedInfill(t, WORDS, one) for one in tunings for t in texts]),
        sum(passes),
    )
    learners = [taught(plain.model, plain.tokenizer, one) for one in tunings]
    expected = [score for learner in learners for text in texts for score in infill(*learner, text, WORDS)]
    assert scores(found) == pytest.approx(expected, abs=1e-3)
    assert not any(response.warnings for response in found)
    passes.clear()
    alone = answer(backend, [TunedInfill(text, WORDS, tunings[-1]) for text in texts])
    assert scores(alone) == pytest.approx(scores(found[-len(texts) :]), abs=1e-5)
    assert shared < len(tunings) * sum(passes)


def test_a_word_that_the_model_knows_is_refused(tiny_bert):
    with pytest.raises(BenchError, match="'cat' is not new"):
        answer(load(tiny_bert), [TunedInfill(f"The {BLANK}.", ("cat",), replace(NOUNS, new_words=("cat",)))])


@pytest.mark.parametrize("task", ["novel_nouns", "novel_verb"])
def test_each_seed_and_setting_has_its_own_responses_in_the_cache(published, tiny_bert, tiny_gpt2, task):
    def outcome(model, steps):
        options = {"data_dir": published(task), "limit": 8, "prompts": "seed_1,seed_2"}
        more = ",kl_sentences=2" * (task == "novel_verb")
        return run(task, model_args={"pretrained": str(model)}, task_args=f"steps={steps}{more}", **options)

    (result, once), (_, twice) = outcome(tiny_bert, 1), outcome(tiny_bert, 2)
    assert (list(result["by_prompt"]), result["custom"][0]) == (["seed_1", "seed_2"], "steps=1")
    assert {"voice", "order"} <= result["slices"].keys()
    assert all(a["scores"] != b["scores"] for a, b in zip(once, twice, strict=True))
    with pytest.raises(BenchError, match="reads both sides"):
        outcome(tiny_gpt2, 1)
