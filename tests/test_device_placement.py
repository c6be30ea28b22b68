"""Whole runs under a GPU's rules on where tensors may be. CUDA itself is not used."""

import pytest
import torch

import tiny
import tiny_vision
from fake_gpu import CPU, GPU, FakeGpu, mark
from grounded_bench import HiddenStates
from grounded_bench.requests import BLANK, Choice, Cloze, Generate, OpenCloze, Passage, Sentence, Similarity
from grounded_bench_local import forking
from support import answer, load, scores
from test_architectures import CASES, texts

WORDS = ("Yes", "not red")
CHOICES = [Choice(text, WORDS) for text in texts()[::6]]
OF_WORDS = [
    Cloze(f"The grass is {BLANK}.", ("green", "not red")),
    OpenCloze(f"The grass is {BLANK}.", "green", 3),
    Sentence("The cat chased the mouse."),
    Passage("The cat chased the mouse.", 0, 7),
    Similarity(f"The {BLANK}.", "cat", ("mouse",)),
    HiddenStates("The cat", ((0, 3), (4, 7))),
]
REPLIES = [Generate(text, max_characters=3) for text in ("The cat chased", "The cat chased the green")]
pytestmark = pytest.mark.usefixtures("on_cpu")


def agrees_with_the_cpu(folder, requests, **options):
    expected = answer(load(folder, dtype="bfloat16", **options), requests)
    backend = load(folder, dtype="bfloat16", **options)
    model = backend.engine.load_model()
    if model.config.model_type == "gpt_oss":  # By default, its experts ask CUDA for the GPU's model.
        model.set_experts_implementation("eager")
    for tensor in [*model.parameters(), *model.buffers()]:
        mark(tensor)
    backend.engine.load_model = lambda: model
    with FakeGpu():
        found = answer(backend, requests)
    assert {response.details["device"] for response in found} == {"cuda:0"}
    assert not any(response.warnings for response in found)
    found, expected = ([one for one in side if one.scores] for side in (found, expected))
    assert scores(found) == pytest.approx(scores(expected), abs=0.3)


def test_the_fake_refuses_what_cuda_would():
    with FakeGpu():
        here, there = torch.ones(2), torch.ones(2).to(GPU)
        assert ((there + 1)[here.long()].device, there.cpu().device, here.device) == (GPU, CPU, CPU)
        for wrong in (lambda: here + there, lambda: here[there.long()], there.numpy):
            with pytest.raises((RuntimeError, TypeError)):
                wrong()


@pytest.mark.parametrize("case", ["gemma4", "gpt_oss", "llama4", "qwen3_5"])
def test_each_kind_of_layer(tmp_path, monkeypatch, case):
    monkeypatch.setattr(forking, "GPU_SIZES", forking.Sizes(worth_a_fork=6, per_call=40))
    agrees_with_the_cpu(tiny.save(tmp_path / "model", CASES[case][0], **CASES[case][1]), CHOICES + REPLIES)


def test_each_family_and_request(tiny_gpt2, tiny_bert, tiny_t5):
    agrees_with_the_cpu(tiny_gpt2, CHOICES + OF_WORDS + REPLIES)
    agrees_with_the_cpu(tiny_bert, CHOICES[:2] + OF_WORDS)
    agrees_with_the_cpu(tiny_t5, CHOICES[:2] + OF_WORDS[:2])


@pytest.mark.parametrize("name", ["gemma3_past_window", "qwen3_5"])
def test_pictures(tmp_path, monkeypatch, name):
    vmap = torch.vmap  # transformers builds Gemma's own mask with it, and it drops the marks.
    monkeypatch.setattr(torch, "vmap", lambda f, **how: lambda *given: mark(vmap(f, **how)(*given)))
    tiny_vision.save(tmp_path / "model", name)
    picture = tiny_vision.noise(tmp_path / "picture.png", 0)
    requests = [Choice(text, WORDS, picture) for text in ("Is it true?", "Is it red?")]
    agrees_with_the_cpu(tmp_path / "model", requests, backend="llava")
