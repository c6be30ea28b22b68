"""Counting a model's size, and saying before any download that it will not fit."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import tiny
from grounded_bench import BenchError
from grounded_bench.requests import Sentence
from grounded_bench_local import sizes
from support import answer, load, scores
from test_architectures import GQA

SENTENCES = [Sentence("The cat chased the mouse.")]
pytestmark = pytest.mark.usefixtures("on_cpu")


def without_weights(folder, config):
    """A checkpoint as it is before its weights are downloaded."""
    config.save_pretrained(folder)
    tiny.tokenizer().save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("dtype", "room", "message"),
    [
        (None, 16, "take 29.0 GB, and there is room for 16.0 GB on cpu. dtype=bfloat16 in"),
        (None, 12, "take 29.0 GB, and there is room for 12.0 GB on cpu. A smaller"),
        ("bfloat16", 12, "take 14.5 GB, and there is room for 12.0 GB on cpu. A smaller"),
    ],
)
def test_a_model_that_will_not_fit_is_refused_from_its_config_alone(
    tmp_path, monkeypatch, dtype, room, message
):
    """The config's defaults are Mistral-7B's, which has 7,241,732,096 parameters."""
    (limit := tmp_path / "memory.max").write_text(f"{room * 10**9}\n")
    monkeypatch.setattr(sizes, "CONTAINER_LIMIT", limit)
    monkeypatch.setattr(sizes.psutil, "virtual_memory", lambda: type("Memory", (), {"total": 10**12}))
    folder = without_weights(tmp_path / "model", transformers.MistralConfig())
    with pytest.raises(BenchError, match=message):
        answer(load(folder, dtype=dtype), SENTENCES)


def test_with_a_device_map_it_only_warns(tiny_gpt2, monkeypatch, caplog):
    monkeypatch.setattr(sizes, "room_on", lambda device: 1)
    assert scores(answer(load(tiny_gpt2, device_map="auto"), SENTENCES))
    assert "Loading will be slow" in caplog.text


@pytest.mark.parametrize("family", ["tiny_gpt2", "tiny_bert", "tiny_t5", "tiny_llava"])
def test_the_size_that_is_foretold_is_that_of_the_loaded_weights(request, family):
    engine = load(request.getfixturevalue(family), backend="llava" if "llava" in family else "hf").engine
    loaded = sum(weights.nbytes for weights in engine.load_model().parameters())
    assert engine.loader._weight_bytes(engine.family.auto_class) == loaded


def quantized(folder, scheme, stored):
    """Rewrites a checkpoint, with what `stored` gives for each projection. Returns its true parameters."""
    weights, changed = load_file(folder / "model.safetensors"), {}
    for name, tensor in weights.items():
        changed |= stored(name, tensor) if name.endswith("_proj.weight") else {name: tensor}
    save_file(changed, folder / "model.safetensors", {"format": "pt"})
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"quantization_config": scheme}))
    return sum(tensor.numel() for tensor in weights.values())


def test_a_format_that_transformers_unpacks_takes_its_full_size_in_its_own_type(tmp_path):
    def stored(name, tensor):
        scales = torch.ones(len(tensor) // 16, tensor.shape[1] // 16)
        return {name: tensor.to(torch.float8_e4m3fn), f"{name}_scale_inv": scales}

    folder = tiny.save(tmp_path / "model", "llama", **GQA, dtype="bfloat16")
    expected = scores(answer(load(folder), SENTENCES))
    count = quantized(folder, {"quant_method": "fp8", "weight_block_size": [16, 16]}, stored)
    backend = load(folder)
    [response] = answer(backend, SENTENCES)
    assert response.scores == pytest.approx(expected, rel=0.03)
    assert (backend.identity()["dtype"], response.details["parameters"]) == ("bfloat16", str(count))
    assert backend.engine.loader._weight_bytes("AutoModelForCausalLM") == 2 * count


def test_packed_weights_count_as_the_parameters_that_they_hold_and_the_bytes_that_they_take(tmp_path):
    def stored(name, tensor):
        """BitNet keeps four weights in a byte."""
        packed = torch.full((len(tensor) // 4, tensor.shape[1]), 0b10010001, dtype=torch.uint8)
        return {name: packed, f"{name}_scale": torch.ones(1)}

    folder = tiny.save(tmp_path / "model", "llama", **GQA)
    count = quantized(folder, {"quant_method": "bitnet", "modules_to_not_convert": ["lm_head"]}, stored)
    loader = load(folder).model_loader()
    model = loader.load_model("AutoModelForCausalLM")
    assert sizes.count_parameters(model) == count > sum(weights.numel() for weights in model.parameters())
    held = sum(tensor.nbytes for tensor in model.state_dict().values())
    assert loader._weight_bytes("AutoModelForCausalLM") == held < 4 * count
