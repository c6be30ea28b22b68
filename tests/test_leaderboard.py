"""What is ranked with what, and what the site, the tables and the plots hold."""

import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import tiny
from grounded_bench.cli import main
from grounded_bench.results.reading import FILES
from grounded_bench_leaderboard.boards import Standings
from grounded_bench_leaderboard.comparing import beside_their_bases
from support import SUBMITTED, run

PROMPTS = {f"p{n}": f"{{{{ claim }}}} ({n})" for n in range(4)}
HOSTILE = '=1+1 <img src=x> | *a* \\input{x} $y$ 5% & [b](c) "d"'


def standings(*include_path):
    return Standings.read([Path("results")], include_path)


def places(*include_path):
    return {entry.model.label: entry.rank or entry.reasons[0] for entry in standings(*include_path).entries}


def built(*words, site="site"):
    assert main(["leaderboard", *words, "--output_path", site]) == 0
    return {
        str(path.relative_to(site)): path.read_bytes() for path in Path(site).rglob("*") if path.is_file()
    }


def edit(file, change):
    change(content := json.loads(file.read_text()))
    file.write_text(json.dumps(content))


def test_only_like_is_ranked_with_like(contender):
    contender("sampled", 1, limit=10)
    contender("one prompt", 1, prompts="p0")
    contender("few-shot", 1, num_fewshot=2)
    contender("older", 1, keys={"version": 0})
    contender("other gold", 1, keys={"gold": "Yes"})
    contender("other data", 1, rows=100)
    contender("reworded", 1, keys={"prompts": {"p0": "So? {{ claim }}"}})
    for name, skill in {"best": 0.98, "fair": 0.6, "fair too": 0.6}.items():
        contender(name, skill)
    contender("described", 0.2, keys={"description": "Prose changes no figure."})
    contender("replier", 0.1, replies=True)
    differs = "differs from the newest runs in the task's"
    assert places() == {
        **{"best": (1, 1), "fair": (2, 3), "fair too": (2, 3), "described": (4, 4), "replier": (1, 1)},
        "sampled": "partial: 10 of 120 items",
        "one prompt": "partial: 1 of 4 prompts",
        "few-shot": "custom: num_fewshot=2",
        "older": "task version 0, and not 1",
        "other gold": f"{differs} definition",
        "other data": f"{differs} data and items",
        "reworded": f"{differs} prompts",
    }


def test_the_installed_edition_outranks_a_newer_one(contender, make_task):
    contender("c", 0.5, keys={"gold": "Yes"})
    contender("a", 0.9)
    contender("b", 0.5)
    make_task(Path("tasks/quiz/items.csv").read_text(), name="quiz", gold="Yes", prompts=PROMPTS)
    stale = "differs from the installed task in its"
    assert places("tasks") == {"a": f"{stale} definition", "b": f"{stale} definition", "c": (1, 1)}
    Path("tasks/quiz/items.csv").write_text("claim,answer\nNew,Yes\n")
    assert places("tasks")["c"] == f"{stale} data"


def test_a_sample_that_is_passed_off_as_whole_does_not_oust_a_whole_run(contender):
    contender("whole", 0.6)
    edit(contender("sample", 1, limit=10) / "results.json", lambda result: result.update(partial=[]))
    assert places() == {"whole": (1, 1), "sample": "differs from the newest runs in the task's items"}


def test_other_weights_behind_the_same_arguments_are_another_model_and_links_are_followed(
    contender, scripted
):
    scripted.arguments = lambda: {"adapter": "last"}
    for weights in "ab":
        scripted.identity = lambda weights=weights: {"files": weights * 64}
        folder = contender("m", 0.7)
    shutil.move(folder, "elsewhere")
    folder.symlink_to(Path("elsewhere").resolve())
    Path("results/loop").symlink_to(".")
    assert places() == {"m (files=aaaaaaaaaa)": (1, 2), "m (files=bbbbbbbbbb)": (1, 2)}


def test_the_newest_full_run_counts_and_other_options_make_another_model(contender, scripted):
    for day, (skill, options) in enumerate([(0.9, {}), (0.3, {"seed": 1}), (1, {"limit": 9})], 1):
        file = contender("m", skill, **options) / "results.json"
        edit(file, lambda result, day=day: result["provenance"].update(created=f"2026-01-0{day}"))
    shutil.copytree("results/m", "results/copy")
    found = [(round(entry.result.mean, 1), entry.rank or entry.reasons[0]) for entry in standings().entries]
    assert found == [
        (0.3, (1, 1)),
        (0.9, "a newer run of this model is ranked"),
        (1, "partial: 9 of 120 items"),
    ]
    scripted.identity = lambda: {"dtype": "int4"}
    contender("m", 0.9)
    assert [entry.model.label for entry in standings().boards[0].ranked] == ["m (dtype=int4)", "m"]


