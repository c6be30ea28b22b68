"""The type that a model is loaded in, and its float32 head."""

import pytest
import torch
import transformers

import tiny
from grounded_bench import BackendSettings, registry
from grounded_bench.requests import Choice
from grounded_bench_local import dtypes, loading, precision
from support import answer, load, scores
from test_architectures import GQA, texts

REQUESTS = [Choice(text, ("Yes", "No")) for text in texts()[::3]]


@pytest.fixture
def half(tmp_path):
    """Saved in bfloat16, with tied embeddings."""
    return tiny.save(tmp_path / "half", "llama", **GQA, tie_word_embeddings=True, dtype="bfloat16")


def on(device, folder, backend="hf", **args):
    return registry.backend(backend)(BackendSettings({"pretrained": str(folder), **args}, device))


def test_the_default_is_the_checkpoints_type_on_a_gpu_and_float32_on_the_cpu(half, tiny_gpt2):
    def chosen(*given, **args):
        backend = on(*given, **args)
        return backend.identity()["dtype"], backend.arguments().get("dtype")

    assert chosen("cpu", half) == chosen("cuda", tiny_gpt2) == ("float32", None)
    assert chosen("cuda:1", half) == chosen("mps", half, "llava") == ("bfloat16", "bfloat16")
    assert chosen("cuda", half, dtype="float32") == ("float32", "float32")
    assert chosen("cuda", half, "encoder") == ("float32", None)


@pytest.mark.parametrize(("device", "expected"), [("cuda", "bfloat16"), ("cpu", "float32")])
def test_without_a_named_device_the_one_that_torch_finds_decides(half, monkeypatch, device, expected):
    monkeypatch.setattr(dtypes, "GPU_DRIVERS", [half])
    monkeypatch.setattr(loading, "choose_device", lambda *_: torch.device(device))
    assert load(half).model_loader().options.dtype == load(half).identity()["dtype"] == expected


def test_only_16_bit_scores_have_the_head_in_their_identity(half):
    assert "head" not in on("cpu", half).identity()
    assert on("cpu", half, dtype="float16").identity()["head"] == "float32"


def gaps_on_the_grid(backend):
    """How many Yes-No gaps are multiples of 2**-9, as they are between bfloat16 logits of this size."""
    found = torch.tensor(scores(answer(backend, REQUESTS)), dtype=torch.float64).view(-1, 2)
    steps = (found[:, 0] - found[:, 1]) * 2**9
    return int(((steps - steps.round()).abs() < 1e-3).sum())


@pytest.mark.parametrize("options", [{}, {"batch_size": 1}, {"device_map": "auto"}])
def test_gaps_between_answers_are_not_rounded_to_16_bits(half, monkeypatch, options):
    assert gaps_on_the_grid(load(half, dtype="bfloat16", **options)) <= 1
    monkeypatch.setattr(loading, "use_float32_head", lambda model: None)
    assert gaps_on_the_grid(load(half, dtype="bfloat16", **options)) > len(REQUESTS) / 2


def test_the_head_is_the_float32_product_and_takes_no_copy_of_the_embeddings(half, monkeypatch):
    monkeypatch.setattr(precision, "SLICE", 32 * 50)
    backend = load(half, dtype="bfloat16", batch_size=1)
    plain = transformers.AutoModelForCausalLM.from_pretrained(half, dtype=torch.bfloat16)
    words = transformers.AutoTokenizer.from_pretrained(half)
    with torch.no_grad():
        states = plain.model(torch.tensor([words.encode(REQUESTS[0].text)])).last_hidden_state
        table = (states[0, -1].double() @ plain.lm_head.weight.double().T).log_softmax(-1)
    expected = table[words.encode(" Yes No")].tolist()
    assert scores(answer(backend, REQUESTS[:1])) == pytest.approx(expected, abs=1e-5)
    model = backend.engine.scorer.forward.model
    assert model.lm_head.weight is model.get_input_embeddings().weight
    assert {weights.dtype for weights in model.parameters()} == {torch.bfloat16}


@pytest.mark.parametrize("family", ["tiny_bert", "tiny_t5", "tiny_llava"])
def test_every_family_gives_float32_logits(request, family):
    backend = "llava" if family == "tiny_llava" else "hf"
    model = load(request.getfixturevalue(family), backend=backend, dtype="float16").engine.load_model()
    tokens = torch.tensor([[20, 21]])
    more = {"decoder_input_ids": tokens} if family == "tiny_t5" else {}
    assert (model.dtype, model(input_ids=tokens, **more).logits.dtype) == (torch.float16, torch.float32)


def test_a_head_that_accelerate_moves_between_devices_is_float32_too(half):
    from accelerate import cpu_offload

    model = transformers.AutoModelForCausalLM.from_pretrained(half, dtype=torch.bfloat16)
    precision.use_float32_head(cpu_offload(model, torch.device("cpu")))
    assert model(torch.tensor([[20, 21]])).logits.dtype == torch.float32
