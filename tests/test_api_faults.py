"""The `api` backend against a scripted loopback server: faults, and quirks that no local server has."""

import re
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from grounded_bench import BenchError, evaluate
from grounded_bench.cli import main
from servers import after, chat_reply, error, free_port, text_of, well_behaved
from support import stored


def test_rejected_settings_are_adapted_and_recorded(api):
    def strict(body):
        if "max_tokens" in body:
            return error(
                400,
                "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            )
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return (
            error(403, "You are not allowed to request logprobs from this model")
            if "logprobs" in body
            else chat_reply()
        )

    result, _ = api.run(strict)
    assert result["method"] == "generation"
    assert result["provenance"]["scoring"] == {
        "sent": '{"max_completion_tokens": 32}',
        "served_model": "served-1",
    }
    assert result["usage"] == {"completion_tokens": 8, "prompt_tokens": 160, "requests": 8}


def test_a_lower_limit_on_top_logprobs_is_respected(api):
    result, _ = api.run(
        lambda b: (
            error(400, "top_logprobs must be at most 5") if b.get("top_logprobs", 0) > 5 else well_behaved(b)
        )
    )
    assert result["method"] == "top_logprobs"
    assert '"top_logprobs": 5' in result["provenance"]["scoring"]["sent"]


@pytest.mark.parametrize(
    "out_of_room",
    [
        chat_reply(None, finish="length", reasoning_content="Yes"),
        chat_reply("<think>Yes", finish="length"),
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_reasoning_that_uses_up_the_budget_is_truncation(api, out_of_room):
    def reasoner(body):
        needs = 10**6 if "wet" in text_of(body) else 3000 if "Fire" in text_of(body) else 200
        return chat_reply("Yes") if body["max_tokens"] >= needs else out_of_room

    result, samples = api.run(reasoner, options={"prompts": "plain"})
    assert [(s["prediction"], s.get("truncated")) for s in samples] == [("Yes", None)] * 3 + [(None, True)]
    assert (result["invalid_rate"], result["partial"][-1]) == (0, "1 truncated replies")
    assert [b["max_tokens"] for b in api.seen if "wet" in text_of(b) and "logprobs" not in b] == [
        256,
        2048,
        16384,
    ]


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("No"),
        chat_reply("No", {"Yes": 0.0, "No": 0.0}),
        chat_reply("No", {"No": -0.1, "Yes": -9999.0}),
        chat_reply("No", {"No": -0.1, "Maybe": -3.0}),
        chat_reply("No", {"No": -0.2, "Yes": -2.0}, reasoning_content="Hmm"),
    ],
)
def test_log_probabilities_that_cannot_be_believed_are_not_used(api, reply):
    result, samples = api.run(lambda body: reply)
    assert result["method"] == "generation"
    assert {(sample["scores"], sample["prediction"]) for sample in samples} == {(None, "No")}


def test_log_probabilities_that_stop_coming_stop_the_run(api):
    with pytest.raises(BenchError, match=r"item '.*stopped giving log-probabilities"):
        api.run(after(6, chat_reply("Yes")))


def test_an_answer_outside_the_top_tokens_is_bounded_or_invalid(api):
    def narrow(body):
        odd = {'Is "Fire is hot." correct?': {"Hmm": -0.1}, "Ice is hot. True?": {"Hmm": -1.0, " No": -4.0}}
        return chat_reply("x", odd[text_of(body)]) if text_of(body) in odd else well_behaved(body)

    result, samples = api.run(narrow)
    assert (samples[2]["prediction"], samples[2]["scores"]) == ("No", [pytest.approx(-4), -4])
    assert (samples[5]["prediction"], samples[5]["scores"], result["invalid_rate"]) == (None, None, 1 / 8)
    assert "upper bounds" in result["warnings"][-1]


def test_invalid_replies_are_wrong_and_their_rate_is_shown(api, capsys):
    result, _ = api.run(
        lambda b: chat_reply("Not sure" if "Fire" in text_of(b) else "**No.**"), options={"verbose": True}
    )
    assert (result["mean"], result["invalid_rate"], result["partial"]) == (0.25, 0.5, [])
    assert "50.0% of the replies are invalid" in capsys.readouterr().out


def test_reasoning_that_the_template_opened_is_not_searched(api):
    def reasoner(body):
        if body["max_tokens"] < (3000 if "Fire" in text_of(body) else 200):
            musing = "Yes, at first glance, but wait" if "Fire" in text_of(body) else "Okay, so"
            return chat_reply(musing, {"Yes": -1.0, "No": -1.0}, finish="length")
        return chat_reply("Yes, at first glance, but wait.</think>No")

    result, samples = api.run(reasoner)
    assert ({sample["prediction"] for sample in samples}, result["truncated"]) == ({"No"}, 0)
    assert result["method"] == "generation"


def test_answers_that_differ_by_item_are_not_read_from_log_probabilities(api, make_task):
    rows = (
        "claim,answer\n"
        + "".join(f"c{i},Yes\n" for i in range(9))
        + "".join(f"d{i},long answer {i}\n" for i in range(9))
    )
    result, _ = api.run(task=make_task(rows, choices=["{{ answer }}", "No"]))
    assert (result["method"], result["undefined"]) == ("generation", [])


@pytest.mark.parametrize("method", ["auto", "generate"])
def test_a_filtered_request_is_one_invalid_reply(api, method):
    blocked = error(400, "The response was filtered.", "content_filter")
    result, _ = api.run(lambda body: blocked if "wet" in text_of(body) else well_behaved(body), method=method)
    assert result["invalid_rate"] == 2 / 8


def test_a_busy_server_does_not_change_the_method(api):
    with pytest.raises(BenchError, match="answered 429"):
        api.run(lambda body: chat_reply("A") if "messages" in body else error(429), "events_fresh")


def test_a_preference_for_one_position_gets_exactly_the_floor(api):
    result, _ = api.run(
        lambda body: chat_reply("A") if "messages" in body else error(404), "events_fresh", {"limit": 6}
    )
    assert (result["mean"], result["floor"], result["method"]) == (0.5, 0.5, "two_way_question_by_generation")
    assert "One answer to everything: 'A'" in result["warnings"][0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401), r"needs a key \(401\)"),
        (error(404, "The model `asked-for` does not exist."), "Check model=asked-for.*does not exist"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "quota is exhausted"),
        (error(429, retry_after="7200"), "pause of 120 minutes"),
        (
            error(400, "This model's maximum context length is 8 tokens; lower max_tokens."),
            "maximum context length",
        ),
    ],
)
def test_a_failure_that_will_not_pass_stops_the_run_at_once(api, tmp_path, fault, message):
    with pytest.raises(BenchError, match=message):
        api.run(lambda body: fault)
    assert len(api.seen) == 1
    with pytest.raises(BenchError, match=message):
        api.run(after(24, fault), "implica_fresh", {"prompts": "original"}, concurrency=4)
    assert len(api.seen) <= 1 + 24 + 4
    assert stored(tmp_path / "cache") == 24 - 2, "every reply that arrived is kept; two were probes"


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(api, as_date):
    times = []

    def limited(body):
        times.append(time.time())
        pause = formatdate(times[0] + 2, usegmt=True) if as_date else "1"
        return error(429, retry_after=pause) if len(times) == 1 else well_behaved(body)

    api.run(limited)
    assert times[1] - times[0] >= 1


