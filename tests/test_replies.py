"""Reading answers from replies (pitfall 18), and local models that reply."""

import pytest
import torch
import transformers
from PIL import Image

import tiny_vision
from grounded_bench import BenchError
from grounded_bench.replies import parse
from grounded_bench.requests import Choice
from plain import Plain, PlainVision
from support import FLAN, SMOL, answer, load, run

YES = [
    "Yes, I notice it",
    " Yes.",
    "YES",
    "yes it is",
    "The answer is: **Yes**",
    '"Yes"',
    "Yes - no doubt",
    "Yes, no question.",
]
YES += [
    "<think>No. Hmm, no.</think>\n\nYes",
    "No wait.</think>Yes",
    "I looked closely.\nAnswer: yes",
    "\\boxed{Yes}",
]
NO = [
    "No, I cannot see a dog in the picture.",
    "No, I can't say that A causes B.",
    "<|channel|>analysis<|message|>Answer: yes<|channel|>final<|message|>No",
    "**No.**",
    "No, it is not.",
    "No it does not",
    "no\n\nYes would be wrong",
    "No. I cannot see how it could.",
]
INVALID = [
    "Not sure",
    "Yes and no",
    "Yes/No",
    "Yes or No",
    "Yes, and no.",
    "No idea",
    "No one knows.",
    "Nobody",
    "Yesterday",
    "",
]
INVALID += [
    "I cannot help with that.",
    "No, I can't answer that.",
    "<think>Yes",
    "<think>Yes</think>",
    "I would not say yes",
]
INVALID += ["Yes. On reflection, the answer is no.", "No-one can tell"]


@pytest.mark.parametrize(
    ("reply", "index"), [*((r, 0) for r in YES), *((r, 1) for r in NO), *((r, None) for r in INVALID)]
)
def test_pitfall_18_yes_or_no(reply, index):
    assert parse(reply, ("Yes", "No")) == index


@pytest.mark.parametrize(
    ("reply", "answers", "index"),
    [
        ("A cat chased it", ("A", "B"), None),
        ("A: implausible. B: plausible.", ("A", "B"), None),
        ("A. The cat ran.\nB. The mat ran.\nSo B is more plausible.", ("A", "B"), None),
        ("A. The cat ran.", ("A", "B"), 0),
        ("Sentence B is more plausible.", ("A", "B"), 1),
        ("B is less plausible.", ("A", "B"), None),
        ("The more plausible sentence is **B**.", ("A", "B"), 1),
        ("(B) because it is", ("A", "B"), 1),
        ("It is light blue.", ("light", "light blue", "blue"), 1),
        ("red, green", ("red", "green"), None),
        ("1.5", ("1", "2"), None),
        ("2.", ("1", "2"), 1),
    ],
)
def test_other_answers(reply, answers, index):
    assert parse(reply, answers) == index


def test_in_a_cut_reply_only_an_opening_answer_counts():
    musing = "At first glance the answer is yes, but wait"
    assert [parse(musing, ("Yes", "No"), cut) for cut in (False, True)] == [0, None]
    assert parse("Yes, because", ("Yes", "No"), cut=True) == 0


@pytest.mark.parametrize(
    ("name", "auto_class"), [(SMOL, "AutoModelForCausalLM"), (FLAN, "AutoModelForSeq2SeqLM")]
)
def test_a_local_reply_is_the_model_s_greedy_one(name, auto_class):
    questions = [f"Is {thing} cold? Answer Yes or No." for thing in ("ice", "fire", "the winter wind")]
    backend, plain = load(name, method="generate", max_new_tokens=4), Plain(name, auto_class)
    for response in answer(backend, [Choice(text, ("Yes", "No")) for text in questions]):
        ids = torch.tensor([plain.ids(response.input, special=name == FLAN)])
        output = plain.model.generate(ids, do_sample=False, max_new_tokens=32)[
            0, 0 if name == FLAN else ids.shape[1] :
        ]
        assert response.reply
        assert plain.tokenizer.decode(output, skip_special_tokens=True).startswith(response.reply)
        assert (response.scores, response.method) == (None, "generation")


@pytest.mark.parametrize("name", ["llava_next_vicuna", "qwen2_vl", "gemma3", "paligemma"])
def test_a_reply_about_a_picture_is_the_model_s_greedy_one(tmp_path, name):
    plain = PlainVision(*tiny_vision.save(tmp_path / "model", name))
    pictures = [tiny_vision.noise(tmp_path / f"{seed}.png", seed, (24 + 16 * seed, 24)) for seed in range(2)]
    backend = load(tmp_path / "model", backend="llava", method="generate", max_new_tokens=1)
    responses = answer(backend, [Choice("Is it red?", ("Yes", "No"), picture) for picture in pictures])
    for picture, response in zip(pictures, responses, strict=True):
        inputs = plain.encode(
            response.input, Image.open(picture.origin), not response.input.startswith("<s>")
        )
        inputs.pop("labels", None)
        settings = transformers.GenerationConfig(max_new_tokens=8, eos_token_id=1, pad_token_id=0)
        output = plain.model.generate(**inputs, generation_config=settings)[0, inputs["input_ids"].shape[1] :]
        assert response.reply == plain.processor.tokenizer.decode(output).removesuffix("<|endoftext|>")


def test_replies_without_an_answer_are_null_and_wrong_and_counted(make_task, tiny_gpt2, tiny_bert):
    result, samples = run(make_task(), model_args=f"pretrained={tiny_gpt2},method=generate,max_new_tokens=1")
    assert {(s["scores"], s["prediction"], s["correct"]) for s in samples} == {(None, None, 0)}
    cut = sum("truncated" in sample for sample in samples)
    assert 0 < cut < 8, "this model ends some replies and not others"
    assert (result["method"], result["partial"]) == ("generation", [f"{cut} truncated replies"])
    assert (result["truncated"], result["invalid_rate"]) == (cut, (8 - cut) / 8)
    with pytest.raises(BenchError, match="generates no text"):
        run(make_task(), model_args=f"pretrained={tiny_bert},method=generate")
