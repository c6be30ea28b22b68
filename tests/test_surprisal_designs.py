"""The figures of a factorial design, each computed again from the backend's own answers."""

import math
import random
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from grounded_bench import BenchError, Passage, TokenScores, evaluate
from grounded_bench.results import read_run
from grounded_bench.surprisal import profile_of
from support import run, table_of

ITEMS, AMBIGUITY, LENGTH = range(40), ("plain", "ambiguous"), ("short", "mid", "long")
FRAMES = {"bare": "", "told": "She said: ", "news": "News. "}
REGIONS = ("start", "filler", "critical", "end")


def stimulus(item, ambiguity, length):
    return {
        "item": f"secret{item}",
        "ambiguity": ambiguity,
        "length": length,
        "group": "odd" if item % 2 else "even",
        "start": f"The noun{item}",
        "filler": {"short": "", "mid": "by it", "long": "by it all day"}[length],
        "critical": f"{ambiguity} verb" if item % 3 else ambiguity,
        "end": "at last.",
        "rt": "NA" if item == 3 else str(random.Random(f"{item}{ambiguity}{length}").randrange(300, 340)),
    }


ROWS = [stimulus(*cell) for cell in product(ITEMS, AMBIGUITY, LENGTH)]


def nats(text):
    """Of the text's last word. It depends on all before it, and `ambiguous` costs more."""
    return 1 + 4 * random.Random(text).random() + 2 * text.endswith("ambiguous")


def space(text):
    return random.Random(f"space {text}").random()


def bits(row, regions=REGIONS, prompt="bare", corrected=False, per_word=False):
    text, found = FRAMES[prompt].strip(), []
    for region in REGIONS:
        for word in row[region].split():
            before, text = text, f"{text} {word}".strip()
            if region in regions:
                found.append(nats(text) + corrected * (space(text) - (space(before) if before else 0)))
    return sum(found) / math.log(2) / (len(found) if per_word else 1)


def cells(regions=REGIONS, **options):
    """Items by prompts by ambiguity by length."""
    values = [[bits(row, regions, prompt, **options) for prompt in FRAMES] for row in ROWS]
    return np.reshape(values, (len(ITEMS), 2, 3, len(FRAMES))).transpose(0, 3, 1, 2)


@pytest.fixture
def study(make_task, scripted):
    def respond(requests):
        for request in requests:
            text = request.text
            spans = [found.span() for found in re.finditer(r" ?\S+", text) if found.end() > request.start]
            scores = tuple(-nats(text[:end]) for _, end in spans)
            gaps = [spans[0][0], *(end for _, end in spans)]
            spaces = tuple(-space(text[:gap]) if gap else 0.0 for gap in gaps) if scripted.corrects else None
            summed = ("", (text,), (sum(scores),), (len(scores),), "script")
            yield {
                request: TokenScores(*summed, spans=tuple(spans), token_scores=scores, space_scores=spaces)
            }

    scripted.serves, scripted.respond, scripted.corrects = (Passage,), respond, True

    def make(rows=ROWS, **keys):
        lines = "".join(",".join(line) + "\n" for line in [rows[0], *(row.values() for row in rows)])
        task = {"name": "garden", "kind": "surprisal", "choices": None, "gold": None, "cluster": "item"}
        task |= {
            "factors": ["ambiguity", "length"],
            "regions": {name: f"{{{{ {name} }}}}" for name in REGIONS},
        }
        task["prompts"] = {name: frame + "{{ sentence }}" for name, frame in FRAMES.items()}
        return make_task(lines, **task | keys)

    return make


def metric(use, where=None, **options):
    return {"use": f"surprisal_{use}", "options": options, "where": where or {}}


def assert_figure(figure, values, scale="real", clusters=None):
    assert figure["n_items"] == len(values)
    assert figure["mean"] == pytest.approx(np.mean(values), abs=1e-4)
    assert list(figure["by_prompt"].values()) == pytest.approx(np.mean(values, axis=0), abs=1e-4)
    assert figure["ci95"] == pytest.approx(table_of(values, clusters, scale=scale).estimate().ci95, abs=1e-3)


