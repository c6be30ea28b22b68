"""The command `continue-training`."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from grounded_bench.cli import main
from grounded_bench.utils import corpus_lines, hash_file
from grounded_bench_parsing.pretraining import job, training
from grounded_bench_parsing.pretraining.batches import Batcher
from support import run

LINES = ["The grass is green.", "The mouse is red.", "The cat is not true."]


def train(model, output, *flags):
    given = ["--pretrained", model, "--corpus", "corpus.txt", "--output_path", output, *flags]
    return main(["continue-training", *map(str, given)])


def record(folder):
    return json.loads(Path(folder, "training.json").read_text())


@pytest.fixture(autouse=True)
def _corpus(_own_folders):
    Path("corpus.txt").write_text("\n".join(LINES * 50))


def test_the_model_learns_the_corpus_and_not_what_is_excluded(tiny_bert, make_task):
    Path("corpus.txt").write_text("\n".join(LINES * 50 + ["The grass is red."] * 200))
    Path("leaks.txt").write_bytes(b"\xef\xbb\xbfThe grass is red. \r\n")
    keys = {"kind": "cloze", "choices": ["green", "red"], "gold": "{{ colour }}"}
    task = make_task(
        "thing,colour\ngrass,green\nmouse,red\n", **keys, prompts={"a": "The {{ thing }} is {{ blank }}."}
    )
    flags = ["--rate", 0.01, "--epochs", 100, "--max_steps", 90, "--batch_tokens", 200, "--mask_share", 0.3]
    assert train(tiny_bert, "all", *flags) == train(tiny_bert, "some", "--exclude", "leaks.txt", *flags) == 0
    for folder, picks in (("all", ["red", "red"]), ("some", ["green", "red"])):
        _, samples = run(task, model_args={"pretrained": folder})
        assert [sample["prediction"] for sample in samples] == picks
    found = record("some")
    assert found["lines"] == {"to_train_on": 147, "held_out": 3, "excluded": 200}
    assert found["corpus"] == {"corpus.txt": hash_file(Path("corpus.txt"))}
    assert found["held_out_loss"]["after"] < found["held_out_loss"]["before"] / 2
    assert (found["trained"]["steps"], found["trained"]["finished"]) == (90, True)
    assert transformers.AutoTokenizer.from_pretrained("some").backend_tokenizer.truncation is None


def test_a_seed_gives_one_model_and_a_second_round_records_the_first(tiny_bert):
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert train(tiny_bert, folder, "--epochs", 2, "--seed", seed) == 0
    a, b, c = (hash_file(Path(folder, "model.safetensors")) for folder in "abc")
    assert a == b != c
    assert record("a")["trained"]["lines"] == 2 * 147
    assert train("a", "d", "--precision", "bfloat16") == 0
    assert record("d")["base"]["training"] == record("a")


def test_batches_hide_the_stated_share_and_lose_no_token(tiny_bert):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    lines = [" ".join(LINES * n) for n in range(1, 40)] + ["a <mask> here"]
    batches = list(Batcher(tokenizer, 64, 500, 0.15).batches(lines, np.random.default_rng(0)))
    assert max(batch.inputs.numel() for batch in batches) <= 500
    assert sum(batch.lines for batch in batches) == pytest.approx(len(lines))
    restored = torch.cat([b.inputs.masked_scatter(b.chosen, b.targets)[b.attention == 1] for b in batches])
    ordinary = [token for token in restored.tolist() if token not in (2, 3)]
    plain = tokenizer(lines, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    assert sorted(ordinary) == sorted(token for line in plain for token in line)
    shown = torch.cat([batch.inputs[batch.chosen] for batch in batches])
    targets = torch.cat([batch.targets for batch in batches])
    assert targets.min() > 4  # No special token.
    assert len(targets) / len(ordinary) == pytest.approx(0.15, abs=0.01)
    shares = [float(each.float().mean()) for each in (shown == tokenizer.mask_token_id, shown == targets)]
    assert shares == pytest.approx([0.8, 0.1], abs=0.03)


def test_the_loss_is_that_of_transformers(tiny_bert):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny_bert)
    [batch] = Batcher(tokenizer, 64, 500, 0.3).batches(LINES, np.random.default_rng(0))
    labels = torch.full_like(batch.inputs, -100).masked_scatter(batch.chosen, batch.targets)
    theirs = model(input_ids=batch.inputs, attention_mask=batch.attention, labels=labels).loss.item()
    assert training.mean_loss(model, [batch]) == pytest.approx(theirs, abs=1e-3)


def test_ctrl_c_keeps_the_model_and_says_that_it_is_unfinished(tiny_bert, monkeypatch, capsys):
    def interrupted(*arguments):
        yield next(training.train(*arguments))
        raise KeyboardInterrupt

    monkeypatch.setattr(job, "train", interrupted)
    assert train(tiny_bert, "out", "--epochs", 4) == 1
    assert "Stopped after" in capsys.readouterr().err
    assert (record("out")["trained"]["steps"], record("out")["trained"]["finished"]) == (1, False)


def test_bad_input_is_refused_and_writes_nothing(tiny_bert, tiny_gpt2, capsys):
    Path("taken").mkdir()
    Path("taken/notes.txt").write_text("mine")
    Path("other.txt").write_text("grass")
    for arguments, message in [
        ((tiny_bert, "taken"), "already exists"),
        ((tiny_gpt2, "out"), "not a masked model"),
        ((tiny_bert, "out", "--exclude", "other.txt"), "No line of other.txt is in the corpus"),
        ((tiny_bert, "out", "--exclude", "corpus.txt"), "no line to train on"),
    ]:
        assert train(*arguments) == 1
        assert message in capsys.readouterr().err
    assert not Path("out").exists()
    assert Path("taken/notes.txt").read_text() == "mine"


def test_a_line_may_span_many_reads():
    lines = ["a" * 2_500_000, "b", "c " * 600_000 + "d"]
    Path("corpus.txt").write_text("\n \n".join(lines))
    assert list(corpus_lines([Path("corpus.txt")] * 2)) == lines * 2
