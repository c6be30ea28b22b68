"""The table of samples, against samples.jsonl and the data file."""

import csv
import datetime
import io
import json
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from grounded_bench import BenchError, read_samples
from grounded_bench.cli import main
from grounded_bench.results.numbers import numbers_in
from grounded_bench.utils import limits
from support import run

STORED = Path(__file__).parent / "stored"
STUDY = """\
item,claim,answer,condition,data_item,Log Freq,subject,rt,note,note
a,Ice is cold.,Yes,short,x,-1.5,007,350,=1+1,first
a,Ice is hot.,No,long,y,2,120,NA,"two
lines",second
b,Fire is hot.,Yes,short,z,.25,9,,#N/A,third
"""


def test_each_row_is_its_line_with_the_columns_of_its_item(make_task, scripted):
    task = make_task(STUDY, cluster="item")
    result, lines = run(task, "scripted")
    shutil.rmtree(task)
    frame = read_samples("results")
    assert set(frame.correct) == {0, 1}
    assert frame.correct.mean() == pytest.approx(result["mean"])
    data = list(csv.reader(io.StringIO(STUDY)))
    for row, line in zip(frame.to_dict("records"), lines, strict=True):
        for key in ("item", "prompt", "condition", "correct", "prediction", "gold", "input", "cluster"):
            assert row[key] == line[key]
        gold = line["answers"].index(line["gold"])
        assert row["gold_score"] == line["scores"][gold]
        assert row["margin"] == line["scores"][gold] - line["scores"][1 - gold]
        cells = data[int(line["item"])]
        names = ["data_data_item", "claim", "answer", "data_condition", "data_item"]
        assert [row[name] for name in [*names, "subject", "note", "note_2"]] == [
            *cells[:5],
            cells[6],
            *cells[8:],
        ]
        assert row["Log Freq"] == float(cells[5])
    assert frame.rt.tolist() == pytest.approx([350, 350] + [float("nan")] * 4, nan_ok=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "1"],
        ["1.1", "1.10"],
        ["12e3"],
        ["1234567890123456789"],
        ["6,5"],
        ["NA"],
        ["inf"],
        ["1_0"],
        ["1e+999"],
    ],
)
def test_a_column_that_would_lose_something_stays_text(cells):
    assert numbers_in(cells) is None


def test_numbers_as_programs_write_them():
    cells = ["3", "3.0", "+1", "-0.00", "0.00", "1e-04", "0.30000000000000004"]
    assert numbers_in([*cells, "NA", ""]) == {cell: float(cell) for cell in cells}


def test_the_gold_of_sentences_is_the_better_one(make_task, scripted):
    rows = "good,bad\n" + "".join(f"Cats {n} purr.,Cats {n} bark.\n" for n in range(8)) + "Same.,Same.\n"
    keys = {"better": "{{ good }}", "worse": "{{ bad }}", "choices": None, "gold": None}
    _, lines = run(
        make_task(rows, kind="minimal_pair", prompts={"bare": "{{ sentence }}"}, **keys), "scripted"
    )
    frame = read_samples("results")
    assert set(frame.correct) == {0, 0.5, 1}
    assert frame.margin.tolist() == [line["scores"][0] - line["scores"][1] for line in lines]


def test_a_field_keeps_the_column_that_it_replaces(make_task, scripted):
    run(make_task(fields={"claim": "{{ claim | upper }}"}), "scripted")
    assert read_samples("results").loc[0, ["claim", "data_claim"]].tolist() == [
        "ICE IS COLD.",
        "Ice is cold.",
    ]


def columns_of(task):
    result, _ = run(task, "scripted")
    lines = Path("results", result["folder"], "items.jsonl").read_text().splitlines()
    return [json.loads(line)["columns"] for line in lines]


def test_unread_cells_of_a_workbook_are_never_an_error(make_task, scripted):
    task, book = make_task(data="items.xlsx"), openpyxl.Workbook()
    sheet = book.active
    sheet.append(["claim", "answer", "share", "day", "broken", "list"])
    sheet.append(["Ice is cold.", "Yes", 0.256, datetime.datetime(2020, 1, 2), "#DIV/0!", "A"])
    sheet.append(["Ice is hot.", "No", 1, None, "=1+1"])
    sheet["C2"].number_format = "0%"
    sheet.merge_cells("F2:F3")
    book.save(task / "items.xlsx")
    assert [list(columns.values())[2:] for columns in columns_of(task)] == [
        ["0.256", "2020-01-02 00:00:00", "#DIV/0!", "A"],
        ["1", "", "", "A"],
    ]


