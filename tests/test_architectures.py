"""Tiny random models of each architecture against the plain scorer, crossing every window and threshold."""

import random
from contextlib import nullcontext

import pytest

import tiny
from grounded_bench.requests import Choice, RequestError, Sentence
from grounded_bench_local import architectures, forking
from plain import Plain
from support import answer, load, scores

TREE, PADDED = {"prefix_tree"}, {"padded"}
BOTH = TREE | PADDED
GQA = {"num_key_value_heads": 2, "head_dim": 8}
WINDOW = {**GQA, "sliding_window": 12}
MIXED = {**WINDOW, "layer_types": ["sliding_attention", "full_attention"]}
CONV = {**GQA, "layer_types": ["conv", "full_attention"]}
MINISTRAL = {
    "rope_type": "yarn",
    "rope_theta": 100.0,
    "factor": 16.0,
    "original_max_position_embeddings": 8,
    "llama_4_scaling_beta": 0.5,
}
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 100.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": 12,
}
DYNAMIC = {"rope_type": "dynamic", "rope_theta": 100.0, "factor": 4.0}
NO_MLP_SIZE = {"intermediate_size": None}
CASES = {
    "gpt2": ("gpt2", {}, TREE),
    "gpt_neo": ("gpt_neo", {"window_size": 16, "attention_types": [[["global", "local"], 1]]}, BOTH),
    "gpt_neox": ("gpt_neox", {}, TREE),
    "gptj": ("gptj", {"rotary_dim": 4}, TREE),
    "opt": ("opt", {"ffn_dim": 48, "word_embed_proj_dim": 16}, TREE),
    "falcon": ("falcon", {}, TREE),
    "falcon_alibi": ("falcon", {"alibi": True}, PADDED),
    "llama": ("llama", GQA, TREE),
    "llama_dynamic_ntk": ("llama", {**GQA, "rope_parameters": DYNAMIC, "max_position_embeddings": 48}, TREE),
    "mistral": ("mistral", WINDOW, TREE),
    "mixtral": ("mixtral", {**WINDOW, "num_local_experts": 3}, TREE),
    "phi3": ("phi3", {"num_key_value_heads": 2}, TREE),
    "phi3_window": ("phi3", {"num_key_value_heads": 2, "sliding_window": 12}, TREE),
    "phi3_longrope": ("phi3", {"rope_parameters": LONGROPE, "original_max_position_embeddings": 12}, TREE),
    "olmo2": ("olmo2", GQA, TREE),
    "smollm3": ("smollm3", {**GQA, "no_rope_layer_interval": 2}, TREE),
    "cohere": ("cohere", {"logit_scale": 0.3}, TREE),
    "granite": ("granite", {"logits_scaling": 3.0, "embedding_multiplier": 2.0}, TREE),
    "gemma": ("gemma", GQA, TREE),
    "gemma2": ("gemma2", {**WINDOW, "final_logit_softcapping": 2.0, "query_pre_attn_scalar": 8}, TREE),
    "gemma3": (
        "gemma3_text",
        {**WINDOW, "layer_types": ["sliding_attention", "full_attention"], "query_pre_attn_scalar": 8},
        TREE,
    ),
    "qwen2": ("qwen2", GQA, TREE),
    "qwen2_window": ("qwen2", {**WINDOW, "use_sliding_window": True, "max_window_layers": 1}, TREE),
    "qwen3": ("qwen3", GQA, TREE),
    "qwen3_moe": ("qwen3_moe", {**GQA, **tiny.EXPERTS}, TREE),
    "llama4": (
        "llama4_text",
        {
            **GQA,
            "intermediate_size_mlp": 48,
            "num_local_experts": 2,
            "floor_scale": 6,
            "attention_chunk_size": 12,
            "no_rope_layer_interval": 2,
        },
        TREE,
    ),
    "qwen3_moe_window": ("qwen3_moe", {**WINDOW, **tiny.EXPERTS, "use_sliding_window": True}, TREE),
    "smollm3_window": ("smollm3", {**MIXED, "use_sliding_window": True}, TREE),
    "qwen3_window": ("qwen3", {**MIXED, "use_sliding_window": True}, TREE),
    "llama_stray_window": ("llama", WINDOW, BOTH),
    "olmo3": ("olmo3", MIXED, TREE),
    "gpt_oss": ("gpt_oss", {**MIXED, "num_local_experts": 3, "num_experts_per_tok": 2}, TREE),
    "ministral3": ("ministral3", {**WINDOW, "rope_parameters": MINISTRAL}, TREE),
    "gemma4": ("gemma4_text", tiny.GEMMA4, TREE),
    "gemma4_unified": ("gemma4_unified_text", {**MIXED, "global_head_dim": 16}, TREE),
    "lfm2": ("lfm2", {**CONV, "block_multiple_of": 8, "conv_bias": True}, TREE),
    "lfm2_moe": ("lfm2_moe", {**CONV, **tiny.EXPERTS, "num_dense_layers": 1}, TREE),
    "qwen3_5": ("qwen3_5_text", tiny.QWEN3_5, TREE),
    "qwen3_5_moe": ("qwen3_5_moe_text", tiny.QWEN3_5_MOE, TREE),
    "qwen3_next": ("qwen3_next", {**tiny.QWEN3_5_MOE, "rope_parameters": None}, TREE),
    "mpt": ("mpt", {}, PADDED),
    "bloom": ("bloom", {}, PADDED),
    "jamba": (
        "jamba",
        {**GQA, "num_experts": 2, "attn_layer_period": 2, "attn_layer_offset": 1, "use_mamba_kernels": False},
        PADDED,
    ),
    "mamba": ("mamba", {"state_size": 4, **NO_MLP_SIZE}, PADDED),
}
WORDS = ["The", "cat", "chased", "the", "mouse", "green", "grass", "is", "not", "red"]


