"""Task files and their data: what is accepted, and what is refused with its cause."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_bench import BenchError, evaluate
from grounded_bench.data.tables import read_table
from support import run

CLEAN = 'claim,answer\n"Ice, as a rule, is cold.",Yes\nCafé crème is blue.,No\n'


def outcome(task):
    return [(s["item"], s["input"], s["gold"]) for s in run(task, "scripted")[1]]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "claim;answer\nIce, as a rule, is cold.;Yes\nCafé crème is blue.;No",
        "claim\tanswer\nIce, as a rule, is cold.\tYes\nCafé crème is blue.\tNo\n",
        CLEAN.replace("Yes\n", "Yes\n\ufeffClaim,Answer\n"),
        CLEAN.replace("Yes\n", "Yes,\n").replace("No\n", "No,\n"),
        "My stimuli, second draft\n\n" + CLEAN,
        CLEAN.replace("Yes\n", "Yes\n\n,\n") + ",\n",
        ' Claim , ANSWER,\n"Ice, as a rule, is cold.", yes ,\n Café crème is blue. ,NO,\n',
    ],
)
def test_files_as_people_save_them_give_the_same_items(make_task, scripted, saved):
    assert outcome(make_task(saved)) == outcome(make_task(CLEAN))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (CLEAN.encode("cp1252"), "line 3: not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace('"', ""), "line 2: 4 cells under a header of 2"),
        ('claim,answer\n"Open,Yes\nShut,No\n', "Check the quotation marks"),
        ('claim,answer\n"Open,Yes\nAjar,No\nShut 5",No\n', "joined several rows"),
        ("answer,claim,note\nNo,Ice.,\nYes,If so, then so,\n", "line 3: 4 cells under a header of 3"),
        ("claims,answer\nIce.,Yes\n", "Unknown column 'claim'. Did you mean 'claims'"),
        ("claim,answer,answer\nIce.,Yes,No\n", "more than one column is called 'answer'"),
        ("claim,answer\n", "has no rows"),
        ("claim,answer\n,Yes\n", "line 2, prompt 'plain': .* a value is empty"),
        ("", "Unknown column"),
        ("claim,answer\nIce.,Maybe\n", "line 2: the gold answer 'Maybe' is not one of the choices"),
        ("id,claim,answer\n7,Ice.,Yes\n7,Fire.,No\n", "line 3: the id '7' is also that of .*line 2"),
    ],
)
def test_bad_data_names_its_cause(make_task, scripted, rows, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(rows), "scripted")


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("items.csv", "id,claim,answer\n007,NA,Yes\n1.50,None,No\n1e3,true,No\n"),
        (
            "items.jsonl",
            '{"id": "007", "claim": "NA", "answer": "Yes"}\n{"id": 1.50, "claim": "None", "answer": "No"}\n\n'
            '{"id": 1e3, "claim": true, "answer": "No"}',
        ),
    ],
)
def test_text_stays_as_typed(make_task, scripted, data, rows):
    task = make_task(rows, data=data)
    (task / "task.yaml").write_text(
        f"name: kitchen\nkind: choice\ndata: {data}\nchoices: [Yes, No, null, 007]\n"
        'gold: "{{ answer }}"\nprompts:\n  on: "{{ claim }}"\n'
    )
    result, samples = run(task, "scripted")
    assert outcome(task) == [("007", "NA", "Yes"), ("1.50", "None", "No"), ("1e3", "true", "No")]
    assert (samples[0]["choices"], list(result["by_prompt"])) == (["Yes", "No", "null", "007"], ["on"])


# A cell with both line breaks and bare separators can be the very bytes of rows that a stray quote joined.
ALPHABETS = ['ab ,;|\t"{}é', [*'ab "\n{}é', ", ", "; "]]
cell = st.one_of(st.lists(st.sampled_from(each), min_size=1) for each in ALPHABETS).map(
    lambda parts: f"x{''.join(parts)}x"
)


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "any.csv"
    csv.writer(text, delimiter=separator).writerows([("a", "b"), *rows])
    path.write_text(text.getvalue(), encoding="utf-8", newline="")
    assert [(row["a"], row["b"]) for row in read_table(path, ["a", "b"])] == rows


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"promts": {}}, "Unknown key 'promts'. Did you mean 'prompts'"),
        ({"kind": "essay"}, "line 2: Unknown kind 'essay'"),
        ({"gold": None}, "a choice task needs `gold`"),
        ({"choices": ["Yes", "Yes"]}, "not all different"),
        ({"gold": {"first": "Yes"}}, "must name the same questions"),
        ({"prompts": {"p": "{{ claim "}}, "not valid Jinja"),
        ({"prompts": {"p": "{{ clam }}"}}, "Unknown column 'clam'. Did you mean 'claim'"),
        ({"prompts": {"p": "{{ claim.__class__.__mro__ }}"}}, "unsafe"),
        ({"kind": "cloze"}, "exactly one {{ blank }}"),
        ({"metrics": {"m": {"use": "acuracy"}}}, "Did you mean 'accuracy'"),
        ({"metrics": {"m": {"options": {"balance": "glod"}}}}, "Did you mean 'gold'"),
        ({"metrics": {"m": {"use": "auroc"}}}, "needs the option 'answer'"),
        ({"metrics": {"m": {"options": {"balanse": "gold"}}}}, "Did you mean 'balance'"),
        ({"metrics": {"m": {"where": {"prompt": ["plain", "qoted"]}}}}, "Did you mean 'quoted'"),
        ({"conditions": {"other": {"clam": "x"}}}, "changes 'clam', which no template reads"),
        ({"data": ["gone.csv"]}, "gone.csv does not exist"),
        (
            {"data": {"path": "../x", "url": "http://127.0.0.1/x", "sha256": "0" * 64}},
            "inside the data folder",
        ),
    ],
)
def test_a_bad_task_is_refused_before_the_model_is_asked(make_task, scripted, keys, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(**keys), "scripted")
    assert not scripted.asked


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: kitchen\nprompts:\n  a: x\n  a: y\n", "line 4: 'a' appears twice"),
        ("name: kitchen\ngold: {{ answer }}\n", "line 2: put quotes around"),
        ("include: task.yaml\n", "includes itself"),
    ],
)
def test_an_unreadable_task_file_is_named_and_spares_the_others(make_task, scripted, text, message):
    folder = make_task()
    (folder / "task.yaml").write_text(text)
    with pytest.raises(BenchError, match=message):
        run(folder, "scripted")
    assert evaluate("events_fresh", "scripted", include_path=folder, limit=2)["events_fresh"]["n_items"] == 2


@pytest.mark.parametrize(
    ("cells", "test"), [(("true", "false"), "label"), (("1", "0"), "label"), (("1", "0"), "label == 1")]
)
def test_a_cell_is_never_silently_taken_for_a_number_or_a_truth_value(make_task, scripted, cells, test):
    rows = "claim,label\nIce.,{}\nFire.,{}\n".format(*cells)
    with pytest.raises(BenchError, match="cells are text"):
        outcome(make_task(rows, gold=f"{{{{ 'Yes' if {test} else 'No' }}}}"))
    for sound in [f"label == '{cells[0]}'", "label | int" if cells[0] == "1" else "label != 'false'"]:
        task = make_task(rows, gold=f"{{{{ 'Yes' if {sound} else 'No' }}}}")
        assert [gold for _, _, gold in outcome(task)] == ["Yes", "Yes", "No", "No"]


def test_a_task_cannot_take_the_name_of_another(make_task):
    with pytest.raises(BenchError, match="Two tasks are called 'implica'"):
        run(make_task(name="implica"))


def test_item_text_that_looks_like_jinja_stays_text(make_task, scripted):
    assert outcome(make_task("claim,answer\n{{ 7 * 7 }},Yes\n"))[0][1] == "{{ 7 * 7 }} True?"


def test_a_minimal_pair_task_needs_seven_lines(tmp_path, tiny_gpt2):
    (tmp_path / "pairs.csv").write_text("likely,unlikely\nThe cat ate the fish.,The fish ate the cat.\n")
    (tmp_path / "swaps.yaml").write_text(
        'name: swaps\nkind: minimal_pair\ndata: pairs.csv\nbetter: "{{ likely }}"\nworse: "{{ unlikely }}"\n'
        'prompts:\n  bare: "{{ sentence }}"\n'
    )
    _, [sample] = run("swaps", include_path=tmp_path, model_args={"pretrained": str(tiny_gpt2)})
    assert (sample["input"], sample["condition"], sample["gold"]) == ("", "default", "The cat ate the fish.")
    assert sample["choices"] == ["The cat ate the fish.", "The fish ate the cat."]
    assert sample["correct"] == (sample["scores"][0] > sample["scores"][1])


def test_limit_draws_a_seeded_balanced_and_nested_sample(make_task, scripted):
    task = make_task("claim,answer\n" + "".join(f"c{i},{'No' if i % 10 else 'Yes'}\n" for i in range(100)))

    def drawn(limit, seed=0):
        result, samples = run(task, "scripted", limit=limit, seed=seed)
        assert result["partial"] == ([f"{limit} of 100 items"] if limit < 100 else [])
        return {sample["item"]: sample["gold"] for sample in samples}

    assert Counter(drawn(10).values()) == {"Yes": 5, "No": 5}
    assert Counter(drawn(30).values()) == {"Yes": 10, "No": 20}
    assert drawn(10).keys() < drawn(30).keys()
    assert drawn(10) == drawn(10) != drawn(10, seed=1)
    assert len(drawn(500)) == 100
