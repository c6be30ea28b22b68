"""What a release stored must open in every later one. Never regenerate the files in tests/stored."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from grounded_bench import read_samples
from grounded_bench.results import reading, schema
from grounded_bench.results.reading import read_run, read_runs, read_samples_of
from grounded_bench.stats import intervals
from support import SUBMITTED, run

STORED = Path(__file__).parent / "stored" / "1"
every_version = pytest.mark.parametrize(
    "folder", sorted(STORED.parent.iterdir()), ids=lambda folder: folder.name
)


def documents(path):
    text = path.read_text(encoding="utf-8")
    return [json.loads(part) for part in (text.splitlines() if path.suffix == ".jsonl" else [text])]


def assert_holds(now, then, path=()):
    """Everything that was stored is still there, but for the intervals and the floors that were wrong."""
    if isinstance(then, dict):
        for key in then.keys() - {"ci95", "schema_version"}:
            assert_holds(now[key], then[key], (*path, key))
    elif path[-1] == "floor" and then == 1:
        assert now is None
    else:
        assert now == (pytest.approx(then, abs=1e-5) if isinstance(then, float) else then), path


@every_version
def test_a_stored_result_opens_whole(folder):
    assert_holds(read_run(folder).result.model_dump(mode="json"), *documents(folder / "results.json"))
    samples = json.loads(json.dumps([asdict(sample) for sample in read_samples_of(folder)]))
    for now, then in zip(samples, documents(folder / "samples.jsonl"), strict=True):
        assert_holds(now, then)


@every_version
def test_a_stored_cache_still_hits(tmp_path, scripted, folder):
    (tmp_path / "cache").mkdir()
    with closing(sqlite3.connect(tmp_path / "cache" / "responses.sqlite")) as db:
        db.executescript((folder / "responses.sql").read_text(encoding="utf-8"))
    _, samples = run("stored", "scripted", include_path=folder)
    assert not scripted.asked
    assert [s["scores"] for s in samples] == [s["scores"] for s in documents(folder / "samples.jsonl")]


def test_the_items_of_a_version_2_result_keep_their_columns():
    items = read_samples(STORED.parent / "2").drop_duplicates("item")
    assert items.data_item.tolist() == ["007", "008", "009"]
    assert items.frequency.dropna().tolist() == [1.5, -2]


def test_results_open_under_another_estimator_and_get_its_intervals(contender, monkeypatch):
    folder = contender("m", 0.7)
    [stated] = documents(folder / "results.json")
    monkeypatch.setattr(intervals, "ALPHA", 0.01)
    low, high = read_run(folder).result.ci95
    assert low < stated["ci95"][0] < stated["ci95"][1] < high


def test_an_edited_interval_is_never_shown(contender):
    folder = contender("m", 0.7)
    [stated] = documents(folder / "results.json")
    (folder / "results.json").write_text(json.dumps(stated | {"ci95": [0.7, 0.71], "sd": 0}))
    result = read_run(folder).result
    assert [*result.ci95, result.sd] == pytest.approx([*stated["ci95"], stated["sd"]])


def test_a_new_optional_setting_changes_no_stored_name(monkeypatch):
    class Later(schema.Settings):
        temperature: float = 0

    monkeypatch.setattr(reading, "Settings", Later)
    assert read_run(STORED).result.folder == documents(STORED / "results.json")[0]["folder"]


def test_a_result_opens_after_a_checkout_that_changed_its_line_endings(contender):
    folder = contender("m", 0.7)
    before = read_run(folder).result
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_run(folder).result == before


def test_version_1_results_show_neither_their_false_agreement_nor_a_floor_of_one():
    results = [each.result for each in read_runs([SUBMITTED])]
    [events] = [r for r in results if (r.task, r.model) == ("events_rev", "distilbert/distilgpt2")]
    assert events.prompt_agreement == pytest.approx(26 / 38)
    assert all(r.prompt_agreement != 0 for r in results if r.task.startswith(("event", "dtfit")))
    floors_of_one = {(r.task, *key) for r in results for key, figure in r.figures() if figure.floor == 1}
    assert floors_of_one == {("implica_reversed", "conditions", "swapped")}  # There No is always right.


@pytest.mark.parametrize("compact", [False, True])
def test_the_agreement_of_a_version_1_result_is_counted_again(scripted, compact):
    result, _ = run("events_fresh", "scripted", prompts="bare,quoted", limit=40)
    folder = shutil.copytree(Path("results", result["folder"]), "old")
    del result["provenance"]["outcomes_sha256"]
    Path(folder, "results.json").write_text(json.dumps(result | {"schema_version": 1, "prompt_agreement": 0}))
    if compact:
        Path(folder, "samples.jsonl").unlink()
    assert 0.2 < read_run(Path(folder)).result.prompt_agreement == result["prompt_agreement"]
