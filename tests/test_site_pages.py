"""Each figure on the site's pages, against the samples of made-up models whose skills are known."""

import csv
import html
import re
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from scipy import stats

import world as made_up
from grounded_bench import Catalog, Task
from grounded_bench.cli import main
from grounded_bench_leaderboard.site.findings import Contrast, judged
from test_verdicts import printed, rows_of
from world import DOMAINS, LONG, MODELS, rows_in, text_of

WHOLE = [name for name, made in MODELS.items() if {*made.tasks} >= {*DOMAINS}]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return made_up.build(tmp_path_factory.mktemp("world"))


def short(model):
    return model.partition("/")[2]


def cells(world, model, task, condition="default"):
    lines = world.samples(model, task)
    return {
        (s["item"], s["prompt"]): s["correct"]
        for s in lines
        if s["condition"] == condition and s["prompt"] != "p20"
    }


def pooled(tasks, score):
    """Every floor here is a half."""
    domains = defaultdict(list)
    for task in tasks:
        domains[DOMAINS[task]].append(2 * score(task) - 1)
    return fmean(map(fmean, domains.values()))


def scaled(world, model, tasks=DOMAINS):
    return pooled(tasks, lambda task: fmean(cells(world, model, task).values()))


def figures(row):
    return [float(figure) for figure in re.findall(r"[-+]?\d\.\d{3}\b", row)]


def near(values):
    return pytest.approx(values, abs=0.00051)


def finding(page, name):
    return text_of(re.search(rf'(?s)id="{name}">(.*?)(<table|</section>)', page)[1])


def rebuilt(world, *patterns):
    """The front page that some of the results give."""
    folders = [folder for pattern in patterns for folder in (world.folder / "results").glob(pattern)]
    printed(
        "leaderboard",
        *map(str, folders),
        "--include_path",
        str(world.folder / "tasks"),
        "--output_path",
        "site",
    )
    return Path("site/index.html").read_text(encoding="utf-8")


def test_the_chart_has_each_overall_and_domain_score_and_the_whole_domains_of_the_others(world):
    *rows, unfinished, people = rows_in(world.page("index.html"), "Scores on mine")
    domains = [[task for task in DOMAINS if DOMAINS[task] == name] for name in sorted({*DOMAINS.values()})]
    for model, row in zip(sorted(WHOLE, key=lambda model: -scaled(world, model)), rows, strict=True):
        mean, low, high, *by_domain = figures(row)
        assert row.split()[1] == short(model)
        assert [mean, *by_domain] == near([scaled(world, model, tasks) for tasks in (DOMAINS, *domains)])
        assert low < mean < high
    assert rows[0].startswith("1 net-7b")
    assert rows[-1].count("†") == 6
    assert "has 4 of the 7 tasks" in unfinished
    assert figures(unfinished) == near([scaled(world, LONG, tasks) for tasks in domains[2:5]])
    assert people == f"People on parts of a domain {'not known ' * 3}0.90 not known not known"


def test_without_a_whole_group_the_domains_lead_and_without_evidence_each_finding_says_so(world):
    page = rebuilt(world, "a_lab*", "lab__net-7b/hues-*")
    assert "No model has run all these tasks yet" in page
    assert [len(figures(row)) for row in rows_in(page, "Scores on mine")] == [3, 1, 0]
    page = rebuilt(world, "lab__clip")
    assert "No model has run a whole group or domain" in page
    for name in ("seeing", "training", "wording", "size"):
        assert "No evidence yet." in finding(page, name)


def test_the_gain_from_seeing(world):
    seen, blind = (cells(world, "lab/seer", "looks", condition) for condition in ("default", "blind"))
    by_item = np.reshape([seen[cell] - blind[cell] for cell in sorted(seen)], (made_up.ITEMS, 4)).mean(axis=1)
    [row] = rows_in(world.page("index.html"), "Does seeing the picture help?")
    gain, low, high = figures(row)
    assert gain == near(by_item.mean())
    assert 0.99 < (high - low) / 2 / (stats.t.ppf(0.975, len(by_item) - 1) * stats.sem(by_item)) < 2
    assert "Yes, where it was tested." in finding(world.page("index.html"), "seeing")
    assert figures(rows_in(world.page("models/*seer*"), "Gain from seeing")[0])[:3] == [gain, low, high]
    assert "It ran Looks without a control" in world.page("models/*clip*")


def test_training_on_pictures_helps_only_in_the_domain_where_it_was_made_to(world):
    page = world.page("index.html")
    rows = rows_in(page, "Does training on pictures help with text?")
    compared = {row["task"]: row for row in rows_of("compare", world.of("lab/seer"), world.of("lab/net-1b"))}
    for domain, row in zip(sorted({*DOMAINS.values()}), rows, strict=True):
        tasks = [task for task in DOMAINS if DOMAINS[task] == domain]
        gap = scaled(world, "lab/seer", tasks) - scaled(world, "lab/net-1b", tasks)
        half = np.linalg.norm(
            [compared[task]["ci95_high"] - compared[task]["ci95_low"] for task in tasks]
        ) / len(tasks)
        assert figures(row) == near([gap, gap - half, gap + half])
        assert row.endswith("better" if domain == "attributes" else "unclear")
    assert "In some cases." in finding(page, "training")
    assert "better in 1 of 6 comparisons, and clearly worse in 0." in finding(page, "training")


