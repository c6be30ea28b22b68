"""What a task makes of its rows: fields, conditions, tags, and items whose sentences are identical."""

from itertools import permutations
from pathlib import Path

import pytest

from grounded_bench import BenchError, load_dataset
from grounded_bench.grading.grade import grade
from grounded_bench.requests import Response
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.kinds.sentences import MinimalPairKind
from grounded_bench.tasks.lint import lint_trials
from grounded_bench.tasks.task import Task
from support import trials_of

PAIR = {"kind": "minimal_pair", "choices": None, "gold": None, "better": "{{ a }}", "worse": "{{ b }}"}
PAIR["prompts"] = {"p": "{{ sentence }}"}


def loaded(folder):
    task = Task(TaskFile.read(folder / "task.yaml"))
    return task, load_dataset(task, Path()).items


def texts(folder):
    return [trial.asked.requests[0].readable() for trial in trials_of(folder)]


@pytest.mark.parametrize(
    ("fields", "changes", "expected"),
    [
        ({"said": "{{ claim | clause }}"}, {"claim": "{{ other }}"}, ["the ice is cold?", "the ice is hot?"]),
        (
            {"inner": "{{ claim | clause }}", "said": "so {{ inner }}"},
            {"claim": "{{ other }}"},
            ["so the ice is cold?", "so the ice is hot?"],
        ),
        ({"inner": "{{ claim }}", "said": "<{{ inner }}>"}, {"inner": "x"}, ["<The ice is cold.>?", "<x>?"]),
        (
            {"claim": "({{ claim }})", "said": "{{ claim }}{{ other[:3] }}"},
            {"other": "Not"},
            ["(The ice is cold.)The?", "(The ice is cold.)Not?"],
        ),
    ],
)
def test_fields_are_made_anew_under_each_condition(make_task, fields, changes, expected):
    rows = "claim,other,answer\nThe ice is cold.,The ice is hot.,Yes\n"
    task = make_task(rows, fields=fields, conditions={"changed": changes}, prompts={"p": "{{ said }}?"})
    assert texts(task) == expected


def test_tags_classes_and_clusters_get_one_spelling_in_any_order_of_rows(make_task):
    rows = ["a,Yes,Heat,1.0,Set A", "b,No,heat,1,set  a", "c,No,\uff48eat,TRUE,Set A", "d,No,Cold,1.5,B"]
    for order in list(permutations(rows))[::5]:
        keys = {"slices": "topic", "classes": "level", "cluster": "set"}
        _, items = loaded(make_task("\n".join(["claim,answer,topic,level,set", *order]), **keys))
        found = {item.values["claim"]: (item.tags["topic"], *item.label, item.cluster) for item in items}
        assert found == dict.fromkeys("abc", ("heat", "1", "Set A")) | {"d": ("Cold", "1.5", "B")}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,Yes,heat\n1.0,b,No,heat", "line 3: the id '1.0' is also that of .*line 2"),
        ("q1,a,Yes,heat\nQ1,b,No,heat", "line 3: the id 'Q1' is also that of .*line 2"),
        ("1.1,a,Yes,heat\n1.10,b,No,", "line 3: 'topic' is empty"),
    ],
)
def test_a_respelled_id_and_a_nameless_slice_are_refused(make_task, rows, message):
    with pytest.raises(BenchError, match=message):
        loaded(make_task(f"id,claim,answer,topic\n{rows}", slices="topic"))


@pytest.mark.parametrize("as_question", [False, True])
def test_an_identical_pair_earns_a_half(make_task, as_question):
    folder = make_task("a,b\nCats sleep.,Cats sleeps.\nSheep slept.,Sheep slept.\n", **PAIR)
    asked = trials_of(folder, as_questions=as_question)
    kind = MinimalPairKind.question_form if as_question else MinimalPairKind()
    scores = (-1.0, -2.0) if as_question else (-1.0,)
    replies = {each: Response("", (), scores, None, "m") for t in asked for each in t.asked.requests}
    tied = [
        grade(kind, trial, [replies[r] for r in trial.asked.requests]).correct
        for trial in asked
        if trial.item.id == "2"
    ]
    assert tied == ([1, 0] if as_question else [0.5])


def test_identical_sentences_are_counted_in_a_warning(make_task):
    folder = make_task("a,b\nx,x\ny,z\nw,w\n", **PAIR)
    task, items = loaded(folder)
    [warning] = lint_trials(task, trials_of(folder), items)
    assert "line 2: the item's sentences are identical" in warning
    assert warning.endswith("Such items: 2.")


@pytest.mark.parametrize(
    "keys",
    [
        {"worse": "{{ a }}"},
        {"prompts": {"p": "{{ sentence }}", "deaf": "{{ a }}"}},
        {"conditions": {"same": {"b": "{{ a }}"}}},
    ],
)
def test_nothing_but_identical_sentences_is_an_error(make_task, keys):
    task, items = loaded(folder := make_task("a,b\nx,y\nz,w\n", **PAIR | keys))
    with pytest.raises(BenchError, match=r"task.yaml, line \d+: .*every item are identical"):
        list(lint_trials(task, trials_of(folder), items))
