"""Which tokens are scored: start tokens, chat templates and text that cannot be scored."""

import pytest

import tiny
from grounded_bench.requests import BLANK, Choice, Cloze, RequestError, Sentence
from grounded_bench_local.chat import chat_context
from plain import Plain
from support import BERT, answer, load, scores

ASK = Choice("Is it true?", ("Yes", "No"))


def template(header="<|im_start|>assistant\n", prompt=None, start=""):
    """`header` opens a finished assistant turn, and `prompt` is the generation prompt."""
    return (
        f"{start}{{% for m in messages %}}"
        f"{{{{ {header!r} if m.role == 'assistant' else '<|im_start|>user\\n' }}}}"
        "{{ m.content }}<|im_end|>"
        f"{{% endfor %}}{{% if add_generation_prompt %}}{{{{ {prompt or header!r} }}}}{{% endif %}}"
    )


def fed(folder, request, **args):
    """The text of the tokens that the model is given for the first answer, and of those that are scored."""
    family = load(folder, **args).engine.family
    [probe] = family.encode(request).probes[0]
    first = probe.targets[0][0] + 1
    return tuple(
        map(family.tokenizer.decode, (list(probe.input.tokens[:first]), [t for _, t in probe.targets]))
    )


def test_a_start_token_is_added_exactly_once(tmp_path):
    words = tiny.tokenizer("<s> $A </s>", chat_template=template(start="<s>"))
    folder = tiny.save(tmp_path / "unheard-of", "gpt2", words=words)
    assert fed(folder, ASK) == ("<s><|im_start|>user\nIs it true?<|im_end|><|im_start|>assistant\n", "Yes")
    assert fed(folder, ASK, apply_chat_template=False) == ("<s>Is it true?", " Yes")
    assert fed(folder, Cloze(f"It is {BLANK}.", ("red",))) == ("<s>It is", " red")
    assert fed(folder, Sentence("The cat.")) == ("<s>", "The cat.")


@pytest.mark.parametrize("frame", ["$A", "<|im_start|> $A"])
def test_a_sentence_never_starts_with_a_chat_turn_marker(tmp_path, frame):
    words = tiny.tokenizer(frame, bos_token="<|im_start|>", eos_token="<|im_end|>", chat_template=template())
    folder = tiny.save(tmp_path / "model", "gpt2", words=words)
    assert fed(folder, Sentence("The cat.")) == ("<|endoftext|>", "The cat.")
    assert fed(folder, Sentence("The cat."), start_token="<s>") == ("<s>", "The cat.")


@pytest.mark.parametrize("backend", ["hf", "lm-eval"])
def test_a_start_token_that_only_the_template_writes_opens_plain_text_too(tmp_path, backend):
    words = tiny.tokenizer(bos_token="<s>", chat_template=template(start="{{ bos_token }}"))
    folder = tiny.save(tmp_path / "model", "gpt2", words=words)
    plain = Plain(folder, "AutoModelForCausalLM")
    requests = [Cloze(f"It is {BLANK}.", ("red",)), Choice("It is", ("red",)), Sentence("The cat.")]
    found = scores(answer(load(folder, backend=backend, apply_chat_template=False), requests))
    red = plain.continuation("<s>It is", " red")
    assert found == pytest.approx([red, red, plain.sentence("The cat.", "<s>")], abs=1e-3)


def test_an_answer_is_scored_after_the_thinking_block_that_the_prompt_opens(tmp_path):
    words = tiny.tokenizer(chat_template=template("A:", "A:<think>\n"))
    folder = tiny.save(tmp_path / "model", "gpt2", words=words)
    context = "<|im_start|>user\nIs it true?<|im_end|>A:<think>\n\n</think>\n\n"
    [response] = answer(load(folder), [ASK])
    plain = Plain(folder, "AutoModelForCausalLM")
    whole = plain.ids(context + "Yes")
    cut = len(whole) - len(plain.ids("Yes"))
    assert response.scores[0] == pytest.approx(plain.after(whole[:cut], whole[cut:]), abs=1e-3)