def test_unread_fields_of_json_are_never_an_error(make_task, scripted):
    rows = [
        {"claim": "Ice is cold.", "answer": "Yes", "half": "a\ud800", "nested": {"a": [1]}, "seen": True},
        {"answer": "No", "claim": "Ice is hot.", "long": "x" * (limits.TEXT_LENGTH + 1)},
    ]
    first, second = columns_of(make_task("\n".join(map(json.dumps, rows)), data="items.jsonl"))
    assert first == {"claim": "Ice is cold.", "answer": "Yes", "half": "a?", "seen": "true"}
    assert second == rows[1]


def test_unread_columns_of_parquet_are_never_an_error(make_task, scripted, monkeypatch):
    task = make_task(data="items.parquet")
    table = {
        "vast": ["x" * 8000] * 3,
        "claim": ["Ice is cold.", None, "Ice is hot."],
        "answer": ["Yes", None, "No"],
        "rating": pa.array([0.1, 5, None], pa.float32()),
        "bytes": [b"\xff"] * 3,
        "not_utf8": pa.array([b"\xff"] * 3).view(pa.string()),
        "list": [[1]] * 3,
    }
    parquet.write_table(pa.table(table), task / "items.parquet")
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 20_000)
    assert columns_of(task) == [
        {"claim": "Ice is cold.", "answer": "Yes", "rating": "0.1"},
        {"claim": "Ice is hot.", "answer": "No", "rating": ""},
    ]


def test_many_results_at_any_depth_and_of_an_earlier_release(contender):
    contender("a", 0.9, rows=10), contender("b", 0.3, rows=10), contender("a", 0.5, "other", rows=4)
    shutil.copytree(STORED / "1", "results/deep/er/old")
    frame = read_samples("results")
    sizes = {("a", "other"): 16, ("a", "quiz"): 40, ("b", "quiz"): 40, ("scripted", "stored"): 8}
    assert frame.groupby(["model", "task"]).size().to_dict() == sizes
    old = frame[frame.task == "stored"]
    assert (old.answer == old.gold).all()
    assert old.claim.isna().all()
    assert set(read_samples(["results/a", "results/deep"], tasks="quiz,stored").task) == {"quiz", "stored"}
    with pytest.raises(BenchError, match="Did you mean 'quiz'"):
        read_samples("results", tasks="quizz")


def test_results_that_would_be_pooled_or_left_out_are_named(contender):
    whole, part = contender("a", 0.9, rows=10), contender("a", 0.9, rows=10, limit=4)
    with pytest.warns(UserWarning, match="a has 2 results of quiz"):
        assert read_samples("results").result.value_counts().to_dict() == {str(whole): 40, str(part): 16}
    (part / "samples.jsonl").unlink()
    with pytest.warns(UserWarning, match=f"{part} has no samples.jsonl"):
        assert len(read_samples("results")) == 40
    with pytest.raises(BenchError, match="compact"):
        read_samples(part)


@pytest.mark.parametrize("has_items", [True, False])
def test_a_lost_line_is_an_error(contender, has_items):
    folder = contender("a", 0.9, rows=10)
    lines = (folder / "samples.jsonl").read_text().splitlines(keepends=True)
    (folder / "samples.jsonl").write_text("".join(lines[:-1]))
    if not has_items:
        (folder / "items.jsonl").unlink()
    with pytest.raises(BenchError, match="damaged"):
        read_samples(folder)


def test_the_command_writes_the_same_table(make_task, scripted, capsys, monkeypatch):
    run(make_task(STUDY.replace("Log Freq", "@freq")), "scripted")
    frame = read_samples("results")
    monkeypatch.setattr("grounded_bench.results.export.ROWS_AT_ONCE", 4)
    for name in ("out/s.csv", "out/s.parquet"):
        assert main(["samples", "results", "--output_path", name]) == 0
    plain = [name for name in frame if frame[name].dtype != object]
    pd.testing.assert_frame_equal(pd.read_parquet("out/s.parquet")[plain], frame[plain])
    text = Path("out/s.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [float(row["correct"]) for row in rows] == frame.correct.tolist()
    assert [tuple(json.loads(row["scores"])) for row in rows] == frame.scores.tolist()
    assert [rows[0][name] for name in ("note", "subject", "'@freq")] == ["'=1+1", "007", "-1.5"]
    capsys.readouterr()
    assert main(["samples", "results"]) == 0
    assert capsys.readouterr().out == text
    assert main(["samples", "results", "--output_path", "s.xlsx"]) == 1
    assert "must end in .csv or .parquet" in capsys.readouterr().err


def test_submit_copies_no_item(contender):
    assert main(["submit", str(contender("a", 0.9)), "--output_path", "public"]) == 0
    assert {file.name for file in Path("public").rglob("*.*")} == {"results.json", "outcomes.json"}
