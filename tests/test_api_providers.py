"""Broken replies, rate limits, and the ways of gateways and of Google, from a scripted loopback server."""

import itertools
import json
import time
from collections import Counter

import pytest

from grounded_bench import BenchError, registry
from grounded_bench.backend import BackendSettings
from grounded_bench.requests import BLANK, Similarity
from grounded_bench_api.client import Client
from servers import chat_reply, error, text_of, well_behaved
from support import answer, stored


def ok(body):
    return 200, body, {}


def routed(outcome, provider="Alpha"):
    return ok(outcome[1] | {"provider": provider}) if outcome[0] == 200 else outcome


BROKEN = [
    *(chat_reply("No", finish=reason) for reason in ("error", "abort", "insufficient_system_resource", 7)),
    chat_reply("", finish=None),
    chat_reply(5),
    chat_reply([None]),
    ok({"choices": [None]}),
    ok({"choices": [{"message": None, "finish_reason": "stop"}]}),
    ok({"choices": [{"message": {"content": "No"}, "error": {"code": 502, "message": "upstream"}}]}),
    ok({"choices": "No"}),
    ok({"data": {"error": "busy"}}),
    ok({"error": {"code": 429, "message": "slow down"}}),
    ok([]),
    ok(b"<html>"),
]


@pytest.mark.parametrize("method", ["auto", "generate"])
def test_a_broken_reply_is_asked_for_again(api, method):
    _, expected = api.run(method=method, options={"no_cache": True})
    broken = iter(BROKEN)

    def flaky(body):
        return next(broken, None) or well_behaved(body) if "Fire" in text_of(body) else well_behaved(body)

    assert api.run(flaky, method=method, max_attempts=20)[1] == expected
    assert next(broken, None) is None


def test_a_request_that_stays_broken_is_never_cached_and_costs_no_other(api, tmp_path):
    def one_fails(body):
        return (
            chat_reply("No", finish="error") if text_of(body) == "Fire is hot. True?" else well_behaved(body)
        )

    with pytest.raises(BenchError, match=r"item '3'.*finish_reason error"):
        api.run(one_fails, method="generate", concurrency=1, max_attempts=2)
    assert stored(tmp_path / "cache") == 7
    assert api.run(method="generate")[0]["invalid_rate"] == 0


def test_a_server_that_breaks_every_reply_is_given_up_on(api):
    calls = itertools.count()
    with pytest.raises(BenchError, match="finish_reason abort"):
        api.run(
            lambda body: chat_reply(finish="abort" if next(calls) else "stop"),
            "implica_fresh",
            {"limit": 3},
            method="generate",
            max_attempts=1,
        )
    assert len(api.seen) <= 1 + 8 + 8


@pytest.mark.parametrize(
    ("content", "reply"),
    [
        ("No. \ud83d", "No. \ufffd"),
        ([None, {"type": "text", "text": None}, {"type": "text", "text": "No"}], "No"),
        ([{"type": "reasoning", "text": "Yes. "}, {"type": "text", "text": "No"}], "No"),
        ([{"type": "thinking", "thinking": [{"type": "text", "text": "Yes"}]}, "No"], "No"),
        ([{"text": "Yes. ", "thought": True}, {"text": "No"}], "No"),
    ],
)
def test_only_what_is_said_to_the_user_is_read_and_odd_counts_are_dropped(api, content, reply):
    usage = {"prompt_tokens": 10.5, "completion_tokens": 2.0, "completion_tokens_details": "none"}
    outcome = ok(chat_reply(content, model="m\udc00")[1] | {"usage": usage})
    for _ in range(2):
        result, samples = api.run(lambda body: outcome)
        assert {(sample["reply"], sample["prediction"]) for sample in samples} == {(reply, "No")}
        assert result["usage"] == {"completion_tokens": 16, "requests": 8}


def test_odd_entries_among_the_top_tokens_are_passed_over(api):
    top = [None, {"token": None, "logprob": -1}, {"token": "x", "logprob": "low"}, {"token": "y"}]
    top += [{"token": "Yes", "logprob": -2}, {"token": "No", "logprob": -1}]
    reply = chat_reply("No")
    reply[1]["choices"][0]["logprobs"] = {"content": [{"token": "No", "top_logprobs": top}]}
    assert api.run(lambda body: reply)[1][0]["scores"] == [-2, -1]


@pytest.mark.parametrize("limited_from", [0, 4], ids=["in a probe", "in the run"])
def test_a_limit_per_minute_is_waited_out(api, monkeypatch, limited_from):
    waits = []
    monkeypatch.setattr("grounded_bench_api.client.FIRST_WAIT", 0.5)
    monkeypatch.setattr(Client, "_sleep", lambda self, seconds: waits.append(seconds))
    result, _ = api.run(
        lambda body: error(429) if len(api.seen) > limited_from and sum(waits) < 65 else well_behaved(body),
        concurrency=1,
    )
    assert (result["method"], sum(waits) >= 65) == ("top_logprobs", True)