def test_every_default_figure_is_that_of_the_backends_answers(study):
    result, _ = run(study(slices="group"), "scripted")
    expected = {}
    for region in (*REGIONS, "total"):
        table = cells(REGIONS if region == "total" else [region])
        for (a, ambiguity), (n, length) in product(enumerate(AMBIGUITY), enumerate(LENGTH)):
            if region != "filler" or n:
                expected[f"mean.{region}.{ambiguity}.{length}"] = table[..., a, n]
        if region != "filler":  # It is empty in the short sentences.
            ambiguity = table[:, :, 1] - table[:, :, 0]
            expected[f"{region}.ambiguity"] = ambiguity.mean(-1)
            for n, length in [(1, "mid"), (2, "long")]:
                expected[f"{region}.length={length}"] = (table[..., n] - table[..., 0]).mean(-1)
                expected[f"{region}.ambiguity:length={length}"] = ambiguity[..., n] - ambiguity[..., 0]
    assert ({*result["metrics"]}, result["undefined"]) == ({"surprisal", *expected}, [])
    for name, values in expected.items():
        assert_figure(result["metrics"][name], values)
    per_word = np.array([[bits(row, prompt=prompt, per_word=True) for prompt in FRAMES] for row in ROWS])
    items, odd = np.repeat(ITEMS, 6), np.repeat(ITEMS, 6) % 2 == 1
    assert_figure(result, per_word, clusters=items)
    assert_figure(result["slices"]["group"]["odd"], per_word[odd], clusters=items[odd])
    assert result["metrics"]["critical.ambiguity"]["description"] == "ambiguous - plain, in bits"
    assert result["metrics"]["start.ambiguity"]["ci95"] == [0, 0]
    folder = Path("results", result["folder"])
    assert read_run(folder).result.metrics["end.ambiguity"].mean == pytest.approx(
        expected["end.ambiguity"].mean(), abs=1e-4
    )
    assert "secret" not in (folder / "results.json").read_text() + (folder / "outcomes.json").read_text()


def test_with_one_prompt_a_contrast_has_the_interval_of_a_paired_t_test(study):
    result, _ = run(study(), "scripted", prompts="bare")
    table = cells(["end"])[:, 0].mean(-1)
    interval = stats.ttest_rel(table[:, 1], table[:, 0]).confidence_interval()
    assert result["metrics"]["end.ambiguity"]["ci95"] == pytest.approx(interval, abs=1e-3)


def test_declared_metrics_are_those_of_the_backends_answers(study):
    metrics = {
        "harder": metric("prediction", formula="end[ambiguous, long] > end[plain, long]"),
        "both": metric(
            "prediction", formula="[(4;%mid%) > (4;%short%)] & not end[plain]<=end[ambiguous] + 1"
        ),
        "tie": metric("prediction", formula="start[ambiguous] > start[plain]"),
        "summed": metric("contrast", formula='(filler[mid] + end["Mid"] - filler[length=short]) / 2'),
        "simple": metric("effect", {"length": "long"}, region="critical", of={"ambiguity": [*AMBIGUITY]}),
        "filler": metric("effect", region=["filler"], of={"length": ["long", "mid"]}, per_word=True),
        "odd": metric("effect", {"group": "odd"}, of={"length": ["long", "mid"]}, corrected=True),
        "spearman": metric("correlation", region="critical", column="rt"),
        "pearson": metric("correlation", region="filler", column="rt", method="pearson"),
    }
    result, _ = run(study(metrics=metrics, tags="group"), "scripted")
    found, end = result["metrics"], cells(["end"])
    by_ambiguity, by_length = end.mean(-1), end.mean(2)
    assert_figure(found["harder"], end[..., 1, 2] > end[..., 0, 2], "share")
    both = (by_length[..., 1] > by_length[..., 0]) & (by_ambiguity[..., 0] > by_ambiguity[..., 1] + 1)
    assert_figure(found["both"], both, "share")
    assert [found[name]["floor"] for name in ("harder", "both")] == [0.5, None]
    assert (found["tie"]["mean"], result["metric"], "critical.ambiguity" in found) == (0, "harder", True)
    assert_figure(found["summed"], cells(["filler", "end"])[..., 1].mean(-1) / 2)
    assert_figure(found["simple"], -np.diff(cells(["critical"])[..., 2])[..., 0])
    filler = cells(["filler"]).mean(2)
    assert_figure(found["filler"], filler[..., 2] / 4 - filler[..., 1] / 2)
    assert_figure(found["odd"], np.diff(cells(corrected=True).mean(2))[1::2, :, 1])
    for name, region, correlate in [
        ("spearman", "critical", stats.spearmanr),
        ("pearson", "filler", stats.pearsonr),
    ]:
        rows = [row for row in ROWS if row["rt"] != "NA" and row[region]]
        times = [float(row["rt"]) for row in rows]
        by_prompt = [correlate([bits(row, [region], prompt) for row in rows], times)[0] for prompt in FRAMES]
        assert list(found[name]["by_prompt"].values()) == pytest.approx(by_prompt, abs=1e-3)
        assert found[name]["n_items"] == len(rows)


def test_the_task_chooses_the_reference_and_the_measure(study, scripted):
    task = study(levels={"ambiguity": "Ambiguous"}, corrected=True, per_word=True)
    figure = run(task, "scripted")[0]["metrics"]["critical.ambiguity"]
    assert_figure(figure, -np.diff(cells(["critical"], corrected=True, per_word=True).mean(-1))[..., 0])
    assert figure["description"] == "plain - ambiguous, in corrected bits per word"
    scripted.corrects = False
    with pytest.raises(BenchError, match="this model gives no corrected surprisal"):
        run(task, "scripted", no_cache=True)


