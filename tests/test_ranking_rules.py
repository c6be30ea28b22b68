"""Calibration, and the other rules by which options are ranked."""

import pytest

from grounded_bench import BenchError, Response
from support import run, trials_of

ROWS = "claim,answer\n" + "".join(f"Claim {n} is {'odd,Yes' if n % 2 else 'even,No'}\n" for n in range(40))


def biased(knows):
    """Always says Yes, and a little more surely where that is right, if it `knows`."""
    return lambda text, option: -5 if option == "No" else -2 + (knows and "odd" in text)


@pytest.mark.parametrize(
    ("knows", "calibrated", "sentence"),
    [(True, 1, "Something lies behind"), (False, 0.5, "Nothing shows behind")],
)
def test_calibration_shows_whether_anything_lies_behind_a_bias(
    make_task, scripted, knows, calibrated, sentence
):
    scripted.score = biased(knows)
    result, _ = run(make_task(ROWS), "scripted")
    assert [result["mean"], *(result["metrics"]["calibrated"][key] for key in ("mean", "floor"))] == [
        0.5,
        calibrated,
        0.5,
    ]
    assert result["warnings"][1].startswith(sentence)
    assert len(scripted.asked) == 80


def test_calibration_comes_before_slicing_and_uses_no_label(make_task, scripted):
    scripted.score = biased(True)
    result, _ = run(
        make_task(ROWS, slices="answer", metrics={"m": {"options": {"rule": "calibrated"}}}), "scripted"
    )
    assert [part["mean"] for part in result["slices"]["answer"].values()] == [1, 1]
    flipped = make_task(ROWS, gold="{{ 'No' if answer == 'Yes' else 'Yes' }}")
    assert run(flipped, "scripted")[0]["metrics"]["calibrated"]["mean"] == 0


def test_calibration_is_left_out_without_shared_answers_or_enough_items(make_task, scripted):
    scripted.score = biased(True)
    result, _ = run(make_task(ROWS), "scripted", limit=19)
    assert (list(result["metrics"]), result["undefined"]) == (["accuracy"], ["calibrated"])
    assert "cannot be told without more items" in result["warnings"][1]
    own = {"choices": ["{{ answer }}", "{{ claim }}"]}
    result, _ = run(make_task(ROWS, **own), "scripted")
    assert (list(result["metrics"]), result["undefined"]) == (["accuracy"], [])
    with pytest.raises(
        BenchError, match="metric 'm': calibration needs items that all have the same choices"
    ):
        run(make_task(ROWS, **own, metrics={"m": {"options": {"rule": "calibrated"}}}), "scripted")


def test_answers_that_ignore_the_item_and_move_together_get_the_calibrated_floor(scripted):
    plain, item_of = scripted.score, {t.asked.requests[0].text: t.item.id for t in trials_of("implica_fresh")}
    scripted.score = lambda text, option: plain(item_of[text], str(scripted.current.answers.index(option)))
    figure = run("implica_fresh", "scripted")[0]["metrics"]["calibrated"]
    assert figure["floor"] == pytest.approx(1 / 3)
    assert figure["ci95"][0] < 1 / 3 < figure["ci95"][1]


def test_a_two_way_question_is_calibrated_over_both_orders(make_task, scripted):
    scripted.needs_questions = lambda request: True
    scripted.score = lambda text, option: -3.0 if option == "B" else -0.5 + 0.1 * ("A. Claim" in text)
    pair = {
        "kind": "minimal_pair",
        "choices": None,
        "gold": None,
        "better": "{{ claim }}",
        "worse": "Not {{ claim }}",
    }
    result, _ = run(make_task(ROWS, **pair, prompts={"bare": "{{ sentence }}"}), "scripted")
    assert (result["mean"], result["metrics"]["calibrated"]["mean"]) == (0.5, 1)


def test_each_rule_can_change_the_answer(make_task, scripted):
    options = ("ox", "a b c d", "rhinoceros", "gnu")

    def response(request):
        scores = (-1.0, -1.0, -1.0, -9.0) if request.text == "Say:" else (-2.0, -3.0, -4.0, -5.0)
        return Response(request.text, tuple(f" {o}" for o in options), scores, (1, 4, 2, 1), "script")

    scripted.respond = lambda requests: [{request: response(request) for request in requests}]
    rules = dict(zip(("sum", "per_token", "per_character", "pmi"), options, strict=True))
    metrics = {
        rule: {"use": "answer_rate", "options": {"rule": rule, "answer": o}} for rule, o in rules.items()
    }
    task = make_task("claim,answer\nWhich?,ox\n", choices=list(options), pmi_context="Say:", metrics=metrics)
    result, samples = run(task, "scripted")
    assert [figure["mean"] for figure in result["metrics"].values()] == [1] * 4
    assert (samples[0]["prediction"], samples[0]["baseline"]) == ("ox", [-1, -1, -1, -9])


@pytest.mark.parametrize(
    ("keys", "rule", "message"),
    [
        ({}, "per_tokens", "Did you mean 'per_token'"),
        ({"pmi_context": "{{ claim }}"}, "pmi", "'claim' is undefined"),
        ({"kind": "generation", "choices": None}, "pmi", "no rule `pmi`"),
    ],
)
def test_a_rule_that_cannot_apply_is_refused_with_its_line(make_task, scripted, keys, rule, message):
    with pytest.raises(BenchError, match=rf"task.yaml, line \d+.*{message}"):
        run(make_task(**keys, metrics={"m": {"options": {"rule": rule}}}), "scripted")
