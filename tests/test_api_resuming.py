"""Stopping a run of the `api` backend and resuming it: no reply is lost, and no stale one is used."""

import random
import signal
import subprocess
import threading
import time
import zlib

import pytest

from grounded_bench import BenchError
from grounded_bench.requests import Choice, Response
from grounded_bench_api.drift import has_drifted
from grounded_bench_api.pool import Pool
from servers import chat_reply, text_of, well_behaved
from support import COMMAND, stored


def knows(right):
    def answer(body):
        true = any(claim in text_of(body) for claim in ("Ice is cold", "Fire is hot"))
        best, other = ("Yes", "No") if true == right else ("No", "Yes")
        return chat_reply(best, {best: -0.6, other: -0.9} if body.get("logprobs") else None)

    return answer


def test_deployments_that_differ_by_their_query_share_no_cache(api):
    first, second = (
        api.run(knows(right), base_url=f"{api.url}?deployment={right}")[0] for right in (True, False)
    )
    assert (first["mean"], second["mean"]) == (1, 0)
    assert first["folder"] != second["folder"]


@pytest.mark.parametrize("method", ["auto", "generate"])
def test_new_weights_under_an_old_name_stop_the_run_with_advice(api, method):
    first, _ = api.run(knows(True), method=method)
    probes = len(api.seen) - 8
    api.seen.clear()
    assert api.run(knows(True), method=method)[0]["usage"] == first["usage"]
    assert len(api.seen) == probes + 5
    with pytest.raises(BenchError, match=r"another model under that name.*revision=LABEL"):
        api.run(knows(False), method=method)
    assert api.run(knows(False), method=method, revision="2")[0]["mean"] == 0


def test_a_server_whose_scores_and_wording_vary_resumes(api):
    def jittery(body):
        noise = 0.1 * (len(api.seen) % 3)
        top = {"Yes": -0.3 - noise / 2, "No": -2 + noise}
        return chat_reply(f"Yes, for reason {len(api.seen)}.", top if body.get("logprobs") else None)

    for method in ("auto", "generate"):
        assert api.run(jittery, method=method)[1] == api.run(jittery, method=method)[1]


def share_called_drifted(size, noise, changed, runs=150):
    """Over simulated servers that flip a share `noise` of their replies, and have `changed` some for good."""
    chance, found = random.Random(0), 0
    for run in range(runs):
        requests = [Choice(f"{run} {number}", ("Yes", "No")) for number in range(size)]

        def ask(asked, changed=changed):
            def reply(request):
                code = zlib.crc32(request.text.encode())
                yes = code % 2 ^ (code // 2 % 100 < 100 * changed) ^ (chance.random() < noise)
                return Response("", request.answers, None, None, "generation", reply="Yes" if yes else "No")

            return {request: reply(request) for request in asked}

        found += has_drifted(ask(requests, changed=0), ask)
    return found / runs


@pytest.mark.parametrize("size", [4, 8, 48])
def test_a_server_that_varies_is_told_from_one_that_changed(size):
    assert max(share_called_drifted(size, noise, changed=0) for noise in (0.03, 0.15, 0.5)) <= 0.03
    assert share_called_drifted(size, noise=0, changed=1) == 1
    assert share_called_drifted(size, noise=0, changed=0.5) >= 0.6


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_replies_under_way_are_kept_when_the_run_is_stopped(api, make_task, tmp_path, stop):
    under_way, released = threading.Barrier(4 + 1), threading.Event()

    def slow(body):
        if "Is ice cold" not in text_of(body):
            under_way.wait(30)
            released.wait(30)
        return well_behaved(body)

    api.answer = slow
    args = f"model=m,base_url={api.url},method=generate,concurrency=4"
    flags = ["--tasks", "kitchen", "--include_path", make_task(), "--model", "api", "--model_args", args]
    with subprocess.Popen([*COMMAND, *flags], stderr=subprocess.PIPE, text=True) as process:
        under_way.wait(60)
        process.send_signal(stop)
        time.sleep(0.3)
        released.set()
        _, errors = process.communicate()
    assert (process.returncode, "to resume" in errors, "Traceback" in errors) == (128 + stop, True, False)
    assert stored(tmp_path / "cache") == len(api.seen) - 1 == 4


def test_a_reply_that_takes_too_long_is_not_awaited(monkeypatch):
    monkeypatch.setattr("grounded_bench_api.pool.GRACE_SECONDS", 0.1)
    started, released = threading.Event(), threading.Event()
    work = [lambda: started.set() or (released.wait(10) and [{"slow": 2}]), lambda: [{"quick": 1}]]
    pool = Pool(work, 2, threading.Event())
    assert next(pool.run()) == {"quick": 1}
    assert started.wait(10)
    assert list(pool.interrupt()) == [{"quick": 1}]
    released.set()