def texts():
    """One of each length from 2 to 30 words, all starting alike, and many that branch early."""
    rng = random.Random(0)
    trunk = [rng.choice(WORDS) for _ in range(30)]
    long = [
        " ".join([*trunk[: length // 2], *rng.choices(WORDS, k=length - length // 2)])
        for length in range(2, 31)
    ]
    return sorted({*long, *(" ".join(["The", *rng.choices(WORDS, k=4)]) for _ in range(12))})


REQUESTS = [*map(Sentence, texts()), *(Choice(text, ("Yes", "not red")) for text in texts()[::4])]


def plain_scores(folder, **options):
    plain = Plain(folder, "AutoModelForCausalLM", **options)
    sentences = [plain.sentence(text) for text in texts()]
    return sentences + [
        plain.continuation(text, word) for text in texts()[::4] for word in (" Yes", " not red")
    ]


@pytest.mark.parametrize("attention", [None, "eager"])
@pytest.mark.parametrize("case", CASES)
def test_causal_architecture_is_exact_on_its_expected_path(tmp_path, monkeypatch, case, attention):
    monkeypatch.setattr("grounded_bench_local.attention.QUERY_TILE", 5)
    monkeypatch.setattr(forking, "CPU_SIZES", forking.Sizes(worth_a_fork=6, per_call=40))
    model_type, changes, paths = CASES[case]
    folder = tiny.save(tmp_path / "model", model_type, **changes)
    backend, expected = (
        load(folder, attn_implementation=attention),
        plain_scores(folder, attn_implementation=attention),
    )
    responses = answer(backend, REQUESTS)
    assert scores(responses) == pytest.approx(expected, abs=1e-3)
    assert {response.details["path"] for response in responses} == paths
    # Few cells are read for these, so the last layer is cut down too.
    responses += (choices := answer(backend, REQUESTS[len(texts()) :]))
    assert scores(choices) == pytest.approx(expected[len(texts()) :], abs=1e-3)
    assert not any(response.warnings for response in responses), "it was right only by falling back"


def test_every_type_on_the_tree_list_has_a_case():
    assert {
        model_type for model_type, _, paths in CASES.values() if paths >= TREE
    } == architectures.TREE_TYPES


@pytest.mark.parametrize("case", ["mpt", "jamba"])
def test_a_wrongly_listed_type_is_caught_before_any_score_is_released(tmp_path, monkeypatch, case):
    model_type, changes, _ = CASES[case]
    monkeypatch.setattr(architectures, "TREE_TYPES", {model_type})
    folder = tiny.save(tmp_path / "model", model_type, **changes)
    responses = answer(load(folder), REQUESTS)
    assert scores(responses) == pytest.approx(plain_scores(folder), abs=1e-3)
    assert {response.details["path"] for response in responses} == PADDED
    assert "prefix_tree path differed" in responses[0].warnings[0]


@pytest.mark.parametrize(
    ("case", "part", "naive"),
    [
        ("olmo3", "by_layer_type", lambda config, visible, positions: visible),
        ("llama4", "by_layer_type", lambda config, visible, positions: visible),
        ("llama4", "temperature_by_position", lambda *_: nullcontext()),
        ("lfm2", "forking", lambda *_: nullcontext()),
        ("qwen3_5", "forking", lambda *_: nullcontext()),
    ],
)
def test_these_cases_are_wrong_in_a_naive_tree(tmp_path, monkeypatch, case, part, naive):
    monkeypatch.setattr(f"grounded_bench_local.forward.{part}", naive)
    folder = tiny.save(tmp_path / "model", CASES[case][0], **CASES[case][1])
    assert "prefix_tree path differed" in answer(load(folder), REQUESTS)[0].warnings[0]


def test_padding_that_changes_scores_is_caught_too(tmp_path, monkeypatch):
    monkeypatch.setattr("grounded_bench_local.scorer.rope_thresholds", lambda config: [])
    folder = tiny.save(tmp_path / "model", "phi3", **CASES["phi3_longrope"][1])
    responses = answer(load(folder, prefix_tree=False), REQUESTS)
    assert scores(responses) == pytest.approx(plain_scores(folder), abs=1e-3)
    assert {response.details["path"] for response in responses} == {"one_at_a_time"}


def test_text_past_the_dynamic_ntk_threshold_is_refused(tmp_path):
    folder = tiny.save(tmp_path / "model", "llama", **CASES["llama_dynamic_ntk"][1])
    with pytest.raises(RequestError, match="49 tokens long, and the model takes 48"):
        answer(load(folder), [Sentence("The" + " cat" * 47)])


@pytest.mark.parametrize("attention", [None, "eager"])
@pytest.mark.parametrize(
    ("model_type", "changes"),
    [
        ("bert", {}),
        ("roberta", {}),
        ("xlm-roberta", {}),
        ("distilbert", {"hidden_dim": 48}),
        ("albert", {"embedding_size": 16}),
        ("electra", {"embedding_size": 16}),
        ("deberta-v2", {}),
        ("modernbert", {"local_attention": 8, "cls_token_id": 2, "sep_token_id": 3}),
        ("convbert", {"embedding_size": 32}),
    ],
)
def test_masked_architecture_is_exact(tmp_path, model_type, changes, attention):
    folder = tiny.save(tmp_path / "model", model_type, "AutoModelForMaskedLM", **changes)
    plain = Plain(folder, "AutoModelForMaskedLM", attn_implementation=attention)
    sentences = ["The snorkeler chased the mouse.", "The cat is red.", "The cat is green."]
    responses = answer(load(folder, attn_implementation=attention), list(map(Sentence, sentences)))
    assert scores(responses) == pytest.approx([plain.pll(text) for text in sentences], abs=1e-3)
    assert {response.details["path"] for response in responses} == PADDED


BART = {"decoder_layers": 1, "decoder_attention_heads": 4, "decoder_start_token_id": 3}


@pytest.mark.parametrize("attention", [None, "eager"])
@pytest.mark.parametrize(
    ("model_type", "changes", "frame", "lead"),
    [("t5", tiny.T5, "$A </s>", []), ("bart", BART, "<s> $A </s>", [2])],
)
def test_encoder_decoder_architecture_is_exact(tmp_path, model_type, changes, frame, lead, attention):
    folder = tiny.save(
        tmp_path / "model", model_type, "AutoModelForSeq2SeqLM", tiny.tokenizer(frame), **changes
    )
    plain = Plain(folder, "AutoModelForSeq2SeqLM", attn_implementation=attention)
    words = ("Yes", "No", "not red")
    responses = answer(load(folder, attn_implementation=attention), [Choice(text, words) for text in texts()])
    expected = [plain.target(text, word, lead) for text in texts() for word in words]
    assert scores(responses) == pytest.approx(expected, abs=1e-3)
    assert {response.details["path"] for response in responses} == PADDED
