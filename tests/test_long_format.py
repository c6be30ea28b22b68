"""Rows that are filtered, rows that are joined into items, and columns with numeric names."""

import pytest

from grounded_bench import BenchError
from support import run, trials_of

LONG = "item,set,ok,text\n1,a,1,Owls hoot.\n1,a,0,Owls hoots.\n2,b,1,A frog jumps.\n2,b,0,A frog jump.\n"
PAIRS = [("Owls hoot.", "Owls hoots."), ("A frog jumps.", "A frog jump.")]
IN_TURN = {"column": "ok", "rows": {"good": "1", "bad": "0"}}
BY_ITEM = IN_TURN | {"by": "item"}


@pytest.fixture
def pairs(make_task):
    usual = {"kind": "minimal_pair", "choices": None, "gold": None, "prompts": {"bare": "{{ sentence }}"}}
    usual |= {"better": "{{ text_good }}", "worse": "{{ text_bad }}", "pivot": BY_ITEM}
    return lambda rows=LONG, **keys: make_task(rows, **usual | keys)


def sentences(task):
    return {trial.item.id: trial.asked.options for trial in trials_of(task)}


def test_a_frame_that_pandas_saved_without_names(pairs):
    rows = ",0,1\n0,Owls hoot.,1\n1,Owls hoots.,0\n2,A frog jumps.,1\n3,A frog jump.,0\n"
    task = pairs(rows, pivot=IN_TURN | {"column": "1"}, better="{{ _0_good }}", worse="{{ _0_bad }}")
    assert list(sentences(task).values()) == PAIRS
    with pytest.raises(BenchError, match="Known: _0, _1"):
        sentences(pairs(rows, pivot=IN_TURN | {"column": "1"}))


def test_a_row_of_data_is_not_taken_for_a_header_of_numbers(pairs):
    keys = {"pivot": None, "better": "{{ _0 }}", "worse": "{{ _1 }}"}
    assert sentences(pairs("My stimuli\n0,1\nOwls hoot.,Owls hoots.\n", **keys)) == {"1": PAIRS[0]}
    with pytest.raises(BenchError, match="line 1: Unknown column '_0'"):
        sentences(pairs("n,text,ok\n0,Owls hoot.,1\n1,Owls hoots.,0\n", **keys))


def test_rows_are_matched_in_any_order_and_spelling(pairs, scripted):
    rows = "id,item,set,ok,text\na,x,a,0.0,Owls hoots.\nb,y,b,1,A frog jumps.\n"
    rows += "c,X,A,TRUE,Owls hoot.\nd,y,b,0,A frog jump.\n"
    task = pairs(rows, slices="set")
    assert sentences(task) == dict(zip("Xy", PAIRS, strict=True))
    whole = trials_of(task)[1].item.whole
    assert dict(zip(*whole, strict=True)).items() >= {"id_good": "b", "id_bad": "d"}.items()
    scripted.score = lambda _, sentence: -len(sentence)
    assert [part["mean"] for part in run(task, "scripted")[0]["slices"]["set"].values()] == [1, 0]


@pytest.mark.parametrize("pivot", [IN_TURN, BY_ITEM])
def test_a_filter_drops_items_and_fillers(pairs, pivot):
    rows = LONG.replace("2,b,1", "9,b,filler,Hm.\n2,b,1")
    assert sentences(pairs(rows, pivot=pivot, filter="{{ set == 'b' and text != 'Hm.' }}")) == {"2": PAIRS[1]}


def test_a_filter_comes_before_the_checks_and_renames_no_item(make_task, scripted):
    rows = "claim,answer,n\nIce.,Yes,9\nFog.,Maybe,2\nFire.,No,10\n"
    result, lines = run(make_task(rows, filter="{{ n | float > 5 }}"), "scripted")
    assert ({line["item"] for line in lines}, result["partial"]) == ({"1", "3"}, [])
    other, _ = run(make_task(rows, filter="{{ n | float > 9 }}"), "scripted")
    assert other["provenance"]["task_sha256"] != result["provenance"]["task_sha256"]


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        (LONG + "3,c,1,Alone.\n", {}, "line 6: the item has no 'bad' row"),
        (LONG + "2,b,1,Again.\n", {}, "line 6: .*line 4 is the 'good' row"),
        (LONG + "2,b,NA,What.\n", {}, "line 6: 'ok' is 'NA'"),
        (LONG + ",b,1,What.\n", {}, "line 6: 'item' is empty"),
        (
            LONG.replace("1,a,0,Owls hoots.\n", ""),
            {"pivot": IN_TURN},
            "line 3: this 'good' row is out of turn",
        ),
        (
            LONG,
            {"pivot": IN_TURN, "filter": "{{ text not in ['Owls hoots.', 'A frog jumps.'] }}"},
            "line 2: the item has no 'bad'",
        ),
        (LONG, {"better": "{{ text }}"}, "line 2: 'text' is .*line 3. Name one row's: text_good or text_bad"),
        (LONG, {"gold": None, "worse": "{{ text_good | float }}"}, "line 2 and line 3"),
        (
            LONG,
            {"pivot": BY_ITEM | {"rows": {"good": "1", "bad": "1.0"}}},
            r"yaml, line \d+.*a value of its own",
        ),
        (LONG, {"filter": "set == 'a'"}, r"yaml, line \d+: .*must be one expression"),
        (LONG, {"filter": "{{ set }}"}, "line 2: the filter gives 'a'"),
        (LONG, {"filter": "{{ ok == 1 }}"}, "line 2: .*cells are text"),
        (LONG, {"filter": "{{ sett == 'a' }}"}, r"yaml, line \d+ reads 'sett'"),
        (LONG, {"filter": "{{ set == 'c' }}"}, r"yaml, line \d+: the filter keeps none of the 4 rows"),
    ],
)
def test_faults_name_their_line(pairs, rows, keys, message):
    with pytest.raises(BenchError, match=message):
        sentences(pairs(rows, **keys))
