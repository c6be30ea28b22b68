"""One verdict for a pair, wherever it is shown, and no win for a score at the floor."""

import csv
import html
import io
import json
import re
from contextlib import redirect_stdout
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import t

from grounded_bench.cli import main
from grounded_bench.results import read_run
from grounded_bench.stats import PairedTests
from grounded_bench_leaderboard.verdicts import RANKS_AND_VERDICTS, Verdicts

GROUP = {"one": "near", "two": "near", "three": "far"}
"""Tasks, and their domains."""


def printed(*words):
    with redirect_stdout(io.StringIO()) as output:
        assert main(list(map(str, words))) == 0
    return output.getvalue()


def rows_of(*words):
    return json.loads(printed(*words, "--format", "json"))


def page(path, *words):
    printed("leaderboard", "results", "--output_path", "site", *words)
    return html.unescape(Path("site", path).read_text())


def beaten(row):
    stretches = re.findall(r"#(\d+)(?:-(\d+))?", row["better_than"])
    return {number for start, end in stretches for number in range(int(start), int(end or start) + 1)}


def test_a_pair_has_one_verdict_in_compare_the_table_and_the_page(contender):
    for name, skill in {"a": 0.9, "b": 0.84, "c": 0.79, "d": 0.76, "e": 0.7}.items():
        contender(name, skill)
    table, task_page, overlapping_wins = rows_of("table", "results"), page("tasks/quiz.html"), 0
    assert RANKS_AND_VERDICTS in task_page
    headline = task_page.split("<div data-view")[1]
    listed = re.findall(r'less #\d (\w)</small>\s*<td class="text whole">([^<\n]+)', headline)
    for (first, second), on_page in zip(combinations(table, 2), listed, strict=True):
        [row] = rows_of("compare", f"results/{first['model']}", f"results/{second['model']}")
        wins = row["p_value"] < 0.05
        assert row["verdict"] == (f"{first['model']} is better" if wins else "no clear difference")
        assert on_page == (second["model"], row["verdict"])
        assert (second["row"] in beaten(first)) == wins
        assert wins or first["rank_worst"] >= second["rank_best"]
        overlapping_wins += wins and first["rank_worst"] >= second["rank_best"]
    assert overlapping_wins, "these models should show that a verdict needs less than disjoint ranges"


def test_other_tasks_in_the_folders_change_no_verdict(contender):
    contender("a", 0.84)
    contender("b", 0.76)
    [alone] = rows_of("compare", "results/a", "results/b")
    for task in ("s", "t", "u", "v", "w"):
        contender("a", 0.7, task, rows=12)
        contender("b", 0.7, task, rows=12)
    among_others = rows_of("compare", "results/a", "results/b")[0]
    assert among_others["p_corrected"] > 0.05 > alone["p_corrected"]
    assert among_others | {"p_corrected": alone["p_corrected"]} == alone
    assert alone["verdict"] == "a is better"


def test_a_model_at_the_floor_stays_ranked_and_wins_nothing(contender):
    contender("guesser", 0.5)
    assert "<i>1 of 1</i>" in page("scores.html")
    contender("contrarian", 0.1)
    [row] = rows_of("compare", "results/contrarian", "results/guesser")
    assert row["p_value"] < 0.001
    assert row["verdict"] == "no win, since guesser is ahead but not clearly above the floor"
    assert " is better<" not in page("tasks/quiz.html").replace("\n", "<")
    assert "is better" not in printed("compare", "results/guesser", "results/contrarian")
    contender("knower", 0.9)
    assert page("scores.html").count(">at floor<") == 2
    assert [
        [
            row[key]
            for key in ("model", "at_floor", "rank_best", "rank_worst", "unranked_because", "better_than")
        ]
        for row in json.loads(Path("site/data/leaderboard.json").read_text())
    ] == [
        ["knower", False, 1, 1, "", "#2-3"],
        ["guesser", True, 2, 3, "", ""],
        ["contrarian", True, 2, 3, "", ""],
    ]
    [row] = rows_of("compare", "results/knower", "results/guesser")
    assert (row["verdict"], row["note"]) == ("knower is better", "guesser is not clearly above the floor")


def test_a_verdict_carries_the_warnings_of_both_runs(contender):
    warned = read_run(contender("a", 0.9))
    file = warned.folder / "results.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"warnings": ["Mind <b>this</b>."]}))
    contender("b", 0.6)
    assert "Warning for a: Mind <b>this</b>." in printed("compare", "results/b", "results/a")
    assert "a: Mind <b>this</b>." in rows_of("compare", "results/b", "results/a")[0]["warnings"]
    assert rows_of("table", "results")[0]["warnings"] == "Mind <b>this</b>."
    assert "a</a> has warnings" in page("tasks/quiz.html")
    assert "Mind &lt;b&gt;this" in next(Path("site/models").glob("a-*")).read_text()


