"""`evaluate()` on a model in memory: the scores of its saved checkpoint, and the model handed back whole."""

from pathlib import Path

import numpy as np
import peft
import pytest
import torch
import transformers
from torch.nn.parallel import DistributedDataParallel

import tiny
import tiny_vision
from grounded_bench import BenchError, evaluate, hookimpl, registry
from support import run
from training import loss_of, saved, state_of, with_lora

AUTO = {"gpt2": "AutoModelForCausalLM", "bert": "AutoModelForMaskedLM", "t5": "AutoModelForSeq2SeqLM"}


@pytest.fixture
def opened(request):
    """Loads a tiny model for training, and its tokenizer."""

    def load(name="gpt2", **options):
        folder = request.getfixturevalue(f"tiny_{name}")
        model = getattr(transformers, AUTO[name]).from_pretrained(folder, **options)
        return model.train(), transformers.AutoTokenizer.from_pretrained(folder)

    return load


@pytest.fixture
def scored(make_task):
    """Gives a result and all its scores."""

    def score(model="hf", tokenizer=None, task=None, **options):
        result, samples = run(task or make_task(), model, tokenizer=tokenizer, **options)
        return result, [score for sample in samples for score in sample["scores"] or ()]

    return score


@pytest.mark.parametrize(("name", "path"), [("gpt2", "prefix_tree"), ("bert", "padded"), ("t5", "padded")])
def test_each_training_step_scores_as_its_checkpoint_and_training_is_undisturbed(opened, scored, name, path):
    def train(after_step):
        model, tokenizer = opened(name)
        model.activation_checkpointing_enable()
        optimizer, losses = torch.optim.AdamW(model.parameters(), 0.01), []
        torch.manual_seed(0)
        for step in range(3):
            (loss := loss_of(model, tokenizer)).backward()
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
            after_step(step, model, tokenizer)
        assert loss_of(model, tokenizer) != loss_of(model, tokenizer), "dropout is still on"
        return losses

    live, checkpoints = [], []

    def evaluate_and_save(step, model, tokenizer):
        live.append(scored(model, tokenizer))
        checkpoints.append(saved(f"step{step}", model, tokenizer))

    assert train(evaluate_and_save) == train(lambda *_: None)
    for (result, scores), checkpoint in zip(live, checkpoints, strict=True):
        assert scores == scored(model_args=checkpoint)[1]
        assert result["provenance"]["scoring"]["path"] == path
    for part in (
        lambda result, _: result["model"],
        lambda result, _: result["folder"],
        lambda _, s: tuple(np.round(s, 2)),
    ):
        assert len({part(*step) for step in live}) == 3


@pytest.mark.parametrize(
    ("fault", "args"),
    [
        (None, ""),
        (None, "method=generate,max_new_tokens=1"),
        (RuntimeError, "attn_implementation=eager"),
        (KeyboardInterrupt, ""),
    ],
)
def test_the_model_and_its_tokenizer_come_back_as_they_were(opened, scored, fault, args):
    model, tokenizer = opened()
    model.transformer.h[0].eval().requires_grad_(False)
    model.generation_config.do_sample, tokenizer.padding_side = True, "left"
    loss_of(model, tokenizer).backward()
    modes = []

    def watch(module, args):
        modes.append(module.training)
        torch.rand(1)
        if fault and len(modes) == 2:  # The first pass only checks that the model is causal.
            raise fault

    model.transformer.h[1].register_forward_pre_hook(watch)
    before = state_of(model, tokenizer)
    if fault:
        with pytest.raises(fault):
            evaluate("colors_fresh", model, tokenizer=tokenizer, model_args=args, limit=2)
    else:
        evaluate("colors_fresh", model, tokenizer=tokenizer, model_args=args, limit=2, prompts="qa")
    assert state_of(model, tokenizer) == before
    assert len(modes) > 1
    assert not any(modes)


