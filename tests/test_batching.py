"""Batches: their layout, their budget, and that they change no score."""

import math
import random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import tiny
from grounded_bench import BenchError
from grounded_bench.requests import BLANK, Choice, Generate, Sentence, Similarity
from grounded_bench_local.attention import ancestors
from grounded_bench_local.batching import Budget, tree_batches
from grounded_bench_local.forward import lay_out
from grounded_bench_local.probes import Input
from support import answer, load, record_passes, scores

TEXTS = [
    f"The {a} chased the {b}{'.' * (len(a) % 3)}"
    for a in ("cat", "mouse", "snorkeler", "grass")
    for b in "abcdefg"
]
REQUESTS = [*map(Sentence, TEXTS), *(Choice(text, ("Yes", "not red")) for text in TEXTS)]


@given(
    st.sets(st.lists(st.integers(0, 2), min_size=1, max_size=8).map(tuple), min_size=1, max_size=30),
    st.integers(8, 60),
    st.integers(1, 40),
)
def test_each_token_in_a_tree_sees_exactly_its_own_prefix(sequences, tokens, most):
    inputs, seen = [Input(sequence) for sequence in sequences], []
    for batch in tree_batches(inputs, Budget(tokens, most), widest=24, attention_cost=0.01):
        layout = lay_out(batch)
        width, visible = layout.tokens.shape[1], ancestors(layout.ends)
        assert layout.tokens.numel() <= tokens
        assert width <= 24
        assert len(batch.inputs) <= most
        assert visible.any(-1).all(), "a cell that sees nothing makes NaN"
        for sequence in batch.inputs:
            for depth, cell in enumerate(layout.cells[sequence]):
                row, column = divmod(cell, width)
                assert (
                    tuple(layout.tokens[row, visible[row, column]].tolist()) == sequence.tokens[: depth + 1]
                )
                assert layout.positions[row, column] == depth
        seen += batch.inputs
    assert sorted(seen) == sorted(inputs)


@pytest.mark.parametrize("model", ["tiny_gpt2", "tiny_bert", "tiny_t5"])
def test_batch_size_order_and_neighbours_change_no_score(request, model, monkeypatch):
    folder = request.getfixturevalue(model)
    requests = REQUESTS[len(TEXTS) :] if model == "tiny_t5" else REQUESTS
    expected = dict(zip(requests, answer(load(folder, batch_size=1), requests), strict=True))
    assert {response.details["path"] for response in expected.values()} == {"one_at_a_time"}
    monkeypatch.setattr("grounded_bench_local.language_model.WINDOW", 17)
    for seed, options in enumerate([{}, {"batch_size": 3}, {"max_batch_tokens": 40}, {"prefix_tree": False}]):
        some = random.Random(seed).sample(requests, len(requests) - 5 * seed)
        found = answer(load(folder, **options), some)
        assert scores(found) == pytest.approx(scores(expected[request] for request in some), abs=1e-3)
        assert not any(response.warnings for response in found)


def test_a_shared_prefix_is_computed_once(tiny_gpt2):
    backend = load(tiny_gpt2)
    shapes = record_passes(backend)
    answer(
        backend,
        [Choice("The cat chased the mouse. " * 10 + letter, ("Yes", "No")) for letter in "abcdefghij"],
    )
    [packed] = [shape for shape in shapes if shape[1] > 70]
    assert packed[0] * packed[1] < 85


def test_rows_grow_with_a_long_shared_prefix_unless_the_user_sets_a_budget(tmp_path):
    folder = tiny.save(tmp_path / "model", "llama", max_position_embeddings=4096)
    requests = [
        Choice("The cat chased the mouse. " * 150 + f"{n} is it true?", ("Yes", "No")) for n in range(99)
    ]
    found, widest = [], []
    for backend in (load(folder), load(folder, max_batch_tokens=1200)):
        shapes = record_passes(backend)
        found.append(scores(answer(backend, requests)))
        widest.append(max(width for _, width in shapes))
    assert widest[1] <= 1200 < widest[0]
    assert found[0] == pytest.approx(found[1], abs=1e-3)


