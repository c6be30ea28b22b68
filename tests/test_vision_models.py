"""The `llava` backend against a plain forward pass on the processor's own ids (pitfalls 11 to 13)."""

from types import SimpleNamespace

import pytest
import torch
import transformers
from PIL import Image

import tiny
import tiny_vision
from grounded_bench import BenchError
from grounded_bench.requests import BLANK, Choice, Cloze, RequestError, Sentence
from grounded_bench_llava import scoring
from grounded_bench_local import Input, Options, Probe, architectures
from plain import PlainVision
from support import SMOLVLM, answer, load, run, scores

QUESTIONS = ["Is it true?", "Is the cat green? Answer Yes or No.", "Is the grass red?"]
WORDS = ("Yes", "not red")
SENTENCES = ["The cat chased the mouse.", "The mouse chased the cat."]
NO_TREE = {"paligemma"}


@pytest.fixture
def pictures(tmp_path):
    return [
        tiny_vision.noise(tmp_path / f"{i}.png", i, size)
        for i, size in enumerate([(24, 24), (40, 20), (24, 24)])
    ]


def requests_about(pictures):
    """Pictures of several sizes and no picture, mixed."""
    questions = [Choice(text, WORDS, picture) for text in QUESTIONS for picture in pictures]
    sentences = [Sentence(text, picture) for text in SENTENCES for picture in pictures]
    return questions + sentences + [Cloze(f"It is {BLANK}.", WORDS, picture) for picture in pictures]


def plainly(plain, request):
    image = request.picture and Image.open(request.picture.origin)
    if isinstance(request, Choice):
        return [plain.answer(request.text, word, image) for word in WORDS]
    marker = plain.chat("~", image).partition("USER: ")[2].partition("~")[0].strip() + "\n" * bool(image)
    if isinstance(request, Cloze):
        return [plain.continuation(f"{marker}It is", f" {word}", image) for word in WORDS]
    start = "<s>" if plain.processor.tokenizer("a")["input_ids"][0] == 2 else "<|endoftext|>"
    return [plain.continuation(start + marker, request.text, image, special=False)]


@pytest.mark.parametrize("attention", [None, "eager"])
@pytest.mark.parametrize("name", [name for name in tiny_vision.MODELS if name != "paligemma"])
def test_architecture_is_exact_on_its_expected_path(tmp_path, monkeypatch, pictures, name, attention):
    monkeypatch.setattr("grounded_bench_local.attention.QUERY_TILE", 5)
    plain, requests = (
        PlainVision(*tiny_vision.save(tmp_path / "model", name)),
        requests_about([*pictures, None]),
    )
    responses = answer(load(tmp_path / "model", backend="llava", attn_implementation=attention), requests)
    assert scores(responses) == pytest.approx(
        [x for request in requests for x in plainly(plain, request)], abs=1e-3
    )
    paths = {
        response.details["path"]
        for request, response in zip(requests, responses, strict=True)
        if request.picture
    }
    assert paths == {"padded" if name in NO_TREE else "prefix_tree"}
    assert not any(response.warnings for response in responses)
    assert responses[0].input == plain.chat(QUESTIONS[0], True), "the placeholder is recorded unexpanded"
    assert abs(responses[0].scores[0] - responses[2].scores[0]) > 1e-3, "another picture gives another score"


@pytest.mark.parametrize("attention", [None, "eager"])
def test_paligemma_reads_its_prefix_both_ways_and_its_answer_left_to_right(tmp_path, pictures, attention):
    plain, expected = PlainVision(*tiny_vision.save(tmp_path / "model", "paligemma")), []
    requests = [request for request in requests_about(pictures) if not isinstance(request, Cloze)]
    for request in requests:
        question, endings = (request.text, WORDS) if isinstance(request, Choice) else ("", [request.text])
        expected += [plain.suffix(question, ending, Image.open(request.picture.origin)) for ending in endings]
    for question in QUESTIONS:
        requests.append(Choice(question, WORDS))
        for word in WORDS:
            inputs = plain.processor.tokenizer(
                [f"<s>{question}\n"], [word], return_token_type_ids=True, return_tensors="pt"
            )
            start = len(plain.processor.tokenizer(f"<s>{question}\n")["input_ids"])
            inputs["token_type_ids"] = (torch.arange(inputs["input_ids"].shape[1]) >= start).long()[None]
            expected.append(plain.tail(inputs, start))
    responses = answer(load(tmp_path / "model", backend="llava", attn_implementation=attention), requests)
    assert scores(responses) == pytest.approx(expected, abs=1e-3)
    assert not any(response.warnings for response in responses)


