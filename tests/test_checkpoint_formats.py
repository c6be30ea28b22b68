"""Checkpoints in their publishers' own formats run, or say what to do."""

import base64
import json
from importlib.util import find_spec

import pytest
import transformers
from transformers.models.auto import tokenization_auto

import tiny
from grounded_bench import BenchError
from grounded_bench.requests import BLANK, Choice, Sentence, Similarity
from plain import Plain
from support import answer, load

ASK = Choice("Is it?", ("Yes", "No"))


def save_tekken(folder):
    """A tiny Mistral whose only tokenizer file is a tekken.json of single bytes, and its plain scorer."""
    plain = Plain(tiny.save(folder, "mistral", num_key_value_heads=2), "AutoModelForCausalLM")
    for file in folder.glob("tokenizer*"):
        file.unlink()
    special = ["<unk>", "<s>", "</s>", "[INST]", "[/INST]", "<pad>"]
    sizes = {"default_vocab_size": 256 + len(special), "default_num_special_tokens": len(special)}
    tekken = {
        "config": {"pattern": r" ?\S+|\s+", "num_vocab_tokens": 256, "version": "v3", **sizes},
        "vocab": [
            {"rank": n, "token_bytes": base64.b64encode(bytes([n])).decode(), "token_str": None}
            for n in range(256)
        ],
        "special_tokens": [{"rank": n, "token_str": t, "is_control": True} for n, t in enumerate(special)],
    }
    (folder / "tekken.json").write_text(json.dumps(tekken))
    return plain


def test_a_tekken_tokenizer_gets_its_start_token(tmp_path, monkeypatch):
    plain = save_tekken(tmp_path)
    # As where mistral-common is installed: transformers would pick a class that cannot serve.
    monkeypatch.setitem(tokenization_auto.TOKENIZER_MAPPING_NAMES, "mistral", "MistralCommonBackend")
    monkeypatch.setattr(
        tokenization_auto, "_use_mistral_format", lambda *_, mistral_format, **__: mistral_format is not False
    )
    [response] = answer(load(tmp_path, apply_chat_template=False), [ASK])
    context, word = ([6 + byte for byte in text] for text in (b"Is it?", b" Yes"))
    assert response.scores[0] == pytest.approx(plain.after([1, *context], word), abs=1e-3)


def test_a_tekken_tokenizer_is_never_left_without_its_template_in_silence(tmp_path):
    save_tekken(tmp_path)  # Too small for mistral-common to write a template for, if it is installed.
    with pytest.raises(BenchError, match="pip install mistral-common"):
        answer(load(tmp_path), [ASK])


def test_mistral3_names_its_backend_and_its_library(tmp_path):
    transformers.Mistral3Config().save_pretrained(tmp_path)
    tiny.tokenizer().save_pretrained(tmp_path)
    with pytest.raises(BenchError, match="Use --model llava"):
        load(tmp_path).refusal(ASK)
    with pytest.raises(
        BenchError, match="Cannot load" if find_spec("torchvision") else "pip install torchvision"
    ):
        load(tmp_path, backend="llava").refusal(ASK)


@pytest.mark.parametrize("backend", ["hf", "llava", "lm-eval"])
@pytest.mark.parametrize("model_type", ["llava", "llava_mistral"])
def test_the_original_llava_format_points_to_its_conversion(tmp_path, backend, model_type):
    config = {"model_type": model_type, "mm_vision_tower": "openai/clip-vit-large-patch14-336"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(BenchError, match="pretrained=llava-hf/"):
        load(tmp_path, backend=backend).identity()


@pytest.mark.parametrize("model_type", ["roberta", "xlm-roberta", "mpnet"])
def test_a_model_with_offset_positions_runs_up_to_its_limit_and_refuses_more(tmp_path, model_type):
    sizes = {"max_position_embeddings": 12, "pad_token_id": 1}
    folder = tiny.save(tmp_path / "model", model_type, "AutoModelForMaskedLM", **sizes)
    longest, backend = "The" + " cat" * 7, load(folder)
    [response] = answer(backend, [Sentence(longest)])
    assert response.scores[0] == pytest.approx(Plain(folder, "AutoModelForMaskedLM").pll(longest), abs=1e-3)
    with pytest.raises(BenchError, match="11 tokens long, and the model takes 10"):
        answer(backend, [Sentence(f"{longest} cat")])
    with pytest.raises(BenchError, match="9 tokens long, and the model takes 8"):
        answer(load(folder, backend="embedding"), [Similarity(f"{longest} {BLANK}", "cat", ("red",))])
