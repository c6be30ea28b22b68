"""`new-task` and `validate`."""

from pathlib import Path

import pytest

from grounded_bench.cli import main
from support import run


@pytest.mark.parametrize("pictures", [False, True])
@pytest.mark.parametrize("kind", ["choice", "minimal_pair", "cloze", "generation"])
def test_a_new_task_is_short_valid_and_runs(request, capsys, kind, pictures):
    assert main(["new-task", "mine", "--kind", kind, *["--pictures"] * pictures]) == 0
    assert len(Path("mine/task.yaml").read_text().splitlines()) <= 12
    assert main(["validate", "mine"]) == 0
    assert "Warning" not in capsys.readouterr().out
    backend, model = ("llava", "tiny_llava") if pictures else ("hf", "tiny_gpt2")
    result, _ = run(Path("mine"), backend, model_args={"pretrained": str(request.getfixturevalue(model))})
    assert len(result["by_prompt"]) == 4
    assert list(result["conditions"]) == ["default", *["blind"] * pictures]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("../up", "no name"), ("My Task", "no name"), ("implica", "already called"), ("mine", "already exists")],
)
def test_new_task_overwrites_nothing(capsys, name, cause):
    Path("mine").mkdir()
    Path("mine/items.csv").write_text("my work")
    assert main(["new-task", name]) == 1
    assert cause in capsys.readouterr().err
    assert [(str(path), path.read_text()) for path in Path().rglob("*.*")] == [("mine/items.csv", "my work")]


TASK = """\
name: mine
kind: choice
data: items.csv
choices: [Yes, No]
gold: "{{ answer }}"
prompts:
  a: "{{ claim }} True?"
  b: "{{ claim }} Right?"
"""
ROWS = "id,claim,answer\n1,Ice.,Yes\n2,Fire.,No\n"
PAIR = 'name: mine\nkind: minimal_pair\ndata: items.csv\nbetter: "{{ a }}"\nworse: "{{ b }}"\n'


@pytest.mark.parametrize(
    ("task", "rows", "status", "parts"),
    [
        (TASK + "slice: x\n", ROWS, 1, ["task.yaml, line 9", "Did you mean 'slices'"]),
        (TASK + '  c: "{{ clam }}"\n', ROWS, 1, ["task.yaml, line 9", "'clam'"]),
        (TASK + '  a: "again"\n', ROWS, 1, ["task.yaml, line 9", "'a' appears twice"]),
        (TASK + '  c: "{{ claim }} True?"\n', ROWS, 1, ["task.yaml, line 9", "the same as 'a'"]),
        (TASK, ROWS + "3,Mud.,Maybe\n4,Fog.,Hm\n", 1, ["items.csv, line 4", "'Maybe'", "items.csv, line 5"]),
        (TASK, ROWS + "1,Mud.,No\n", 1, ["items.csv, line 4", "the id '1'"]),
        (PAIR + 'prompts: {p: "{{ sentence }}"}', "a,b\nx,x\nz,z\n", 1, ["task.yaml, line 6", "identical"]),
        (TASK + 'image: "{{ id }}.png"\n', ROWS, 1, ["1.png", "2 of"]),
        (TASK, ROWS, 0, ["task.yaml, line 6", "too few prompts (2)", "mine is valid: 2 items"]),
        (TASK, ROWS + "3,a,No\n4,b,No\n5,c,No\n", 0, ["task.yaml, line 5", "unbalanced", "80%"]),
        (
            TASK.replace("choice\n", "Choice\n"),
            ROWS + "3,a\xa0b,No\n",
            0,
            ["items.csv, line 4", "invisible character"],
        ),
        (TASK, ROWS + "3,CafÃ©,No\n", 0, ["items.csv, line 4", "wrongly encoded"]),
        (TASK, ROWS + "3,Ice.,No\n", 0, ["items.csv, line 4", "line 2, whose gold differs"]),
        (
            TASK + "answer_words: {w: [Aye, Nay]}\n",
            ROWS,
            0,
            ["task.yaml, line 9", "names none of ['Aye', 'Nay']"],
        ),
        (TASK + '  c: "{claim}?"\n', ROWS, 1, ["task.yaml, line 9", "the same text for every item"]),
        (TASK + "parts: {claim: {a: '{{ id }}'}}\n", ROWS, 1, ["'claim' names both a column and"]),
        (TASK + '  c: "{{ claim.ljust(10**9) }}"\n', ROWS, 1, ["over the limit"]),
        (TASK + '  c: "{{ claim | center(10**9) }}"\n', ROWS, 1, ["over the limit"]),
        (TASK + '  c: "{{ claim.split() }}"\n', ROWS, 1, ["use | join"]),
        (TASK + '  c: "{{ claim | float }}"\n', ROWS, 1, ["items.csv, line 2", "could not convert"]),
        (TASK + '  c: "{{ id + id }}"\n', ROWS, 1, ["cells are text"]),
        (TASK + '  c: "{{ id * 2 }}"\n', ROWS, 1, ["cells are text"]),
        (TASK + "  c: a{{ id > '5' }}\n", ROWS, 1, ["cells are text"]),
        (TASK + "  c: a{{" + "(" * 400 + "id" + ")" * 400 + "}}\n", ROWS, 1, ["nested too deeply"]),
        (TASK + '  c: "{{ claim * 10**9 }}"\n', ROWS, 1, ["over the limit of 100,000 characters"]),
        (TASK + "#" * 1_000_000, ROWS, 1, ["over the limit of 1 MB"]),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_validate_names_the_file_the_line_and_the_cause(capsys, scripted, task, rows, status, parts):
    Path("task.yaml").write_text(task)
    Path("items.csv").write_text(rows)
    assert main(["validate", "."]) == status
    printed = "".join(capsys.readouterr())
    assert [part for part in parts if part not in printed] == []
    assert main(["--tasks", "mine", "--include_path", ".", "--model", "scripted"]) == status
    assert parts[-1 if status else 1] in "".join(capsys.readouterr())
    assert bool(scripted.asked) != bool(status)