TOWER = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 16,
    "patch_size": 4,
}
PLACES = torch.cartesian_prod(torch.arange(2), torch.arange(2))[None]
NEED_TORCHVISION = {
    "mistral3": (
        {"model_type": "ministral3", "sliding_window": 6},
        {**TOWER, "intermediate_size": 24},
        {"pixel_values": (1, 3, 16, 16), "image_sizes": torch.tensor([[16, 16]])},
    ),
    "llama4": (
        {"intermediate_size_mlp": 48, "num_local_experts": 2, "floor_scale": 6, "attention_chunk_size": 7},
        {**TOWER, "intermediate_size": 64, "projector_input_dim": 8, "projector_output_dim": 8}
        | {"vision_output_dim": 8},
        {"pixel_values": (1, 3, 16, 16)},
    ),
    "gemma4_unified": (
        {"sliding_window": 6, "global_head_dim": 8, "use_bidirectional_attention": "vision"},
        {"patch_size": 2, "pooling_kernel_size": 1, "mm_embed_dim": 16, "output_proj_dims": 16},
        {"pixel_values": (1, 4, 12), "image_position_ids": PLACES},
    ),
}


@pytest.mark.parametrize("name", NEED_TORCHVISION)
def test_types_whose_processors_need_torchvision_are_exact_on_given_pixels(name):
    """The picture is token 9, four times."""
    text, vision, pixels = NEED_TORCHVISION[name]
    text = {**tiny.SIZES, "vocab_size": 40, "num_key_value_heads": 2, "head_dim": 8, **text}
    config = transformers.AutoConfig.for_model(name, text_config=text, vision_config=vision)
    config.image_token_id = 9
    model = tiny.randomise(transformers.AutoModelForImageTextToText.from_config(config)).eval()
    pixels = {**pixels, "pixel_values": torch.randn(pixels["pixel_values"])}

    def arguments(tokens, _):
        types = {"mm_token_type_ids": (torch.tensor([tokens]) == 9).long()}
        return pixels | (types if name == "gemma4_unified" else {})

    images = SimpleNamespace(shown=[True], attach=lambda _: None, arguments=arguments)
    texts = [(2, 9, 9, 9, 9, 3, 10 + n % 2, 12, *range(13 + n, 19 + 2 * n)) for n in range(5)]
    probes = [Probe(Input(tokens), ((len(tokens) - 1, 5),)) for tokens in texts]
    [(path, found)] = scoring.VisionScorer(model, images, "causal", Options(), None).score(probes)
    with torch.no_grad():
        outputs = [model(input_ids=torch.tensor([tokens]), **arguments(tokens, model)) for tokens in texts]
    expected = [output.logits[0, -1].log_softmax(-1)[5].item() for output in outputs]
    assert (path, [found[probe] for probe in probes]) == ("prefix_tree", pytest.approx(expected, abs=1e-3))


def test_every_vision_type_on_the_tree_list_has_a_case():
    tested = {build()[1].model_type for name, build in tiny_vision.MODELS.items() if name not in NO_TREE}
    assert {*tested, *NEED_TORCHVISION} == architectures.VISION_TYPES