def test_the_verdicts_of_200_models_take_a_few_stretches_of_rows():
    differences = -np.subtract.outer(*[np.arange(200.0)] * 2)
    tests = PairedTests(differences, differences, differences, np.where(np.abs(differences) > 3, 1e-9, 1))
    verdicts = Verdicts(tests, [row >= 190 for row in range(200)])
    assert verdicts.opponents[4] == ("#9-200", "#1", "#2-4, #6-8", "", "")
    assert verdicts.opponents[190] == ("", "#1-187", "#188-190, #192-194", "#195-200", "")


def run_group(contender, name, skills, **options):
    return [
        read_run(contender(name, skill, task, keys={"groups": "mine", "domain": domain}, **options))
        for (task, domain), skill in zip(GROUP.items(), skills, strict=False)
    ]


def test_the_overall_figures_agree_with_a_plain_calculation(contender):
    first, second = run_group(contender, "a", (0.95, 0.8, 0.8)), run_group(contender, "b", (0.9, 0.7, 0.65))
    weights = np.array([0.25, 0.25, 0.5]) / (1 - 0.5)
    rows = rows_of("table", "results", "--overall", "--include_path", "tasks")
    for row, runs in zip(rows, (first, second), strict=True):
        means, ends = (
            np.array([run.headline.values.mean() for run in runs]),
            [run.result.ci95 for run in runs],
        )
        below, above = np.sqrt(((np.transpose(ends) - means) ** 2) @ weights**2)
        mean = weights @ (means - 0.5)
        assert [row[key] for key in ("mean", "ci95_low", "ci95_high", "domain_near", "domain_far")] == (
            pytest.approx([mean, mean - below, mean + above, means[0] + means[1] - 1, 2 * means[2] - 1])
        )
    assert [(row["rank_best"], row["rank_worst"], row["better_than"]) for row in rows] == [
        (1, 1, "#2"),
        (2, 2, ""),
    ]

    [overall] = rows_of("compare", "results/a", "results/b", "--overall", "--include_path", "tasks")
    tasks = {
        row["task"]: row for row in rows_of("compare", "results/a", "results/b", "--include_path", "tasks")
    }
    assert tasks.keys() == GROUP.keys()
    half = np.linalg.norm(weights * [tasks[task]["ci95_high"] - tasks[task]["difference"] for task in GROUP])
    difference = rows[0]["mean"] - rows[1]["mean"]
    assert [overall[key] for key in ("mean_a", "difference", "ci95_low", "ci95_high")] == pytest.approx(
        [rows[0]["mean"], difference, difference - half, difference + half]
    )
    # A t test over items alone leaves out the prompts, so it is a little narrower.
    errors = [
        (a.headline.values - b.headline.values).mean(axis=1).std(ddof=1) / 120**0.5
        for a, b in zip(first, second, strict=True)
    ]
    assert 1 <= half / (t.ppf(0.975, 119) * np.linalg.norm(weights * errors)) < 2
    assert "Overall on mine: a is better." in printed(
        "compare", "results/a", "results/b", "--include_path", "tasks"
    )
    assert "a is better" in page("groups/mine.html", "--include_path", "tasks")
    assert f"<b>{rows[0]['mean']:.3f}</b>" in Path("site/index.html").read_text()
    assert json.loads(Path("site/data/overall.json").read_text()) == rows
    with Path("site/data/overall.csv").open(newline="") as file:
        assert [float(row["mean"]) for row in csv.DictReader(file)] == [row["mean"] for row in rows]


def test_an_overall_score_needs_whole_runs_of_the_whole_group_and_a_win_needs_more_than_the_floor(contender):
    run_group(contender, "sampled", (1, 1, 1), limit=20)
    run_group(contender, "short", (1, 1))
    assert main(["table", "results", "--overall", "--include_path", "tasks"]) == 1
    run_group(contender, "guesser", (0.5, 0.5, 0.5))
    run_group(contender, "contrarian", (0.1, 0.1, 0.1))
    rows = rows_of("table", "results", "--overall", "--include_path", "tasks")
    assert [(row["model"], row["at_floor"], row["rank_best"], row["rank_worst"]) for row in rows] == [
        ("guesser", True, 1, 2),
        ("contrarian", True, 1, 2),
    ]
    against = {
        name: printed("compare", "results/guesser", f"results/{name}", "--include_path", "tasks")
        for name in ("sampled", "short", "contrarian")
    }
    assert "No overall score on mine, since a run of one is unranked (partial" in against["sampled"]
    assert "mine" not in against["short"]
    assert "Overall on mine: no win" in against["contrarian"]
