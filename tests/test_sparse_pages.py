"""Sparse tables and seeds in `compare`, the tables, the plots and the pages."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from grounded_bench.cli import main
from grounded_bench.results import read_run
from support import SUBMITTED
from world import rows_in, text_of

BANK = {
    "prompts": {f"p{n}": f"{{{{ claim }}}} ({n})" for n in range(65)},
    "published_prompts": ["p64"],
    "prompts_per_item": 8,
}


def compared(first, second):
    assert main(["compare", f"results/{first}", f"results/{second}", "--output_path", "pair.json"]) == 0
    [row] = json.loads(Path("pair.json").read_text())
    return row


def built(results="results"):
    assert main(["leaderboard", str(results), "--output_path", "site"]) == 0
    return {path.stem.split("-")[0]: path.read_text() for path in Path("site").rglob("*.html")}


def test_compare_counts_the_cells_that_both_runs_have(contender):
    sparse = read_run(contender("sparse", 0.9, rows=48, keys=BANK)).headline
    whole = read_run(contender("whole", 0.6, rows=48, keys=BANK, prompts_per_item="all")).headline
    gaps = sparse.values - whole.columns(sparse.prompts)
    row = compared("sparse", "whole")
    assert (row["n_items"], row["n_prompts"], row["verdict"]) == (48, 64, "sparse is better")
    assert row["difference"] == pytest.approx(np.nanmean(gaps))
    assert row["mean_b"] == pytest.approx(np.nanmean(sparse.values - gaps))
    totals = np.nansum(gaps, axis=0)
    assert (row["prompts_a_wins"], row["prompts_b_wins"]) == ((totals > 0).sum(), (totals < 0).sum())
    assert "both runs have are counted (384 cells)" in row["note"]
    assert "second run is custom" in row["note"]

    contender("named", 0.6, rows=48, keys=BANK, prompts="p0,p1")
    met = ~np.isnan(sparse.columns(["p0", "p1"]))
    assert compared("named", "sparse")["n_items"] == met.any(axis=1).sum() < 48


def test_compare_refuses_pseudo_values_whose_cells_differ(contender, capsys):
    keys = BANK | {"metrics": {"auroc": {"use": "auroc", "options": {"answer": "Yes"}}}}
    for name, options in {"a": {}, "b": {}, "denser": {"prompts_per_item": 12}}.items():
        contender(name, 0.8, rows=64, keys=keys, **options)
    assert compared("a", "b")["verdict"] == "no clear difference"
    assert main(["compare", "results/a", "results/denser"]) == 1
    assert "auroc cannot be computed from a part of its table" in capsys.readouterr().err


def test_the_pages_of_a_sparse_task(contender):
    table = read_run(contender("a", 0.8, keys=BANK)).headline
    contender("b", 0.7, keys=BANK)
    assert not table.estimate().by_prompt  # Its prompts differ less than noise would make them.
    pages = built()
    ranking = re.search(r'(?s)<table class="ranking".*?</table>', pages["quiz"])[0]
    assert len(re.findall(r"<title>p\d+: ", ranking)) == 64
    assert len(rows_in(pages["quiz"], "Every prompt")) == 64
    assert "Of the 64 prompts that all ranked models have, about" in pages["quiz"]
    assert "<dt>models x prompts</dt>" in pages["quiz"]
    assert re.search(r"not in the headline</summary>\s*<dl[^>]*><dt>p64</dt>", pages["quiz"])
    cells = (
        r'<th scope="row">([^<]+)<td data-label="Right under">([^<]+)<td data-label="Wrong under">([^<\n]+)'
    )
    rows = re.findall(cells, pages["a"])
    assert len(rows) == 60
    for item, *named in rows:
        outcomes = dict(zip(table.prompts, table.values[table.items.index(item)], strict=True))
        assert [set(names.split(", ")) for names in named] == [
            {prompt for prompt, outcome in outcomes.items() if outcome == wanted} for wanted in (1, 0)
        ]
    with Path("site/data/prompts.csv").open(newline="") as file:
        assert [row["estimated"] for row in csv.DictReader(file)] == ["True"] * 64


def test_a_sample_with_no_figures_by_prompt_goes_through_every_command(contender):
    for name in "ab":
        assert read_run(contender(name, 0.7, keys=BANK, limit=5)).result.by_prompt == {}
    assert "met too few items to tell it from the others" in built()["quiz"]
    assert compared("a", "b")["n_items"] == 5
    for command, file in {"table": "table.tex", "plot": "plot.svg"}.items():
        assert main([command, "results", "--output_path", file]) == 0


def test_seeds_are_not_called_prompts(capsys):
    first, second = sorted(SUBMITTED.glob("*/novel_verb-*"))[:2]
    for words in (["compare"], ["compare", "--format", "md"], ["table"]):
        assert main([*words, str(first), str(second)]) == 0
        printed = capsys.readouterr().out
        assert "seeds" in printed
        assert "prompt" not in printed
    assert main(["plot", str(first), "--output_path", "plot.svg"]) == 0
    assert "<!-- seed -->" in Path("plot.svg").read_text()
    assert main(["leaderboard", str(first), str(second), "--output_path", "site"]) == 0
    pages = [Path("site/tasks/novel_verb.html"), *Path("site/models").iterdir()]
    for page in pages:
        ours = text_of(
            re.sub(r'(?s)<section class="card".*|<summary>Provenance.*?</details>', "", page.read_text())
        )
        assert "seeds" in ours
        assert "prompt" not in ours
