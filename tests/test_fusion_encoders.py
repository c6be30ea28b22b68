"""VisualBERT, LXMERT and ViLT against one call of their transformers classes for each score."""

import runpy
from pathlib import Path

import pytest
import torch
from PIL import Image

import tiny
import tiny_vision
from grounded_bench import BenchError
from grounded_bench.requests import BLANK, Choice, Cloze, FirstTokens, OpenCloze, Passage, Sentence
from grounded_bench_encoder.regions import Regions
from support import answer, load, record_passes, run, scores
from tiny_fusion import WIDTH, PlainFused, regions, save_regions

FUSED = ["visual_bert", "lxmert", "vilt"]
CAPTIONS = ("The cat is above the mouse.", "The cat is not above the green mouse, and is it true of grass?")
COLORS = ("green", "purple")


def asked(picture=None):
    return [
        Cloze(f"The grass is {BLANK}.", COLORS, picture),
        Sentence("The cat chased the mouse.", picture),
        Choice("Is it?", ("Yes", "No"), picture, CAPTIONS),
    ]


def expected(plain):
    filled = [plain.fill("The grass is", f" {color}", ".") for color in COLORS]
    return pytest.approx([*filled, *map(plain.pll, ("The cat chased the mouse.", *CAPTIONS))], abs=1e-3)


def encoder(plain, **args):
    return load(plain.folder, backend="encoder", **args)


def show(plain, seed):
    """Gives the plain scorer a new picture, and returns it with the options that the backend needs."""
    picture = tiny_vision.noise(Path(f"{seed}.png"), seed, (24, 24 + 12 * seed))
    if plain.name.startswith("vilt"):
        plain.show_pixels(Image.open(picture.origin))
        return picture, {}
    plain.show_regions(**regions(seed, 4 + seed))
    save_regions(picture.origin, regions(seed, 4 + seed))
    return picture, {"regions": "regions"}


@pytest.mark.parametrize("name", FUSED)
def test_each_text_is_read_with_its_own_picture_or_with_none(name):
    plain = PlainFused("model", name)
    wanted = {None: expected(plain)}
    for seed in range(2):
        picture, args = show(plain, seed)
        wanted[picture] = expected(plain)
    first, second = list(wanted)[1:]
    backend, state = encoder(plain, **args), torch.get_rng_state()
    responses = answer(backend, [*asked(first), *asked(), *asked(second)])
    found = [scores(responses[start : start + 3]) for start in (0, 3, 6)]
    assert found == [wanted[first], wanted[None], wanted[second]]
    assert found[0] not in (wanted[None], wanted[second])
    assert {(one.details["path"], one.warnings) for one in responses} == {("padded", ())}
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", FUSED)
def test_fillers_stand_in_for_a_missing_picture_only(name):
    plain = PlainFused("model", name)
    if name == "vilt":
        plain.show_pixels(Image.new("RGB", (32, 32)))
        named = {"filler": "black"}
    else:
        plain.show_regions(**regions(7))
        for key, table in regions(7).items():
            torch.save(torch.tensor(table), f"{key}.pt")
        named = {"filler": "features.pt", "filler_boxes": "boxes.pt"}
    assert scores(answer(encoder(plain, **named), asked())) == expected(plain)

    picture, args = show(plain, 0)
    backend = encoder(plain, filler="zeros", **args)
    assert scores(answer(backend, asked(picture))) == expected(plain)
    if name == "vilt":
        plain.shown["pixel_values"].zero_()
    else:
        plain.show_regions(torch.zeros(36, WIDTH), torch.zeros(36, 4))
    assert scores(answer(backend, asked())) == expected(plain)
    assert scores(answer(encoder(plain), asked())) != expected(plain)


def test_lxmert_s_logits_without_a_picture_do_not_depend_on_the_dummy_region():
    model = encoder(PlainFused("model", "lxmert")).engine.load_model()
    ids = torch.tensor([[2, 40, 4, 41, 3]])
    before = model(ids, None).logits
    for count in (1, 36):
        model.dummy = Regions(10 * torch.rand(count, WIDTH), torch.rand(count, 4))
        assert torch.equal(model(ids, None).logits, before)
    model.shown = model.dummy
    assert (model(ids, None).logits - before).abs().max() > 0.1


@pytest.fixture
def twins():
    """A tiny BERT, and the options for its weights inside a VisualBERT that has no tokenizer."""
    words = tiny.tokenizer("<s> $A </s>")
    tiny.save("bert", "bert", "AutoModelForMaskedLM", words, max_position_embeddings=256)
    words.add_tokens([f"<spare{number}>" for number in range(8)])
    words.save_pretrained("bert")
    runpy.run_path(Path(__file__).parents[1] / "benchmarks/bert_as_visualbert.py")["save"]("bert", "twin")
    return {"pretrained": "bert"}, {"pretrained": "twin", "tokenizer": "bert"}


