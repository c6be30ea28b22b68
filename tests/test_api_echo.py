"""Prompt log-probabilities through `echo`, against those of the `hf` backend."""

import threading

import pytest

from grounded_bench import BenchError, registry
from grounded_bench.backend import BackendSettings
from grounded_bench.requests import BLANK, Cloze
from plain import Plain
from servers import chat_reply
from support import answer, load, run

START = {"start_token": "<|endoftext|>"}


@pytest.fixture
def echoing(tiny_gpt2):
    """vLLM's completions format, which no server that runs here offers, computed by a real model."""
    plain, lock = Plain(tiny_gpt2, "AutoModelForCausalLM"), threading.Lock()

    def answer(body):
        if "messages" in body:
            return chat_reply("A")
        with lock:
            ids = plain.ids(body["prompt"])
            table, tokens = plain.log_probs(ids), [plain.tokenizer.decode(token) for token in ids]
        scores = [None, *(table[i, token].item() for i, token in enumerate(ids[1:])), -7.0]
        choice = {"logprobs": {"tokens": [*tokens, " more"], "token_logprobs": scores}}
        return 200, {"model": "tiny", "choices": [choice], "usage": {"prompt_tokens": len(ids)}}, {}

    return answer


@pytest.mark.parametrize(
    ("task", "prompts"), [("events_fresh", "bare,quoted"), ("colors_fresh", "qa,color_is")]
)
def test_prompt_log_probabilities_match_the_hf_backend(api, echoing, tiny_gpt2, task, prompts):
    options = {"limit": 3, "prompts": prompts}
    result, samples = api.run(echoing, task, options, **START)
    _, local = run(task, model_args={"pretrained": str(tiny_gpt2), **START}, **options)
    assert result["method"] == "prompt_logprobs"
    for ours, theirs in zip(samples, local, strict=True):
        assert ours["scores"] == pytest.approx(theirs["scores"], abs=1e-3)
        assert (ours["choices"], ours["tokens"]) == (theirs["choices"], theirs["tokens"])


def test_prompt_log_probabilities_that_skip_the_first_word_are_not_used(api, echoing):
    result, _ = api.run(echoing, "events_fresh", {"limit": 2})
    assert result["method"] == "two_way_question_by_generation"
    with pytest.raises(BenchError, match="With start_token=<nope>"):
        api.run(echoing, "events_fresh", {"limit": 2}, start_token="<nope>")


@pytest.mark.parametrize("spelled", [True, False], ids=["tokens as text", "tokens that show no spaces"])
def test_a_cloze_pays_for_all_of_each_answer_as_on_hf(api, echoing, tiny_gpt2, spelled):
    def server(body):
        status, reply, headers = echoing(body)
        if not spelled:
            logprobs = reply["choices"][0]["logprobs"]
            logprobs["tokens"] = [token.strip() for token in logprobs["tokens"]]
        return status, reply, headers

    requests = [
        Cloze(f"The sky is {BLANK}.", ("light blue", "light green")),
        Cloze(f"The sky is {BLANK}.", ("light", "light blue", "dark")),
        Cloze(f"The sky is {BLANK}.", ("very light blue",)),
        Cloze(f"The sky is th{BLANK}.", ("e", "ick")),
        Cloze(f"The sky:\n\n{BLANK}", ("light blue", "light green")),
    ]
    api.answer = server
    backend = registry.backend("api")(BackendSettings({"model": "m", "base_url": api.url, **START}))
    ours = answer(backend.for_task(requests), requests)
    backend.close(False)
    for response, local in zip(ours, answer(load(tiny_gpt2, **START), requests), strict=True):
        assert response.scores == pytest.approx(local.scores, abs=1e-3)
        assert response.tokens == local.tokens
    assert [response.prefixes for response in ours[:3]] == [(), ((0, 1),), ()]
    assert ours[0].usage["requests"] == (2 if spelled else 3)