def test_size_is_compared_within_a_series_and_an_unclear_result_is_called_so(world):
    rows = rows_in(world.page("index.html"), "Does size help?")
    for model, row, outcome in zip(("lab/net-2b", "lab/net-7b"), rows, ("unclear", "better"), strict=True):
        words = ("--overall", "--include_path", str(world.folder / "tasks"))
        [pair] = rows_of("compare", world.of(model), world.of("lab/net-1b"), *words)
        gap = scaled(world, model) - scaled(world, "lab/net-1b")
        assert figures(row) == near([gap, pair["ci95_low"], pair["ci95_high"]])
        assert (row.split()[0], row.split()[-1]) == (short(model), outcome)
    assert "Not clearly." in finding(rebuilt(world, "lab__net-[12]b"), "size")


def test_a_finding_corrects_for_its_number_of_comparisons():
    def outcomes(*tests):
        return [row.outcome for row in judged(Contrast((), "", "", gap, (0, 0), p) for gap, p in tests)]

    assert outcomes((0.1, 0.03)) == ["better"]
    assert outcomes((0.1, 0.03), (-0.1, 0.001), (0.1, 0.5), (np.nan, 1)) == ["unclear", "worse", "unclear"]


def test_the_gap_between_the_worst_and_the_best_prompts(world):
    def by_prompt(model, task):
        if task == "hues":  # Its prompts' scores are estimates, which test_every_figure.py checks.
            return [*world.results[model][task]["by_prompt"].values()]
        own = cells(world, model, task)
        return [fmean(value for (_, prompt), value in own.items() if prompt == f"p{n}") for n in range(4)]

    page, gaps, by_task = world.page("index.html"), [], defaultdict(list)
    rows = {row.split()[0]: row for row in rows_in(page, "How much does wording matter?")}
    for model in (*WHOLE, LONG):
        scores = {task: by_prompt(model, task) for task in MODELS[model].tasks if task in DOMAINS}
        worst, best = (
            pooled(scores, {task: end(own) for task, own in scores.items()}.get) for end in (min, max)
        )
        assert figures(rows.pop(short(model))) == near([best - worst, worst, best])
        gaps.append(best - worst)
        for task, own in scores.items():
            by_task[task].append(2 * (max(own) - min(own)))
    medians = [median(own) for own in by_task.values()]
    assert figures(finding(page, "wording")) == near([median(gaps), max(medians), min(medians)])
    assert rows == {}


def test_bias_hides_knowledge_only_where_there_is_some(world):
    page = world.page("index.html")
    rows = {row.split()[0]: row for row in rows_in(page, "What is bias, and what is knowledge?")}
    # gpt2 knows and always says Yes on two tasks. net-3b knows nothing, and on one task also always says Yes.
    assert rows["Hues"] == rows["Heat"].replace("Heat", "Hues")
    assert rows["Hues"] == "Hues 5 above the floor as it stands 1 only once calibrated 1 neither way"
    results = sum(len(made.tasks) for made in MODELS.values())
    told = finding(page, "bias")
    assert f"in {results - 9} of {results} results, clearly shows only once calibrated in 2," in told
    assert "neither way in 7." in told
    assert "No knowledge shows, hidden or not." in finding(rebuilt(world, "other__*"), "bias")


def test_people_and_published_figures_stand_in_the_table_of_their_own_metric(world):
    page = world.page("tasks/meals.html")
    *measured, people, big, gpt2 = rows_in(page, "Bare")
    assert (people, big, gpt2) == ("People 0.95", "Big published: Paper 0.875", "gpt2 published: Paper 0.70")
    bare = {
        short(model): fmean(
            right for (_, prompt), right in cells(world, model, "meals").items() if prompt == "p0"
        )
        for model in (*WHOLE, LONG)
    }
    assert {row.split()[1]: figures(row)[0] for row in measured} == near(bare)
    assert [row.split()[1] for row in measured if "published 0.70" in row] == ["gpt2"]
    assert all("60 items, 1 prompt " in row for row in measured)
    assert "People" not in " ".join(rows_in(page, "Accuracy"))
    extent = f"{min(bare.values()):.3f} to {max(bare.values()):.3f}"
    assert f"measured here {extent}, published 0.70 to 0.875, people 0.95." in text_of(page)
    [row] = rows_in(world.page("models/*gpt2*"), "Beside published figures")
    assert row.endswith("people 0.95 published for it 0.70")


