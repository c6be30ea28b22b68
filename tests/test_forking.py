"""A hybrid model's recurrent layers. The architecture tests check their scores."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import tiny
from grounded_bench.requests import Choice
from grounded_bench_local import Batch, Input, forking
from grounded_bench_local.batching import TREE, Row
from grounded_bench_local.forward import lay_out
from support import answer, load, scores


def read_after(steps, before=()):
    """Each cell that is written, with all that the layer has read by then."""
    for step in steps:
        width, cells = step.cells.shape[1], step.cells.tolist()
        for source, target in zip(step.sources.tolist(), step.targets.tolist(), strict=True):
            yield target, (*before, *cells[source // width][: source % width + 1])
        yield from read_after(step.forks, (*before, *cells[0]))


@given(
    st.sets(st.lists(st.integers(0, 2), min_size=1, max_size=8).map(tuple), min_size=1),
    st.builds(forking.Sizes, st.integers(1, 12), st.integers(1, 20)),
)
def test_every_cell_is_read_after_just_its_ancestors(texts, sizes):
    prefixes = {text[:end] for text in texts for end in range(1, len(text) + 1)}
    paths = lay_out(Batch(TREE, [Row(sorted(map(Input, texts)), len(prefixes))])).cells.values()
    expected = {(cell, tuple(path[: n + 1])) for path in paths for n, cell in enumerate(path)}
    assert {*read_after(forking.plan(forking.leaves(paths), 0, sizes, torch.device("cpu")))} == expected


@pytest.fixture
def hybrid(tmp_path):
    return tiny.save(tmp_path / "model", "qwen3_5_text", **tiny.QWEN3_5)


REQUESTS = [Choice("The cat chased the mouse. " * 12 + f"Is it {n}?", ("Yes", "No")) for n in range(9)]


def test_a_long_shared_prefix_is_read_once_and_the_model_is_left_whole(hybrid):
    backend, read = load(hybrid), []
    model = backend.engine.scorer.forward.model
    modules, layer = list(model.modules()), model.model.layers[0].linear_attn
    backend.engine.scorer.spot_checks = lambda batches: ()
    layer.register_forward_hook(lambda _, args, output: read.append(output.shape[:2].numel()))
    found = scores(answer(backend, REQUESTS))
    assert sum(read) < 1.5 * len(tiny.tokenizer().encode(REQUESTS[0].text))
    assert found == pytest.approx(scores(answer(load(hybrid, batch_size=1), REQUESTS)), abs=1e-3)
    assert list(model.modules()) == modules


def test_an_adapter_on_the_recurrent_layer_applies(hybrid, tmp_path):
    import peft

    from plain import Plain

    plain = Plain(hybrid, "AutoModelForCausalLM")
    config = peft.LoraConfig(target_modules=["in_proj_qkv", "out_proj"], init_lora_weights=False)
    plain.model = peft.get_peft_model(plain.model, config).eval()
    plain.model.save_pretrained(tmp_path / "adapter")
    responses = answer(load(hybrid, peft=str(tmp_path / "adapter")), REQUESTS[:3])
    expected = [plain.continuation(one.text, word) for one in REQUESTS[:3] for word in (" Yes", " No")]
    assert scores(responses) == pytest.approx(expected, abs=1e-3)
    assert (responses[0].details["path"], responses[0].warnings) == ("prefix_tree", ())