@pytest.mark.parametrize("model", ["tiny_gpt2", "tiny_bert"])
def test_the_last_feed_forward_runs_only_where_a_score_is_read(request, model):
    backend, cells = load(request.getfixturevalue(model)), []
    *_, last = backend.engine.scorer.forward._last_cellwise
    last.register_forward_hook(lambda _, args, output: cells.append(args[0].shape[:-1].numel()))
    answer(
        backend,
        [Choice(f"The cat chased the {word}. Is it true?", ("Yes", "No")) for word in ("cat", "mouse")],
    )
    assert min(cells) == 2 < max(cells)


def test_masked_copies_obey_the_token_budget(tiny_bert):
    backend = load(tiny_bert, max_batch_tokens=100)
    shapes = record_passes(backend)
    [response] = answer(backend, [Sentence("The cat chased the mouse." + " Is it true?" * 6)])
    assert sum(rows for rows, _ in shapes) >= response.tokens[0] == 30
    assert 50 < max(rows * width for rows, width in shapes) <= 100


def starve(backend, most):
    """Make passes of more than `most` tokens run out of memory, from the third such pass on."""
    large = []

    def hook(_, args, kwargs):
        if kwargs["input_ids"].numel() > most:
            large.append(kwargs["input_ids"].numel())
            if len(large) > 2:
                raise torch.OutOfMemoryError("CUDA out of memory.")

    backend.engine.scorer.forward.model.register_forward_pre_hook(hook, with_kwargs=True)
    return large


@pytest.mark.parametrize("model", ["tiny_gpt2", "tiny_bert"])
def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(request, model):
    folder = request.getfixturevalue(model)
    backend = load(folder, max_batch_tokens=64)
    large = starve(backend, 30)
    batches = list(backend.respond(REQUESTS))
    assert len(large) > 2
    assert sum(map(len, batches)) == len(REQUESTS)
    found = {request: response for batch in batches for request, response in batch.items()}
    assert scores(map(found.get, REQUESTS)) == pytest.approx(scores(answer(load(folder), REQUESTS)), abs=1e-3)


REPLIES = [Generate(text, 4) for text in TEXTS[:8]]
VECTORS = [Similarity(f"{BLANK} ran", TEXTS[0], tuple(TEXTS[1:]))]


@pytest.fixture
def memory(monkeypatch):
    """Makes any model run out of memory when it embeds more tokens than `memory.most` at once."""
    embed, state = torch.nn.Embedding.forward, SimpleNamespace(most=math.inf, failures=0, largest=0)

    def forward(module, ids):
        if ids.numel() > state.most:
            state.failures += 1
            raise torch.OutOfMemoryError("CUDA out of memory.")
        state.largest = max(state.largest, ids.numel())
        return embed(module, ids)

    monkeypatch.setattr(torch.nn.Embedding, "forward", forward)
    return state


@pytest.mark.parametrize(
    ("backend", "requests"),
    [("hf", REPLIES), ("hf", VECTORS), ("embedding", VECTORS), ("lm-eval", REQUESTS)],
    ids=["replies", "hidden states", "embeddings", "lm-eval"],
)
def test_all_other_work_shrinks_too(tiny_gpt2, memory, backend, requests):
    expected = answer(load(tiny_gpt2, backend=backend), requests)
    memory.most = 20
    budget = {"max_batch_tokens": 256} if backend == "hf" else {}
    found = answer(load(tiny_gpt2, backend=backend, **budget), requests)
    assert memory.failures
    assert [response.reply for response in found] == [response.reply for response in expected]
    assert [response.scores for response in found] == [
        pytest.approx(response.scores, abs=1e-3) for response in expected
    ]


def test_generation_obeys_the_budget_that_the_user_sets(tiny_gpt2, memory):
    answer(load(tiny_gpt2, max_batch_tokens=40), REPLIES)
    assert 10 < memory.largest <= 40


@pytest.mark.parametrize("requests", [REQUESTS, REPLIES, VECTORS], ids=["scores", "replies", "vectors"])
def test_out_of_memory_on_a_single_text_is_a_clear_error(tiny_gpt2, memory, requests):
    backend = load(tiny_gpt2, max_batch_tokens=4)
    assert backend.engine.scorer
    memory.most = 1
    with pytest.raises(BenchError, match="even for one text"):
        answer(backend, requests)
