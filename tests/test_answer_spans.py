"""Where an answer begins and ends: fused stems, answers inside answers, and scripts without spaces."""

import pytest
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import tiny
import tiny_vision
from grounded_bench.requests import BLANK, Choice, Cloze, Sentence, before_answer
from plain import Plain, PlainVision
from support import BERT, answer, load, run, scores

CAUSAL = [("hf", False), ("lm-eval", False), ("lm-eval", True)]


def causal(folder, backend, own_rules):
    return load(folder, backend=backend, **({"tokenizer": str(folder)} if own_rules else {}))


def test_a_masked_model_scores_every_answer_on_the_span_that_any_fuses_with():
    requests = [
        Cloze(f"The cook is grind{BLANK} a nut.", ("ing", "ed")),
        Cloze(f"She is {BLANK}happy today.", ("un", "very ")),
    ]
    stem, ending = answer(load(BERT), requests)
    plain = Plain(BERT, "AutoModelForMaskedLM")
    assert (stem.input, stem.choices) == ("The cook is [MASK] a nut.", ("grinding", "grinded"))
    assert (ending.input, ending.choices) == ("She is [MASK] today.", ("unhappy", "very happy"))
    expected = [plain.fill("The cook is", f" {word}", " a nut.") for word in stem.choices]
    expected += [plain.fill("She is", f" {words}", " today.") for words in ending.choices]
    assert scores([stem, ending]) == pytest.approx(expected, abs=1e-3)


def test_a_sentinel_stands_for_whole_words(tiny_t5):
    [response] = answer(load(tiny_t5), [Cloze(f"The cat ch{BLANK}ed the mouse.", ("as", "eck"))])
    plain = Plain(tiny_t5, "AutoModelForSeq2SeqLM")
    source, lead = "The cat <extra_id_0> the mouse.", plain.ids("<extra_id_0>")
    expected = [plain.target(source, word, lead) for word in ("chased", "checked")]
    assert response.scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("backend", "own_rules"), CAUSAL)
def test_a_causal_model_scores_a_fused_stem_with_every_answer(tiny_gpt2, backend, own_rules):
    [response] = answer(causal(tiny_gpt2, backend, own_rules), [Cloze(f"The cat cha{BLANK}.", ("sed", "t"))])
    plain = Plain(tiny_gpt2, "AutoModelForCausalLM")
    expected = [plain.continuation("The cat", word) for word in (" chased", " chat")]
    assert response.scores == pytest.approx(expected, abs=1e-3)


def test_paligemma_scores_a_fused_stem_with_every_answer(tmp_path):
    plain = PlainVision(*tiny_vision.save(tmp_path / "model", "paligemma"))
    picture = tiny_vision.noise(tmp_path / "noise.png", 0)
    request = Cloze(f"The cat cha{BLANK}.", ("sed", "t"), picture)
    [response] = answer(load(tmp_path / "model", backend="llava"), [request])
    begun, *wholes = (plain.suffix("", f"The cat{end}", picture.open()) for end in ("", " chased", " chat"))
    assert response.scores == pytest.approx([whole - begun for whole in wholes], abs=1e-3)


