"""lm-eval in both directions gives the `hf` backend's predictions."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import tiny
from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench.requests import Choice, Sentence
from plain import Plain
from support import FLAN, SMOL, answer, load, run, scores

TASKS = {"implica_fresh": 3, "events_fresh": 4, "colors_fresh": 4}
PROMPTS = {
    "implica_fresh": ["original", "form"],
    "events_fresh": ["bare", "quoted"],
    "colors_fresh": ["qa", "usually_has"],
}


def same(samples, expected):
    assert [(s["input"], s["choices"], s["prediction"]) for s in samples] == [
        (s["input"], s["choices"], s["prediction"]) for s in expected
    ]
    assert [s["scores"] for s in samples] == [pytest.approx(s["scores"], abs=1e-3) for s in expected]


@pytest.mark.parametrize("task", TASKS)
def test_hf_lm_eval_and_the_export_agree(task, tmp_path, capsys, monkeypatch):
    options = {"limit": TASKS[task], "prompts": PROMPTS[task]}
    _, expected = run(task, **options)
    result, through_lm_eval = run(task, "lm-eval", **options)
    same(through_lm_eval, expected)
    assert result["provenance"]["scoring"]["path"] == "lm-eval hf"

    assert (
        main(
            [
                "export",
                "--tasks",
                task,
                "--limit",
                str(TASKS[task]),
                "--prompts",
                ",".join(PROMPTS[task]),
                "--output_path",
                "exported",
            ]
        )
        == 0
    )
    chat = ["--apply_chat_template"] * ("with --apply_chat_template" in capsys.readouterr().out)
    names = ",".join(f"gb_{task}_{prompt}" for prompt in PROMPTS[task])
    flags = [
        "--model_args",
        f"pretrained={SMOL},dtype=float32,prefix_token_id=0",
        "--device",
        "cpu",
        "--batch_size",
        "8",
    ]
    flags += [
        "--tasks",
        names,
        "--include_path",
        "exported",
        "--log_samples",
        "--output_path",
        "theirs",
        *chat,
    ]
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "datasets"))
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    subprocess.run([sys.executable, "-m", "lm_eval", *flags], check=True, capture_output=True)
    for prompt in PROMPTS[task]:
        [log] = Path("theirs").rglob(f"samples_gb_{task}_{prompt}_2*.jsonl")
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        for line, sample in zip(lines, [s for s in expected if s["prompt"] == prompt], strict=True):
            theirs = [float(response[0]) for response in line["filtered_resps"]]
            assert ([theirs.index(max(theirs))], line["acc"]) == (sample["picked"], sample["correct"])
            assert theirs == pytest.approx(sample["scores"], abs=5e-3)


def test_export_writes_a_task_per_distinct_prompt_and_skips_pictures(capsys):
    assert main(["export", "--tasks", "colors_fresh,starter_vision"]) == 0
    assert "gb_colors_fresh_published: 9 tasks" in (printed := capsys.readouterr().out)
    assert "Skipped spatial_scenes" in printed
    assert len(Path("lm_eval_tasks/colors_fresh/gb_colors_fresh_qa.jsonl").read_text().splitlines()) == 107
    assert main(["export", "--tasks", "spatial_scenes"]) == 1


def test_export_gives_each_prompt_a_name_of_its_own(make_task):
    names = ["прямой", "вопрос", "कि", "का", "a-b", "a_b", "Same", "same"]
    task = make_task(prompts={name: f"{{{{ claim }}}} ({n})" for n, name in enumerate(names)})
    assert main(["export", "--tasks", "kitchen", "--include_path", str(task)]) == 0
    ids = yaml.safe_load(Path("lm_eval_tasks/kitchen/gb_kitchen.yaml").read_text())["task"]
    assert ids[:4] == [f"gb_kitchen_{name}" for name in names[:4]]
    assert len({name.casefold() for name in ids}) == len(names)


@pytest.mark.parametrize(
    ("rows", "keys", "expected"),
    [
        ("Ice?,Yes,No", {}, ["Ice? Yes"]),
        ("氷は,冷たい,熱い", {}, ["氷は冷たい"]),
        ("氷は,冷たい,熱い\nIce?,Yes,No", {}, ["氷は冷たい", "Ice? Yes"]),
        ("We sing,ing,ed", {"kind": "cloze", "prompts": {"p": "{{ q }}{{ blank }}."}}, ["We singing"]),
    ],
)
def test_export_joins_context_and_answer_as_we_do(make_task, rows, keys, expected):
    shared = {"choices": ["{{ a }}", "{{ b }}"], "gold": "{{ a }}", "prompts": {"p": "{{ q }}"}}
    task = make_task(f"q,a,b\n{rows}\n", **shared | keys)
    assert main(["export", "--tasks", "kitchen", "--include_path", str(task)]) == 0
    file = Path("lm_eval_tasks/kitchen/gb_kitchen_p.yaml")
    between = yaml.safe_load(file.read_text())["target_delimiter"]
    lines = [json.loads(line) for line in file.with_suffix(".jsonl").read_text().splitlines()]
    assert [line["text"] + between + line["choices"][0] for line in lines] == expected
    assert not keys or lines[0]["text"] == "We"


def test_a_tokenizer_from_the_hub_is_read_at_its_own_commit(tmp_path, tiny_gpt2, monkeypatch):
    for name, commit in {"model": "a" * 40, "words": "b" * 40}.items():
        repository = tmp_path / "hub" / f"models--lab--{name}"
        shutil.copytree(tiny_gpt2, repository / "snapshots" / commit)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    backend = load("lab/model", backend="lm-eval", tokenizer="lab/words")
    expected = Plain(tiny_gpt2, "AutoModelForCausalLM").continuation("Is it true?", " Yes")
    assert scores(answer(backend, [Choice("Is it true?", ("Yes",))])) == pytest.approx([expected], abs=1e-3)
    assert backend.identity()["files"] == {"tokenizer": "b" * 40}
    with pytest.raises(BenchError, match="Cannot find peft=lab/adapter"):
        load("lab/model", backend="lm-eval", peft="lab/adapter").identity()


@pytest.mark.parametrize("own_head", [False, True])
def test_an_encoder_decoder_through_lm_eval(tiny_t5, make_task, own_head):
    args = {"model_args": f"pretrained={FLAN if own_head else tiny_t5}"}
    same(run(make_task(), "lm-eval", **args)[1], run(make_task(), **args)[1])


@pytest.mark.parametrize("task", TASKS)
def test_a_class_that_tokenizes_for_itself_gets_texts(tiny_gpt2, task):
    options = {"limit": 2, "prompts": PROMPTS[task]}
    result, samples = run(
        task, "lm-eval", model_args=f"pretrained={tiny_gpt2},tokenizer={tiny_gpt2}", **options
    )
    same(samples, run(task, model_args=f"pretrained={tiny_gpt2}", **options)[1])
    assert result["provenance"]["scoring"]["tokenized_by"] == "lm-eval"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("class=vlm", "Did you mean 'vllm'"),
        ("class=vllm,pretrained={gpt2}", "Cannot load lm-eval's vllm"),
        ("pretrained={bert}", "no masked models"),
        ("pretrained={gpt2},max_length=8", "would cut the text"),
        ("pretrained={gpt2},subfolder=x", "give the whole path"),
        ("pretrained={gpt2},prefix_token_id=0", "Use start_token"),
        ("pretrained={gpt2},dtpye=float32", "dtpye"),
    ],
)
def test_what_lm_eval_cannot_do_is_named(tiny_gpt2, tiny_bert, make_task, args, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(), "lm-eval", model_args=args.format(gpt2=tiny_gpt2, bert=tiny_bert))


def test_secrets_stay_out_of_the_identity(tiny_gpt2):
    args = {"api_key": "s3cret", "auth_token": "s3cret", "base_url": "http://me:s3cret@127.0.0.1/v1?k=s3cret"}
    identity = load(tiny_gpt2, backend="lm-eval", prefix_token_id=0, **args).identity()
    assert "s3cret" not in json.dumps(identity)
    assert identity["args"]["prefix_token_id"] == "0"


def test_a_classifier_is_refused(tmp_path, make_task):
    folder = tiny.save(tmp_path / "model", "llama", "AutoModelForSequenceClassification")
    with pytest.raises(BenchError, match="no language head"):
        run(make_task(), "lm-eval", model_args=f"pretrained={folder}")


def test_the_two_sides_of_a_longrope_threshold_never_share_a_batch(tmp_path):
    rope = {"rope_type": "longrope", "rope_theta": 100.0, "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
    folder = tiny.save(tmp_path / "model", "phi3", rope_parameters=rope, original_max_position_embeddings=12)
    requests = [Sentence("The" + " cat" * length) for length in (3, 6, 20)]
    expected = scores(answer(load(folder), requests))
    assert scores(answer(load(folder, backend="lm-eval"), requests)) == pytest.approx(expected, abs=1e-3)


def test_scores_of_a_16_bit_model_are_summed_in_float32(tiny_gpt2):
    requests = [
        Sentence(f"The {word} chased the snorkeler round the reef.") for word in ("cat", "mouse", "grass")
    ]
    found = scores(answer(load(tiny_gpt2, backend="lm-eval", dtype="bfloat16"), requests))
    assert all(score * 4 != round(score * 4) for score in found)