def test_the_first_word_is_scored_and_counted(tiny_gpt2):
    plain = Plain(tiny_gpt2, "AutoModelForCausalLM")
    texts = ["The", "A", "The cat chased the mouse."]
    responses = answer(load(tiny_gpt2), list(map(Sentence, texts)))
    assert [r.scores[0] for r in responses] == pytest.approx(
        [plain.sentence(text) for text in texts], abs=1e-3
    )
    assert [r.tokens for r in responses] == [(1,), (1,), (6,)]


@pytest.mark.parametrize(
    ("header", "prompt", "expected"),
    [
        ("Assistant:\n", None, ("Assistant:\n", "Yes")),
        ("Assistant: ", "Assistant:", ("Assistant:", " Yes")),
        ("Assistant: ", None, ("Assistant:", " Yes")),
        ("assistant \n", "assistant\n", ("assistant\n", "Yes")),
        ("A: ", "A:<think></think>", ("A:<think></think>", " Yes")),
        ("[/INST]", None, ("[/INST]", "Yes")),
        ("assistant<|channel|>final\n", "assistant", ("assistant<|channel|>final\n", "Yes")),
    ],
)
def test_the_answer_is_spaced_as_in_a_finished_turn(tmp_path, header, prompt, expected):
    folder = tiny.save(
        tmp_path / "model", "gpt2", words=tiny.tokenizer(chat_template=template(header, prompt))
    )
    context, scored = fed(folder, ASK)
    assert (context.partition("<|im_end|>")[2], scored) == expected


@pytest.mark.parametrize(
    ("header", "prompt", "expected"),
    [
        ("A:", "A:<think>\n", "A:<think>\n\n</think>\n\n"),
        ("A:", "A:<thought>\n", "A:<thought>\n\n</thought>\n\n"),
        ("A:", "A:<|channel>thought\n", "A:<|channel>thought\n<channel|>"),
        ("A:\n<think>\n\n</think>\n\n", "A:\n", "A:\n"),
        ("A:<think></think>", "A:<think>", "A:<think></think>"),
        ("A:<think>\n\n</think>\n\n", "A:<think>\n", "A:<think>\n\n</think>\n\n"),
        ("A:", "A:<think></think>", "A:<think></think>"),
        ("A:<think>", None, "A:<think>\n</think>\n\n"),
        ("A:[THINK]", None, "A:[THINK]\n[/THINK]\n\n"),
    ],
)
@pytest.mark.parametrize("question", ["Is it?", "What does <think> mean?", "think"])
def test_no_answer_inside_an_open_thinking_block(header, prompt, expected, question):
    context = chat_context(tiny.tokenizer(chat_template=template(header, prompt)), question)
    assert context.partition("<|im_end|>")[2] == expected


def test_a_template_that_states_the_date_does_not_change_with_it():
    words = tiny.tokenizer(chat_template=template(start="{{ strftime_now('%d %b %Y') }}"))
    assert chat_context(words, "Is it?").startswith("01 Jan 2025")


def test_original_pll_is_an_option(tiny_bert):
    plain, text = Plain(tiny_bert, "AutoModelForMaskedLM"), "The snorkeler is red."
    [response] = answer(load(tiny_bert, pll="original"), [Sentence(text)])
    assert response.method == "pll_original"
    assert response.scores[0] == pytest.approx(plain.pll(text, whole_words=False), abs=1e-3)
    assert response.scores[0] != pytest.approx(plain.pll(text), abs=1e-2)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (Sentence("The [MASK] ran."), r"contains '\[MASK\]', a special token"),
        (Choice("Is it?", ("Yes", "[SEP]")), r"contains '\[SEP\]'"),
        (Choice("Is it?", ("Yes", "\N{OCTOPUS}")), "cannot spell"),
        (Choice("Is it?", ("Yes", "\N{ZERO WIDTH SPACE}")), "has no tokens"),
        (Sentence("word " * 511), "513 tokens long, and the model takes 512"),
    ],
)
def test_text_that_cannot_be_scored_is_refused(asked, message):
    with pytest.raises(RequestError, match=message):
        load(BERT).engine.family.encode(asked)


def test_a_causal_model_refuses_a_blank_with_nothing_before_it(tiny_gpt2):
    with pytest.raises(RequestError, match="nothing comes before the blank"):
        answer(load(tiny_gpt2), [Cloze(f"{BLANK} is the color of grass.", ("green", "red"))])
