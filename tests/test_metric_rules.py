"""Floors, classes, gains and selections on small tasks whose right figures are plain to see."""

import math
from dataclasses import replace

import pytest

from grounded_bench import BenchError, evaluate, hookimpl, registry
from grounded_bench.cli import main
from grounded_bench.requests import Response
from grounded_bench.stats.grid import Metric
from grounded_bench.utils import limits
from support import run

QUIZ = "ask,right,wrong\nBarks?,dog,cat\nMoos?,cow,black cow\nQuacks?,duck,hen\nRoars?,lion,ant\n"
BY_COLUMNS = {"choices": ["{{ right }}", "{{ wrong }}"], "gold": "{{ right }}"}


@pytest.mark.parametrize(
    ("prompts", "floor"),
    [
        (["{{ ask }}"], 0.5),
        (["{{ ask }} {{ right }} or {{ wrong }}?"], 1),
        (["{{ ask }} {{ wrong }} or {{ right }}?"], 1),
        (["{{ ask }} {{ [right, wrong] | sort | join(' or ') }}?"], 0.75),
        (["{{ ask }}", "{{ ask }} {{ right }} or {{ wrong }}?"], 0.75),
    ],
)
def test_a_place_counts_towards_the_floor_only_where_it_is_shown(make_task, scripted, prompts, floor):
    task = make_task(QUIZ, **BY_COLUMNS, prompts={f"p{n}": text for n, text in enumerate(prompts)})
    assert run(task, "scripted")[0]["floor"] == floor


def test_a_slice_or_selection_that_fixes_the_gold_has_no_floor(make_task, scripted):
    metrics = {"all": {}, "true": {"where": {"gold": "yes"}}}
    result, _ = run(make_task(slices="answer", metrics=metrics), "scripted")
    parts = [result["metrics"]["true"], *result["slices"]["answer"].values()]
    assert (result["floor"], [part["floor"] for part in parts]) == (0.5, [None] * 3)
    assert result["metrics"]["true"]["n_items"] == 2


def test_balancing_by_gold_counts_every_question(make_task, scripted):
    scripted.score = lambda text, option: -1.0 - (option == "No")
    task = make_task(
        "claim,answer\n" + "".join(f"Claim {n}.,{'Yes' if n else 'No'}\n" for n in range(10)),
        gold={"first": "Yes", "second": "{{ answer }}"},
        prompts={"p": {"first": "{{ claim }} A claim?", "second": "{{ claim }} True?"}},
        metrics={"balanced": {"options": {"balance": "gold"}}},
    )
    result, _ = run(task, "scripted")
    assert (result["mean"], result["floor"]) == (0.5, 0.5)


def test_a_column_that_is_named_like_a_field_of_the_samples_is_still_the_column(make_task, scripted):
    rows = "claim,answer,condition\na,Yes,Easy\nb,No,Easy\nc,Yes,hard\n"
    metrics = {"all": {}, "easy": {"where": {"data_condition": "EASY"}}}
    result, _ = run(make_task(rows, slices="condition", metrics=metrics), "scripted")
    assert {name: part["n_items"] for name, part in result["slices"]["condition"].items()} == {
        "Easy": 2,
        "hard": 1,
    }
    assert result["metrics"]["easy"]["n_items"] == 2


def test_a_gain_is_measured_against_the_tasks_own_conditions(make_task, scripted):
    def score(text, option):
        return -1.0 - (option != ("Yes" if "cold" in text or "Fire is hot" in text else "No"))

    scripted.score = score
    task = make_task(conditions={"loud": {"claim": "{{ claim | upper }}"}}, metrics={"all": {"gain": "cost"}})
    gain = run(task, "scripted")[0]["gains"]["all"]["loud"]
    assert (gain["mean"], gain["control_mean"], gain["description"]) == (0.5, 0.5, "cost")


def test_an_answer_is_ranked_without_the_longer_ones_that_it_begins(make_task, scripted):
    scores = tuple(map(math.log, (0.6, 0.5, 0.1)))
    response = Response(
        "", ("1", "10", "100"), scores, (1, 2, 3), "script", prefixes=((0, 1), (0, 2), (1, 2))
    )
    scripted.respond = lambda requests: [{each: replace(response, input=each.text) for each in requests}]
    _, samples = run(make_task("claim,answer\n9 + 1,10\n", choices=["1", "10", "100"]), "scripted")
    assert (samples[0]["prediction"], samples[0]["answer_mass"]) == ("10", pytest.approx(0.6))
    assert samples[0]["scores"] == list(scores)


