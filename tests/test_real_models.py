"""Real models against the plain scorer, and against published figures."""

import pytest

from grounded_bench.requests import BLANK, SEPARATOR, Choice, Cloze, Sentence
from plain import Plain
from support import BERT, FLAN, GPT2, ROBERTA, SMOL, answer, load, run, scores

QUESTIONS = [
    f"Is {thing} {quality}? Answer Yes or No."
    for thing in ("ice", "the sun")
    for quality in ("cold", "very hot")
]
ANSWERS = ("Yes", "No", "Unquestionably not")
SENTENCES = ["The cop is arresting the snorkeler.", "The cop is scolding the babysitter.", "Zebras graze."]
THINGS = ["The color of grass is", "The color of a ripe aubergine is"]
COLOURS = ("green", "purple", "aquamarine", "chartreuse")
CHOICES = [Choice(text, ANSWERS) for text in QUESTIONS]
CLOZES = [Cloze(f"{text} {BLANK}.", COLOURS) for text in THINGS]
EVERYTHING = [*CHOICES, *CLOZES, *map(Sentence, SENTENCES)]


def close(expected):
    return pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", [GPT2, SMOL])
def test_causal_model_matches_plain_scorer(name):
    plain = Plain(name, "AutoModelForCausalLM")
    if name == SMOL:
        turns = [[{"role": "user", "content": text}] for text in QUESTIONS]
        inputs, space = (
            plain.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True),
            "",
        )
    else:
        inputs, space = QUESTIONS, " "
    expected = [plain.continuation(text, space + word) for text in inputs for word in ANSWERS]
    expected += [plain.continuation(text, f" {word}") for text in THINGS for word in COLOURS]
    expected += [plain.sentence(text) for text in SENTENCES]

    responses = answer(load(name), EVERYTHING)

    assert scores(responses) == close(expected)
    assert [response.input for response in responses] == [*inputs, *THINGS, "", "", ""]
    assert responses[0].choices == tuple(space + word for word in ANSWERS)
    assert {response.details["path"] for response in responses} == {"prefix_tree"}
    assert responses[-1].details["start_token"] == "<|endoftext|>"


@pytest.mark.parametrize("name", [BERT, ROBERTA])
def test_masked_model_matches_plain_scorer(name):
    plain = Plain(name, "AutoModelForMaskedLM")
    expected = [plain.fill(text, f" {word}", ".") for text in QUESTIONS for word in ANSWERS]
    expected += [plain.fill(text, f" {word}", ".") for text in THINGS for word in COLOURS]
    expected += [plain.pll(text) for text in SENTENCES]
    separated = Cloze(f"Snow? {SEPARATOR} {BLANK}.", ("white",))
    expected.append(plain.fill(f"Snow? {plain.tokenizer.sep_token}", " white", "."))

    responses = answer(load(name), [*EVERYTHING, separated])

    assert scores(responses) == close(expected)
    assert responses[4].input == f"The color of grass is {plain.tokenizer.mask_token}."
    assert not any(response.warnings for response in responses)
    pieces = tuple(len(plain.ids(f" {word}")) for word in COLOURS)
    assert responses[4].tokens == pieces, "pitfall 9: a colour of several tokens is scored whole"
    assert max(pieces) > 1


def test_encoder_decoder_matches_plain_scorer():
    plain = Plain(FLAN, "AutoModelForSeq2SeqLM")
    sentinel = [plain.tokenizer.convert_tokens_to_ids("<extra_id_0>")]
    expected = [plain.target(text, word) for text in QUESTIONS for word in ANSWERS]
    expected += [plain.target(f"{text} <extra_id_0>.", word, sentinel) for text in THINGS for word in COLOURS]
    responses = answer(load(FLAN), [*CHOICES, *CLOZES])
    assert scores(responses) == close(expected)
    assert not any(response.warnings for response in responses)


def test_a_context_that_fuses_with_its_answer_or_ends_in_a_space():
    plain = Plain(GPT2, "AutoModelForCausalLM")
    requests = [
        Cloze(f"The Ans{BLANK}", ("wer", "el")),
        Cloze(f"Ans{BLANK}", ("wer", "el")),
        Choice("Answer: ", ("Yes", "No")),
        Choice("Answer:", ("Yes", "No")),
    ]
    inside, first, spaced, bare = answer(load(GPT2), requests)
    assert (inside.input, inside.choices) == ("The", (" Answer", " Ansel"))
    assert inside.scores == close([plain.continuation("The", word) for word in inside.choices])
    assert first.scores == close([plain.sentence("Answer"), plain.sentence("Ansel")])
    assert spaced == bare
    assert spaced.scores == close([plain.continuation("Answer:", word) for word in (" Yes", " No")])


def test_bert_reproduces_the_published_memory_colors_counts(published):
    options = {"prompts": "published", "data_dir": published("memory_colors")}
    result, _ = run("memory_colors", model_args={"pretrained": BERT}, **options)
    counts = [round(share * 109) for share in result["by_prompt"].values()]
    assert counts == [39, 35, 43, 15, 17, 19, 41, 40, 34, 20, 19, 18, 17]
    assert [result[key] for key in ("mean", "sd", "floor")] == pytest.approx([0.252, 0.102, 0.229], abs=5e-4)
    assert result["metrics"]["calibrated"]["mean"] == pytest.approx(0.295, abs=5e-4)


@pytest.mark.parametrize(("name", "count"), [(GPT2, 25), (BERT, 29)])
def test_events_rev_counts(published, name, count):
    result, _ = run(
        "events_rev", model_args={"pretrained": name}, prompts="bare", data_dir=published("events_rev")
    )
    assert result["metrics"]["bare"]["mean"] == pytest.approx(count / 38)


def test_default_model_runs_implica_and_records_its_provenance(published):
    result, samples = run("implica", limit=3, data_dir=published("implica"))
    provenance = result["provenance"]
    assert (result["model"], result["n_items"], len(samples)) == (SMOL, 3, 3 * (8 + 1) * 2)
    assert len(provenance["model"]["revision"]) == 40
    assert provenance["model"]["dtype"] == "float32"
    assert provenance["scoring"]["path"] == "prefix_tree"
    assert all(sample["input"].endswith("<|im_start|>assistant\n") for sample in samples)
    assert max(result["answer_mass"].values()) > 0.5
