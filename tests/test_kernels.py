"""The CPU's faster kernels, and the work that a pass leaves out, against the plain scorer."""

import pytest
import torch
import transformers

import tiny
from grounded_bench.requests import Choice, Sentence
from grounded_bench_local import cpu, logits, scorer
from plain import Plain
from support import answer, load, scores

pytestmark = pytest.mark.skipif(
    torch.cuda.is_available() or not torch.backends.mkl.is_available(),
    reason="needs an x86 CPU as the device",
)
CAUSAL, MASKED = "AutoModelForCausalLM", "AutoModelForMaskedLM"
TEXTS = [f"The {a} chased the {b}. Is it true?" for a in ("cat", "mouse", "ζ") for b in "abcdef"]


def sentences(backend):
    responses = answer(backend, [*map(Sentence, TEXTS)])
    assert not any(response.warnings for response in responses), "the fast path was given up"
    return scores(responses)


def cells_given(module):
    cells = []
    module.register_forward_hook(lambda _, args, output: cells.append(args[0].shape[:-1].numel()))
    return cells


@pytest.mark.parametrize(
    ("model_type", "changes", "in_slices"),
    [
        ("gpt2", {}, True),
        ("gptj", {"rotary_dim": 4}, True),  # Its head has a bias.
        ("cohere", {"logit_scale": 0.9}, False),
        ("gemma2", {"head_dim": 8, "num_key_value_heads": 2, "final_logit_softcapping": 30.0}, False),
    ],
)
def test_the_head_runs_in_slices_only_if_its_logits_are_final(
    tmp_path, monkeypatch, model_type, changes, in_slices
):
    folder, widths = tiny.save(tmp_path / "model", model_type, **changes), set()
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    if (bias := model.get_output_embeddings().bias) is not None:
        torch.nn.init.normal_(bias)
        model.save_pretrained(folder)
    monkeypatch.setattr(logits, "SLICE_LOGITS", 1)
    monkeypatch.setattr(logits, "product", lambda *args: widths.add(len(args[1])) or cpu.product(*args))
    plain = Plain(folder, CAUSAL)
    assert sentences(load(folder)) == pytest.approx([*map(plain.sentence, TEXTS)], abs=1e-3)
    assert widths == ({256, model.config.vocab_size - 256} if in_slices else set())


@pytest.mark.parametrize("activation", ["gelu", "gelu_new", "gelu_pytorch_tanh", "relu"])
@pytest.mark.parametrize(
    ("model_type", "key", "changes"),
    [
        ("gpt2", "activation_function", {}),
        ("gpt_neo", "activation_function", {"attention_types": [[["global"], 2]]}),
        ("gpt_neox", "hidden_act", {}),
        ("gemma2", "hidden_activation", {"head_dim": 8, "num_key_value_heads": 2}),
        ("bert", "hidden_act", {}),
        ("roberta", "hidden_act", {}),
        ("distilbert", "activation", {"hidden_dim": 48}),
        ("siglip_text_model", "hidden_act", {}),
    ],
)
def test_a_fused_gelu_is_the_models_own(model_type, key, changes, activation):
    config = transformers.AutoConfig.for_model(
        model_type, vocab_size=50, **tiny.SIZES | changes | {key: activation}
    )
    model_class = transformers.SiglipTextModel if "siglip" in model_type else None
    model = tiny.randomise((model_class or transformers.AutoModel.from_config)(config)).eval()
    tokens = torch.arange(2, 40)[None]
    expected = model(tokens)[0]
    cpu.use_fast_kernels(model)
    parts = list(model.modules())
    with cpu.fused_gelus(model):
        assert sum(bool(getattr(part, "gelu", None)) for part in parts) == 2 * (activation != "relu")
        for gradients in (True, False):
            with torch.set_grad_enabled(gradients):
                torch.testing.assert_close(model(tokens)[0], expected, atol=3e-5, rtol=0)
    assert list(model.modules()) == parts
    torch.testing.assert_close(model(tokens)[0], expected, atol=3e-5, rtol=0)


