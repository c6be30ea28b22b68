"""The `api` backend against real servers."""

import random
import subprocess
import sys
import time

import pytest
from huggingface_hub import snapshot_download

from grounded_bench import BenchError
from grounded_bench_api.drift import FIRST_SAMPLE
from servers import TOOLS, Script, error, forwarding_to, running, text_of
from support import COMMAND, SMOL, SMOLVLM, run, stored


def transformers_serve(model, folder):
    return running(
        [TOOLS / "bin/transformers", "serve", model, "--device", "cpu", "--dtype", "float32"], folder / "log"
    )


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with transformers_serve(SMOL, tmp_path_factory.mktemp("serve")) as url:
        yield {"model": SMOL, "base_url": url, "max_new_tokens": 4, "concurrency": 2}


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    converter, folder = TOOLS / "llama/convert_hf_to_gguf.py", tmp_path_factory.mktemp("llama")
    if not converter.exists():
        pytest.skip("needs llama.cpp: run `make llama`")
    source = snapshot_download(
        SMOL, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    convert = [sys.executable, converter, source, "--outtype", "f32", "--outfile", folder / "smol.gguf"]
    subprocess.run(convert, check=True, capture_output=True)
    command = [
        TOOLS / "llama/bin/llama-server",
        "-m",
        folder / "smol.gguf",
        "-c",
        "2048",
        "-ctk",
        "f32",
        "-ctv",
        "f32",
    ]
    with running([*command, "-fa", "off", "--threads", "1"], folder / "log") as url:
        yield {"model": "any name", "base_url": url}


def test_llama_server_gives_the_log_probabilities_of_the_hf_backend(llama, published):
    options = {"limit": 3, "prompts": "original,form,bare,child", "data_dir": published("implica")}
    (result, samples), (_, local) = (
        run("implica", "api", model_args=llama, **options),
        run("implica", **options),
    )
    gaps = [
        abs(a - b)
        for x, y in zip(samples, local, strict=True)
        for a, b in zip(x["scores"], y["scores"], strict=True)
    ]
    print(f"largest difference {max(gaps):.4f} over {len(gaps)} scores")
    assert max(gaps) < 0.02
    assert (result["method"], result["provenance"]["scoring"]["served_model"]) == (
        "top_logprobs",
        "smol.gguf",
    )
    assert (result["usage"]["requests"], result["usage"]["completion_tokens"]) == (24, 24)


def test_llama_server_ignores_echo_so_pairs_become_a_question_in_both_orders(llama, published):
    result, samples = run(
        "events_rev", "api", model_args=llama, limit=4, prompts="bare", data_dir=published("events_rev")
    )
    assert result["method"] == "two_way_question_by_top_logprobs"
    assert [(sample["order"], sample["gold"]) for sample in samples] == [(1, "A"), (2, "B")] * 4
    assert (result["mean"], result["floor"]) == (sum(sample["correct"] for sample in samples) / 8, 0.5)


def test_transformers_serve_ignores_logprobs_so_replies_are_read(served, published):
    options = {"limit": 3, "prompts": "original", "data_dir": published("implica")}
    result, samples = run("implica", "api", model_args=served, **options)
    local_result, local = run("implica", model_args="method=generate,max_new_tokens=4", **options)
    assert result["method"] == local_result["method"] == "generation"
    assert [(s["scores"], s["reply"], s["prediction"]) for s in samples] == [
        (None, s["reply"], s["prediction"]) for s in local
    ]
    assert any(sample["prediction"] for sample in samples)
    with pytest.raises(BenchError, match="no log-probabilities that cover"):
        run("implica", "api", model_args={**served, "method": "likelihood"}, **options)


@pytest.mark.parametrize(
    ("task", "prompt", "form"), [("events_rev", "bare", "two_way"), ("memory_colors", "qa", "fill_in")]
)
def test_transformers_serve_gets_other_kinds_as_questions(served, published, task, prompt, form):
    result, samples = run(task, "api", model_args=served, limit=2, prompts=prompt, data_dir=published(task))
    assert result["method"] == f"{form}_question_by_generation"
    assert all(sample["reply"] for sample in samples)


def test_a_picture_that_the_server_drops_or_rejects_is_refused(served, llama):
    for args in (served, llama):
        with pytest.raises(BenchError, match=r"the server (drops pictures|takes no picture)"):
            run("spatial_scenes", "api", model_args={**args, "max_attempts": 1}, limit=2)
    result, _ = run("spatial_scenes", "api", model_args={**llama, "pictures": False}, limit=2, prompts="form")
    assert result["task"] == "spatial_scenes_blind"


def test_a_fifth_of_requests_failing_and_a_kill_change_nothing(llama, serve, tmp_path):
    forward, chance, answered = forwarding_to(llama["base_url"]), random.Random(0), {}
    faults = [error(429, retry_after="0"), error(500), "hang", "cut"]

    def steady(body):
        # llama-server's last digits depend on what else is in its batch, so each reply is kept.
        return answered.setdefault(str(body), answered.get(str(body)) or forward(body))

    script = Script(steady)
    args = f"model=smol,base_url={serve(script.handler)}/v1,timeout=2,concurrency=4"
    options = {"model_args": args, "limit": 12, "prompts": "original,form"}
    clean, expected = run("implica_fresh", "api", no_cache=True, **options)

    script.answer = lambda body: chance.choice(faults) if chance.random() < 0.2 else steady(body)
    flags = ["--tasks", "implica_fresh", "--model", "api", "--model_args", args, "--limit", "12"]
    flags += ["--prompts", options["prompts"]]
    with subprocess.Popen(
        [*COMMAND, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while stored(tmp_path / "cache") < len(expected) / 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    kept = stored(tmp_path / "cache")
    script.seen.clear()
    result, samples = run("implica_fresh", "api", **options)

    assert (samples, result["metrics"], result["usage"]) == (expected, clean["metrics"], clean["usage"])
    sent_again = {text_of(body) for body in script.seen} & {sample["input"] for sample in samples}
    assert FIRST_SAMPLE < len(sent_again) == len(samples) - kept + FIRST_SAMPLE


def test_a_picture_task_through_a_server_that_sees(tmp_path):
    folder = snapshot_download(
        SMOLVLM, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*"
    )
    model = tmp_path / "model"
    model.mkdir()
    for file in type(model)(folder).iterdir():  # The same model with one tile a picture, which suits a CPU.
        (model / file.name).write_bytes(file.read_bytes().replace(b'splitting": true', b'splitting": false'))
    with transformers_serve(model, tmp_path) as url:
        options = {"limit": 4, "prompts": "statement"}
        result, samples = run(
            "spatial_scenes", "api", model_args={"model": str(model), "base_url": url}, **options
        )
    _, local = run("spatial_scenes", "llava", model_args=f"pretrained={model},method=generate", **options)
    assert [sample["prediction"] for sample in samples] == [sample["prediction"] for sample in local]
    assert (list(result["conditions"]), result["invalid_rate"]) == (["default", "blind"], 0)
