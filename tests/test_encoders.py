"""The `encoder` backend against each model's own forward pass."""

import pytest
import torch
import transformers
from PIL import Image

import tiny_vision
from grounded_bench import BenchError, evaluate
from grounded_bench.requests import Choice, Sentence
from support import answer, load, run, scores

CAPTIONS = ("The cat is above the mouse.", "The cat is not above the green mouse.")
SIGLIP = "google/siglip-base-patch16-224"


@torch.no_grad()
def own_logits(processor, model, path):
    """One caption at a time. SigLIP's documented use pads each to the full length."""
    kind, logits = model.config.model_type, []
    for caption in CAPTIONS:
        length = model.config.text_config.max_position_embeddings
        padding = {"padding": "max_length", "max_length": length} if kind == "siglip" else {}
        ids = processor.tokenizer([caption], return_tensors="pt", **padding)["input_ids"]
        pixels = processor.image_processor(Image.open(path), return_tensors="pt")["pixel_values"]
        if kind == "flava":
            output = model(input_ids=ids, input_ids_masked=ids, pixel_values=pixels, return_loss=False)
            logits.append(output.contrastive_logits_per_image.item())
        else:
            logits.append(model(input_ids=ids, pixel_values=pixels).logits_per_image.item())
    return torch.tensor(logits)


@pytest.mark.parametrize("kind", ["clip", "siglip", "flava", SIGLIP])
def test_scores_are_the_model_s_own_logits(tmp_path, kind):
    if kind == SIGLIP:
        folder, pair = (
            kind,
            (transformers.AutoProcessor.from_pretrained(kind), transformers.AutoModel.from_pretrained(kind)),
        )
    else:
        folder, pair = tmp_path / "model", tiny_vision.save_encoder(tmp_path / "model", kind)
    backend = load(folder, backend="encoder")
    for seed in range(2):
        picture = tiny_vision.noise(tmp_path / f"{seed}.png", seed)
        expected = own_logits(*pair, picture.origin)
        requests = [
            Choice("Is it?", ("Yes", "No"), picture, CAPTIONS),
            *(Sentence(c, picture) for c in CAPTIONS),
        ]
        responses = answer(backend, requests)
        assert scores(responses) == pytest.approx(
            [*expected.log_softmax(0).tolist(), *expected.tolist()], abs=1e-3
        )
        assert [response.method for response in responses] == [
            "caption_against_opposite",
            "similarity",
            "similarity",
        ]


def test_flava_scores_text_with_its_masked_head(tmp_path):
    processor, model = tiny_vision.save_encoder(tmp_path / "model", "flava")
    ids, expected = processor.tokenizer("The cat is red.", return_tensors="pt")["input_ids"], 0
    for place in range(1, ids.shape[1] - 1):
        masked = ids.clone()
        masked[0, place] = processor.tokenizer.mask_token_id
        logits = model(input_ids=ids, input_ids_masked=masked, return_loss=False).mlm_logits
        expected += logits[0, place].log_softmax(-1)[ids[0, place]].item()
    [response] = answer(load(tmp_path / "model", backend="encoder"), [Sentence("The cat is red.")])
    assert (response.scores[0], response.method) == (pytest.approx(expected, abs=1e-3), "pll_word_l2r")
    args = {"pretrained": str(tmp_path / "model")}
    results = evaluate("starter,spatial_scenes", "encoder", model_args=args, limit=2, prompts="bare,qa,form")
    assert len(results) == 4
    assert list(results["spatial_scenes"]["conditions"]) == ["default", "blind"]


def test_clip_runs_picture_tasks_by_a_named_rule_and_refuses_the_rest(tmp_path, caplog, make_task):
    tiny_vision.save_encoder(tmp_path / "model", "clip")
    args = {"pretrained": str(tmp_path / "model")}
    result, samples = run("spatial_scenes", "encoder", model_args=args, limit=8, controls="blind,shuffled")
    assert (result["method"], list(result["by_prompt"])) == ("caption_against_opposite", ["statement"])
    assert list(result["conditions"]) == ["default", "shuffled"]
    assert "No blind control for spatial_scenes" in caplog.text
    assert samples[0]["prediction"] in ("Yes", "No")
    with pytest.raises(BenchError, match="scores no text without a picture"):
        run("events_fresh", "encoder", model_args=args)
    task = make_task(image="a.png")
    tiny_vision.noise(task / "a.png", 0)
    with pytest.raises(BenchError, match="gives no `statements`"):
        run(task, "encoder", model_args=args)
