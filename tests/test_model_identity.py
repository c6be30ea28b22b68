"""Whatever can change a local model's scores is part of its identity, and nothing else is."""

import shutil

import pytest

from support import load, run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("backend", ["hf", "embedding", "lm-eval"])
@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("1_Pooling/config.json", True),
        ("additional_chat_templates/tools.jinja", True),
        ("checkpoint-500/config.json", False),
        ("results/model/task/results.json", False),
        (".cache/huggingface/lock", False),
    ],
)
def test_a_subfolder_counts_unless_it_is_no_part_of_the_model(tmp_path, tiny_gpt2, backend, file, counts):
    folder = shutil.copytree(tiny_gpt2, tmp_path / "model")
    (folder / "loop").symlink_to(folder)
    write(folder / file, "old")
    before = load(folder, backend=backend).identity()
    write(folder / file, "new")
    assert (load(folder, backend=backend).identity() != before) == counts


@pytest.mark.parametrize(("backend", "counts"), [("llava", True), ("encoder", True), ("hf", False)])
def test_installing_torchvision_changes_a_model_that_sees(tmp_path, tiny_gpt2, monkeypatch, backend, counts):
    before = load(tiny_gpt2, backend=backend).identity()
    write(
        tmp_path / "site" / "torchvision-0.0.1.dist-info" / "METADATA", "Name: torchvision\nVersion: 0.0.1\n"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert (load(tiny_gpt2, backend=backend).identity() != before) == counts


def test_a_result_says_how_its_scores_were_really_made(tiny_gpt2, make_task):
    def made(batch_size, dtype="float32"):
        args = f"pretrained={tiny_gpt2},dtype={dtype}"
        scoring = run(make_task(), model_args=args, batch_size=batch_size)[0]["provenance"]["scoring"]
        return scoring["path"], scoring["batch_size"]

    assert made(None) == made(4) == ("prefix_tree", "auto")
    assert made(1) == ("one_at_a_time", "1")
    assert [made(size, "bfloat16")[1] for size in (None, 4)] == ["auto", "4"]
