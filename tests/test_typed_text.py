"""A model gets the text that a person sees in a task file or a data file, in one Unicode form."""

import json
import unicodedata
from pathlib import Path

import pytest

from grounded_bench import BenchError
from grounded_bench.data.pictures.finder import PictureFinder
from grounded_bench.data.tables import Row
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.overrides import Overrides
from grounded_bench.utils import limits
from support import run

HEAD = 'name: mine\nkind: choice\ndata: items.csv\nchoices: [Yes, No]\ngold: "{{ answer }}"\nprompts:\n'


def nfd(text):
    return unicodedata.normalize("NFD", text)


def inputs(prompts):
    Path("mine").mkdir()
    Path("mine/items.csv").write_text("claim,answer\nIce.,Yes\n")
    Path("mine/task.yaml").write_text(HEAD + prompts, encoding="utf-8")
    return [sample["input"] for sample in run(Path("mine"), "scripted")[1]]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ('"{{ claim }}\\nAnswer:\\n"', "Ice.\nAnswer:\n"),
        ("'{{ claim }}\n\n\n    '", "Ice.\n\n"),
        ("|\n    {{ claim }}\n    Answer:\n", "Ice.\nAnswer:"),
        (">\n    {{ claim }}\n    Answer:", "Ice. Answer:"),
        ("|+\n    {{ claim }}\n", "Ice.\n"),
        ('"{{ one }}{{ one }}"\nparts:\n  one:\n    a: |\n      {{ claim }}', "Ice.\nIce."),
        ("So {{ claim }}  # A comment.\n  # Another.", "So Ice."),
        ('"{{ claim }} #1{# a comment #}" #2', "Ice. #1"),
        ("'{{ claim }} $a \\neq \\text{b}$'", "Ice. $a \\neq \\text{b}$"),
        ('"{{ claim }} \\ud83e\\uddca"', "Ice. \U0001f9ca"),
    ],
)
def test_a_prompt_is_as_it_was_typed(scripted, prompt, expected):
    assert inputs(f"  p: {prompt}\n") == [expected]


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("Is {{ claim }} item #1 true?", "takes # and what follows for a comment"),
        ("Give {{ claim }} the # of legs.", "takes # and what follows for a comment"),
        ("Is {{ claim }}\n    #1 true?", "takes # and what follows for a comment"),
        ('"{{ claim }} {#1} or #} so"', "Jinja drops all from"),
        ("'{{ claim }}\\nAnswer:'", "a backslash and a letter"),
        ('"{{ claim }} Use \\boxed{}."', "control code"),
        ("!Note this {{ claim }}", "drops a first word"),
        ("“{{ claim }} True?”", "curly quotes"),
    ],
)
def test_a_prompt_that_would_lose_or_gain_text_names_its_line(scripted, prompt, message):
    with pytest.raises(BenchError, match=f"task.yaml, line 7: .*{message}"):
        inputs(f"  p: {prompt}\n")


def test_prompts_that_parts_multiply_are_limited_in_all(scripted, monkeypatch):
    monkeypatch.setattr(limits, "PROMPT_STEPS", 50)
    parts = "parts: {end: {a: a, b: b, c: c}}"
    with pytest.raises(BenchError, match="line 7: the prompts are over the limit of 50 steps"):
        inputs(f'  p: "{"{{ claim }}" * 20}{{{{ end }}}}"\n{parts}')


def test_extra_prompts_are_read_as_a_task_file_is():
    def added(prompt):
        Path("more.yaml").write_text(f"events_fresh:\n  new: {prompt}\n", encoding="utf-8")
        [(task, _)] = Overrides(Path("more.yaml")).apply(Catalog(), ["events_fresh"])
        return task.templates["new"]

    assert added(nfd("Voilà {{ sentence }}")) == "Voilà {{ sentence }}"
    with pytest.raises(BenchError, match=r"more.yaml, line 2: YAML takes #"):
        added("Say {{ sentence }} #1")


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_decomposed_text_reaches_the_model_composed(make_task, scripted, ending):
    rows = [
        {nfd("thème"): form("été"), "claim": form("Un café."), "answer": nfd("Sûr")} for form in (nfd, str)
    ]
    table = "\n".join(",".join(each) for each in [rows[0], *(row.values() for row in rows)])
    task = make_task(
        table if ending == "csv" else "\n".join(map(json.dumps, rows)),
        data=nfd(f"données.{ending}"),
        choices=["Sûr", nfd("Erroné")],
        slices="thème",
        prompts={"p": nfd("Voilà: {{ claim }}")},
    )
    found = [(s["input"], s["choices"], s["gold"], s["tags"]) for s in run(task, "scripted")[1]]
    assert found == [("Voilà: Un café.", ["Sûr", "Erroné"], "Sûr", {"thème": "été"})] * 2


def test_a_loader_s_rows_are_composed_at_any_depth():
    assert Row({"shots": [{"text": nfd("été")}]}, "line 1")["shots"] == [{"text": "été"}]


@pytest.mark.parametrize("saved", ["été/café.png", nfd("été/café.png"), "été/" + nfd("café.png")])
def test_a_picture_is_found_whichever_form_its_name_has(tmp_path, saved):
    (tmp_path / saved).parent.mkdir()
    (tmp_path / saved).touch()
    assert PictureFinder(tmp_path, []).exists("été/café.png")
    assert PictureFinder(tmp_path / "elsewhere", [tmp_path]).exists("été/CAFÉ.*")


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("items.jsonl", '{"left": "He flew to", "right": " last week.", "a": " Rome", "b": " cheese"}'),
        ("items.csv", "left,right,a,b\nHe flew to , last week.,Rome,cheese"),
    ],
)
def test_a_blank_keeps_the_spaces_that_its_neighbours_bring(make_task, scripted, data, rows):
    keys = {"kind": "cloze", "choices": ["{{ a }}", "{{ b }}"], "gold": "{{ a }}"}
    run(make_task(rows, data=data, prompts={"p": "{{ left }}{{ blank }}{{ right }}"}, **keys), "scripted")
    assert [request.text for request in scripted.asked] == ["He flew to \ufdd0 last week."]