def test_lower_is_better_where_the_metric_says_so(tiny_bert, tmp_path):
    other = tiny.save(tmp_path / "flat", "bert", "AutoModelForMaskedLM", seed=1, num_hidden_layers=0)
    for model in (tiny_bert, other):
        run("coherence", model_args={"pretrained": str(model)})
    first, second = standings().boards[0].entries
    assert (first.rank, second.rank) == ((1, 1), (2, 2))
    assert second.result.worst > second.result.mean > first.result.mean
    assert b"lower is better" in built("results")["scores.html"]


def test_a_blind_run_is_ranked_apart(scripted):
    for scripted.sees in (True, False):
        run("event_scenes", "scripted", limit=2)
    assert [(board.task, board.reading.blind) for board in standings().boards] == [
        ("event_scenes", False),
        ("event_scenes", True),
    ]


def test_a_model_stands_beside_the_one_that_it_was_built_on(contender, scripted):
    contender("Base", 0.5)
    contender("stranger", 0.5)
    scripted.built_on = lambda: ["base"]
    contender("seer", 0.95)
    [found] = beside_their_bases(standings())
    assert [model.label for model in found.models] == ["seer", "Base"]
    pages = built("results")
    assert all(b"seer is better" in pages[f"models/{model.slug}.html"] for model in found.models)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("results.json", lambda r: r.update(mean=0.99), "gives 0.99 as the mean"),
        ("results.json", lambda r: r.update(floor=0.1), "as the floor"),
        ("outcomes.json", lambda o: o["tables"][0].update(clusters=[0, 1] * 60), "not those that were run"),
        ("results.json", lambda r: r["by_prompt"].pop("p0"), "as the by_prompt"),
        ("results.json", lambda r: r["prompts"].update(p0="nicer"), "not those that were run"),
        ("results.json", lambda r: r.update(higher_is_better=False), "were changed"),
        ("results.json", lambda r: r.update(task="implica"), "were changed"),
        ("outcomes.json", lambda o: o.update(items=["x"] * 120), "two items have one id"),
        ("results.json", lambda r: r.pop("model"), "model: Field required"),
        ("results.json", lambda r: r.update(schema_version=99), "A newer release"),
        ("outcomes.json", lambda o: o["tables"][0]["values"].update(p0="1" * 120), "edited"),
        ("outcomes.json", lambda o: o["tables"][0]["values"].update(p0="1"), "damaged"),
        ("outcomes.json", Path.unlink, "FileNotFoundError"),
        ("results.json", Path.unlink, "FileNotFoundError"),
    ],
)
def test_a_damaged_result_is_named_and_the_old_site_stays(contender, capsys, name, change, message):
    contender("sound", 0.7)
    folder, before = contender("damaged", 0.7), built("results")
    change(folder / name) if change is Path.unlink else edit(folder / name, change)
    assert main(["leaderboard", "results", "--output_path", "site"]) == 1
    printed = capsys.readouterr().err
    assert str(folder) in printed
    assert message in printed
    assert all(Path("site", path).read_bytes() == content for path, content in before.items())


def test_the_same_results_give_the_same_bytes_and_only_earlier_builds_are_replaced(contender, capsys):
    for name in "abc":
        contender(name, 0.7)
    first = built("results/a", "results/b")
    shutil.move("results/a", "z")
    assert len(built("z", "results")) == len(first) + 2
    Path("site/CNAME").write_text("mine")
    assert built("results/b", "z") == first | {"CNAME": b"mine"}
    Path("home").mkdir()
    Path("home/index.html").write_text("mine")
    assert main(["leaderboard", "z", "--output_path", "home"]) == 1
    assert "not from an earlier build" in capsys.readouterr().err
    assert [path.read_text() for path in Path("home").iterdir()] == ["mine"]