def test_similarities_leave_no_hooks_that_capture_hidden_states(opened, make_task):
    keys = {"kind": "similarity", "choices": None, "gold": None, "phrases": ["{{ a }}", "{{ b }}"]}
    rows = "a,b,rating\ncat,mouse,7\nred,green,9\ncat,grass,1\n"
    model, tokenizer = opened("bert")
    before = state_of(model, tokenizer)
    run(
        make_task(rows, tags="rating", prompts={"p": "The {{ phrase }} is"}, **keys),
        model,
        tokenizer=tokenizer,
    )
    assert state_of(model, tokenizer) == before


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_wrappers_are_looked_through_and_nothing_is_compiled(opened, scored, tmp_path):
    def compiler(graph, inputs):
        raise AssertionError("compiled")

    model, tokenizer = opened()
    adapted = with_lora(model, task_type="CAUSAL_LM")
    expected, scores = scored(model_args=saved("adapter", adapted))
    model.transformer.h[0].compile(backend=compiler)
    model.transformer.h[1] = torch.compile(model.transformer.h[1], backend=compiler)
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/group", rank=0, world_size=1)
    try:
        wrapped = torch.compile(DistributedDataParallel(adapted), backend=compiler)
        before = state_of(adapted, tokenizer)
        result, found = scored(wrapped, tokenizer)
    finally:
        torch.distributed.destroy_process_group()
    assert state_of(adapted, tokenizer) == before
    assert found == pytest.approx(scores, abs=1e-5)
    assert (result["provenance"]["scoring"]["path"], result["built_on"]) == (
        "prefix_tree",
        expected["built_on"],
    )
    assert result["model"] == scored(adapted, tokenizer)[0]["model"]


def test_mixed_precision_of_training_stays_out_of_the_scores(opened, scored, tiny_gpt2):
    from accelerate import Accelerator
    from accelerate.state import AcceleratorState

    model, tokenizer = opened()
    torch.set_float32_matmul_precision("medium")
    AcceleratorState._reset_state(reset_partial_state=True)
    try:
        model = Accelerator(cpu=True, mixed_precision="bf16").prepare(model)
        with torch.autocast("cpu"):
            result, scores = scored(model, tokenizer)
            assert torch.is_autocast_enabled("cpu")
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")
        AcceleratorState._reset_state(reset_partial_state=True)
    assert scores == pytest.approx(scored(model_args={"pretrained": str(tiny_gpt2)})[1], abs=1e-5)
    assert result["model"] == scored(*opened())[0]["model"]


def test_a_model_is_scored_in_its_own_dtype_and_on_the_fast_path_whatever_its_kernels(
    opened, scored, tiny_gpt2
):
    model, tokenizer = opened(dtype=torch.bfloat16)
    model.config._attn_implementation_internal = "flash_attention_2"  # Which a CPU could not run.
    result, scores = scored(model, tokenizer)
    assert scores == scored(model_args={"pretrained": str(tiny_gpt2), "dtype": "bfloat16"})[1]
    made = result["provenance"]
    assert (made["model"]["dtype"], made["scoring"]["path"]) == ("bfloat16", "prefix_tree")
    assert (model.dtype, model.config._attn_implementation) == (torch.bfloat16, "flash_attention_2")


def test_a_vision_model_takes_its_processor(scored, make_task, tmp_path):
    processor, model = tiny_vision.save(tmp_path / "model", "llava")
    task = make_task("claim,answer,file\nIce.,Yes,0.png\nFire.,No,1.png\n", image="{{ file }}")
    for number in range(2):
        tiny_vision.noise(task / f"{number}.png", number)
    before = state_of(model.train(), processor)
    result, scores = scored(model, processor, task)
    assert state_of(model, processor) == before
    assert scores == pytest.approx(scored("llava", None, task, model_args="pretrained=model")[1], abs=1e-5)
    assert (result["sees"], result["provenance"]["scoring"]["path"]) == (True, "prefix_tree")
    processor.image_processor.image_mean = [0.1, 0.9, 0.1]
    assert scored(model, processor, task)[1] != scores
    with pytest.raises(BenchError, match="needs its processor"):
        scored(model, processor.tokenizer, task)


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
@pytest.mark.parametrize(
    "change",
    [
        lambda model, _: model.transformer.ln_f.bias.data[3].add_(1),
        lambda model, _: setattr(model.transformer.ln_f, "eps", 1.0),
        lambda model, _: model.transformer.h[0].mlp.c_fc.set_scale("default", 3),
        lambda model, _: model.disable_adapter_layers(),
        lambda _, tokenizer: tokenizer.add_tokens(["Ice"]),
        lambda _, tokenizer: setattr(tokenizer, "chat_template", "Q: {{ messages[0].content }} A:"),
    ],
)
def test_whatever_changes_a_score_makes_another_model(opened, scored, change):
    model, tokenizer = opened()
    model = with_lora(model)
    first, before = scored(model, tokenizer)
    change(model, tokenizer)
    second, after = scored(model, tokenizer)
    assert after != pytest.approx(before, abs=1e-3)
    assert first["model"] != second["model"]


