"""The table of models by tasks, and what the three kinds of figure draw."""

from pathlib import Path

import pytest
import yaml

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench_leaderboard.boards import Standings
from grounded_bench_leaderboard.checkpoint_plot import checkpoint_plot
from grounded_bench_leaderboard.checkpoints import Stage, timeline
from grounded_bench_leaderboard.comparing import beside_their_bases
from grounded_bench_leaderboard.difference_plot import difference_plot
from grounded_bench_leaderboard.score_plot import score_plot
from test_verdicts import printed, rows_of


@pytest.fixture
def named(contender, scripted):
    """As `contender`, for a model whose name is that of its weights."""

    def enter(name, skill, *task, weights="", **options):
        scripted.identity = lambda: {"pretrained": name, "revision": weights}
        return contender(name, skill, *task, **{"rows": 60} | options)

    return enter


def panels(plot, *more):
    standings = Standings.read([Path("results")], ["tasks"])
    return plot(standings.boards, standings.titles, *more).figure.axes


def points(panel, label):
    return [tuple(line.get_xydata()[0]) for line in panel.lines if line.get_label() == label]


def test_the_table_has_models_by_tasks_with_short_names_and_marks(named):
    for name, skill in {"lab/best": 0.95, "lab/twin": 0.94, "rival/twin": 0.7, "lab/guesser": 0.5}.items():
        named(name, skill, "odd_or_even")
    named("lab/best", 0.9, "other", keys={"title": "OthER"}, limit=20)
    flags = ["table", "results", "--include_path", "tasks", "--tasks", "other,odd_or_even"]
    table, legend = printed(*flags).split("\n\n")
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    assert header == ["Model", "OthER", "Odd or even"]
    stored = {(row["model"], row["task"]): row for row in rows_of(*flags)}

    def cell(form, model, task="odd_or_even"):
        row = stored[model, task]
        return form.format(f"{row['mean']:.3f}") + f" [{row['ci95_low']:.3f}, {row['ci95_high']:.3f}]"

    assert rows == [
        ["best", cell("{}‡", "lab/best", "other"), cell("**{}**", "lab/best")],
        ["guesser", "\N{EN DASH}", cell("{}†", "lab/guesser")],
        ["lab/twin", "\N{EN DASH}", cell("**{}**", "lab/twin")],
        ["rival/twin", "\N{EN DASH}", cell("{}", "rival/twin")],
        ["*Floor*", "0.500", "0.500"],
        ["*Items*", "20", "60"],
    ]
    assert all(words in legend for words in ("Accuracy, with 95%", "Bold:", "† Not", "‡ Unranked: a partial"))
    latex = printed(*flags, "--format", "tex")
    assert [latex.count(mark) for mark in (r"\textbf", r"\dag", r"\ddag")] == [2, 2, 2]
    assert printed(*flags, "--layout", "long").count("lab/best") == 2


def test_models_keep_their_rows_and_differences_are_those_of_compare(named):
    for name, skills in {"a": (0.95, 0.6), "b": (0.6, 0.95), "c": (0.62,)}.items():
        for task, skill in zip(("one", "two"), skills, strict=False):
            named(name, skill, task)
    means = {(row["task"], row["model"]): row["mean"] for row in rows_of("table", "results")}
    one, two = panels(score_plot)
    assert points(one, "mean") == [(means["one", name], row) for row, name in enumerate("abc")]
    assert points(two, "mean") == [(means["two", name], row) for row, name in enumerate("ab")]
    one, two = panels(difference_plot, "b")
    assert [label.get_text() for label in one.get_yticklabels()] == ["a", "c"]
    first, second = rows_of("compare", "results/a", "results/b")
    assert points(one, "clear difference") == [(first["difference"], 0)]
    assert points(two, "clear difference") == [(second["difference"], 0)]
    assert [row for _, row in points(one, "no clear difference")] == [1]
    assert [first["ci95_low"], first["ci95_high"]] in [list(line.get_xdata()) for line in one.lines]
    for name in ("d.png", "again.png"):
        assert main(["plot", "results", "--kind", "differences", "--output_path", name]) == 0
    assert Path("d.png").read_bytes() == Path("again.png").read_bytes()
    assert main(["plot", "results", "--baseline", "nobody", "--output_path", "d.png"]) == 1


def test_folders_and_revisions_are_drawn_in_the_order_of_their_numbers(named, capsys):
    named("lab/pythia-70m", 0.5)
    named("lab/pythia-160m", 0.5)
    assert main(["plot", "results", "--kind", "checkpoints", "--output_path", "c.svg"]) == 1
    assert "no series of checkpoints" in capsys.readouterr().err
    for step, skill in {1000: 1, 500: 0}.items():
        named(f"runs/mine/step-{step}", skill)
        named("lab/theirs", 1 - skill, weights=str(step), model_args={"revision": f"step{2 * step}"})
    [panel] = panels(checkpoint_plot)
    assert [line.get_xydata().tolist() for line in panel.lines if len(line.get_xdata()) == 2][:2] == [
        [[500, 0], [1000, 1]],
        [[1000, 1], [2000, 0]],
    ]
    assert [text.get_text() for text in panel.figure.legends[0].texts][:2] == ["mine", "theirs"]
    table = printed("table", "results")
    assert 0 < table.index("| mine/step-500 ") < table.index("| mine/step-1000 ") < table.index("(step1000)")


def test_a_config_gives_the_order_and_the_names_and_a_base_is_found_by_its_weights(named, scripted):
    named("lab/base", 0.5, output_path="elsewhere")
    study = {"tasks": "quiz", "include_path": "tasks", "model": "scripted", "no_cache": True}
    models = [{"name": "Base w/ tuning", "revisions": ["warm", "cool", "done"]}]
    Path("study.yaml").write_text(yaml.safe_dump(study | {"models": models}))
    printed("--config", "study.yaml")
    [panel] = panels(checkpoint_plot)
    assert [label.get_text() for label in panel.get_xticklabels()] == ["warm", "cool", "done"]
    assert printed("table", "results").splitlines()[2].startswith("| Base w/ tuning (warm) |")
    scripted.built_on = lambda: ["lab/base"]
    named("seer", 0.9)
    bases = [found.models[1].name for found in beside_their_bases(Standings.read([Path("results")], []))]
    assert "Base w/ tuning (done)" in bases


def test_an_order_that_is_not_clear_is_refused():
    for labels in (["step10", "epoch2"], ["step10", "step-10"]):
        with pytest.raises(BenchError, match="is not clear"):
            timeline([Stage("m", label, int(label[-2:].strip("h")), "guessed") for label in labels])
