"""PROST, Balanced COPA, VEC and the two spatial tasks: their items, golds, floors and figures."""

import json
import re
import runpy
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest

from grounded_bench import BenchError, Catalog, Task, load_dataset
from grounded_bench.requests import BLANK
from plain import Plain
from recompute import by
from support import items_of, run

NAMES = ["prost", "copa", "size_height", "spatial_positions", "vec"]


@pytest.fixture
def data(published):
    return published(*NAMES)


def whole(name, data, **parameters):
    return load_dataset(Task(Catalog().tasks[name], {"parameters": parameters}), data).items


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def of_the_bank(samples):
    return [sample for sample in samples if sample["prompt"] != "lm_eval"]


def test_prost_expands_to_the_published_questions_with_golds_that_follow_from_their_words(data):
    items = [item.values for item in whole("prost", data, per_entry="all")]
    assert len(items) == len({(v["context"], v["question"], *v["options"]) for v in items}) == 18_736
    assert sorted(Counter(v["concept"] for v in items).values()) == [16, *[1440] * 3, *[2400] * 6]
    assert len({v["entry"] for v in items}) == 65
    assert not [v for v in items if re.search(r"[{}]|\ba [aeiou]|\ban [^aeiou]|^[a-z]", v["context"])]

    blocks = re.findall(r"(\w+):\s*((?:- .*\s*)+)", (data / "prost/lexicons.yml").read_text())
    words = {name: re.findall(r"- (.*\w)", block) for name, block in blocks}
    stems = {"circumference": "circ", "breaking": "break", "sliding": "slide", "bouncing": "bounce"}
    for v in (v for v in items if v["concept"] != "directions"):
        stem = stems.get(v["concept"], v["concept"].removesuffix("ing"))
        listed = words.get(f"{stem}_obj") or words[f"{stem}_surf"]
        is_inverted = re.search(
            r"shortest|least|fewest|moves up|easiest to walk|hardest (?!to walk)", v["question"]
        )
        assert v["superlative"] == ("inverted" if is_inverted else "direct")
        if v["concept"] in ("mass", "height", "circumference"):
            named = [word for word in v["options"] if re.search(rf"\b{word}\b", v["context"])]
            assert v["answer"] == (min if is_inverted else max)(named, key=listed.index)
            assert named[int(v["position"]) - 1] == v["answer"]
        else:
            assert [v["answer"]] == [word for word in v["options"] if (word in listed) != bool(is_inverted)]

    bearings = {"north": 0, "east": 90, "south": 180, "west": 270, "right": 90, "around": 180, "left": 270}
    turns = [v for v in items if v["entry"] == "directions_1"]
    assert len(turns) == 12
    for v in turns:
        assert (
            sum(bearings[word] for word in re.findall(r"(\w+)\.", v["context"])) % 360
            == bearings[v["answer"]]
        )


def test_prost_is_averaged_over_entries_and_then_concepts(data, scripted):
    result, samples = run("prost", "scripted", data_dir=data)

    def macro(lines):
        concepts = by(lines, lambda line: line["tags"]["concept"]).values()
        entries = (by(concept, lambda line: line["cluster"]).values() for concept in concepts)
        return fmean(fmean(fmean(line["correct"] for line in entry) for entry in each) for each in entries)

    bank, published = of_the_bank(samples), [s for s in samples if s["prompt"] == "lm_eval"]
    assert Counter(Counter(line["cluster"] for line in published).values()) == {4: 61, 1: 4}
    assert result["mean"] == pytest.approx(macro(bank))
    assert result["metrics"]["published"]["mean"] == pytest.approx(macro(published))
    assert result["metrics"]["item_accuracy"]["mean"] == pytest.approx(fmean(s["correct"] for s in published))
    for column in ("concept", "position", "superlative"):
        expected = {value: macro(part) for value, part in by(bank, lambda s, c=column: s["tags"][c]).items()}
        assert {value: part["mean"] for value, part in result["slices"][column].items()} == pytest.approx(
            expected
        )


