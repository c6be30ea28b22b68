import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from grounded_bench import evaluate
from grounded_bench.cli import main
from support import COMMAND, SMOL, run

CONTRACT = "schema_version task model method metric n_items mean sd min max ci95 by_prompt"


def test_the_command_and_python_give_the_same_result(tiny_gpt2):
    flags = [
        "--tasks",
        "implica_fresh",
        "--model",
        "hf",
        "--model-args",
        f"pretrained={tiny_gpt2}",
        "--limit=6",
    ]
    done = subprocess.run([*COMMAND, "run", *flags, "--no-cache"], capture_output=True, text=True, check=True)
    [path] = Path("results").rglob("results.json")
    saved = json.loads(path.read_text())
    result, samples = run(
        "implica_fresh", model_args={"pretrained": str(tiny_gpt2)}, limit=6, output_path="python"
    )
    saved["provenance"]["created"] = result["provenance"]["created"]
    assert saved == result
    assert set(CONTRACT.split()) < saved.keys()
    assert {
        "item",
        "prompt",
        "condition",
        "input",
        "choices",
        "scores",
        "prediction",
        "gold",
        "correct",
    } < samples[0].keys()
    assert done.stdout.splitlines()[0] == f"Model: {tiny_gpt2} (hf)"
    headline = next(line for line in done.stdout.splitlines() if line.startswith(" both_right "))
    low, high = saved["ci95"]
    assert headline.split()[2:4] == [f"{saved['mean']:.3f}", f"[{low:.3f},{high:.3f}]"]
    assert "204/204 requests" in done.stderr


@pytest.mark.parametrize("words", [["list"], ["--help"], ["show", "starter"]])
def test_listing_imports_no_model_library(words):
    code = (
        f"import sys\nfrom grounded_bench.cli import main\ntry:\n    assert main({words!r}) == 0\nfinally:\n"
        "    assert not {'torch', 'transformers', 'scipy', 'numpy'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "implica" in done.stdout


def test_show_renders_every_prompt_with_source_licence_and_citation(published, capsys):
    assert main(["show", "memory_colors", "--data_dir", str(published("memory_colors"))]) == 0
    shown = capsys.readouterr().out
    assert all(
        part in shown for part in ("https://github.com/", "Licence:", "Norlund", "? [SEP] A: It is ___.")
    )
    assert shown.count("___") == 13 + 64
    assert "{{" not in shown


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--tasks implika", "Unknown task 'implika'. Did you mean 'implica'?"),
        ("--tasks starter --model hff", "Did you mean 'hf'?"),
        ("--tasks starter --prompts baer", "Did you mean 'bare'?"),
        ("--tasks starter --model_args pretraind=x", "Did you mean 'pretrained'?"),
        ("--tasks starter --model_args gpt2", "key=value pairs"),
        ("--tasks starter --model_args dtype=half", "dtype: Input should be 'float32'"),
        ("--tasks starter --model_args dtype=auto --model_args dtype=float32", "gives 'dtype' twice"),
        ("--tasks starter --limt 3", "Did you mean '--limit'?"),
        ("--tasks starter --limit 0", "at least 1"),
        ("--tasks starter --limit 0.5", "whole number"),
        ("--tasks starter --batch_size many", "whole number"),
        ("--tasks starter --seed x", "not a valid integer"),
        ("--tasks starter --include_path nowhere", "not a folder"),
        ("--tasks starter --limit 1 --device abacus", "Cannot use --device abacus"),
        ("--tasks starter implica", "Lists take commas"),
        ("--tasks events_fresh,colors_fresh --prompts bare", "Cannot run colors_fresh"),
        ("--tasks ,", "at least one name"),
        ("--limit 3", "--tasks is required"),
        ("--tasks starter --output-path --dry-run", "'--output-path' requires an argument"),
        ("--tasks starter --no-cach", "'--no-cach'. Did you mean '--no_cache'?"),
        ("export", "Missing option '--tasks'"),
        ("lst", "Did you mean 'list'?"),
        ("show", "Missing argument 'TASK'"),
    ],
)
def test_bad_input_gets_a_short_message(capsys, line, message):
    assert main(line.split()) == 1
    [error] = capsys.readouterr().err.splitlines()
    assert message in error


def test_an_unwritable_output_folder_is_found_before_the_work(capsys, tmp_path):
    Path("taken").write_text("a file")
    assert main(["--tasks", "starter", "--output_path", "taken/results"]) == 1
    printed = capsys.readouterr()
    assert printed.out == f"Model: {SMOL} (hf)\n"
    assert "Cannot write to the output folder taken/results" in printed.err
    assert not (tmp_path / "cache").exists()


def test_other_settings_never_overwrite_a_result(make_task, tiny_gpt2, tiny_bert):
    base = {"model_args": f"pretrained={tiny_gpt2}"}
    others = [
        {"model_args": f"pretrained={tiny_bert}"},
        {"model_args": f"pretrained={tiny_gpt2},dtype=bfloat16"},
    ]
    others += [{"limit": 2}, {"limit": 2, "seed": 1}, {"prompts": "plain"}, {"batch_size": 1}]
    for change in [{}, {}, *others]:
        run(make_task(), **base | change)
    run(make_task("claim,answer\nSnow is warm.,No\n"), **base)
    run(make_task(gold="No"), **base)
    metrics = [("plain", {}), ("balanced", {"options": {"balance": "gold"}})]
    for order in (metrics, metrics[::-1]):
        run(make_task(metrics=dict(order)), **base)
    assert len(list(Path("results").rglob("results.json"))) == 1 + len(others) + 4


def test_a_failed_write_leaves_the_earlier_result_whole(make_task, scripted, monkeypatch):
    task = make_task()
    folder = Path("results", run(task, "scripted")[0]["folder"])
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert main(["--tasks", "kitchen", "--model", "scripted", "--include_path", str(task)]) == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_names_are_printed_as_text_and_figures_whole_on_a_narrow_terminal(
    make_task, scripted, capsys, monkeypatch
):
    monkeypatch.setenv("COLUMNS", "30")
    task = make_task(prompts={"[/bold]": "{{ claim }}", ":cat:": "So {{ claim }}"})
    result = evaluate("kitchen", "scripted", include_path=task, verbose=True, output_path=None)["kitchen"]
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("[/bold]", ":cat:", "[{:.3f},{:.3f}]".format(*result["ci95"])))
    assert not Path("results").exists()


def test_the_recorded_command_gives_the_same_result_again(tiny_gpt2):
    flags = [
        "--tasks",
        "colors_fresh",
        "--limit",
        "5",
        "--seed",
        "3",
        "--prompts",
        "qa,what",
        "--num_fewshot",
        "1",
    ]
    assert main([*flags, "--model_args", f"pretrained={tiny_gpt2},apply_chat_template=False"]) == 0
    [file] = Path("results").rglob("results.json")
    first = json.loads(file.read_text())
    assert (
        main([*shlex.split(first["provenance"]["command"])[1:], "--output_path", "again", "--no_cache"]) == 0
    )
    assert (
        json.loads(Path("again", first["folder"], "results.json").read_text())["metrics"] == first["metrics"]
    )