def test_requests_run_concurrently_up_to_the_limit(api):
    together = threading.Barrier(4)

    def in_fours(body):
        if len(api.seen) > 1:
            together.wait(10)
        return well_behaved(body)

    api.run(in_fours, concurrency=4, method="generate")
    assert api.busiest == 4


def test_another_model_behind_the_same_name_misses_the_cache_and_is_never_mixed_in(api):
    assert api.run(lambda body: chat_reply("Yes"))[1][0]["prediction"] == "Yes"
    assert api.run(lambda body: chat_reply("No", model="served-2"))[1][0]["prediction"] == "No"
    with pytest.raises(BenchError, match="changed its model from served-1 to served-2"):
        api.run(after(6, chat_reply("No", {"No": -0.1}, model="served-2")))


def test_a_bank_with_many_answer_words_is_scored_by_log_probabilities(api):
    def with_every_answer(body):
        words = dict.fromkeys(re.findall(r"\w+", text_of(body))[::-1])
        return chat_reply("Yes", dict.fromkeys(words, -6.0) if body.get("logprobs") else None)

    result, samples = api.run(with_every_answer, "implica_fresh", {"limit": 12})
    assert len({tuple(sample["choices"]) for sample in samples}) > 8
    assert result["method"] == "top_logprobs"


def test_a_dry_run_counts_and_sends_nothing(api, capsys):
    flags = ["--tasks", "implica_fresh,events_fresh", "--model", "api", "--limit", "3", "--dry-run"]
    assert main([*flags, "--model_args", f"model=m,base_url={api.url}"]) == 0
    printed = capsys.readouterr().out
    assert f"implica_fresh: {3 * (16 + 1) * 2} requests, about " in printed
    assert "events_fresh: 36 requests" in printed
    assert not api.seen
    assert not Path("results").exists()


def test_no_server_and_no_key_are_named(monkeypatch):
    monkeypatch.setattr("grounded_bench_api.client.FIRST_WAIT", 0.001)
    with pytest.raises(BenchError, match=r"No answer from http://127\.0\.0\.1"):
        evaluate(
            "implica_fresh", "api", model_args=f"model=m,base_url=http://127.0.0.1:{free_port()}/v1", limit=1
        )
    monkeypatch.setattr("grounded_bench_api.credentials.OPENAI", f"http://127.0.0.1:{free_port()}/v1")
    with pytest.raises(BenchError, match="Set OPENAI_API_KEY"):
        evaluate("implica_fresh", "api", model_args="model=m", limit=1)
