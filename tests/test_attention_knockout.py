"""Hiding words from attention, against a plain pass with a hand-made mask for each answer."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import tiny
from grounded_bench import BenchError, Cloze
from grounded_bench.requests import BLANK
from grounded_bench_local import AttentionKnockout
from support import answer, load, scores

WORDS = ["So", " The", " élan", " that", " the", " cat", " chased"]
ANSWERS = ("is", "isle", "were")
MASKS = [(), (1, 2), (3,), (1, 2, 3), (4, 5, 6)]
GQA = {"num_key_value_heads": 2, "head_dim": 8}
MODELS = {
    "gpt2": {},
    "gpt_neo": {"window_size": 64, "attention_types": [[["global", "local"], 1]]},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 16},
    "llama": GQA,
    "gemma2": {**GQA, "sliding_window": 64, "query_pre_attn_scalar": 8},
}


def hiding(mask, words=WORDS):
    spans = [(len("".join(words[:n])) + bool(n), len("".join(words[: n + 1]))) for n in mask]
    return AttentionKnockout(f"{''.join(words)} {BLANK}", ANSWERS, tuple(spans))


def plain_score(model, tokenizer, words, mask, word, lead=()):
    """Each word is tokenized alone, and attention is eager."""
    ids, hidden = [*lead], []
    for number, text in enumerate(words):
        pieces = tokenizer.encode(text, add_special_tokens=False)
        hidden += range(len(ids), len(ids) + len(pieces)) if number in mask else []
        ids += pieces
    first, ids = len(ids) - 1, ids + tokenizer.encode(f" {word}", add_special_tokens=False)
    allowed = torch.ones(len(ids), len(ids)).tril()
    allowed[first:, hidden] = 0
    with torch.no_grad():
        given = {"attention_mask": allowed.log()[None, None], "position_ids": torch.arange(len(ids))[None]}
        found = model(torch.tensor([ids]), **given).logits[0].log_softmax(-1)
    return sum(found[row, ids[row + 1]].item() for row in range(first, len(ids) - 1))


def plain_scores(folder, masks=MASKS, lead=()):
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").eval()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    return [plain_score(model, tokenizer, WORDS, mask, word, lead) for mask in masks for word in ANSWERS]


@pytest.mark.parametrize("model_type", MODELS)
def test_masked_scores_equal_a_plain_implementation(tmp_path, model_type):
    folder = tiny.save(tmp_path, model_type, **MODELS[model_type])
    expected = plain_scores(folder)
    assert len({round(score, 2) for score in expected[:: len(ANSWERS)]}) == len(MASKS)
    for path, options in [
        ("prefix_tree", {}),
        ("padded", {"prefix_tree": False}),
        ("one_at_a_time", {"batch_size": 1}),
    ]:
        responses = answer(load(folder, **options), list(map(hiding, MASKS)))
        assert scores(responses) == pytest.approx(expected, abs=1e-3)
        assert {(response.details["path"], response.warnings) for response in responses} == {(path, ())}


def test_hiding_nothing_gives_the_ordinary_scores(tiny_gpt2):
    masked, cloze = answer(load(tiny_gpt2), [hiding(()), Cloze(hiding(()).text, ANSWERS)])
    assert masked.scores == pytest.approx(cloze.scores, abs=1e-4)
    assert (masked.input, masked.choices, masked.tokens) == (cloze.input, cloze.choices, cloze.tokens)


def test_a_start_token_shifts_the_mask_and_stays_visible(tiny_gpt2):
    masks = [(0,), (2,), tuple(range(len(WORDS)))]
    responses = answer(load(tiny_gpt2, start_token="<s>"), list(map(hiding, masks)))
    assert scores(responses) == pytest.approx(plain_scores(tiny_gpt2, masks, lead=[2]), abs=1e-3)
    assert not responses[0].warnings


def test_hiding_the_first_token_warns_and_hiding_all_is_an_error(tiny_gpt2):
    backend = load(tiny_gpt2)
    assert "the first token" in answer(backend, [hiding((0,))])[0].warnings[0]
    with pytest.raises(BenchError, match="every token is hidden"):
        answer(backend, [hiding(range(len(WORDS)))])


@pytest.mark.parametrize(
    ("model_type", "changes", "reason"),
    [
        ("lfm2", {**GQA, "layer_types": ["conv", "full_attention"], "block_multiple_of": 8}, "conv layers"),
        ("mamba", {"state_size": 4, "intermediate_size": None}, "mamba|linear_attention"),
        ("falcon", {"alibi": True}, "not known"),
        ("mistral", {**GQA, "sliding_window": 12}, "attend only over 12"),
    ],
)
def test_a_model_that_a_mask_cannot_govern_is_refused(tmp_path, model_type, changes, reason):
    backend = load(tiny.save(tmp_path, model_type, **changes))
    assert bool(backend.refusal(hiding(()))) == (model_type != "mistral")
    with pytest.raises(BenchError, match=reason):
        answer(backend, [hiding((3,))])


def test_a_masked_model_is_refused(tiny_bert):
    assert "needs a causal model" in load(tiny_bert).refusal(hiding(()))
