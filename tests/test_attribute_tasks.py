"""CoDa, ViComTe and SugarCrepe hold the published items."""

import json
from collections import Counter

import pytest

from grounded_bench import BenchError, Catalog, Task, load_dataset
from grounded_bench_tasks.sugarcrepe.captions import normalised
from support import items_of, run

GROUPS = {
    "coda": [198, 208, 115],
    "vicomte_color": [252, 168, 154],
    "vicomte_shape": [101, 37, 2],
    "vicomte_material": [192, 78, 14],
}


def test_coda_gives_the_published_distributions(published):
    folder = published("coda")
    theirs = json.loads((folder / "vicomte/coda/dist.jsonl").read_text())
    ours = {item.id: item.values["shares"] for item in items_of("coda", folder)}
    assert len(ours) == 521
    assert ours == {name: pytest.approx(shares, abs=1e-6) for name, shares in theirs.items()}


@pytest.mark.parametrize("name", GROUPS)
def test_the_groups_have_their_published_sizes(published, name):
    groups = Counter(item.tags["group"] for item in items_of(name, published(name)))
    assert [groups["single"], groups["multi"], groups["any"]] == GROUPS[name]


@pytest.mark.parametrize("name", GROUPS)
def test_a_causal_model_sees_the_object_under_every_prompt(name):
    for variant in Task(Catalog().tasks[name]).variants.values():
        assert "{{ thi" in variant.templates.partition("{{ blank }}")[0]


@pytest.mark.parametrize("name", GROUPS)
def test_a_model_that_ignores_the_object_gets_the_floor(published, scripted, name):
    scripted.score = lambda text, word: -1 - len(word) - ord(word[0]) / 100
    result, _ = run(name, "scripted", data_dir=published(name), limit=5)
    assert (result["mean"], result["floor"]) == (0, 0)


@pytest.mark.parametrize("attribute", ["color", "shape", "material"])
def test_the_original_tasks_have_the_published_words_and_templates(published, attribute):
    folder = published(f"vicomte_{attribute}") / "vicomte" / attribute
    task, default = (Task(Catalog().tasks[f"vicomte_{attribute}{end}"]) for end in ("_original", ""))
    lines = (folder / "words.txt").read_text().splitlines()
    assert task.spec.choices == [line for line in lines if ":" not in line]
    words = [f"{word}: {choice}" for choice, own in task.spec.synonyms.items() for word in own]
    assert sorted(words) == sorted(line for line in lines if ":" in line)
    theirs = [json.loads(line)["template"] for line in (folder / "prompts.jsonl").read_text().splitlines()]
    ours = [
        text.replace("{{ thing }}", "[X]").replace("{{ blank }}", "[Y]") for text in task.templates.values()
    ]
    assert ours == theirs
    assert all(default.templates[name] == task.templates[name] for name in default.spec.published_prompts)


def sugarcrepe(folder, **parameters):
    keys = {"parameters": {"per_category": "60", "text": "original"} | parameters}
    return load_dataset(Task(Catalog().tasks["sugarcrepe"], keys), folder).items


def test_sugarcrepe_samples_each_category_alike(published):
    folder = published("sugarcrepe")
    sample, whole = items_of("sugarcrepe", folder), sugarcrepe(folder, per_category="all")
    assert [*Counter(item.tags["category"] for item in whole).values()] == [
        1652,
        788,
        1406,
        245,
        666,
        2062,
        692,
    ]
    assert [*Counter(item.tags["category"] for item in sample).values()] == [60] * 7
    assert [len({item.cluster for item in items}) for items in (sample, whole)] == [152, 1560]
    by_id = {item.id: item.values for item in whole}
    assert all(by_id[item.id] == item.values for item in sample)


def test_normalised_captions_differ_in_their_words_alone(published):
    assert normalised("two  RED kites\nover a hill ..") == "Two red kites over a hill."
    for text, unstopped in (("original", True), ("normalised", False)):
        items = sugarcrepe(published("sugarcrepe"), text=text)
        assert any(not item.values["caption"].endswith(".") for item in items) == unstopped


@pytest.mark.parametrize("wrong", [{"per_category": "0"}, {"per_category": "some"}, {"text": "plain"}])
def test_sugarcrepe_names_a_wrong_parameter(published, wrong):
    with pytest.raises(BenchError, match=next(iter(wrong))):
        sugarcrepe(published("sugarcrepe"), **wrong)
