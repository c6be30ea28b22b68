"""Loading checkpoints, and refusing those that cannot be scored."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import tiny
from grounded_bench import BenchError, evaluate
from grounded_bench.requests import Sentence
from support import answer, load, run, scores

SENTENCES = [Sentence("The cat chased the mouse."), Sentence("The grass is green.")]


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_checkpoint_without_its_language_head_is_refused(tmp_path):
    folder = tiny.save(tmp_path / "model", "bert", "AutoModelForSequenceClassification")
    with pytest.raises(BenchError, match=r"lacks \d+ of the weights"):
        answer(load(folder), SENTENCES)


def test_a_model_that_sees_later_tokens_is_not_scored_as_causal(tmp_path):
    folder = tiny.save(tmp_path / "model", "xlnet", d_head=8, d_inner=48, max_position_embeddings=None)
    with pytest.raises(BenchError, match="sees later tokens"):
        answer(load(folder), SENTENCES)


def test_a_bert_decoder_is_causal(tmp_path):
    [response, _] = answer(load(tiny.save(tmp_path / "model", "bert", is_decoder=True)), SENTENCES)
    assert (response.details["family"], response.method) == ("causal", "log_likelihood")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").write_bytes(b"half a file"), "Cannot load"),
        (lambda folder: (folder / "config.json").write_text("{"), "Cannot read the model's"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
        (lambda folder: transformers.ViTConfig().save_pretrained(folder), "not a causal, masked or"),
    ],
)
def test_a_damaged_checkpoint_gets_a_clear_error(tmp_path, tiny_gpt2, damage, message):
    folder = Path(shutil.copytree(tiny_gpt2, tmp_path / "model"))
    damage(folder)
    with pytest.raises(BenchError, match=message):
        answer(load(folder), SENTENCES)


def test_remote_code_runs_only_when_asked_for(tmp_path, tiny_gpt2, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder, ran = Path(shutil.copytree(tiny_gpt2, tmp_path / "model")), tmp_path / "ran"
    (folder / "own.py").write_text(
        "from transformers import GPT2Config, GPT2LMHeadModel\n"
        f"open({str(ran)!r}, 'w').close()\n"
        "class Config(GPT2Config):\n    model_type = 'own'\n"
        "class Model(GPT2LMHeadModel):\n    config_class = Config\n"
    )
    edit_config(
        folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    )
    with pytest.raises(BenchError, match="trust_remote_code=True"):
        answer(load(folder), SENTENCES)
    assert not ran.exists()
    responses = answer(load(folder, trust_remote_code=True), SENTENCES)
    assert scores(responses) == pytest.approx(scores(answer(load(tiny_gpt2), SENTENCES)), abs=1e-3)
    assert responses[0].details["path"] == "padded"


def test_device_map_gives_the_same_scores(tiny_gpt2):
    expected = scores(answer(load(tiny_gpt2), SENTENCES))
    assert scores(answer(load(tiny_gpt2, device_map="auto"), SENTENCES)) == pytest.approx(expected, abs=1e-3)


def test_dtype_is_float32_unless_asked_and_auto_is_recorded_resolved(tmp_path, tiny_gpt2):
    folder = Path(shutil.copytree(tiny_gpt2, tmp_path / "model"))
    edit_config(folder, dtype="bfloat16")
    full, half = load(folder), load(folder, dtype="auto")
    assert (full.identity()["dtype"], half.identity()["dtype"]) == ("float32", "bfloat16")
    assert scores(answer(half, SENTENCES)) == pytest.approx(scores(answer(full, SENTENCES)), abs=0.5)
    assert [backend.engine.scorer.forward.model.dtype for backend in (full, half)] == [
        torch.float32,
        torch.bfloat16,
    ]


def test_nan_is_an_error_that_names_the_item(tmp_path, tiny_gpt2, make_task):
    folder = Path(shutil.copytree(tiny_gpt2, tmp_path / "model"))
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_gpt2)
    model.transformer.ln_f.weight.data[0] = float("nan")
    model.save_pretrained(folder)
    with pytest.raises(
        BenchError, match=r"Task kitchen, item '\d', prompt '\w+': the model gave the scores \(nan"
    ):
        run(make_task(), model_args={"pretrained": str(folder)})


def test_text_that_is_too_long_is_an_error_that_names_the_item(tiny_gpt2, make_task):
    task = make_task(f"id,claim,answer\nshort,Ice.,Yes\nepic,{'cat ' * 300},No\n")
    with pytest.raises(BenchError, match=r"item 'epic'.* tokens long, and the model takes 256"):
        run(task, model_args={"pretrained": str(tiny_gpt2)})


def test_an_impossible_pairing_is_refused_before_weights_load(tmp_path, tiny_t5):
    folder = shutil.copytree(tiny_t5, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    with pytest.raises(BenchError, match="Cannot run events_fresh: an encoder-decoder model defines no"):
        evaluate("colors_fresh,events_fresh", model_args={"pretrained": str(folder)})


def test_within_a_group_an_impossible_pairing_is_skipped_and_named(tiny_t5, caplog):
    results = evaluate("starter", model_args={"pretrained": str(tiny_t5)}, limit=3)
    assert list(results) == ["colors_fresh", "implica_fresh"]
    assert "Skipped events_fresh" in caplog.text


def test_prompts_that_differ_only_in_a_separator_are_one_for_a_model_without_it(tiny_t5):
    result, _ = run("colors_fresh", model_args={"pretrained": str(tiny_t5)}, limit=3, prompts="qa,qa_sep")
    assert (list(result["by_prompt"]), result["merged_prompts"]) == (["qa"], {"qa_sep": "qa"})
