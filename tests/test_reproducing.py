"""The command that a result records gives that result again, and files fail by name."""

import errno
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from grounded_bench.cli import main
from support import run


def rerun(result, *words):
    _, *recorded = shlex.split(result["provenance"]["command"])
    assert main([*recorded, *words, "--output_path", "again"]) == 0
    return json.loads(Path("again", result["folder"], "results.json").read_text())


@pytest.mark.parametrize("name", ["lr=1e-4,bs=32", "[best] run"])
def test_the_command_runs_a_model_whose_folder_has_commas(make_task, tiny_gpt2, name):
    task, folder = make_task(), shutil.copytree(tiny_gpt2, name)
    result, _ = run(task, model_args={"pretrained": str(folder)})
    assert rerun(result, "--include_path", str(task))["by_prompt"] == result["by_prompt"]


def test_the_command_allows_the_pictures_that_were_missing(make_task, scripted):
    task = make_task("claim,answer,file\na,Yes,a.png\nb,No,b.png\nc,No,c.png\n", image="{{ file }}")
    for name, colour in {"a": "red", "b": "blue"}.items():
        Image.new("RGB", (8, 8), colour).save(task / f"{name}.png")
    result, _ = run(task, "scripted", allow_missing_images=True)
    assert rerun(result, "--include_path", str(task))["n_items"] == 2


def test_a_full_disk_names_the_file(make_task, scripted, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert main(["--tasks", "kitchen", "--model", "scripted", "--include_path", str(make_task())]) == 1
    printed = capsys.readouterr().err
    assert "No space left" in printed
    assert "samples.jsonl" in printed


def test_a_checkout_that_converts_line_endings_keeps_the_data_as_it_is(tmp_path):
    def git(*words):
        subprocess.run(["git", "-c", "core.autocrlf=true", *words], check=True, capture_output=True)

    shutil.copy(Path(__file__).parent.parent / ".gitattributes", tmp_path)
    (data := tmp_path / "items.csv").write_bytes(b"a\nb\n")
    git("init")
    git("add", ".")
    data.unlink()
    git("checkout", "--", ".")
    assert data.read_bytes() == b"a\nb\n"