@pytest.mark.parametrize(
    ("name", "method", "naive"),
    [
        ("gemma3", "visibility", scoring.Forward.visibility),
        (
            "qwen2_vl",
            "_by_depth",
            lambda self, shown, *_: {k: v for k, v in shown.items() if "type" not in k},
        ),
    ],
)
def test_a_naive_tree_is_wrong_for_these_and_the_run_notices(
    tmp_path, monkeypatch, pictures, name, method, naive
):
    monkeypatch.setattr(scoring.VisionForward, method, naive)
    plain, requests = PlainVision(*tiny_vision.save(tmp_path / "model", name)), requests_about(pictures)
    responses = answer(load(tmp_path / "model", backend="llava"), requests)
    assert scores(responses) == pytest.approx(
        [x for request in requests for x in plainly(plain, request)], abs=1e-3
    )
    assert "prefix_tree path differed" in responses[0].warnings[0]


@pytest.mark.parametrize("options", [{}, {"batch_size": 1}, {"max_batch_tokens": 8}, {"prefix_tree": False}])
def test_each_picture_is_decoded_and_encoded_once_however_it_is_batched(
    tiny_llava, pictures, monkeypatch, options
):
    requests = requests_about([*pictures, None])
    expected = scores(answer(load(tiny_llava, backend="llava"), requests))
    backend, steps, real_open = load(tiny_llava, backend="llava", **options), [], Image.open
    monkeypatch.setattr(
        Image, "open", lambda *args, **kwargs: steps.append("decode") or real_open(*args, **kwargs)
    )
    backend.engine.scorer.forward.model.model.vision_tower.register_forward_hook(
        lambda *_: steps.append("encode")
    )
    assert scores(answer(backend, requests)) == pytest.approx(expected, abs=1e-3)
    assert steps == ["decode", "encode"] * 3


def test_processor_options_apply_and_unknown_ones_are_refused(tmp_path, pictures):
    plain, image = (
        PlainVision(*tiny_vision.save(tmp_path / "model", "idefics3")),
        Image.open(pictures[0].origin),
    )
    request = Choice("Is it?", WORDS, pictures[0])
    [whole] = answer(load(tmp_path / "model", backend="llava", do_image_splitting="False"), [request])
    assert whole.scores[0] == pytest.approx(
        plain.answer("Is it?", "Yes", image, do_image_splitting=False), abs=1e-3
    )
    assert whole.scores[0] != pytest.approx(plain.answer("Is it?", "Yes", image), abs=1e-2)
    with pytest.raises(BenchError, match="Did you mean 'do_image_splitting'"):
        answer(load(tmp_path / "model", backend="llava", do_image_spliting="False"), [request])


def test_a_placeholder_in_the_text_and_a_text_model_are_refused(tiny_llava, tiny_gpt2, pictures):
    with pytest.raises(RequestError, match="contains '<image>'"):
        answer(load(tiny_llava, backend="llava"), [Choice("Is <image> red?", WORDS, pictures[0])])
    with pytest.raises(BenchError, match="Try --model hf"):
        answer(load(tiny_gpt2, backend="llava"), [Sentence("The cat.")])


def test_smolvlm_on_real_vsr_items(published):
    folder = published("vsr")
    options = {"model_args": "do_image_splitting=False", "data_dir": folder, "allow_missing_images": True}
    result, samples = run("vsr", "llava", limit=2, prompts="statement,instruction,form", **options)
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM)
    model = transformers.AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype=torch.float32)
    plain = PlainVision(processor, model)
    for sample in (samples[0], samples[5], samples[-1]):
        image = (
            Image.open(folder / "vsr/images" / sample["pictures"][0]).convert("RGB")
            if "pictures" in sample
            else None
        )
        assert sample["input"].endswith("<end_of_utterance>\nAssistant:")
        assert sample["choices"] == [" Yes", " No"]
        expected = plain.continuation(sample["input"], " No", image, do_image_splitting=False)
        assert sample["scores"][1] == pytest.approx(expected, abs=1e-3)
    assert (result["model"], result["provenance"]["scoring"]["path"]) == (SMOLVLM, "prefix_tree")
    assert min(result["answer_mass"].values()) > 0.9
    assert "2183 items lack their pictures" in result["partial"]
