"""`--metric`, `--slice` and `--tasks`: each figure against one that the core computed from the samples."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench.requests import Response
from grounded_bench.results import read_run
from grounded_bench_leaderboard.selection import Selection, select
from support import SUBMITTED, run
from test_verdicts import printed, rows_of

BALANCED = {"options": {"balance": "gold"}}
METRICS = {
    "accuracy": {},
    "balanced": BALANCED,
    "balanced_hard": BALANCED | {"where": {"level": "hard"}},
    "balanced_hard_red": BALANCED | {"where": {"level": "hard", "hue": "red"}},
    "yes_rate": {"use": "answer_rate", "options": {"answer": "Yes"}},
    "area": {"use": "auroc", "options": {"answer": "Yes"}},
    "agreeing": {"use": "consistency", "options": {"same": "pair"}},
}
FIGURES = ("mean", "ci95_low", "ci95_high", "n_items", "sd")


@pytest.fixture
def rivals(make_task, scripted):
    """`broad` is ahead on the whole task and `deep` on its hard items, most of which have the gold No."""
    lines = ["claim,answer,level,hue,pair"]
    for n in range(180):
        level, gold = ("hard", "No" if n % 4 else "Yes") if n < 48 else ("easy", "No" if n % 2 else "Yes")
        lines.append(f"{n} {level} {gold},{gold},{level},{'red' if n % 3 else 'blue'},{n // 2}")
    prompts = {f"p{n}": f"{{{{ claim }}}} ({n})" for n in range(6)}
    keys = {"slices": ["level", "hue", "answer"], "tags": "pair", "cluster": "pair", "metrics": METRICS}
    folder = make_task("\n".join(lines), name="quiz", prompts=prompts, **keys)

    def enter(name, easy, hard, **options):
        def respond(requests):
            for request in requests:
                draw = random.Random(name + request.text)
                yes = (draw.random() < (hard if "hard" in request.text else easy)) == ("Yes" in request.text)
                scores = (-2.0 + 1.5 * yes - draw.random() / 4, -1.0)
                yield {request: Response(request.text, request.answers, scores, None, "script")}

        scripted.name, scripted.respond = name, respond
        return run(folder, "scripted", no_cache=True, **options)

    return {"broad": enter("broad", 0.99, 0.7), "deep": enter("deep", 0.6, 0.98)}, enter


def by_model(*words):
    return {row["model"]: row for row in rows_of("table", "results", "--include_path", "tasks", *words)}


def compared(*words):
    return rows_of("compare", "results/broad", "results/deep", *words)


def test_a_slice_has_its_own_means_floor_ranks_and_verdict(rivals):
    assert [row["rank_best"] for row in map(by_model().get, ("broad", "deep"))] == [1, 2]
    rows = by_model("--slice", "level=hard")
    for name, (_, samples) in rivals[0].items():
        right = [sample["correct"] for sample in samples if sample["tags"]["level"] == "hard"]
        assert (rows[name]["mean"], rows[name]["floor"]) == pytest.approx((np.mean(right), 0.75))
    assert [(r["model"], r["rank_best"], r["at_floor"], r["slice"]) for r in rows.values()] == [
        ("deep", 1, False, "level=hard"),
        ("broad", 2, True, "level=hard"),
    ]
    [whole], [hard] = compared(), compared("--slice", "level=hard")
    assert (whole["verdict"], hard["verdict"]) == ("broad is better", "deep is better")
    assert hard["difference"] == pytest.approx(rows["broad"]["mean"] - rows["deep"]["mean"])
    assert (hard["n_items"], hard["at_floor_a"]) == (48, True)
    assert "share one answer" in compared("--slice", "answer=Yes")[0]["note"]


def test_a_metric_on_slices_is_what_a_metric_with_where_gives(rivals):
    for stored, slices in {"hard": ["level=hard"], "hard_red": ["level=hard", "hue=red"]}.items():
        flags = ["--metric", "balanced", *(f"--slice={text}" for text in slices)]
        for name, row in by_model(*flags).items():
            figure = rivals[0][name][0]["metrics"][f"balanced_{stored}"]
            expected = [figure["mean"], *figure["ci95"], figure["n_items"], figure["sd"]]
            assert [row[key] for key in FIGURES] == pytest.approx(expected)
            assert row["floor"] is None
        [derived], [direct] = compared(*flags), compared("--metric", f"balanced_{stored}")
        assert [derived[key] for key in ("difference", "ci95_low", "p_value")] == pytest.approx(
            [direct[key] for key in ("difference", "ci95_low", "p_value")]
        )
        assert "not checked against one" in derived["note"]
    assert "not checked against one" in printed("table", "results", *flags)


def test_what_cannot_be_given_is_refused(rivals, capsys):
    for flags, message in [
        ("--metric area --slice level=hard", "ranks items against each other"),
        ("--metric agreeing --slice level=hard", "does not tell the level of each"),
        ("--metric balanced_hard --slice level=easy", "has no item in this slice"),
        ("--metric balance", "Did you mean 'balanced'?"),
        ("--metric gain", "needs a run with pictures"),
        ("--slice level=herd", "Did you mean 'hard'?"),
        ("--slice level", "takes TAG=VALUE"),
        ("--slice level=hard --slice level=easy", "two values"),
        ("--slice level=hard --overall", "takes no --metric or --slice"),
        ("--tasks quis", "Did you mean 'quiz'?"),
    ]:
        for command in (["table", "results"], ["compare", "results/broad", "results/deep"]):
            assert main([*command, *flags.split()]) == 1
            output = capsys.readouterr()
            assert message in output.err
            assert not output.out


def test_a_metric_without_a_direction_has_a_test_and_no_winner(rivals):
    rivals[1]("contrary", 0.6, 0.02)
    [row] = rows_of("compare", "results/contrary", "results/deep", "--metric", "yes_rate")
    assert row["p_value"] < 0.05 < row["difference"]
    assert (row["verdict"], row["higher_is_better"]) == (
        "contrary is higher, which is neither better nor worse",
        None,
    )
    assert {row["rank_best"] for row in by_model("--metric", "yes_rate").values()} == {None}
    table = printed("table", "results", "--metric", "yes_rate")
    assert "A higher value is neither better nor worse." in table
    assert "**" not in table
    assert "‡" not in table


def test_tasks_limits_the_comparison_and_its_correction(contender):
    for task in ("one", "two"):
        contender("a", 0.84, task, rows=40)
        contender("b", 0.7, task, rows=40)
    [row] = rows_of("compare", "results/a", "results/b", "--tasks", "two")
    assert (row["task"], row["p_corrected"]) == ("two", row["p_value"])


def test_the_gain_from_seeing_is_in_every_table(scripted):
    def enter(name):
        def score(text, option):
            pictures = [picture.sha256 for picture in scripted.current.pictures]
            return -1 - random.Random(f"{name} {text} {option} {pictures}").random()

        scripted.name, scripted.score = name, score
        return run("event_scenes", "scripted", limit=2, no_cache=True)[0]["gains"]["comparisons"]["blind"]

    first, second = enter("a"), enter("b")
    assert first["mean"] != second["mean"]
    row = rows_of("table", "results/a")[0]
    assert [row[f"gain_blind{end}"] for end in ("", "_ci95_low", "_ci95_high")] == [
        first["mean"],
        *first["ci95"],
    ]
    assert f"{first['mean']:+.3f}" in printed("table", "results")
    [alone] = rows_of("table", "results/a", "--metric", "gain")
    assert (alone["mean"], alone["floor"], alone["at_floor"]) == (first["mean"], 0, True)
    [beside], [chosen] = (
        rows_of("compare", "results/a", "results/b", *f) for f in ([], ["--metric", "gain"])
    )
    assert chosen["difference"] == pytest.approx(first["mean"] - second["mean"])
    assert [beside[f"gain_blind_{key}"] for key in ("difference", "p_value")] == [
        chosen["difference"],
        chosen["p_value"],
    ]
    [same] = rows_of("compare", "results/a", "results/a")
    assert same["gain_blind_ci95_high"] >= same["ci95_high"] > 0
    assert "gain from seeing in comparisons (against blind): A " in printed(
        "compare", "results/a", "results/b"
    )


def test_the_gain_of_a_rank_statistic_is_not_cut_into_slices():
    [folder] = [
        file.parent
        for file in SUBMITTED.glob("*/event_scenes-*/results.json")
        if json.loads(file.read_text())["gains"]
    ][:1]
    stored, riding = read_run(folder), Selection("gain", (("action", "riding"),))
    rows = [stored.headline.items.index(item) for item in stored.outcomes["slices", "action", "riding"].items]
    gains = stored.outcomes["gains", "comparisons", "blind"].values
    assert select(stored, riding).result.mean == pytest.approx(gains[rows].mean())
    key = ("metrics", "comparisons")
    ranked = replace(stored, outcomes={**stored.outcomes, key: replace(stored.outcomes[key], scale="area")})
    with pytest.raises(BenchError, match="ranks items against each other"):
        select(ranked, riding)