def test_the_same_weights_are_one_model_and_are_cached(scored, tmp_path, monkeypatch):
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny.save(tmp_path / "model", "llama"))
    first, _ = scored(model, tokenizer := tiny.tokenizer())
    loss_of(model.train(), tokenizer).backward()
    saved("copy", model, tokenizer)
    monkeypatch.setattr(type(model), "__call__", None)
    assert scored(model, tokenizer)[0]["folder"] == first["folder"]


@pytest.mark.parametrize("by", ["hook", "forward"])
def test_a_callers_own_code_acts_and_is_never_answered_from_the_cache(opened, scored, by):
    model, tokenizer = opened()
    plain, layer, strength = scored(model, tokenizer)[1], model.transformer.h[0].mlp, [1.0]
    if by == "hook":
        layer.register_forward_hook(lambda module, args, output: output * strength[0])
    else:
        layer.forward = lambda states, forward=layer.forward: forward(states) * strength[0]
    first, whole = scored(model, tokenizer)
    strength[0] = 0
    second, ablated = scored(model, tokenizer)
    assert whole == pytest.approx(plain, abs=1e-5)
    assert ablated != pytest.approx(plain, abs=1e-2)
    assert first["model"] != second["model"]


def test_a_layer_that_changes_its_weights_with_its_mode_is_not_made_to(opened, scored):
    class Merging(torch.nn.LayerNorm):
        def train(self, mode=True):
            self.weight.data += -1 if mode else 1
            return super().train(mode)

    model, tokenizer = opened()
    model.transformer.ln_f = Merging(32)
    scored(model, tokenizer)
    assert model.transformer.ln_f.weight.tolist() == [1] * 32


def prompt_tuned(model):
    return peft.get_peft_model(model, peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))


def with_fewer_words(model):
    model.resize_token_embeddings(100)
    return model


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (
            lambda m, t: {"model": torch.nn.Sequential(m)},
            r"(?s)is a Sequential, and must be.*hf: A transformers",
        ),
        (lambda m, t: {"model": type(m)}, "is the class GPT2LMHeadModel"),
        (lambda m, t: {"model": Path("folder")}, "must be the name of a backend"),
        (lambda m, t: {"model": m.transformer}, "GPT2Model does not have the language-modelling head"),
        (lambda m, t: {"model": m.to("meta")}, "does not hold all of the model's weights"),
        (lambda m, t: {"model": prompt_tuned(m)}, "PROMPT_TUNING, which cannot be scored"),
        (lambda m, t: {"model": with_fewer_words(m)}, "not this model's tokenizer"),
        (lambda m, t: {"model": "hf"}, "go with a model in memory"),
        (lambda m, t: {"tokenizer": None}, "needs its tokenizer"),
        (lambda m, t: {"tokenizer": t.backend_tokenizer}, "not a Tokenizer"),
        (lambda m, t: {"model_args": "dtype=float16"}, "dtype is for loading a model"),
        (lambda m, t: {"device": "meta"}, "is scored where it is"),
        (lambda m, t: {"backend": "api"}, "takes no model in memory"),
    ],
)
def test_a_wrong_object_gets_a_clear_error(opened, wrong, message):
    model, tokenizer = opened()
    with pytest.raises(BenchError, match=message):
        evaluate(
            "events_fresh", **{"model": model, "tokenizer": tokenizer, "limit": 2} | wrong(model, tokenizer)
        )


def test_any_backend_may_take_objects(scripted, opened, make_task):
    class Offer:
        @hookimpl
        def register_model_objects(self, register):
            register("scripted", lambda model, tokenizer: True)

    model, tokenizer = opened()
    registry.plugin_manager().register(offer := Offer())
    try:
        assert run(make_task(), {"any": "object"})[0]["model"] == "scripted"
        with pytest.raises(BenchError, match=r"hf, scripted\. Choose one with backend="):
            run(make_task(), model, tokenizer=tokenizer)
        assert run(make_task(), model, tokenizer=tokenizer, backend="hf")[0]["provenance"]["backend"] == "hf"
    finally:
        registry.plugin_manager().unregister(offer)