def test_bert_s_weights_inside_visualbert_give_bert_s_memory_colors(twins, published):
    """benchmarks/reproduce.py does the same with bert-base-uncased."""
    options = {"prompts": "published", "limit": 6, "data_dir": published("memory_colors")}
    (bert, theirs), (twin, ours) = (
        run("memory_colors", backend, model_args=args, **options)
        for backend, args in zip(("hf", "encoder"), twins, strict=True)
    )
    assert twin["by_prompt"] == bert["by_prompt"]
    assert [one["scores"] for one in ours] == [pytest.approx(one["scores"], abs=1e-3) for one in theirs]


def test_and_bert_s_response_to_every_other_request(twins):
    text = f"The grass is {BLANK}."
    requests = [FirstTokens(text, COLORS), Passage("The cat chased it.", 4, 14), OpenCloze(text, "green", 3)]
    theirs, ours = answer(load(**twins[0]), requests), answer(load(backend="encoder", **twins[1]), requests)
    assert scores(ours[:2]) == pytest.approx(scores(theirs[:2]), abs=1e-3)
    assert (ours[2].rank, ours[2].gold_score) == pytest.approx(
        (theirs[2].rank, theirs[2].gold_score), abs=1e-3
    )


def test_a_tokenizer_must_be_at_hand_and_fit(twins, tiny_bert):
    with pytest.raises(BenchError, match=r"no tokenizer files.*tokenizer=google-bert/bert-base-uncased"):
        answer(load("twin", backend="encoder"), asked())
    with pytest.raises(BenchError, match=r"has \d+ tokens, and the model has \d+"):
        answer(load("twin", backend="encoder", tokenizer=str(tiny_bert)), asked())


@pytest.mark.parametrize(("name", "head"), [("lxmert", {"head": "matching"}), ("vilt_retrieval", {})])
def test_the_matching_head_gives_its_own_logits(name, head):
    plain = PlainFused("model", name)
    for seed in range(2):
        picture, args = show(plain, seed)
        logits = torch.tensor([plain.match(caption) for caption in CAPTIONS])
        backend = encoder(plain, **head, **args)
        responses = answer(backend, [asked(picture)[2], *(Sentence(one, picture) for one in CAPTIONS)])
        assert scores(responses) == pytest.approx(
            [*logits.log_softmax(0).tolist(), *logits.tolist()], abs=1e-3
        )
    assert "no text without a picture" in backend.refusal(asked()[1])
    assert "no `statements`" in backend.refusal(asked(picture)[0])


@pytest.mark.parametrize(
    ("name", "changes", "args", "message"),
    [
        ("visual_bert_vqa", {}, {}, "They would be random"),
        ("lxmert_vqa", {}, {}, "They would be random"),
        ("vilt_vqa", {}, {}, "They would be random"),
        ("vilt", {}, {"head": "matching"}, "such as rank_output"),
        ("vilt_retrieval", {}, {"head": "masked"}, "has no masked head"),
        ("visual_bert", {}, {"head": "matching"}, "has no matching head"),
        ("lxmert", {"task_matched": False}, {"head": "matching"}, "has no matching head"),
        ("lxmert", {}, {"head": "matching", "filler": "zeros"}, "takes no filler"),
        ("lxmert", {}, {"filler": "black"}, "those of a black picture as filler=FILE"),
        ("vilt", {}, {"regions": "regions"}, "ViLT reads pixels"),
    ],
)
def test_what_a_checkpoint_cannot_do_is_refused(name, changes, args, message):
    with pytest.raises(BenchError, match=message):
        answer(encoder(PlainFused("model", name, **changes), **args), asked())


def test_clip_takes_none_of_these_options():
    tiny_vision.save_encoder("clip", "clip")
    with pytest.raises(BenchError, match="filler is only for VisualBERT"):
        answer(load("clip", backend="encoder", filler="zeros"), asked())


def test_a_picture_counts_against_the_token_budget():
    backend = encoder(PlainFused("model", "visual_bert"), filler="zeros", max_batch_tokens=200)
    passes = record_passes(backend)
    answer(backend, asked())
    assert 100 < max(rows * (width + 36) for rows, width in passes) <= 200


def test_vilt_names_a_picture_that_it_cannot_scale():
    picture = tiny_vision.noise(Path("strip.png"), 0, (400, 4))
    with pytest.raises(BenchError, match=r"strip\.png is 400 x 4"):
        answer(encoder(PlainFused("model", "vilt")), asked(picture))


@pytest.mark.parametrize("name", FUSED)
def test_in_16_bits_the_head_is_float32(name):
    plain = PlainFused("model", name)
    picture, args = show(plain, 0)
    backend = encoder(plain, dtype="bfloat16", **args)
    cloze = asked(picture)[:1]
    assert scores(answer(backend, cloze)) == pytest.approx(
        scores(answer(encoder(plain, **args), cloze)), abs=0.5
    )
    assert backend.engine.scorer.forward.model(torch.tensor([[2, 4, 3]]), None).logits.dtype == torch.float32
