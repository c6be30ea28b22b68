"""Pitfall 22: several processes, on one machine or two, give the results of one."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from accelerate.state import AcceleratorState

import tiny
from grounded_bench import evaluate
from grounded_bench.results.reading import read_run, read_samples_of
from servers import free_port
from support import stored

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--master-addr", "127.0.0.1"]


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")


def start(launcher, flags, home):
    """Each start has a working folder and a cache of its own."""
    home.mkdir(exist_ok=True)
    environment = os.environ | {"GROUNDED_BENCH_CACHE": str(home / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*launcher, "-m", "grounded_bench", *flags], cwd=home, env=environment, **pipes)


def nodes(flags, *homes):
    shared = [*TORCHRUN, "--master-port", str(free_port()), "--nnodes", str(len(homes))]
    return [start([*shared, "--node-rank", str(rank)], flags, home) for rank, home in enumerate(homes)]


def finish(*processes):
    outputs = [process.communicate(timeout=180)[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return outputs


def results(home):
    folders = [path.parent for path in sorted(home.rglob("results.json"))]
    return {folder.name: (read_run(folder).result, read_samples_of(folder)) for folder in folders}


def assert_same(found, expected):
    assert list(found) == list(expected) != []
    for (result, samples), (single, lines) in zip(found.values(), expected.values(), strict=True):
        assert (result.by_prompt, result.ci95, result.gains) == (single.by_prompt, single.ci95, single.gains)
        assert [(s.item, s.prompt, s.input, s.prediction) for s in samples] == [
            (s.item, s.prompt, s.input, s.prediction) for s in lines
        ]
        assert [s.scores for s in samples] == [pytest.approx(s.scores, abs=1e-3) for s in lines]


def test_one_process_two_three_and_two_nodes_agree(tmp_path, tiny_llava):
    flags = [
        "--tasks",
        "implica_fresh,spatial_scenes",
        "--model",
        "llava",
        "--model_args",
        f"pretrained={tiny_llava}",
    ]
    flags += ["--limit", "24", "--prompts_per_item", "4"]
    finish(start([sys.executable], flags, tmp_path / "one"))
    expected = results(tmp_path / "one")

    accelerate = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    accelerate += ["--main_process_ip", "127.0.0.1", "--main_process_port", str(free_port())]
    torchrun = [*TORCHRUN, "--master-port", str(free_port()), "--nproc-per-node", "3"]
    for name, launcher in {"two": accelerate, "three": torchrun}.items():
        [output] = finish(start(launcher, flags, tmp_path / name))
        assert output.count("Model: ") == 1
        assert_same(results(tmp_path / name), expected)

    finish(*nodes(flags, tmp_path / "first", tmp_path / "second"))
    assert_same(results(tmp_path / "first"), expected)
    assert not [
        path for path in (tmp_path / "second").rglob("*") if path.is_file() and "hashes" not in path.parts
    ]


def test_a_worker_that_dies_fails_the_run_and_the_rerun_resumes(tmp_path, tiny_gpt2):
    flags = ["--tasks", "implica_fresh", "--model_args", f"pretrained={tiny_gpt2}", "--batch_size", "4"]
    flags += ["--prompts_per_item", "3"]
    total = 213 * (3 + 1) * 2
    home = tmp_path / "first"
    first, second = nodes(flags, home, tmp_path / "second")
    while not stored(home / "cache") and first.poll() is None:
        time.sleep(0.02)
    [worker] = psutil.Process(second.pid).children()
    worker.send_signal(signal.SIGKILL)
    output, _ = first.communicate(timeout=60)[0], second.communicate(timeout=60)
    assert first.returncode != 0 != second.returncode
    assert "Lost contact with another process" in output
    kept = stored(home / "cache")
    assert 0 < kept < total
    assert not results(home)

    output, _ = finish(*nodes(flags, home, tmp_path / "second"))
    assert f"| {kept}/{total} requests" in output
    finish(start([sys.executable], flags, tmp_path / "one"))
    assert_same(results(home), results(tmp_path / "one"))


FAULTY = """
import os, sys
from grounded_bench.cli import main
from grounded_bench_local import LanguageModelEngine

def respond(self, requests):
    if os.environ["RANK"] == sys.argv[1]:
        raise RuntimeError("CUDA error: device-side assert triggered")
    return []

LanguageModelEngine.respond = respond
sys.exit(main(sys.argv[2:]))
"""


def rank_of_two(rank, port):
    shared = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
    return {"RANK": str(rank), "LOCAL_RANK": str(rank), **shared}


@pytest.mark.parametrize("faulty", ["0", "1"])
def test_any_error_in_any_process_ends_all_with_its_cause(tiny_gpt2, make_task, faulty):
    flags = ["--tasks", "kitchen", "--include_path", str(make_task())]
    flags, port = [*flags, "--model_args", f"pretrained={tiny_gpt2}"], free_port()
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", FAULTY, faulty, *flags],
            env=os.environ | rank_of_two(rank, port),
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in (0, 1)
    ]
    try:
        first, _ = (process.communicate(timeout=60)[1] for process in processes)
    finally:
        for process in processes:
            process.kill()
    assert "device-side assert" in first
    assert [process.returncode for process in processes] == [1, 1]


@pytest.mark.parametrize("model", ["hf", "lm-eval"])
def test_evaluate_ignores_the_launcher_of_a_training_script(tiny_gpt2, monkeypatch, model):
    options = {"model_args": f"pretrained={tiny_gpt2}", "limit": 2, "no_cache": True}
    expected = evaluate("events_fresh", model, **options)["events_fresh"]["by_prompt"]
    for name, value in rank_of_two(1, free_port()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    monkeypatch.setattr("torch.distributed.init_process_group", lambda *_, **__: pytest.fail("It joined."))
    AcceleratorState._reset_state(reset_partial_state=True)
    assert evaluate("events_fresh", model, **options)["events_fresh"]["by_prompt"] == expected
    assert os.environ["RANK"] == "1"


def test_nodes_whose_weights_differ_are_refused(tmp_path):
    for seed, name in enumerate(["first", "second"]):
        tiny.save(Path(name, "model"), "gpt2", seed=seed)
    flags = ["--tasks", "events_fresh", "--model_args", "pretrained=model", "--limit", "4"]
    first, second = nodes(flags, tmp_path / "first", tmp_path / "second")
    assert (
        "Process 1 has another model than the first: its revision differs"
        in first.communicate(timeout=120)[0]
    )
    second.communicate(timeout=60)
    assert first.returncode != 0 != second.returncode