def test_a_task_page_introduces_the_task_and_names_the_metric_of_each_slice(world):
    page = world.page("tasks/meals.html")
    assert "Meal times Is a <meal> odd?" in text_of(page)
    assert "Supper at noon" in text_of(page)
    assert '<a href="https://example.org/meals"' in page
    assert "Each figure is the metric accuracy: the share that is right." in text_of(page)
    own = cells(world, "lab/net-7b", "meals")
    late = {
        sample["item"] for sample in world.samples("lab/net-7b", "meals") if sample["tags"]["half"] == "late"
    }
    halves = [
        fmean(right for (item, _), right in own.items() if (item in late) == is_late) for is_late in (0, 1)
    ]
    assert figures(rows_in(page, "Accuracy by half")[0])[::3] == near(halves)


def test_a_bank_runs_from_its_best_prompt_to_its_worst(world):
    rows = rows_in(world.page("tasks/hues.html"), "Every prompt")
    means = {
        f"p{n}": fmean(world.results[model]["hues"]["by_prompt"][f"p{n}"] for model in (*WHOLE, LONG))
        for n in range(20)
    }
    assert {row.split()[0]: figures(row)[0] for row in rows} == near(means)
    assert [figures(row) for row in rows] == sorted(map(figures, rows), reverse=True)


def test_a_model_that_sees_no_prompt_stands_under_none(world):
    page = world.page("tasks/looks.html")
    assert [row.split()[0] for row in rows_in(page, "Each prompt")] == ["seer"]
    assert [row.split()[1] for row in rows_in(page, "Accuracy") if "sees no prompt" in row] == ["clip"]


def test_the_downloads_have_every_metric_with_its_own_human_level(world):
    with (world.site / "data/metrics.csv").open(newline="", encoding="utf-8") as file:
        rows = {(row["model"], row["task"], row["metric"]): row for row in csv.DictReader(file)}
    stored = {
        (model, task, name): figure
        for model, results in world.results.items()
        for task, result in results.items()
        for name, figure in result["metrics"].items()
    }
    stored["lab/seer", "looks", "gain:accuracy:blind"] = world.results["lab/seer"]["looks"]["gains"][
        "accuracy"
    ]["blind"]
    assert {key: float(row["mean"]) for key, row in rows.items()} == near(
        {k: v["mean"] for k, v in stored.items()}
    )
    assert {(key[1:], row["human"]) for key, row in rows.items() if row["human"]} == {
        (("meals", "bare"), "0.95")
    }


def dead_links(site):
    pages = {file.resolve(): file.read_text(encoding="utf-8") for file in site.rglob("*.html")}
    ids = {file: re.findall(r' id="([^"]+)"', page) for file, page in pages.items()}
    assert [file for file, own in ids.items() if len({*own}) < len(own)] == []
    links = {
        ((file.parent / unquote(address.path or file.name)).resolve(), address.fragment)
        for file, page in pages.items()
        for link in re.findall(r'<\w[^<>]* (?:href|src)="([^"]*)"', page)
        if not (address := urlsplit(html.unescape(link))).scheme
    }
    assert pages.keys() <= {file for file, _ in links}, "every page is linked to"
    return {file for file, anchor in links if not file.is_file() or (anchor and anchor not in ids[file])}


def test_no_link_is_dead_and_the_manual_is_linked_only_where_there_is_one(world, capsys):
    assert dead_links(world.site) == set()
    words = ["leaderboard", world.of("lab/clip"), "--output_path", "site", "--manual"]
    assert main([*words, "javascript:alert(1)"]) == 1
    assert "--manual takes" in capsys.readouterr().err
    assert main([*words, "docs/index.html"]) == 0
    assert dead_links(Path("site")) == {Path("site/docs/index.html").resolve()}
    assert Path("site/submit.html").read_text(encoding="utf-8").count('href="docs/index.html"') == 2


def test_the_build_names_each_unranked_result_and_why(contender):
    contender("whole", 0.7, rows=20)
    folder = contender("sampled", 0.7, rows=20, limit=10)
    assert printed("leaderboard", "results", "--output_path", "site").splitlines() == [
        f"Unranked: sampled on quiz ({folder}): partial: 10 of 20 items.",
        f"2 models, 1 ranked and 1 unranked result: {Path('site/index.html')}",
    ]


def test_each_built_in_task_has_an_intro_which_is_neither_hashed_nor_passed_on(world):
    for file in Catalog().tasks.values():
        assert file.keys["title"], file.name
        assert file.keys["intro"]["question"].endswith("?"), file.name
        assert file.keys["intro"]["example"], file.name
    shutil.copytree(world.folder / "tasks/meals", "meals")
    Path("meals/copy.yaml").write_text("include: task.yaml\nname: copy\n")
    tasks = Catalog(["meals"]).tasks
    assert Task(tasks["copy"]).spec.intro is None
    assert Task(tasks["meals"], {"intro": {"question": "Other?"}}).sha256 == Task(tasks["meals"]).sha256