def test_item_text_is_shown_only_if_it_may_be_or_is_asked_for(contender):
    def shown(*words):
        return b"Secret" in b"".join(built("results", "--include_path", "tasks", *words).values())

    contender("m", 0.7)
    assert (shown(), shown("--show_text")) == (False, True)
    contender("m", 0.7, keys={"redistributable": True})
    assert shown()
    Path("tasks/quiz/items.csv").write_text("claim,answer\nSecret but not the one that was run,Yes\n")
    assert not shown()


def test_submit_copies_full_runs_without_their_text(contender, capsys):
    contender("m", 0.7, limit=9)
    assert main(["submit", "results"]) == 1
    contender("m", 0.7)
    assert main(["submit", "results"]) == 0
    assert "partial: 9 of 120 items" in capsys.readouterr().out
    files = [path for path in Path("leaderboard/results").rglob("*") if path.is_file()]
    assert sorted(path.name for path in files) == sorted(FILES)
    assert not any(b"Secret" in path.read_bytes() for path in files)
    assert main(["submit", "results"]) == 0
    assert "Added" not in capsys.readouterr().out
    for day, status, message in [("2000", 1, "a newer run"), ("2999", 0, f"Remove {files[0].parent}")]:
        edit(contender("m", 0.2) / "results.json", lambda r, day=day: r["provenance"].update(created=day))
        assert main(["submit", "results"]) == status
        assert message in capsys.readouterr().out
    assert len(list(Path("leaderboard/results").rglob("results.json"))) == 2


def test_names_stay_text_in_every_export(contender):
    contender(HOSTILE, 0.7)
    for file in ("t.csv", "t.md", "t.tex", "t.json"):
        assert main(["table", "results", "--output_path", file]) == 0
    with Path("t.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    [record] = json.loads(Path("t.json").read_text())
    assert (row["model"], record["model"], float(row["mean"])) == (f"'{HOSTILE}", HOSTILE, record["mean"])
    table = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(Path('t.md').read_text())}</p>")
    assert next(table.iter("td")).text == HOSTILE
    assert main(["table", "results", "--layout", "long", "--output_path", "t.md"]) == 0
    table = ElementTree.fromstring(MarkdownIt().enable("table").render(Path("t.md").read_text()))
    assert [cell.text for cell in table.iter("td")][:2] == ["quiz", HOSTILE]
    escaped = r"\textless{}img src=x\textgreater{} \textbar{} {*}a{*} "
    escaped += r"\textbackslash{}input\{x\} \$y\$ 5\% \& {[}b{]}(c)"
    assert escaped in Path("t.tex").read_text()
    assert not any(b"<img" in content for name, content in built("results").items() if name.endswith(".html"))


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_plot_is_the_same_each_time(contender, ending, start):
    contender("$\\oops$ <b>", 0.7)
    contender("b", 0.9, "other")
    for name, tasks in {"one": "quiz", "again": "quiz", "both": "quiz,other"}.items():
        assert main(["plot", "results", "--tasks", tasks, "--output_path", f"{name}.{ending}"]) == 0
    one, again, both = (Path(f"{name}.{ending}").read_bytes() for name in ("one", "again", "both"))
    assert one.startswith(start)
    assert one == again != both
    assert main(["plot", "results", "--tasks", "quis", "--output_path", f"one.{ending}"]) == 1


def test_every_submitted_result_is_compact_sound_and_of_the_current_task():
    assert {path.name for path in SUBMITTED.rglob("*") if path.is_file()} == set(FILES)
    found = Standings.read([SUBMITTED], [])
    assert [(str(entry.run.folder), entry.reasons) for entry in found.entries if not entry.rank] == []
    assert {entry.run.task for entry in found.entries} <= found.tasks.keys()


def test_a_latex_table_holds_nothing_that_pdflatex_cannot_set(contender):
    contender("β-Λ café 通义 ą", 0.7)
    assert main(["table", "results", "--output_path", "t.tex"]) == 0
    table = Path("t.tex").read_text(encoding="utf-8")
    assert (
        r"\ensuremath{\beta}-\ensuremath{\Lambda} café \gbchar{通}{901A}\gbchar{义}{4E49} \gbchar{ą}{0105}"
        in table
    )
    assert r"\providecommand{\gbchar}" in table


def test_a_model_stays_one_model_across_releases(contender, scripted):
    for version, task in enumerate(("one", "two")):
        scripted.identity = lambda version=version: {
            "scoring_version": version,
            "libraries": {"torch": version},
        }
        contender("m", 0.7, task)
    assert [model.label for model in standings().models] == ["m"]
