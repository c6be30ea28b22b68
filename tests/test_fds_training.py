"""`train-fds`: the drawn scenes' boxes, Visual Genome's format, the features, and the held-out figures."""

import json
import tracemalloc
import zipfile
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageChops
from scipy import stats

import plain_fds as known
from grounded_bench import loader
from grounded_bench.cli import main
from grounded_bench_fds import storage
from grounded_bench_fds.training.classifier import ClassifierFeatures
from grounded_bench_fds.training.examples import Examples, split
from grounded_bench_fds.training.features import FeatureStore
from grounded_bench_fds.training.genome import drawn_scenes, read_relationships
from grounded_bench_fds.training.held_out import held_out_figures
from grounded_bench_fds.training.pixels import PixelFeatures
from grounded_bench_tasks.scenes import events, spatial
from grounded_bench_tasks.scenes.canvas import Canvas
from grounded_bench_tasks.scenes.layouts import paint

COLOURS = ["red", "blue", "green"]


def box(x, **more):
    return {"x": x, "y": 2, "w": 10, "h": 12, "object_id": 7, **more}


@pytest.fixture
def genome():
    """Twelve small pictures of two coloured boxes, with the keys of more than one Visual Genome release."""
    Path("VG_100K").mkdir()
    entries = []
    for n in range(12):
        one, other = COLOURS[n % 3], COLOURS[n // 3 % 3]
        image = Image.new("RGB", (32, 16), (20 * n, 20 * n, 255))
        image.paste(one, (2, 4, 12, 14))
        image.paste(other, (20, 4, 30, 14))
        image.save(f"VG_100K/{n}.jpg")
        subject, thing = (
            box(2, name="x", synsets=[f"{one}_box.n.01"]),
            box(20, names=[f"{other} Box"], synsets=[]),
        )
        entries.append(
            {"image_id": n, "relationships": [{"subject": subject, "predicate": "NEAR ", "object": thing}]}
        )
    return entries


def train(entries, *flags, output="model"):
    if not isinstance(entries, Path):
        Path("relationships.json").write_text(entries if isinstance(entries, str) else json.dumps(entries))
    file = entries if isinstance(entries, Path) else "relationships.json"
    given = ["--relationships", str(file), "--features", "pixels", "--epochs", "5", "--output_path", output]
    return main(["train-fds", *given, *flags])


def record(folder="model"):
    return json.loads(Path(folder, "fds.json").read_text())


def test_on_held_out_drawn_scenes_it_beats_the_frequencies():
    assert main(["train-fds", "--output_path", "model", "--held_out", "0.25"]) == 0
    held_out = record()["training"]["held_out"]
    assert (held_out["pictures"], held_out["figures"]["all"]["clusters"]) == (72, 36)
    for part in held_out["figures"].values():
        assert min(part["accuracy"]["ci95"][0], part["log_probability"]["ci95"][0]) > 0
    training, apart = split(drawn_scenes().pictures, 0.25, 0)
    assert not {Path(b.picture.origin).stem[:-2] for b in training} & {
        Path(b.picture.origin).stem[:-2] for b in apart
    }


def test_the_drawn_boxes_fit_the_pixels(monkeypatch):
    monkeypatch.setattr("grounded_bench_tasks.scene_graphs.stored", lambda name, draw: name)
    monkeypatch.setattr(Canvas, "shadow", lambda *place: None)
    rows = {row.values["image_id"]: row.values["relationships"][0] for row in loader("scene_graphs")([])}

    def check(boxes, backdrop, picture):
        corners = np.array([[b["x"], b["y"], b["x"] + b["w"], b["y"] + b["h"]] for b in boxes])
        drawn = ImageChops.difference(picture, Canvas(backdrop).finished()).getbbox()
        assert [*corners[:, :2].min(axis=0), *corners[:, 2:].max(axis=0)] == pytest.approx(drawn, abs=1)

    for scene in islice(spatial.scenes(), 0, None, 12):
        row = rows[f"{scene.id}-b"]
        assert "The {subject[name]} is {predicate} the {object[name]}.".format(**row) == scene.caption(
            scene.axis.relations[1]
        )
        for placed in scene.layouts[1]:
            role = "subject" if placed.thing is scene.subject else "object"
            check([row[role]], scene.backdrop, paint(scene.backdrop, (placed,)))
    for name, event, _ in islice(
        events.items(), 12, 36, 6
    ):  # These actions have nothing but the two figures.
        row = rows[f"{name}-1"]
        assert "The {subject[name]} is {predicate} the {object[name]}.".format(**row) == event.sentence
        check([row["subject"], row["object"]], event.backdrop, event.paint())


def test_the_held_out_figures_equal_a_plain_count():
    chance = np.random.default_rng(0)
    pixies, rows = chance.normal(size=(12600, 2)), np.arange(12600).reshape(-1, 3)
    words = np.stack([chance.choice(np.flatnonzero(role), 4200) for role in known.COUNTS.T], axis=1)
    pixies += known.VECTORS[words.ravel()] * chance.normal(size=(1050, 1), scale=2).repeat(12, axis=0)
    groups, model = np.arange(4200) // 4, storage.load(Path(known.write_model("m")))
    # A triple that is repeated, and one whose words are unknown or new to their roles.
    more = [
        np.concatenate(pair) for pair in [(rows, rows[:2]), (words, [words[0], [-1, 0, 5]]), (groups, [0, 0])]
    ]
    found = held_out_figures((model, Examples(pixies, *more)))
    gains, right = np.zeros((2, 4200, 3))
    for (n, role), word in np.ndenumerate(words):
        counts = known.COUNTS[:, role]
        shares = known.production(pixies[rows[n, role]]) * (counts > 0)
        gains[n, role] = np.log(shares[word] / shares.sum()) - np.log(counts[word] / counts.sum())
        right[n, role] = shares.argmax() == word
    figures, by_picture = found["figures"]["all"], gains.reshape(1050, -1).mean(axis=1)
    assert (found["unseen_words"], figures["boxes"]) == (3, 12600)
    assert found["figures"]["relations"]["accuracy"]["fds"] == pytest.approx(right[:, 1].mean())
    assert figures["accuracy"]["frequency"] == pytest.approx((words == [0, 5, 2]).mean())
    assert figures["log_probability"]["difference"] == pytest.approx(gains.mean())
    plain = stats.ttest_1samp(by_picture, 0).confidence_interval()
    assert figures["log_probability"]["ci95"] == pytest.approx([*plain], abs=0.01 * (plain.high - plain.low))
    twice = held_out_figures(*[(model, Examples(pixies, *more))] * 2)["figures"]["all"]
    assert (
        twice["clusters"] == 2100
    )  # Twice the clusters and twice the variance leave the interval as it was.
    assert twice["log_probability"]["ci95"] == pytest.approx(figures["log_probability"]["ci95"], abs=1e-3)


def test_zipped_files_give_the_same_model(genome):
    assert train(genome) == 0
    assert record()["words"] == ["blue box", "green box", "near", "red box"]
    Path("zipped").mkdir()
    with zipfile.ZipFile(file := Path("zipped/relationships.json.zip"), "w") as archive:
        archive.writestr("relationships.json", json.dumps(genome, indent=1).encode("utf-8-sig"))
    with zipfile.ZipFile("images.zip", "w") as archive:
        for picture in Path("VG_100K").iterdir():
            archive.write(picture)
    assert train(file, "--image_dir", "images.zip", "--no_cache", output="again") == 0
    assert Path("again/fds.npz").read_bytes() == Path("model/fds.npz").read_bytes()


def test_held_out_pictures_do_not_shape_the_model(genome):
    assert train(genome, "--held_out", "0.3") == 0
    _, apart = split(read_relationships(Path("relationships.json"), [], False).pictures, 0.3, 0)
    for boxed in apart:
        triple = genome[int(Path(boxed.picture.origin).stem)]["relationships"][0]
        triple |= {"predicate": "under", "subject": box(9, name="gnu")}
    assert train(genome, "--held_out", "0.3", output="again") == 0
    assert Path("again/fds.npz").read_bytes() == Path("model/fds.npz").read_bytes()
    assert record("again")["training"]["held_out"]["unseen_words"] >= 8


def test_what_is_left_out_is_counted(genome):
    usual = genome[0]["relationships"][0]
    genome[0]["relationships"] += [
        usual | {"predicate": ""},
        usual | {"predicate": "rare"},
        usual | {"object": box(40, name="red box")},
    ]
    Path("VG_100K/1.jpg").unlink()
    Path("VG_100K/2.jpg").write_bytes(b"")
    assert train(genome, "--allow_missing_images", "--min_pair_count", "2", "--held_out", "0") == 0
    assert [*record()["training"]["left_out"].values()] == [1] * 5
    assert record()["training"]["trained_on"] == {"pictures": 10, "triples": 10}


@pytest.mark.parametrize(
    ("changed", "flags", "message"),
    [
        (lambda entries: json.dumps(entries)[:-30], [], "not one whole JSON list"),
        (lambda entries: {"images": entries}, [], "must be a list of pictures"),
        (
            lambda entries: json.dumps(entries).replace('"w"', '"width"'),
            [],
            "entry 1, relationships.0.subject.w",
        ),
        (lambda entries: [*entries, entries[0] | {"image_id": 99}], [], "1 of the 13 pictures are missing"),
        (list, ["--dimensions", "4"], "Only 11 triples"),
        (list, ["--min_pair_count", "101"], "Only 0 triples"),
        (list, ["--output_path", "VG_100K"], "already exists"),
    ],
)
def test_bad_input_is_explained(genome, capsys, changed, flags, message):
    assert train(changed(genome), *flags) == 1
    assert message in capsys.readouterr().err
    assert not Path("model").exists()


def test_a_large_file_is_never_held_whole(genome):
    padded = [entry | {"notes": "x" * 2_000_000} for entry in genome]
    (file := Path("relationships.json")).write_text(json.dumps(padded))
    tracemalloc.start()
    corpus, (_, peak) = read_relationships(file, [], False), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(corpus.pictures) == 12
    assert peak < file.stat().st_size / 2


@pytest.mark.parametrize(("event_box", "event"), [("union", (2, 2, 30, 14)), ("picture", (0, 0, 32, 16))])
def test_each_role_gets_its_own_crop_and_a_damaged_cache_is_mended(genome, event_box, event):
    (file := Path("relationships.json")).write_text(json.dumps(genome))
    boxed, store = (
        read_relationships(file, [], False).pictures[1],
        FeatureStore(PixelFeatures(), event_box, Path("kept")),
    )
    store(boxed)
    next(Path("kept").rglob("*.npz")).write_bytes(b"PK")
    crops = [
        Image.open("VG_100K/1.jpg").crop(corners) for corners in [(2, 2, 12, 14), event, (20, 2, 30, 14)]
    ]
    for seen in (store(boxed), store(boxed)):
        assert seen.features[seen.rows[0]] == pytest.approx(PixelFeatures()(crops), abs=1e-3)


def test_a_classifiers_features_are_its_logits_for_the_whole_crop():
    from transformers import ConvNextImageProcessorPil, ResNetConfig, ResNetForImageClassification

    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1], num_labels=5)
    (model := ResNetForImageClassification(config).eval()).save_pretrained("resnet")
    processor = ConvNextImageProcessorPil(image_mean=[0.4, 0.5, 0.6], image_std=[0.2, 0.3, 0.1])
    processor.save_pretrained("resnet")
    crop = Image.fromarray(np.random.default_rng(0).integers(256, size=(9, 20, 3), dtype=np.uint8))
    pixels = processor(
        crop.resize((224, 224), Image.Resampling.BILINEAR), do_resize=False, return_tensors="pt"
    )
    expected = model(**pixels).logits.detach().numpy()
    assert ClassifierFeatures("resnet", "cpu")([crop]) == pytest.approx(expected, abs=1e-5)