def test_a_layer_that_is_hooked_after_loading_keeps_its_own_output(tiny_gpt2):
    backend, plain, fused = load(tiny_gpt2), Plain(tiny_gpt2, CAUSAL), set()
    model = backend.engine.scorer.forward.model
    for each in (model, plain.model):
        each.transformer.h[0].mlp.c_fc.register_forward_hook(lambda _, args, output: -output)
    model.register_forward_pre_hook(lambda *_: fused.add(tuple(h.mlp.c_fc.gelu for h in model.transformer.h)))
    assert sentences(backend) == pytest.approx([*map(plain.sentence, TEXTS)], abs=1e-3)
    assert fused == {(None, None), (None, "tanh")}


def test_packed_weights_last_only_while_texts_are_scored(tiny_gpt2, monkeypatch):
    monkeypatch.setattr(scorer, "CELLS_THAT_REPAY_PACKING", 1)
    backend, plain, packed = load(tiny_gpt2, batch_size=2), Plain(tiny_gpt2, CAUSAL), []
    model = backend.engine.scorer.forward.model
    model.register_forward_pre_hook(lambda *_: packed.append(len(cpu._PACKED)))
    for _ in range(2):
        assert sentences(backend) == pytest.approx([*map(plain.sentence, TEXTS)], abs=1e-3)
        for each in (model, plain.model):
            each.transformer.h[0].mlp.c_proj.weight.data *= -1
    assert max(packed) == 8
    assert not cpu._PACKED


@pytest.mark.parametrize("model_type", ["bert", "roberta", "distilbert"])
def test_masked_copies_share_their_first_projections(tmp_path, model_type):
    folder = tiny.save(tmp_path / "model", model_type, MASKED)
    backend, plain = load(folder), Plain(folder, MASKED)
    forward = backend.engine.scorer.forward
    assert (len(forward._first_projections), len(forward._last_cellwise)) == (
        3,
        4 - (model_type == "distilbert"),
    )
    embedded, projected = map(
        cells_given, [forward.model.get_input_embeddings(), forward._first_projections[0]]
    )
    [response] = answer(backend, [Sentence(TEXTS[0])])
    assert not response.warnings
    assert response.scores[0] == pytest.approx(plain.pll(TEXTS[0]), abs=1e-3)
    [words] = response.tokens
    assert (len(embedded), max(projected)) == (len(projected), 2 * words + 2)


def test_the_last_layer_asks_queries_only_where_a_score_is_read(tmp_path):
    backend = load(tiny.save(tmp_path / "model", "llama"))
    attention = backend.engine.scorer.forward.model.model.layers[-1].self_attn
    queries, keys, outputs = map(cells_given, [attention.q_proj, attention.k_proj, attention.o_proj])
    answer(backend, [Choice(text, ("Yes", "No")) for text in TEXTS[:2]])
    assert queries[0] == outputs[0] == 2 < keys[0]


@pytest.mark.parametrize("family", ["CLIP", "Idefics3", "Siglip", "SmolVLM"])
def test_attention_among_patches_is_the_models_own(monkeypatch, family):
    sizes = {key: value for key, value in tiny.SIZES.items() if "token" not in key}
    config = getattr(transformers, f"{family}VisionConfig")(image_size=96, patch_size=4, **sizes)
    kind = "Model" if family in ("CLIP", "Siglip") else "Transformer"
    model = tiny.randomise(getattr(transformers, f"{family}Vision{kind}")(config)).eval()
    pixels, padded = torch.randn(2, 3, 96, 96) / 4, torch.ones(2, 24, 24, dtype=torch.bool)
    padded[1, 12:] = False
    calls = [{}, *[{"patch_attention_mask": padded}] * (kind == "Transformer")]
    stock, attend = [], cpu.sdpa_attention_forward
    monkeypatch.setattr(cpu, "sdpa_attention_forward", lambda *a, **k: stock.append(a[4]) or attend(*a, **k))
    with torch.no_grad():
        expected = [model(pixels, **more)[0] for more in calls]
        cpu.use_fast_kernels(model)
        torch.testing.assert_close([model(pixels, **more)[0] for more in calls], expected, atol=1e-4, rtol=0)
    assert model.config._attn_implementation == cpu.PICTURE_ATTENTION
    assert len(stock) == 2 * (len(calls) - 1), "only padded pictures need the stock kernel"