@pytest.mark.parametrize(
    ("model", "backend", "own_rules", "expected"),
    [
        *[("tiny_gpt2", *case, {(0, 1), (0, 2), (1, 2)}) for case in CAUSAL],
        ("tiny_t5", "hf", False, {(0, 1), (0, 2), (1, 2)}),
        ("tiny_llava", "llava", False, {(0, 1), (0, 2), (1, 2)}),
        ("tiny_bert", "hf", False, set()),
    ],
)
def test_answers_whose_tokens_begin_another_are_named(request, model, backend, own_rules, expected):
    asked = Choice("Count:", ("1", "10", "100", "2", "Th", "The"))  # The last is one token, of its own.
    [response] = answer(causal(request.getfixturevalue(model), backend, own_rules), [asked])
    assert {pair for pair in response.prefixes if 4 not in pair} == expected
    if model == "tiny_t5":
        assert (4, 5) not in response.prefixes
    if model == "tiny_gpt2":
        plain = Plain(request.getfixturevalue(model), "AutoModelForCausalLM")
        assert response.scores[0] == pytest.approx(plain.continuation("Count:", " 1"), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Answer:", "Yes", "Answer: "),
        ("Answer:  ", "Yes", "Answer: "),
        ("Answer:\n", "Yes", "Answer:\n"),
        ("In Japanese:", "猫", "In Japanese: "),
        ("'猫' means:", "cat", "'猫' means: "),
        ("Nice \N{OCTOPUS}", "Yes", "Nice \N{OCTOPUS} "),
        ("한국의 수도는", "서울", "한국의 수도는 "),
        ("空の色は", "青", "空の色は"),
        ("空の色は ", "青", "空の色は "),
        ("答案\N{FULLWIDTH COLON}", "B", "答案\N{FULLWIDTH COLON}"),
        ("答案:", "是", "答案:"),
        ("ท้องฟ้าสี", "ฟ้า", "ท้องฟ้าสี"),
        ("คำตอบคือ", "3", "คำตอบคือ "),
    ],
)
def test_a_space_goes_before_an_answer_only_where_the_script_has_one(text, word, expected):
    assert before_answer(text, [word]) == expected


@pytest.mark.parametrize(("backend", "own_rules"), CAUSAL)
def test_a_japanese_answer_follows_its_context_directly(tiny_gpt2, backend, own_rules):
    [response] = answer(causal(tiny_gpt2, backend, own_rules), [Choice("空の色は", ("青", "赤"))])
    plain = Plain(tiny_gpt2, "AutoModelForCausalLM")
    assert response.scores == pytest.approx([plain.continuation("空の色は", c) for c in "青赤"], abs=1e-3)


def test_a_japanese_answer_follows_directly_for_a_masked_model_and_in_examples(tiny_bert, make_task):
    rows = "claim,answer\n空は,青\n血は,赤\n海は,青\n"
    task = make_task(rows, choices=["青", "赤"], prompts={"p": "{{ claim }}"})
    _, [first, *_] = run(task, model_args=f"pretrained={tiny_bert}", num_fewshot=1)
    assert first["input"] in ("血は赤\n\n空は<mask>.", "海は青\n\n空は<mask>.")
    context = first["input"].partition("<mask>")[0]
    expected = Plain(tiny_bert, "AutoModelForMaskedLM").fill(context, "青", ".")
    assert first["scores"][0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("splits_at_spaces", [True, False])
def test_a_word_ends_at_a_space_and_at_each_token_of_a_script_without_spaces(tmp_path, splits_at_spaces):
    pieces = ["<pad>", "<s>", "</s>", "<mask>", "<unk>", "▁猫", "が", "寝た", "▁To", "m", "▁sle", "pt"]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 4))
    core.pre_tokenizer = pre_tokenizers.Metaspace(split=splits_at_spaces)
    core.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    words = transformers.PreTrainedTokenizerFast(tokenizer_object=core, mask_token="<mask>")
    folder = tiny.save(tmp_path / "model", "bert", "AutoModelForMaskedLM", words=words)
    groups = {"猫が寝た": [[1], [2], [3]], "Tomが寝た": [[1, 2], [3], [4]], "Tom slept": [[1, 2], [3, 4]]}
    plain = Plain(folder, "AutoModelForMaskedLM")
    expected = [plain.pll_by_groups(*case) for case in groups.items()]
    assert scores(answer(load(folder), list(map(Sentence, groups)))) == pytest.approx(expected, abs=1e-3)


def test_the_bytes_of_one_character_are_masked_together(tiny_bert):
    expected = Plain(tiny_bert, "AutoModelForMaskedLM").pll_by_groups("猫が", [[1, 2, 3], [4, 5, 6]])
    assert scores(answer(load(tiny_bert), [Sentence("猫が")])) == pytest.approx([expected], abs=1e-3)
