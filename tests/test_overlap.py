"""Partial credit for written answers, on cases worked by hand."""

import pytest

from grounded_bench import BenchError
from grounded_bench.requests import Generate, Response
from support import run

LIST = {"separators": [",", " and "]}


def credit(make_task, scripted, reply, options, cut=False):
    scripted.serves = (Generate,)
    scripted.respond = lambda requests: [
        {r: Response(r.text, (), None, None, "generation", reply=reply, truncated=cut) for r in requests}
    ]
    keys = {"kind": "generation", "choices": None, "metrics": {"f1": {"use": "f1", "options": options}}}
    return run(make_task('claim,answer\nx,"flour, milk and eggs"\n', **keys), "scripted")[0]["mean"]


@pytest.mark.parametrize(
    ("reply", "options", "cut", "expected"),
    [
        ("eggs, flour", LIST, False, 0.8),
        ("eggs,milk , flour\nAnd salt.", LIST, False, 1),
        ("eggs, eggs, eggs", LIST, False, 1 / 3),
        ("Eggs", LIST, False, 0),
        ("", LIST, False, 0),
        ("flour, milk", LIST, True, 0),
        ("milk and honey", {}, False, 4 / 7),
    ],
)
def test_f1(make_task, scripted, reply, options, cut, expected):
    assert credit(make_task, scripted, reply, options, cut) == pytest.approx(expected)


@pytest.mark.parametrize("more", ["", "ar, ", "ar, flour, milk"])
def test_where_a_long_reply_was_stopped_makes_no_difference(make_task, scripted, more):
    reply = "eggs, " * 7 + "a vine"
    assert len(reply) == 48
    assert credit(make_task, scripted, reply + more, LIST, cut=True) == pytest.approx(2 / 11)


def test_an_empty_separator_and_a_task_without_written_answers_are_refused(make_task, scripted):
    with pytest.raises(BenchError, match="must name the text between"):
        credit(make_task, scripted, "eggs", {"separators": [""]})
    with pytest.raises(BenchError, match="only a generation task"):
        run(make_task(metrics={"f1": {"use": "f1"}}), "scripted")
