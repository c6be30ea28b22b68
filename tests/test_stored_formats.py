"""What a release stored must open in every later one. Never regenerate the files in tests/stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from grounded_bench.outcome_files import OutcomeFile
from grounded_bench.results import read_result, write_result
from grounded_bench.stored import read_run
from support import run

STORED = Path(__file__).parent / "stored" / "1"


def test_a_version_1_result_opens_whole(tmp_path):
    result, samples = read_result(STORED)
    assert read_run(STORED).result == result
    outcomes = OutcomeFile.model_validate_json((STORED / "outcomes.json").read_bytes()).read()
    write_result(tmp_path, result, samples, outcomes)
    for name in ("results.json", "samples.jsonl", "outcomes.json"):
        old, new = (documents(folder / name) for folder in (STORED, tmp_path / result.folder))
        assert [{key: now[key] for key in then} for then, now in zip(old, new, strict=True)] == old


def documents(path):
    text = path.read_text(encoding="utf-8")
    return [json.loads(part) for part in (text.splitlines() if path.suffix == ".jsonl" else [text])]


def test_a_version_1_cache_still_hits(tmp_path, scripted):
    (tmp_path / "cache").mkdir()
    with closing(sqlite3.connect(tmp_path / "cache" / "responses.sqlite")) as db:
        db.executescript((STORED / "responses.sql").read_text(encoding="utf-8"))
    _, samples = run("stored", "scripted", include_path=STORED)
    assert not scripted.asked
    assert [s["scores"] for s in samples] == [s["scores"] for s in documents(STORED / "samples.jsonl")]
