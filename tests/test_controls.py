"""Picture tasks: the blind and shuffled controls, the gain from seeing, and matching."""

from collections import Counter
from pathlib import Path

import pytest

from grounded_bench import BenchError, evaluate
from support import items_of, run, trials_of
from tiny_vision import noise

NUMBERS = [number for number in range(1, 41) if number not in (22, 27)]


def oracle(scripted, name):
    """Make the backend right whenever it has an item's own picture, and say Yes otherwise."""
    trials = trials_of(name, sees=True, prompts=["form", "shows"])
    truth = {trial.asked.requests[0]: trial.asked.gold for trial in trials if trial.condition == "default"}
    scripted.score = lambda text, option: -1.0 - (option != truth.get(scripted.current, "Yes"))


def test_a_model_that_looks_gains_half_on_spatial_scenes(scripted, tmp_path, capsys):
    oracle(scripted, "spatial_scenes")
    result, samples = run(
        "spatial_scenes", "scripted", controls="blind,shuffled", prompts="form,shows", verbose=True
    )
    assert {name: value["mean"] for name, value in result["conditions"].items()} == {
        "default": 1,
        "blind": 0.5,
        "shuffled": 0.5,
    }
    gain = result["gains"]["accuracy"]["blind"]
    assert (gain["mean"], gain["control_mean"], gain["description"]) == (0.5, 0.5, "gain from seeing")
    assert 0.4 < gain["ci95"][0] < 0.5 < gain["ci95"][1] < 0.6
    assert "Gain from seeing (accuracy, against 0.500 blind): +0.500" in capsys.readouterr().out
    assert not result["warnings"], "guessing without the picture is no fault"
    shown = {(s["item"], s["condition"]): s.get("pictures") for s in samples}
    for item in {item for item, _ in shown}:
        assert shown[item, "blind"] is None
        assert shown[item, "default"] != shown[item, "shuffled"] is not None


def test_a_model_that_ignores_the_picture_gets_half_and_gains_nothing(scripted):
    result, _ = run("spatial_scenes", "scripted", prompts="form")
    assert (result["mean"], list(result["conditions"])) == (0.5, ["default", "blind"])
    gain = result["gains"]["accuracy"]["blind"]
    assert gain["ci95"][0] < gain["mean"] == 0 < gain["ci95"][1]


def test_a_contributor_s_task_gets_controls_and_clusters_by_picture(make_task, scripted):
    task = make_task("claim,answer,picture\nA,Yes,a.png\nB,No,a.png\nC,Yes,b.png\n", image="{{ picture }}")
    noise(task / "a.png", 0), noise(task / "b.png", 1)
    _, samples = run(task, "scripted", controls="shuffled", prompts="plain")
    assert [(s["cluster"], s["condition"], s["pictures"]) for s in samples[::3]] == [
        ("a.png", "default", ["a.png"]),
        ("a.png", "shuffled", ["b.png"]),
    ]
    noise(task / "b.png", 0)
    with pytest.raises(BenchError, match="finds no other picture"):
        run(task, "scripted", controls="shuffled")
    with pytest.raises(BenchError, match="Did you mean 'shuffled'"):
        run(task, "scripted", controls="shuffle")


def test_a_text_model_gets_the_blind_condition_under_another_name(tiny_gpt2, capsys):
    results = evaluate("starter_vision", model_args=f"pretrained={tiny_gpt2}", limit=4, verbose=True)
    assert list(results) == ["event_scenes_blind", "spatial_scenes_blind"]
    for name, result in results.items():
        assert (result["task"], list(result["conditions"]), result["gains"]) == (name, ["blind"], {})
        assert Path(result["folder"]).name.startswith(name)
    assert "Blind: this model takes no pictures" in capsys.readouterr().out


@pytest.fixture
def drawings(tmp_path):
    """Stand-ins, numbered as the real files are, with endings that vary as theirs do."""
    for number in range(1, 41):
        for side, kind in enumerate(["plaus", "implaus"]):
            noise(
                tmp_path / "drawings" / f"{number:02}_{kind}_{'x' * (number % 3)}_rescuse.jpg",
                2 * number + side,
            )
    return tmp_path / "drawings"


def test_matching_scores(published, scripted, drawings):
    options = {"data_dir": published("events_rev_images"), "image_dir": drawings, "prompts": "bare"}
    pairs = items_of("events_rev", options["data_dir"])
    assert [int(pair.id) for pair in pairs] == NUMBERS
    own = {
        p.values[s]: f"{int(p.id):02}_{k}_"
        for p in pairs
        for s, k in [("plausible", "plaus"), ("implausible", "implaus")]
    }

    def figures(prior, looking):
        def score(_, sentence):
            shown = scripted.current.picture
            return (
                -9
                + prior * ("_plaus" in own[sentence])
                + looking * bool(shown and own[sentence] in shown.origin)
            )

        scripted.score = score
        result, _ = run("events_rev_images", "scripted", no_cache=True, **options)
        assert (result["metric"], result["n_items"], result["floor"]) == ("group", 38, pytest.approx(1 / 6))
        assert list(result["gains"]) == ["comparisons", "plausibility", "bare_plausibility"]
        seeing = result["gains"]["comparisons"]["blind"]
        assert (seeing["control_mean"], seeing["mean"] > 0) == (0.5, looking > 0)
        assert result["gains"]["plausibility"]["blind"]["description"] == "change with picture"
        return [result["metrics"][name]["mean"] for name in ("group", "text", "image", "plausibility")]

    assert figures(prior=1, looking=2) == [1, 1, 1, 1]
    assert figures(prior=2, looking=1) == [0, 0, 1, 1]
    assert figures(prior=1, looking=0) == [0, 0, 0.25, 1]
    assert figures(prior=0, looking=0) == [1 / 16, 0.25, 0.25, 0.5], "a bag of words cannot pass"


def test_without_the_drawings_the_error_says_where_to_get_them(published, scripted):
    with pytest.raises(BenchError, match=r"(?s)76 of 76 pictures are missing.*osf\.io/gsudr.*NN_plaus_"):
        run("events_rev_images", "scripted", data_dir=published("events_rev_images"))


@pytest.mark.parametrize(("name", "count", "true"), [("vsr", 2195, 1181), ("vsr_zeroshot", 1222, 629)])
def test_vsr_items(published, name, count, true):
    items = items_of(name, published(name))
    assert Counter(item.values["answer"] for item in items) == {"Yes": true, "No": count - true}
    assert len({item.tags["category"] for item in items}) == 7
    assert all(
        item.cluster == item.values["image"] and item.values["opposite"] != item.values["caption"]
        for item in items
    )
