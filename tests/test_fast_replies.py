"""Replies that share prefixes and batches equal those of transformers on one text at a time."""

from itertools import pairwise

import pytest
import torch
from transformers import GenerationConfig

import tiny
from grounded_bench.requests import Choice, Generate
from grounded_bench.tasks.replies import first_line_of
from grounded_bench_local import decoding, forking, generation
from plain import Plain
from support import answer, load
from test_architectures import CASES, TREE, texts

STOPS = [1, *range(20, 270, 17)]
"""Many tokens end a reply, so that rows leave at many different steps."""
TEXTS = ["The cat is", "The cat is red", *texts()[::6]]
QUESTIONS = [Choice(text, ("Perhaps", "Never")) for text in TEXTS]
"""No reply answers these, so with a budget of 2 each goes on to 16 tokens unless it ends."""


def saved(folder, model_type, *more, stops=STOPS, **changes):
    folder = tiny.save(folder / "model", model_type, *more, **changes)
    settings = GenerationConfig.from_pretrained(folder)
    settings.eos_token_id = stops
    settings.save_pretrained(folder)
    return folder


def plain_reply(plain, text, most):
    """The reply, and whether it was cut off."""
    seq2seq = plain.model.config.is_encoder_decoder
    ids = torch.tensor([plain.ids(text, special=seq2seq)])
    output = plain.model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=most)
    new = output[0, 1 if seq2seq else ids.shape[1] :].tolist()
    cut = new[-1] not in plain.model.generation_config.eos_token_id
    return plain.tokenizer.decode(new if cut else new[:-1]), cut


def replies(responses):
    return [(response.reply, response.truncated) for response in responses]


@pytest.fixture
def slowly(monkeypatch):
    """The texts that were left to transformers' own loop."""
    found, by_transformers = [], generation._by_transformers
    monkeypatch.setattr(
        generation,
        "_by_transformers",
        lambda batch, *more: found.extend(batch.inputs) or by_transformers(batch, *more),
    )
    return found


# transformers' cache obeys a stray window that the model's own pass ignores, so that case has no one reply.
@pytest.mark.parametrize("case", [*sorted(CASES.keys() - {"llama_stray_window"}), "llama4_chunks"])
def test_every_architecture_gives_its_plain_replies(tmp_path, monkeypatch, slowly, case):
    monkeypatch.setattr("grounded_bench_local.reply_cache.SPARE_COLUMNS", 3)
    monkeypatch.setattr(forking, "CPU_SIZES", forking.Sizes(2, 40))
    model_type, changes, paths = CASES[case.removesuffix("_chunks")]
    folder = saved(tmp_path, model_type, **changes | ({"floor_scale": 99} if "_chunks" in case else {}))
    plain = Plain(folder, "AutoModelForCausalLM")
    responses = answer(load(folder, method="generate", max_new_tokens=2, max_batch_tokens=220), QUESTIONS)
    assert replies(responses) == [plain_reply(plain, text, 16) for text in TEXTS]
    assert not any(response.warnings for response in responses), "it was right only by falling back"
    assert bool(slowly) == (paths != TREE or case in ("llama4", "phi3_longrope"))


def test_an_encoder_decoder_goes_on_with_a_reply_that_was_cut_off(tmp_path):
    folder = saved(tmp_path, "t5", "AutoModelForSeq2SeqLM", **tiny.T5, num_decoder_layers=2)
    plain = Plain(folder, "AutoModelForSeq2SeqLM")
    responses = answer(load(folder, method="generate", max_new_tokens=2), QUESTIONS)
    assert replies(responses) == [plain_reply(plain, text, 16) for text in TEXTS]
    assert any(response.truncated for response in responses)


def test_prefixes_are_read_once_and_rows_leave_and_join(tmp_path, monkeypatch):
    folder, trunk = saved(tmp_path, "llama"), "The cat is not red. " * 4
    plain, backend = Plain(folder, "AutoModelForCausalLM"), load(folder, max_batch_tokens=500)
    requests = [Generate(trunk + text, 20) for text in texts() if len(text) < 40]
    read, steps = [], []
    backend.engine.scorer.forward.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, args: (steps if args[0].shape[1] == 1 else read).append(args[0].numel())
    )
    ends = []
    monkeypatch.setattr(
        generation,
        "decode",
        lambda *args: (ends.extend(ended) or ended for ended in decoding.decode(*args)),
    )
    responses = answer(backend, requests)
    assert sum(read) < sum(len(plain.ids(request.text)) for request in requests) / 2
    assert sum(steps) == sum(len(row.tokens) - 1 for row in ends), "no row takes a step after its end"
    assert any(0 < before < after for before, after in pairwise(steps))
    stopped_early = 0
    for request, response in zip(requests, responses, strict=True):
        whole, _ = plain_reply(plain, request.text, 60)
        assert first_line_of(response.reply)[0][:19] == first_line_of(whole)[0][:19]
        stopped_early += len(response.reply) < len(whole)
    assert stopped_early


def test_a_wrong_cache_is_caught_before_its_replies_are_released(tmp_path, monkeypatch, slowly):
    along = "grounded_bench_local.reply_cache._along"
    monkeypatch.setattr(along, lambda cells, states: states[0, :, cells * 0].transpose(0, 1))
    folder = saved(tmp_path, "llama")
    plain = Plain(folder, "AutoModelForCausalLM")
    responses = answer(load(folder, method="generate", max_new_tokens=2), QUESTIONS)
    assert replies(responses) == [plain_reply(plain, text, 16) for text in TEXTS]
    assert slowly
    assert any("reply path differed" in warning for r in responses for warning in r.warnings)


def test_requests_with_one_prompt_each_get_the_reply_that_they_get_alone(tmp_path):
    backend = load(saved(tmp_path, "gpt2", stops=[1]), method="generate", max_new_tokens=1)
    requests = [Generate(TEXTS[0], 3), Generate(TEXTS[0], 30), QUESTIONS[0]]
    together = replies(answer(backend, requests))
    assert together == [replies(answer(backend, [request]))[0] for request in requests]
    assert len(set(together)) == 3