def test_a_selection_that_breaks_an_items_cells_leaves_the_item_out(study):
    rows = [
        row | {"keep": "no" if number == 0 or number % 6 == 5 else "yes"} for number, row in enumerate(ROWS)
    ]
    pair = {"region": "end", "of": {"ambiguity": ["ambiguous", "plain"]}}
    metrics = {
        "whole": metric("effect", {"keep": "yes", "length": ["short", "mid"]}, **pair),
        "lopsided": metric("effect", {"keep": "yes"}, **pair),
    }
    result, _ = run(study(rows, metrics=metrics, tags="keep"), "scripted")
    assert_figure(result["metrics"]["whole"], np.diff(cells(["end"])[1:, :, :, :2].mean(-1))[..., 0])
    assert result["undefined"] == ["lopsided"]


def test_a_limit_and_a_bank_keep_an_items_cells_together(study):
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    result, samples = run(
        study(shuffled, prompts_per_item=2, levels={"ambiguity": "plain"}), "scripted", limit=7
    )
    met = {(int(line["cluster"][6:]), list(FRAMES).index(line["prompt"])) for line in samples}
    assert (len(samples), len(met), result["partial"]) == (7 * 6 * 2, 7 * 2, ["42 of 240 items"])
    effect = np.diff(cells(["critical"]).mean(-1))[..., 0]
    figure = result["metrics"]["critical.ambiguity"]
    assert (figure["n_items"], figure["mean"]) == (7, pytest.approx(np.mean([effect[cell] for cell in met])))


def test_the_order_of_the_regions_is_part_of_the_tasks_hash(study):
    orders = [{name: f"{{{{ {name} }}}}" for name in names} for names in (REGIONS, REGIONS[::-1])]
    assert len({run(study(ROWS[:6], regions=order), "scripted")[0]["folder"] for order in orders}) == 2


def changed(number, **cells):
    return [row | cells if place == number else row for place, row in enumerate(ROWS[:12])]


def predicting(formula):
    return {"metrics": {"m": metric("prediction", formula=formula)}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rows": ROWS[:11]}, r"line 8: item 'secret1' has no row for ambiguity=ambiguous, length=long"),
        ({"rows": changed(1, length="short")}, r"line 3: item 'secret0' has a second row .* is .*line 2"),
        ({"rows": changed(2, length="")}, r"line 4: 'length' is empty"),
        ({"rows": changed(2, **dict.fromkeys(REGIONS, ""))}, r"line 4: every region is empty"),
        ({"factors": ["ambiguity", "length", "group"]}, r"'group' has one level within each 'item'"),
        ({"factors": ["ambiguity", "lenght"]}, r"line \d+ reads 'lenght'.*Did you mean 'length'"),
        ({"cluster": None}, r"line \d+: `factors` need `cluster`"),
        ({"levels": {"length": ["shrot"]}}, r"task.yaml, line \d+: .*Did you mean 'short'"),
        ({"regions": {"total": "{{ start }}"}}, r"line \d+: the name 'total' is reserved"),
        ({"prompts": {"p": "{{ start }}"}}, r"exactly one {{ sentence }}"),
        ({"prompts": {"p": "{{ sentence | lower }}"}}, r"no filter may change"),
        (predicting("critcal[plain] > end[plain]"), r"line \d+, metric 'm': .*Did you mean 'critical'"),
        (predicting("end[plian] > end[long]"), r"Did you mean 'plain'"),
        (predicting("end[plain, ambiguous] > 1"), r"two levels of one factor"),
        (predicting("end[plain] - end[ambiguous]"), r"where a comparison is needed"),
        (predicting("end[plain] == end[ambiguous]"), r"where a comparison is needed"),
        (predicting("end[plain] > end"), r"a name without \[levels\]"),
        (predicting("end[plain] > open('made', 'w')"), r"a name without \[levels\]"),
        (predicting("end[plain].real > 9 ** 9 ** 9"), r"where a number is needed"),
        (predicting("end[plain] / 0 > 1"), r"divide only by a number"),
        (predicting("(9;%plain%) > 1"), r"no region 9"),
        (predicting("(" * 500 + "end[plain] > 1" + ")" * 500), r"cannot be read"),
        (
            {"rows": changed(4, rt="fast"), "metrics": {"m": metric("correlation", column="rt")}},
            r"line 6: 'rt' is 'fast', which is no number",
        ),
    ],
)
def test_a_fault_is_named_before_any_model_runs(study, scripted, keys, message):
    scripted.respond = None
    with pytest.raises(BenchError, match=message):
        evaluate("garden", "scripted", include_path=study(**{"rows": ROWS[:12]} | keys))


def test_the_plot_has_the_cell_means_and_within_item_intervals(study):
    result, _ = run(study([row for row in ROWS if row["length"] == "short"], factors="ambiguity"), "scripted")
    profile = profile_of(read_run(Path("results", result["folder"])))
    critical = cells(["critical"])[..., 0].mean(1)
    assert profile.means[:, 2] == pytest.approx(critical.mean(0))
    assert np.isnan(profile.means[:, 1]).all()
    low, high = stats.ttest_rel(*critical.T).confidence_interval()
    # With two cells, each interval is that of their difference over the root of two.
    assert profile.half_widths[:, 2] == pytest.approx([(high - low) / 2 / math.sqrt(2)] * 2)
