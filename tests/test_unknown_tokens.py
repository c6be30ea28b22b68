"""Text that a model's vocabulary cannot read or write."""

import pytest
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import tiny
import tiny_vision
from grounded_bench import BenchError
from grounded_bench.requests import BLANK, Choice, Cloze, Generate, Sentence, Similarity
from plain import Plain
from support import answer, load, run

KINDS = {
    "gpt2": ("AutoModelForCausalLM", {}),
    "bert": ("AutoModelForMaskedLM", {}),
    "t5": ("AutoModelForSeq2SeqLM", tiny.T5),
}


def few_words():
    special = ["<pad>", "<|endoftext|>", "<unk>", "<mask>", "<extra_id_0>"]
    known = [*special, "Is", "it", "ice", "cold", "Yes", "No", "A", "."]
    core = Tokenizer(models.WordLevel({word: place for place, word in enumerate(known)}, "<unk>"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Whitespace(), decoders.WordPiece(cleanup=False)
    core.add_special_tokens(special)
    named = dict(zip(["pad_token", "eos_token", "unk_token", "mask_token"], special, strict=False))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, clean_up_tokenization_spaces=True, **named
    )


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {
        kind: tiny.save(tmp_path_factory.mktemp(kind), kind, auto_class, words=few_words(), **changes)
        for kind, (auto_class, changes) in KINDS.items()
    }


ASKERS = {
    "choice": lambda word: Choice(f"Is {word} cold", ("Yes", "No")),
    "cloze": lambda word: Cloze(f"Is {word} {BLANK} .", ("cold", "ice")),
    "reply": lambda word: Generate(f"Is {word} cold", 2),
    "similarity": lambda word: Similarity(f"Is {word} {BLANK}", "ice", ("cold",)),
}


@pytest.mark.parametrize(
    ("kind", "backend", "asker"),
    [
        *[(kind, "hf", asker) for kind in KINDS for asker in ("choice", "cloze")],
        ("gpt2", "hf", "reply"),
        ("bert", "hf", "similarity"),
        ("bert", "embedding", "similarity"),
        ("gpt2", "lm-eval", "choice"),
        ("gpt2", "lm-eval by its own rules", "choice"),
    ],
)
def test_requests_that_a_model_cannot_tell_apart_are_read_as_the_same(folders, kind, backend, asker):
    name, _, own_rules = backend.partition(" ")
    model = load(folders[kind], backend=name, **({"tokenizer": str(folders[kind])} if own_rules else {}))
    snow, fire, other, known = answer(model, [ASKERS[asker](w) for w in ("snow", "fire", "it fire", "ice")])
    assert "<unk>" in snow.read_as
    assert snow.read_as == fire.read_as != other.read_as
    assert snow.scores == pytest.approx(fire.scores, abs=1e-4)
    assert known.read_as is None


def test_other_answers_tell_requests_apart_and_their_order_does_not(folders):
    requests = [Choice("Is snow", answers) for answers in [("Yes", "No"), ("No", "Yes"), ("ice", "cold")]]
    first, swapped, other = answer(load(folders["gpt2"]), requests)
    assert first.read_as == swapped.read_as != other.read_as
    expected = Plain(folders["gpt2"], "AutoModelForCausalLM").continuation("Is <unk>", "Yes")
    assert first.scores[0] == pytest.approx(expected, abs=1e-3)


def test_captions_with_unknown_tokens_differ_by_their_pictures(tmp_path):
    tiny_vision.save_encoder(folder := tmp_path / "model", "siglip")
    few_words().save_pretrained(folder)
    one, two = (tiny_vision.noise(tmp_path / f"{seed}.png", seed) for seed in (1, 2))
    requests = [Sentence("A dog", one), Sentence("A cat", one), Sentence("A cat", two), Sentence("ice", one)]
    dog, cat, elsewhere, known = answer(load(folder, backend="encoder"), requests)
    assert dog.read_as == cat.read_as != elsewhere.read_as
    assert known.read_as is None


def test_a_gold_that_the_model_cannot_write_is_refused_though_its_reply_is_cached(folders, make_task):
    def generate(gold):
        rows, keys = f"claim,answer\nice,cold\nit,{gold}\n", {"kind": "generation", "choices": None}
        task = make_task(rows, prompts={"p": "Is {{ claim }}"}, **keys)
        return run(task, model_args=f"pretrained={folders['gpt2']}")

    generate("ice .")
    for gold in ("snow", "ice."):  # One is unknown, and the other would be written with a space.
        with pytest.raises(BenchError, match=f"cannot write '{gold}', the gold of item '2'"):
            generate(gold)
