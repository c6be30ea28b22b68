"""Reading answers from replies, and local models that reply."""

import pytest
import torch
import transformers
from PIL import Image

import tiny_vision
from grounded_bench import BenchError
from grounded_bench.requests import Choice
from grounded_bench.tasks.replies import first_line_of, parse
from plain import Plain, PlainVision
from support import FLAN, SMOL, answer, load, run, trials_of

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
def test_yes_or_no(reply, index):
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


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        *((reply, "-5") for reply in ["-5.", "**-5**", "\u22125", "The answer is -5.", "(-5)", "$-5$"]),
        *((reply, "5") for reply in ["5.", "+5", "Answer: 5", "5, since 2 + 3 = 5", "\uff15", "5 (five)"]),
        *((reply, None) for reply in [">5", "> 5", ">= 5", ".5", "-4", "- 4", "-(4)", "~5", "±5", "≤4"]),
        *((reply, None) for reply in ["5%", "5 + 3 = 8", "5 - 3", "5*2", "5²", "5/2", "5,000", "5, or -5"]),
        *((reply, None) for reply in ["The answer is >5", "The answer is .5", "4\u20135", "5^2", "5+"]),
    ],
)
def test_a_number_is_read_with_its_signs(reply, answer):
    answers = ("-5", "4", "5", "52")
    assert parse(reply, answers) == (answer and answers.index(answer))


@pytest.mark.parametrize(
    ("reply", "answers", "index"),
    [
        ("कमी", ("कम", "अधिक"), None),
        ("कम।", ("कम", "कमी"), 0),
        ("उत्तर: कमी", ("कम", "कमी"), 1),
        ("ไม่", ("ไม", "ใช่"), None),
        ("نمی\u200cدانم", ("نمی", "بله"), None),  # noqa: RUF001
        ("C++", ("C", "D"), None),
        ("C#.", ("C", "C#"), 1),
        ("I\u2019m not sure", ("I", "II"), None),
        ("-ing.", ("ing", "-ing"), 1),
        ("cafe\u0301", ("cafe", "café"), 1),
        ("Café.", ("cafe", "cafe\u0301"), 1),
        ("A", ("(A)", "(B)"), 0),
        ("Maybe.", ("*", "#"), None),
    ],
)
def test_an_answer_is_a_whole_word_in_any_script_and_composition(reply, answers, index):
    assert parse(reply, answers) == index


@pytest.mark.parametrize(
    "reply",
    [
        *["(B) a boat", "B) a boat", "[B] a boat", "**B)** a boat", "B (a boat)", "Option B: a boat"],
        *["The answer is option B.", "The correct option is B.", "The best choice is (B) a boat."],
        *["I would choose B.", "(B) is correct", "The answer is B. The wrong answer is A.", "\uff22"],
        *[
            "Antwort: B",
            "Die richtige Antwort ist B.",
            "Réponse : B",
            "La respuesta correcta es la opción B.",
        ],
        *["(B)\n\nWhy: (A) is odd", "The answer is (B) a boat, not (A) a car.", "Answer - B", "选B"],
        *["Ответ: B", "答案是B。", "正确答案\uff1a\uff08B\uff09", "答えはBです。", "정답은 B입니다."],
    ],
)
def test_the_usual_ways_to_give_a_letter(reply):
    assert parse(reply, ("A", "B", "C")) == 1


@pytest.mark.parametrize(
    "reply",
    [
        *["(A) a car (B) a boat", "A) a car\nB) a boat", "(A) or (B)", "(A) is wrong.", "A (big) boat"],
        *["The incorrect option is A.", "The wrong answer is A.", "Another option is A.", "答案不是B。"],
        *["The less plausible sentence is A.", "If the answer is A, why?", "The answer is a boat."],
        *["The answer is (A) a car or (B) a boat.", "Answer:\nA) a car\nB) a boat"],
        "Option A: wrong. Option B: right.",
        *["错误答案是A。", "答案是A或B", "A.I. cannot know", "~~A~~", "The answer is not option A."],
    ],
)
def test_a_letter_that_is_only_mentioned_is_no_answer(reply):
    assert parse(reply, ("A", "B", "C")) is None


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<|channel>thought\n", "<channel|>"),
        ("<thought>", "</thought>"),
        ("<reasoning>", "</reasoning>"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ],
)
def test_reasoning_is_never_the_answer(opens, closes):
    assert parse(f"{opens}The answer is yes.{closes}No", ("Yes", "No")) == 1
    assert parse(f"{opens}The answer is yes.", ("Yes", "No")) is None
    assert first_line_of(f"{opens}Hmm.\n{closes}cafe\u0301") == ("café", False)


def test_a_cut_reply_that_could_become_another_answer_is_none():
    assert [parse("1", ("1", "10"), cut) for cut in (False, True)] == [0, None]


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


def test_sentences_as_options_stand_one_to_a_line_and_need_no_period(make_task):
    options = ["the tap ran, and ran.", "the bath was full."]
    keys = {"kind": "cloze", "choices": options, "prompts": {"p": "{{ claim }} {{ blank }}"}}
    [trial] = trials_of(make_task("claim,answer\nWhy?,the bath was full.", **keys), as_questions=True)
    assert "\nOptions:\n- the bath was full.\n- the tap ran, and ran.\nReply" in trial.requests[0].text
    replies = [
        "the bath was full",
        "**The bath was full.**",
        "The tap ran, and ran",
        "the bath was full of ducks",
    ]
    assert [parse(reply, options) for reply in replies] == [1, 1, 0, None]
