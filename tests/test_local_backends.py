"""The local backends' base: its documented example, its boundary, and what a run leaves behind."""

import gc
import hashlib
import importlib
import inspect
import json
import logging
import os
import pkgutil
import re
import subprocess
import sys
import weakref
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pooch
import pytest
import torch

import grounded_bench_local
import tiny_vision
from grounded_bench import BenchError, Sentence, evaluate, registry
from grounded_bench.data.downloads import Download
from grounded_bench.requests import BLANK
from grounded_bench_local import FineTuning, LanguageModelEngine, TunedInfill
from plain import Plain
from support import answer, load, scores

PAGE = (Path(__file__).parent.parent / "docs/local-backends.md").read_text()


def test_the_documented_backend_divides_the_logits(tiny_gpt2, tmp_path, monkeypatch, request):
    for name, source in re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    plugin = importlib.import_module("tempered")
    registry.plugin_manager().register(plugin)
    request.addfinalizer(lambda: registry.plugin_manager().unregister(plugin))
    plain, text = Plain(tiny_gpt2, "AutoModelForCausalLM"), "The cat chased the mouse."
    ids = torch.tensor([1, *plain.ids(text)])
    expected = (plain.model(ids[None]).logits[0, :-1] / 2).log_softmax(-1).gather(1, ids[1:, None]).sum()
    backend = load(tiny_gpt2, backend="tempered", temperature="2")
    assert scores(answer(backend, [Sentence(text)])) == pytest.approx([expected.item()], abs=1e-3)
    assert backend.identity()["options"] == {"temperature": 2}


def test_every_exported_name_exists_and_is_documented():
    for name in grounded_bench_local.__all__:
        assert getattr(grounded_bench_local, name)
        assert f"`{name}`" in PAGE


def private_names(cls):
    return set(re.findall(r"(?:def |self\.|super\(\)\.)(_[a-z]\w*)", inspect.getsource(cls)))


@pytest.mark.parametrize("plugin", ["hf", "llava", "encoder", "embedding", "lm_eval"])
def test_no_subclass_touches_a_private_member_of_the_base(plugin):
    package = importlib.import_module(f"grounded_bench_{plugin}")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    pairs = [
        (cls, base)
        for module in (importlib.import_module(info.name) for info in found)
        for _, cls in inspect.getmembers(module, inspect.isclass)
        for base in cls.__mro__
        if cls.__module__ == module.__name__ and base.__module__.startswith("grounded_bench_local")
    ]
    assert pairs
    for cls, base in pairs:
        assert not private_names(cls) & private_names(base), (cls, base)


NOTEBOOK = """
import json, logging, os, sys, warnings
from grounded_bench import evaluate

def settings():
    levels = [logging.getLogger(name).level for name in ("", "transformers", "huggingface_hub")]
    return [dict(os.environ), list(warnings.filters), levels]

def library_settings():
    import huggingface_hub.utils, torch, transformers
    bars = transformers.logging.is_progress_bar_enabled(), huggingface_hub.utils.are_progress_bars_disabled()
    return [bars, torch.is_grad_enabled(), torch.get_num_threads(), torch.get_rng_state().tolist()]

def run(model, task, pretrained):
    evaluate(task, model, model_args={"pretrained": pretrained}, limit=2, include_path="tasks", no_cache=True)

logging.getLogger("transformers").setLevel(logging.CRITICAL)
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
before = settings()
first, *others = json.loads(sys.argv[1])
run(*first)
assert settings() == before
libraries = library_settings()
for arguments in others:
    run(*arguments)
    assert settings() == before, arguments
    assert library_settings() == libraries, arguments
assert logging.getLogger("lm_eval").level == logging.NOTSET
"""


@pytest.fixture
def similarity_task(make_task):
    keys = {"kind": "similarity", "choices": None, "gold": None, "phrases": ["{{ a }}", "{{ b }}"]}
    rows = "a,b,rating\ncat,mouse,7\nred,green,9\ncat,grass,1\n"
    return make_task(rows, tags="rating", prompts={"carried": "The {{ phrase }} is"}, **keys)


def test_a_new_process_keeps_its_settings(tiny_gpt2, tiny_bert, similarity_task):
    """The masked model has no pooler, so loading it for embeddings draws random weights."""
    runs = [
        ("hf", "events_fresh", str(tiny_gpt2)),
        ("embedding", "kitchen", str(tiny_bert)),
        ("lm-eval", "events_fresh", str(tiny_gpt2)),
    ]
    # This process has imported the libraries, and would pass on the variables that they set.
    kept = ("PATH", "PYTHONPATH", "HOME", "OMP_NUM_THREADS", "GROUNDED_BENCH_CACHE")
    variables = {name: os.environ[name] for name in kept if name in os.environ}
    command = [sys.executable, "-c", NOTEBOOK, json.dumps(runs)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def weights():
    """Weak references to the weights that any module runs with, while the garbage collector is off."""
    seen = []

    def note(module, _):
        seen.extend(map(weakref.ref, module.parameters(recurse=False)))

    gc.disable()
    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        yield seen
    gc.enable()


def alive(weights):
    assert weights
    return sum(reference() is not None for reference in weights)


@pytest.mark.parametrize(
    ("backend", "task", "model"),
    [
        ("hf", "events_fresh", "tiny_gpt2"),
        ("lm-eval", "events_fresh", "tiny_gpt2"),
        ("embedding", "kitchen", "tiny_bert"),
        ("llava", "spatial_scenes", "tiny_llava"),
        ("encoder", "spatial_scenes", None),
    ],
)
def test_the_weights_are_freed_when_the_call_returns(request, similarity_task, weights, backend, task, model):
    if not model:
        tiny_vision.save_encoder(Path("flava"), "flava")
    args = {"pretrained": str(request.getfixturevalue(model) if model else "flava")}
    evaluate(task, backend, model_args=args, limit=2, include_path=similarity_task)
    assert alive(weights) == 0


def test_a_kept_traceback_does_not_keep_the_weights(tiny_gpt2, weights, monkeypatch):
    load_model = LanguageModelEngine.load_model

    def fault(module, args):
        raise BenchError("a fault in the model")

    def load_faulty(engine):
        model = load_model(engine)
        model.transformer.ln_f.register_forward_pre_hook(fault)
        return model

    monkeypatch.setattr(LanguageModelEngine, "load_model", load_faulty)
    with pytest.raises(BenchError, match="a fault in the model") as kept:
        evaluate("events_fresh", model_args={"pretrained": str(tiny_gpt2)}, limit=2)
    assert (kept.tb is not None, alive(weights)) == (True, 0)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_tuning_works_where_the_caller_has_turned_gradients_off(tiny_bert, mode):
    words = ("thax", "gorx")
    tuning = FineTuning(words, ("The thax chased the gorx.",), words, steps=2, rate=0.03, all_weights=True)
    requests = [TunedInfill(f"The {BLANK} is red.", words, tuning)]
    expected = scores(answer(load(tiny_bert), requests))
    with mode():
        assert scores(answer(load(tiny_bert), requests)) == pytest.approx(expected, abs=1e-4)
        assert not torch.is_grad_enabled()


def test_a_download_keeps_the_level_of_pooch_s_logger(tmp_path, serve, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"data")

    monkeypatch.setattr(pooch.get_logger(), "level", logging.DEBUG)
    source = Download(path="file", url=serve(Handler), sha256=hashlib.sha256(b"data").hexdigest())
    assert source.fetch(tmp_path).read_bytes() == b"data"
    assert pooch.get_logger().level == logging.DEBUG