def test_the_floor_of_prost_is_what_the_first_thing_named_earns(data, scripted):
    def first_named(text, option):
        """It guesses on the questions about directions, which list no options."""
        if re.search(r"They turn|drops a ball\.|throws", text):
            return -1.0
        found = re.search(rf"\b{option}\b", text.replace("a rubber ball", ""))
        return -1.0 - (found.start() if found else 999)

    scripted.score = first_named
    result, _ = run("prost", "scripted", data_dir=data, prompts="statement")
    assert result["mean"] == result["floor"] == 0.275
    assert result["slices"]["concept"]["directions"]["floor"] == 0.4


def test_prost_pairs_no_entry_with_another_sample_of_itself(data, scripted):
    def rows(count):
        options = {"data_dir": data, "prompts": "statement", "task_args": {"per_entry": count}}
        folder = run("prost", "scripted", **options)[0]["folder"]
        return set(re.findall(r"\w+ #\w{8}", Path("results", folder, "outcomes.json").read_text()))

    assert sorted(name.split()[0] for name in rows("1") & rows("4") if "directions" in name) == [
        f"directions_2_{letter}" for letter in "abcd"
    ]
    with pytest.raises(BenchError, match="per_entry"):
        rows("0")


def test_copa_asks_what_lm_eval_asks(data, scripted):
    folder = Path(find_spec("lm_eval").origin).parent
    theirs = runpy.run_path(str(folder / "tasks/super_glue/copa/utils.py"))
    delimiter = " "  # Its default, which its COPA task keeps.
    xml = ElementTree.parse(data / "copa/balanced-copa-dev-all.xml")
    result, samples = run("copa", "scripted", data_dir=data, prompts="lm_eval")
    superglue = [sample for sample in samples if sample["tags"]["superglue"] == "yes"]
    assert [int(sample["item"]) for sample in superglue] == list(range(401, 501))
    for sample in superglue:
        item = xml.find(f"item[@id='{sample['item']}']")
        doc = dict(zip(("premise", "choice1", "choice2"), (part.text for part in item), strict=True))
        doc |= {"question": item.get("asks-for"), "label": int(item.get("most-plausible-alternative")) - 1}
        assert [sample["input"].replace(BLANK, text) for text in sample["choices"]] == [
            theirs["doc_to_text"](doc) + delimiter + text for text in theirs["doc_to_choice"](doc)
        ]
        assert f" {sample['gold']}" == theirs["doc_to_target"](doc)
    assert result["metrics"]["superglue"]["mean"] == pytest.approx(fmean(s["correct"] for s in superglue))
    assert (len(samples), len(whole("copa", data, pairs="all"))) == (400, 1000)


def test_a_model_that_ignores_the_premise_gets_no_copa_pair_right(data, scripted):
    scripted.score = lambda text, option: -sum(map(ord, option)) / 7 - ord(option[-2]) / 1000
    result, _ = run("copa", "scripted", data_dir=data, task_args={"pairs": "all"}, prompts="so")
    assert [result["metrics"][name]["mean"] for name in ("accuracy", "contrast")] == [0.5, 0.5]
    assert result["metrics"]["both_right"]["mean"] == 0
    assert not [warning for warning in result["warnings"] if "probability falls" in warning]


def test_size_and_height_agree_with_the_published_questions(data):
    """A question whose label is 1 names the objects in the other order, with the opposite adjective."""
    rows = [
        row for name in ("size", "height") for row in lines_of(data / f"spatial_commonsense/{name}/data.json")
    ]
    items = items_of("size_height", data)
    assert len(items) == 1000
    for row, v in zip(rows, (item.values for item in items), strict=True):
        is_more = v["answer"] == v["more"]
        assert (row["question"], row["label"]) == (
            (f"Is {v['b']} {v['less']} than {v['a']}?", 1)
            if is_more
            else (f"Is {v['a']} {v['more']} than {v['b']}?", 0)
        )


