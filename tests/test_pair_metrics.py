"""Metrics over pairs of items with opposite answers, and keeping those pairs whole under a limit."""

from collections import Counter

import pytest

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench.requests import Response
from support import run

METRICS = {
    "contrast": {"use": "pair_contrast", "options": {"same": "pair"}},
    "both": {"use": "pair_both_right", "options": {"same": "pair"}},
    "accuracy": {},
}
KEYS = {"tags": "pair", "cluster": "pair", "prompts": {"bare": "{{ claim }}"}, "metrics": METRICS}


def rows(odds):
    """Each claim is the log-odds of Yes that the scripted model will give it."""
    lines = (f"{yes} {n},Yes,{n}\n{no} -{n},No,{n}\n" for n, (yes, no) in enumerate(odds))
    return "claim,answer,pair\n" + "".join(lines)


def means(result):
    return [result["metrics"][name]["mean"] for name in METRICS]


@pytest.fixture
def reader(scripted):
    scripted.score = lambda text, option: -20 + float(text.split()[0]) * (option == "Yes")
    return scripted


@pytest.mark.parametrize(
    ("odds", "expected"),
    [
        ((1, -1), [1, 1, 1]),
        ((5, 4), [1, 0, 0.5]),
        ((-5, -4), [0, 0, 0.5]),
        ((0.3, 0.3), [0.5, 0, 0.5]),
        ((-1, 1), [0, 0, 0]),
    ],
)
def test_a_liking_for_one_answer_cancels_in_the_contrast(make_task, reader, odds, expected):
    result, _ = run(make_task(rows([odds] * 3), **KEYS), "scripted")
    assert means(result) == expected
    assert [result["metrics"][name]["floor"] for name in METRICS] == [0.5, 0.25, 0.5]


def test_the_contrast_of_replies_is_their_accuracy(make_task, scripted):
    def respond(requests):
        for each in requests:
            lean = float(each.text.split()[0])
            reply = "Yes" if lean > 0 else "No" if lean < 0 else "Who knows?"
            yield {each: Response(each.text, each.answers, None, None, "generation", reply=reply)}

    scripted.respond = respond
    result, _ = run(make_task(rows([(1, -1), (1, -1), (5, 4), (-1, 1)]), **KEYS), "scripted")
    assert means(result) == [5 / 8, 1 / 2, 5 / 8]
    result, _ = run(make_task(rows([(1, -1), (1, 0), (0, 0), (0, 1)]), **KEYS), "scripted")
    assert means(result) == [3 / 8, 1 / 4, 3 / 8]


@pytest.mark.parametrize(("line", "message"), [("1 a,No,0", "two items"), ("1 a,No,9\n1 b,No,9", "one gold")])
def test_what_is_no_pair_is_refused(make_task, reader, line, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(rows([(1, 0)]) + line, **KEYS), "scripted")


def test_a_limit_is_rounded_up_to_whole_groups_and_a_smaller_sample_is_part_of_a_larger(make_task, reader):
    task, earlier = make_task(rows([(1, 0)] * 20), keep_together="pair", **KEYS), set()
    for limit, groups in [(1, 1), (4, 2), (5, 3), (99, 20)]:
        result, samples = run(task, "scripted", limit=limit)
        sizes = Counter(sample["tags"]["pair"] for sample in samples)
        assert list(sizes.values()) == [2] * groups
        assert result["metrics"]["contrast"]["n_items"] == 2 * groups
        assert earlier < (earlier := set(sizes))


def test_a_misspelt_column_to_keep_together_is_named(make_task, reader):
    with pytest.raises(BenchError, match=r"task.yaml, line \d+ reads 'piar'"):
        run(make_task(rows([(1, 0)]), keep_together="piar", **KEYS), "scripted")


def test_an_export_says_that_its_accuracy_is_not_the_contrast(make_task, capsys):
    task = make_task(rows([(1, 0)] * 2), **KEYS)
    assert main(["export", "--tasks", "kitchen", "--include_path", str(task)]) == 0
    assert "is the share of lines right, and not the headline" in capsys.readouterr().out
