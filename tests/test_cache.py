import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import tiny
from grounded_bench import BenchError
from grounded_bench.requests import Response
from grounded_bench_hf.backend import HFBackend
from support import COMMAND, run, stored


@pytest.fixture
def computed(monkeypatch):
    """The requests that reach the real backend."""
    seen, respond = [], HFBackend.respond
    monkeypatch.setattr(
        HFBackend, "respond", lambda self, requests: seen.extend(requests) or respond(self, requests)
    )
    return seen


def test_a_rerun_gives_the_same_result_and_imports_no_model_library(make_task, tiny_gpt2):
    task, args = make_task(), f"pretrained={tiny_gpt2}"
    first, samples = run(task, model_args=args)
    code = (
        "import sys, grounded_bench\n"
        f"grounded_bench.evaluate('kitchen', model_args={args!r}, include_path={str(task)!r})\n"
        "assert not {'torch', 'transformers'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    again, same = run(task, model_args=args)
    again["provenance"]["created"] = first["provenance"]["created"]
    assert (again, same) == (first, samples)


def test_whatever_can_change_a_score_misses(tmp_path, make_task, computed):
    folder = tiny.save(tmp_path / "model", "gpt2")

    def misses(task, **args):
        computed.clear()
        run(task, model_args={"pretrained": str(folder), **args})
        return len(computed)

    assert [misses(make_task()), misses(make_task())] == [8, 0]
    assert misses(make_task(name="renamed")) == 0
    assert misses(make_task(prompts={"plain": "{{ claim }} True?", "new": "{{ claim }} Right?"})) == 4
    assert misses(make_task(choices=["Yes", "No", "Maybe"])) == 8
    assert misses(make_task(), dtype="bfloat16") == 8
    assert misses(make_task(), start_token="<s>") == 8
    assert misses(make_task(), pretrained=str(tiny.save(tmp_path / "other", "gpt2", seed=1))) == 8
    shutil.copy2(tmp_path / "other" / "model.safetensors", folder)
    assert misses(make_task()) == 8


def test_a_hub_model_is_keyed_by_the_commit_that_its_revision_names(
    tmp_path, monkeypatch, make_task, computed
):
    repository = tmp_path / "hub" / "models--lab--model"
    for seed, commit in enumerate(["a" * 40, "b" * 40]):
        tiny.save(repository / "snapshots" / commit, "gpt2", seed=seed)
    (repository / "refs").mkdir()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def at(main, **args):
        (repository / "refs" / "main").write_text(main * 40)
        computed.clear()
        result, samples = run(make_task(), model_args={"pretrained": "lab/model", **args})
        return result["provenance"]["model"]["revision"][0], len(computed), samples[0]["scores"]

    old, new, pinned = at("a"), at("b"), at("b", revision="a" * 40)
    assert [old[:2], new[:2], pinned[:2]] == [("a", 8), ("b", 8), ("a", 0)]
    assert old[2] == pinned[2] != new[2]
    with pytest.raises(BenchError, match="Cannot find the model 'lab/modle'"):
        at("a", pretrained="lab/modle")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_with_only_the_rest(tmp_path, tiny_gpt2, computed, stop):
    args, cache = f"pretrained={tiny_gpt2}", tmp_path / "cache"
    flags = [
        "--tasks",
        "implica_fresh",
        "--model_args",
        args,
        "--batch_size",
        "2",
        "--prompts",
        "original,form",
    ]
    with subprocess.Popen(
        [*COMMAND, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while stored(cache) < 20 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        _, errors = process.communicate()
    kept = stored(cache)
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "run the same command to resume" in errors
        assert "Traceback" not in errors
    assert not list(Path("results").rglob("*.json*"))

    options = {"model_args": args, "prompts": "original,form"}
    resumed, samples = run("implica_fresh", **options)
    assert 20 <= kept < len(samples)
    assert len(computed) == len(samples) - kept
    assert resumed["by_prompt"] == run("implica_fresh", no_cache=True, **options)[0]["by_prompt"]


def test_no_cache_neither_reads_nor_writes(tmp_path, make_task, scripted):
    run(make_task(), "scripted", no_cache=True)
    assert not (tmp_path / "cache").exists()
    run(make_task(), "scripted")
    run(make_task(), "scripted", no_cache=True)
    assert len(scripted.asked) == 3 * 8


def test_a_score_that_is_not_finite_is_never_cached(tmp_path, make_task, scripted):
    scripted.score = lambda text, option: float("nan") if "wet" in text else -1.0
    with pytest.raises(BenchError, match="item '4'"):
        run(make_task(), "scripted")
    assert stored(tmp_path / "cache") == 6


def test_a_damaged_cache_is_named_and_left_alone(tmp_path, make_task, scripted):
    file = tmp_path / "cache" / "responses.sqlite"
    file.parent.mkdir()
    file.write_text("not a database, whatever its name")
    with pytest.raises(BenchError, match=f"Cannot use the cache {file}.*--no_cache"):
        run(make_task(), "scripted")
    assert file.read_text() == "not a database, whatever its name"


@pytest.mark.parametrize(
    "damage",
    [
        "json_set(response, '$.usage', json('{\"prompt_tokens\": 10.5}'))",
        "json_set(response, '$.scores', json('[-1]'))",
        "json_set(response, '$.scores', null)",
        "substr(response, 1, 20)",
        "CAST(x'ff' AS TEXT)",
        "NULL",
    ],
)
def test_a_bad_row_is_computed_again_and_costs_no_other(tmp_path, make_task, scripted, damage):
    _, samples = run(make_task(), "scripted")
    with closing(sqlite3.connect(tmp_path / "cache" / "responses.sqlite")) as db, db:
        db.execute(f"UPDATE responses SET response = {damage} WHERE rowid = 3")
    assert run(make_task(), "scripted")[1] == run(make_task(), "scripted")[1] == samples
    assert len(scripted.asked) == 8 + 1


def test_half_a_surrogate_pair_from_any_backend_is_replaced(tmp_path, make_task, scripted):
    scripted.respond = lambda requests: [
        {r: Response(r.text, r.answers, None, None, "generation", reply="Yes. \ud83d") for r in requests}
    ]
    assert {sample["reply"] for sample in run(make_task(), "scripted")[1]} == {"Yes. \ufffd"}
    assert stored(tmp_path / "cache") == 8


def test_a_backend_is_shown_what_is_cached_before_any_work(make_task, scripted):
    shown = []
    scripted.check_cached = lambda cached: shown.append((len(cached), len(scripted.asked)))
    for prompts in ("plain", None, None):
        run(make_task(), "scripted", prompts=prompts)
    assert shown == [(4, 4), (8, 8)]
