"""The files that VisualBERT and LXMERT see pictures through: in whole runs, in the cache, and when faulty."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import tiny_vision
from grounded_bench import BenchError
from grounded_bench_encoder.regions import RegionFormat
from support import load, run, stored
from tiny_fusion import WIDTH, PlainFused, regions, save_regions

ROWS = (
    "n,claim,other,answer\n0,It is red.,It is green.,Yes\n1,A cat.,A mouse.,No\n2,It is true.,It is not.,No\n"
)
ARGS = {"pretrained": "model", "regions": "regions"}
GOOD = regions(0)


@pytest.fixture
def task(make_task):
    folder = make_task(ROWS, image="{{ n }}.png", statements=["{{ claim }}", "{{ other }}"])
    for n in range(3):
        save_regions(tiny_vision.noise(folder / f"{n}.png", n).origin, regions(n))
    return folder


def test_each_condition_gets_the_regions_of_the_picture_that_it_records(task):
    plain = PlainFused("model", "lxmert")
    result, samples = run(task, "encoder", model_args=ARGS, controls="blind,shuffled")
    assert (list(result["conditions"]), list(result["by_prompt"])) == (
        ["default", "blind", "shuffled"],
        ["plain"],
    )
    seen = {}
    for sample in samples:
        plain.shown = {}
        for picture in sample.get("pictures", []):
            seen[sample["condition"], sample["choices"][0]] = number = int(Path(picture).stem)
            plain.show_regions(**regions(number))
        assert sample["scores"] == pytest.approx([plain.pll(one) for one in sample["choices"]], abs=1e-3)
    for number, claim in enumerate(["It is red.", "A cat.", "It is true."]):
        assert seen.pop(("default", claim)) == number != seen.pop(("shuffled", claim))
    assert (seen, len(samples)) == ({}, 9)


def test_the_cache_knows_the_features_by_their_content(task):
    PlainFused("model", "visual_bert")

    def scored(**args):
        samples = run(task, "encoder", model_args=ARGS | args, controls="none")[1]
        return [sample["scores"] for sample in samples], stored("cache")

    first, count = scored()
    shutil.copytree("regions", "moved")
    assert scored(regions="moved") == (first, count)
    save_regions(task / "1.png", regions(9))
    assert [ours == theirs for ours, theirs in zip(scored()[0], first, strict=True)] == [True, False, True]


@pytest.mark.parametrize("file", ["features.pt", "boxes.pt", "words/config.json"])
def test_so_it_knows_a_filler_and_a_tokenizer(file):
    for name in ("model/config.json", "words/config.json", "features.pt", "boxes.pt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("{}")
    args = {"backend": "encoder", "filler": "features.pt", "filler_boxes": "boxes.pt", "tokenizer": "words"}
    before = load("model", **args).identity()
    assert load("model", **args).identity() == before
    Path(file).write_text("{ }")
    assert load("model", **args).identity() != before
    assert load("model", backend="encoder").identity()["options"] == {}


def test_missing_features_stop_the_run_before_it_scores(task):
    PlainFused("model", "visual_bert")
    (file := save_regions(task / "2.png", GOOD)).unlink()
    with pytest.raises(BenchError, match=rf"1 of 3 pictures have no region .*2\.png belong in {file}"):
        run(task, "encoder", model_args=ARGS)
    with pytest.raises(BenchError, match="regions=FOLDER"):
        run(task, "encoder", model_args={"pretrained": "model"})
    assert stored("cache") == 0


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"regions": "nowhere"}, "regions=nowhere is not a folder with"),
        ({"filler": "average"}, "filler takes none, zeros, black or a file"),
        ({"filler_boxes": "config.json"}, "filler_boxes goes with filler=FILE"),
    ],
)
def test_an_option_that_names_nothing_usable_is_an_error(args, message):
    Path("config.json").write_text("{}")
    with pytest.raises(BenchError, match=message):
        load(".", backend="encoder", **args).identity()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": GOOD["features"].T}, rf"the shape \({WIDTH}, 5\). This model takes a row of {WIDTH}"),
        ({"features": GOOD["features"][0]}, "the shape"),
        ({"features": GOOD["features"][:0]}, "at least one region"),
        ({"features": GOOD["features"] * np.nan}, "not finite"),
        ({"features": GOOD["features"].astype(object)}, "Cannot read the features"),
        ({"features": GOOD["features"].astype(str)}, "Cannot read the features"),
        ({"boxes": GOOD["boxes"][:4]}, "4 boxes, for 5 rows"),
        ({"boxes": GOOD["boxes"] * 640}, "Divide pixels by"),
        ({"boxes": None}, r"boxes in a.npz: it has no array of that name, only \['features'\]"),
    ],
)
def test_a_faulty_file_is_named(arrays, message):
    np.savez("a.npz", **{key: table for key, table in (GOOD | arrays).items() if table is not None})
    with pytest.raises(BenchError, match=message) as raised:
        RegionFormat(WIDTH, 4).read(Path("a.npz"))
    assert "a.npz" in str(raised.value)


def test_the_usual_ways_to_save_give_the_same_regions():
    np.savez_compressed(
        "a.npz", **{key: table[None].astype(float) for key, table in GOOD.items()}, scores=[1]
    )
    for key, table in GOOD.items():
        torch.save(torch.nn.Parameter(torch.tensor(table)), f"{key}.pt")
    for files in (["a.npz"], ["features.pt", "boxes.pt"]):
        found = RegionFormat(WIDTH, 4).read(*map(Path, files))
        assert all(map(np.array_equal, found, GOOD.values()))
    assert RegionFormat(WIDTH).read(Path("features.pt")).boxes is None
    with pytest.raises(BenchError, match="add filler_boxes=FILE"):
        RegionFormat(WIDTH, 4).read(Path("features.pt"))


def test_a_file_is_data_and_never_code():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    torch.save(Trap(), "trap.pt")
    torch.save({"features": torch.zeros(2, WIDTH)}, "dict.pt")
    np.savez("trap.npz", features=np.array([Trap()]))
    Path("empty.npz").touch()
    for name in ("trap.pt", "dict.pt", "trap.npz", "empty.npz"):
        with pytest.raises(BenchError, match=f"Cannot read the features in {name}"):
            RegionFormat(WIDTH).read(Path(name))
    assert not Path("ran").exists()
