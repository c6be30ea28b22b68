"""`--config`: models by tasks from one file."""

import gc
import json
import shutil
import weakref
from pathlib import Path

import pytest
import yaml

import tiny
from grounded_bench import BenchError, evaluate, run_study
from grounded_bench.cli import main
from grounded_bench.run import plan
from support import stored

PAIRS = {
    "kind": "minimal_pair",
    "choices": None,
    "gold": None,
    "better": "{{ claim }}",
    "worse": "No {{ claim }}",
}


@pytest.fixture
def study(make_task):
    make_task()
    make_task(name="pairs", **PAIRS, prompts={"bare": "{{ sentence }}"})

    def write(*models, **keys):
        keys = {"tasks": ["kitchen", "pairs"], "include_path": "tasks", "models": list(models)} | keys
        Path("study.yaml").write_text(yaml.safe_dump(keys, sort_keys=False))
        return "study.yaml"

    return write


def local(name, folder):
    return {"name": name, "model": "hf", "model_args": {"pretrained": str(folder)}}


def test_each_model_gets_what_it_would_alone_and_each_task_is_rendered_once(
    study, tiny_gpt2, tiny_bert, monkeypatch
):
    rendered, render = [], plan.render
    monkeypatch.setattr(plan, "render", lambda task, *rest: rendered.append(task.name) or render(task, *rest))
    results = run_study(study(local("GPT", tiny_gpt2), local("BERT", tiny_bert), limit=3))
    assert rendered == ["kitchen", "pairs"]
    for name, folder in {"GPT": tiny_gpt2, "BERT": tiny_bert}.items():
        alone = evaluate(
            "kitchen,pairs",
            model_args={"pretrained": str(folder)},
            include_path="tasks",
            limit=3,
            no_cache=True,
        )
        for task, result in results[name].items():
            assert (result["model"], result["by_prompt"]) == (name, alone[task]["by_prompt"])
            assert result["provenance"]["command"] == alone[task]["provenance"]["command"]
    assert main(["compare", "results/GPT", "results/BERT"]) == 0


def test_a_failing_model_stops_no_other_and_a_rerun_resumes(study, tiny_gpt2, tiny_t5, tmp_path, capsys):
    config = study(local("Absent", tmp_path / "later"), local("T5", tiny_t5), local("GPT", tiny_gpt2))
    assert main(["--config", config]) == 1
    printed = capsys.readouterr()
    assert "1 of 3 models failed:\n  Absent: " in printed.err
    assert "Skipped pairs" in printed.out
    assert printed.out.count("too few prompts") == 2
    assert [len(list(Path("results", name).iterdir())) for name in ("T5", "GPT")] == [1, 2]
    before = stored(tmp_path / "cache")
    shutil.copytree(tiny_gpt2, tmp_path / "later")
    assert main(["--config", config]) == 0
    assert capsys.readouterr().err.count("0/8 requests") == 2
    assert stored(tmp_path / "cache") == before + 16


def test_a_crash_in_one_model_is_named_and_its_memory_is_freed_before_the_next(study, tiny_gpt2, monkeypatch):
    from transformers import GPT2LMHeadModel

    loaded, alive, forward = [], [], GPT2LMHeadModel.forward

    def watched(model, *arguments, **keywords):
        if not loaded or loaded[-1]() is not model:
            alive.append(sum(earlier() is not None for earlier in loaded))
            loaded.append(weakref.ref(model))
        if len(loaded) == 2:
            raise RuntimeError("device-side assert")
        return forward(model, *arguments, **keywords)

    monkeypatch.setattr(GPT2LMHeadModel, "forward", watched)
    gc.disable()
    try:
        with pytest.raises(BenchError, match="b: RuntimeError: device-side assert"):
            run_study(study(*(local(name, tiny_gpt2) for name in "abc"), no_cache=True, tasks="kitchen"))
    finally:
        gc.enable()
    assert alive == [0, 0, 0]


def test_checkpoints_run_in_their_order_and_flags_replace_the_files(study):
    for step in (1000, 50, 500):
        tiny.save(Path(f"run/checkpoint-{step}"), "gpt2", seed=step, max_position_embeddings=256)
    config = study({"name": "Mine", "checkpoints": "run/checkpoint-*"}, limit=4)
    assert main(["--config", config, "--tasks", "kitchen", "--limit", "2", "--output_path", "out"]) == 0
    results = [json.loads(file.read_text()) for file in Path("out").rglob("results.json")]
    assert sorted((r["checkpoint"]["position"], r["model"], r["n_items"]) for r in results) == [
        (place, f"Mine (checkpoint-{step})", 2) for place, step in enumerate((50, 500, 1000))
    ]
    assert len({result["provenance"]["model"]["revision"] for result in results}) == 3


@pytest.mark.parametrize("entry", [{"revisions": ["b", "a"]}, {"model_args": {"revision": ["b", "a"]}}])
def test_revisions_reach_the_backend_with_the_shared_options(study, scripted, monkeypatch, entry):
    given = []
    monkeypatch.setattr(
        "grounded_bench.registry.backend", lambda name: lambda s: given.append(s.args) or scripted
    )
    results = run_study(study({"name": "M"} | entry, model="scripted", model_args="pretrained=x"))
    assert given == [{"pretrained": "x", "revision": revision} for revision in "ba"]
    assert list(results) == ["M (b)", "M (a)"]


@pytest.mark.parametrize(
    ("models", "keys", "message"),
    [
        ([{}], {"limt": 3}, r"line \d+: Unknown key 'limt'. Did you mean 'limit'"),
        ([{"nme": "a"}], {}, r"line \d+: .*Did you mean 'name'"),
        ([{"name": "a"}, {"name": "a"}], {}, r"line \d+: two models are called 'a'"),
        ([{"checkpoints": "none-*"}], {}, r"line \d+: no folder matches"),
        ([{"checkpoints": ["a"], "revisions": ["b"]}], {}, "takes one list"),
        ([{}], {"tasks": "kitchn"}, "Did you mean 'kitchen'"),
    ],
)
def test_a_faulty_file_is_refused_before_any_model_runs(study, scripted, models, keys, message):
    with pytest.raises(BenchError, match=message):
        run_study(study(*models, model="scripted", **keys))
    assert not scripted.asked