def test_vec_has_every_pair_in_both_orders(data):
    items = [item.values for item in items_of("vec", data)]
    assert Counter(v["property"] for v in items) == {"mass": 654, "temperature": 422, "hardness": 1016}
    for one, other in by(items, lambda v: v["pair"]).values():
        assert (one["a"], one["b"]) == (other["b"], other["a"])
        assert {one["answer"], other["answer"]} == {one["more"], one["less"]}
    answers = {
        name: {v["answer"] for v in items if v["obj_a"] == name}
        for name in ("drill", "sun", "talc", "calcite")
    }
    assert answers == {
        "drill": {"heavier"},
        "sun": {"hotter"},
        "talc": {"softer"},
        "calcite": {"harder", "softer"},
    }


def test_spatial_positions_agree_with_the_published_yes_no_questions(data):
    items = items_of("spatial_positions", data)
    asked = lines_of(data / "spatial_commonsense/posrel/data_qa.json")
    assert [row["question"] for row in asked if row["label"]] == [
        "{sentence} Is the {person} {position} the {thing}?".format_map(item.values) for item in items
    ]
    assert len({item.cluster for item in items}) == 9
    for one, other in by(items, lambda item: item.tags["pair"]).values():
        assert {one.values["position"], other.values["position"]} == {"beside", one.tags["beside_or"]}
        assert one.cluster == other.cluster


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_figures_over_pairs(data, scripted, name):
    result, samples = run(name, "scripted", data_dir=data, limit=61)
    pairs = by(of_the_bank(samples), lambda s: (s["tags"]["pair"], s["prompt"])).values()

    def odds(line, first, second):
        scores = dict(zip(line["answers"], line["scores"], strict=True))
        return scores[first["gold"]] - scores[second["gold"]]

    credits = {
        "contrast": lambda a, b: odds(a, a, b) > odds(b, a, b),
        "accuracy": lambda a, b: (a["correct"] + b["correct"]) / 2,
        "both_right": lambda a, b: a["correct"] and b["correct"],
    }
    properties = by(pairs, lambda pair: pair[0]["tags"].get("property")).values()
    for metric in credits.keys() & result["metrics"].keys():
        expected = fmean(fmean(credits[metric](*pair) for pair in part) for part in properties)
        assert result["metrics"][metric]["mean"] == pytest.approx(expected)
        assert result["metrics"][metric]["n_items"] == 62
    if "consistency" in result["metrics"]:
        opposite = fmean(a["prediction"] != b["prediction"] for a, b in pairs)
        assert result["metrics"]["consistency"]["mean"] == pytest.approx(opposite)
    assert result["floor"] == 0.5


@pytest.mark.parametrize("name", NAMES)
def test_a_causal_model_reads_all_that_sets_two_items_apart(data, name):
    task, items = Task(Catalog().tasks[name]), items_of(name, data)
    for template in task.templates.values():
        assert not re.search("{{(?! thing }})", template.partition("{{ blank }}")[2])
    assert not [item for item in items if "[MASK]" in item.values.get("reordered", "")]


@pytest.mark.parametrize("name", NAMES)
def test_each_runs_on_a_causal_and_a_masked_model(data, tiny_gpt2, tiny_bert, name):
    prompt = {"prost": "statement", "copa": "lm_eval", "spatial_positions": "plain"}.get(name, "compared")
    options = {"data_dir": data, "limit": 1, "prompts": prompt, "seed": 1}
    _, causal = run(name, model_args={"pretrained": str(tiny_gpt2)}, **options)
    _, masked = run(name, model_args={"pretrained": str(tiny_bert)}, **options)
    assert len(causal) == len(masked) == (1 if name == "prost" else 2)
    first, plain = causal[0], Plain(tiny_gpt2, "AutoModelForCausalLM")
    expected = [plain.continuation(first["input"], text) for text in first["choices"]]
    assert first["scores"] == pytest.approx(expected, abs=1e-3)
    before, space, after = re.split("( +)<mask>", masked[0]["input"])
    expected = Plain(tiny_bert, "AutoModelForMaskedLM").fill(before, space + masked[0]["answers"][0], after)
    assert masked[0]["scores"][0] == pytest.approx(expected, abs=1e-3)