@pytest.mark.parametrize(
    "limit",
    [
        error(429, retry_after_ms="300"),
        (429, [{"error": {"message": "Quota exceeded.", "details": [{"retryDelay": "0.3s"}]}}], {}),
    ],
)
def test_a_pause_in_milliseconds_or_in_the_body_is_honoured(api, limit):
    times = []

    def limited(body):
        times.append(time.monotonic())
        return limit if len(times) == 1 else well_behaved(body)

    api.run(limited)
    assert times[1] - times[0] >= 0.3


def test_a_gateway_is_asked_for_providers_that_give_log_probabilities(api):
    def gateway(body):
        if body["provider"].get("require_parameters"):
            return routed(well_behaved(body))
        return routed(chat_reply("No"), "Beta")

    result, _ = api.run(gateway, extra_body='{"provider": {"order": ["Alpha", "Beta"]}, "seed": 1}')
    assert (result["method"], result["provenance"]["scoring"]["provider"]) == ("top_logprobs", "Alpha")
    assert {(body["seed"], *body["provider"]["order"]) for body in api.seen} == {(1, "Alpha", "Beta")}
    assert result["provenance"]["model"]["options"]["extra_body"]["seed"] == 1
    assert 'extra_body={"provider": {"order": ["Alpha", "Beta"]}' in result["provenance"]["command"]
    with pytest.raises(BenchError, match="extra_body: cannot set 'messages'"):
        api.run(extra_body={"messages": []})


def test_a_provider_that_ignores_log_probabilities_costs_another_attempt(api):
    asked = Counter()

    def gateway(body):
        asked[text_of(body)] += 1
        if asked[text_of(body)] == 1:
            return routed(chat_reply("No"), "Deaf")
        return routed(well_behaved(body), "Alpha" if "Ice" in text_of(body) else "Beta")

    result, samples = api.run(gateway)
    assert all(sample["scores"] for sample in samples)
    assert result["provenance"]["scoring"]["provider"] == "Alpha, Beta"


def from_provider(status, message):
    metadata = {"raw": json.dumps({"error": {"message": message}}), "provider_name": "Alpha"}
    return status, {"error": {"message": "Provider returned error", "code": status, "metadata": metadata}}, {}


@pytest.mark.parametrize(
    "refusal",
    [
        from_provider(400, "Invalid 'max_output_tokens': integer below minimum value. Expected >= 16."),
        error(400, "max_tokens must be at least 16"),
        error(400, "Bad request"),
    ],
)
def test_a_model_that_refuses_one_token_gets_sixteen(api, refusal):
    result, _ = api.run(lambda body: refusal if body["max_tokens"] < 16 else routed(well_behaved(body)))
    assert result["method"] == "top_logprobs"
    assert '"max_tokens": 16' in result["provenance"]["scoring"]["sent"]


@pytest.mark.parametrize(
    "refusal",
    [
        (400, [{"error": {"code": 400, "message": "Logprobs is not supported for this model."}}], {}),
        error(404, "No endpoints found that can handle the requested parameters."),
        error(422, "Request contains an invalid argument."),
    ],
)
def test_a_model_without_log_probabilities_is_read_from_its_replies(api, refusal):
    result, _ = api.run(lambda body: refusal if "logprobs" in body else routed(chat_reply("No")))
    assert (result["method"], result["invalid_rate"]) == ("generation", 0)


def test_the_cause_behind_a_gateway_s_error_is_shown(api):
    with pytest.raises(BenchError, match=r"Provider returned error \(Alpha: This region is closed\.\)"):
        api.run(lambda body: from_provider(403, "This region is closed."))


@pytest.mark.parametrize("status", [403, 200])
def test_a_request_that_moderation_stops_is_one_invalid_reply(api, status):
    flagged = {"code": 403, "message": "No.", "metadata": {"reasons": ["violence"], "flagged_input": "wet"}}
    result, _ = api.run(
        lambda body: (status, {"error": flagged}, {}) if "wet" in text_of(body) else well_behaved(body)
    )
    assert result["invalid_rate"] == 2 / 8


@pytest.mark.parametrize("most", [100, 10])
def test_embeddings_come_in_batches_that_the_server_takes_and_index_0_may_be_left_out(api, most):
    def embeddings(body):
        if len(body["input"]) > most:
            return error(400, f"at most {most} requests can be in one batch")
        data = [
            {"embedding": [1, len(text)], **({"index": n} if n else {})}
            for n, text in enumerate(body["input"])
        ]
        return ok({"data": data[::-1] if len(api.seen) != 3 else [None] * len(data)})

    api.answer = embeddings
    requests = [Similarity(BLANK, "x", ("x" * length,)) for length in range(1, 131)]
    backend = registry.backend("api")(BackendSettings({"model": "m", "base_url": api.url}))
    responses = answer(backend.for_task(requests), requests)
    backend.close(False)
    expected = [(1 + length) / (2 * (1 + length**2)) ** 0.5 for length in range(1, 131)]
    assert [response.scores[0] for response in responses] == pytest.approx(expected)