@pytest.mark.parametrize(("unknown", "refused"), [("Ice", False), ("hot|cold", True)])
def test_unknown_tokens_are_counted_and_refused_where_they_make_items_the_same(
    make_task, scripted, unknown, refused
):
    import re

    def read(response):
        text, count = re.subn(unknown, "<unk>", response.input)
        return replace(response, read_as=text if count else None)

    plain = scripted.respond
    scripted.respond = lambda requests: [{k: read(v) for batch in plain(requests) for k, v in batch.items()}]
    if refused:
        with pytest.raises(
            BenchError, match=r"line 3.*lacks what sets items '1' and '2' apart.*Ice is <unk>"
        ):
            run(make_task(), "scripted")
    else:
        assert "lacks some of the text of 2 of 4 items" in run(make_task(), "scripted")[0]["warnings"][-1]


TWO_QUESTIONS = {
    "gold": {"a": "{{ answer }}", "b": "No"},
    "prompts": {"p": {"a": "{{ claim }}", "b": "{{ claim }}?"}},
}
PAIR = {
    "kind": "minimal_pair",
    "choices": None,
    "gold": None,
    "better": "{{ claim }}",
    "worse": "{{ answer }}",
}
PAIR["prompts"] = {"bare": "{{ sentence }}"}


@pytest.mark.parametrize(
    ("metric", "keys", "message"),
    [
        ({"use": "answer_rate", "options": {"answer": "Maybe"}}, {}, "Unknown answer 'Maybe'"),
        ({"use": "auroc", "options": {"answer": "Yes"}}, TWO_QUESTIONS, "one line per item"),
        ({"use": "answer_rate", "options": {"answer": "Yes"}}, PAIR, "Unknown answer"),
        ({"use": "mean_value"}, {}, "gives no `value`"),
        (
            {"use": "spearman", "options": {"ratings": "n"}},
            {"fields": {"n": "3"}, "tags": "n"},
            "one tag for each",
        ),
        ({"where": {"gold": "Maybe"}}, {}, "Unknown gold 'Maybe'"),
        ({"options": {"balance": "prompt"}}, {}, "sets none apart"),
        ({"use": "consistency", "options": {"same": "claim"}}, {"tags": "claim"}, "undefined on these items"),
    ],
)
def test_a_metric_that_would_fail_is_found_before_any_model_runs(
    make_task, scripted, capsys, metric, keys, message
):
    task = make_task(**keys, metrics={"faulty": metric})
    assert main(["validate", str(task)]) == 1
    line = (task / "task.yaml").read_text().splitlines().index("  faulty:") + 1
    printed = capsys.readouterr().err
    assert f"task.yaml, line {line}, metric 'faulty'" in printed
    assert message in printed
    with pytest.raises(BenchError, match=message):
        run(task, "scripted")
    assert not scripted.asked


def test_a_metric_that_fails_on_real_responses_does_not_stop_the_other_tasks(make_task, scripted, tmp_path):
    def picky(samples):
        from grounded_bench.stats.grid import Grid

        if scripted.asked:
            raise BenchError("no.")
        return (grid := Grid(samples)).outcomes(grid.single(lambda sample: sample.correct))

    class Plugin:
        @hookimpl
        def register_metrics(self, register):
            register("picky", Metric(picky))

    make_task(name="first", metrics={"m": {"use": "picky"}})
    make_task(name="second")
    registry.plugin_manager().register(plugin := Plugin())
    try:
        with pytest.raises(BenchError, match=r"first.task.yaml, line \d+, metric 'm': no"):
            evaluate("first,second", "scripted", include_path=tmp_path / "tasks")
    finally:
        registry.plugin_manager().unregister(plugin)
    assert [path.name.partition("-")[0] for path in tmp_path.glob("results/*/*")] == ["second"]


def test_too_many_samples_are_refused_before_they_are_rendered(make_task, scripted, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLES", 7)
    with pytest.raises(BenchError, match="would have 8 samples, which is over the limit of 7"):
        run(make_task(), "scripted")
    assert run(make_task(), "scripted", limit=3)[0]["n_items"] == 3
