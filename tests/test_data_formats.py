"""Every format gives the same items, and none changes what was typed."""

import datetime
import hashlib
import io
import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from grounded_bench import BenchError
from grounded_bench.data.tables import read_table
from grounded_bench.utils import limits
from support import COMMAND

RECORDS = [{"claim": "Café, crème.", "n": "007"}, {"claim": "NA", "n": "1.50"}]
ROWS = [["claim", "n"], *(list(record.values()) for record in RECORDS)]


def workbook(*sheets, shown_as=None, merged=()):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
    if shown_as:
        sheet["B2"].number_format = shown_as
    for area in merged:
        sheet.merge_cells(area)
    book.save(file := io.BytesIO())
    return file.getvalue()


def columnar(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), file := io.BytesIO())
    return file.getvalue()


def read(folder, ending, content, **options):
    (path := folder / f"items.{ending}").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return [dict(row.values) for row in read_table(path, ["claim", "n"], **options)]


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        ("tsv", "claim\tn\nCafé, crème.\t007\nNA\t1.50\n"),
        ("json", json.dumps(RECORDS)),
        ("JSON", "\ufeff" + json.dumps({"version": 1, "items": RECORDS})),
        ("jsonl", '{"Claim": " Café, crème. ", "n": "007"}\r\n\r\n{"n": 1.50, "claim": "NA"}'),
        ("json", json.dumps(dict(enumerate(RECORDS)))),
        ("json", json.dumps({"tags": ["x"], "notes": [{"claim": "a"}], "examples": RECORDS})),
        ("json", json.dumps({"about": {"n": 2}, "data": {"test": dict(enumerate(RECORDS))}})),
        ("parquet", columnar(RECORDS)),
        ("xlsx", workbook(ROWS)),
        (
            "xlsx",
            workbook(
                [["Notes"]], [["My stimuli"], [], [None, " Claim", "N"], *([None, *r] for r in ROWS[1:]), []]
            ),
        ),
    ],
    ids=lambda value: str(value)[:8],
)
def test_each_format_gives_the_same_rows(tmp_path, ending, content):
    assert read(tmp_path, ending, content) == RECORDS


@pytest.mark.parametrize(
    ("value", "shown_as", "typed"), [(7, "000", "007"), (1.5, "0.00", "1.50"), (3, None, "3")]
)
def test_a_number_in_a_workbook_reads_as_it_is_shown(tmp_path, value, shown_as, typed):
    assert read(tmp_path, "xlsx", workbook([ROWS[0], ["a", value]], shown_as=shown_as))[0]["n"] == typed


@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        ("xlsx", workbook([ROWS[0], ["a", datetime.date(2020, 1, 2)]]), "row 2: 'n' is stored as a date"),
        ("xlsx", workbook([ROWS[0], ["a", 0.5]], shown_as="0%"), "row 2: 'n' is stored as 0.5"),
        ("xlsx", workbook([ROWS[0], ["a", "=1+1"]]), "row 2: 'n' is a formula that was never calculated"),
        ("xlsx", workbook(ROWS, ROWS), "'s0' and 's1' both have the columns"),
        ("xlsx", "claim,n", "as an xlsx workbook"),
        ("xlsx", workbook([*ROWS, ["Part two"]], merged=["A4:B4"]), "row 4: one cell is merged across"),
        ("csv", "claim,n\na,1\n#N/A,2", "line 3: 'claim' holds the error #N/A"),
        ("csv", 'claim,n\na,1\n"b,2\nc",3', "line 3: a quotation mark has joined .* down to line 4"),
        ("csv", 'n;claim\n1;"a\n\n2;b"', "line 2: a quotation mark has joined"),
        ("xml", "<items><claim>a</claim></items>", "XML, HTML and YAML are not formats for items"),
        ("txt", '<?xml version="1.0"?>\n<items/>', "XML, HTML and YAML are not formats for items"),
        ("json", json.dumps({"dev": RECORDS, "test": RECORDS}), "'dev' and 'test' both have the columns"),
        ("json", json.dumps({"claim": ["a"], "n": [1]}), "expected an object for each item"),
        ("json", json.dumps({"a": RECORDS[0], "b": {"claim": "x"}}), "item 'b': Unknown column 'n'"),
        ("xls", "", "Save it as xlsx"),
        ("parquet", "claim,n", "as Parquet"),
        ("parquet", columnar([{"claim": "a", "n": b"x"}]), "row 1: 'n' holds bytes"),
        ("json", '{"claim": "a"}\n{"claim": "b"}', "line 2: .* ends in .jsonl"),
        ("jsonl", '{"claim": "a", "n": 1}\n{"claim": "b"}', "line 2: Unknown column 'n'"),
        ("jsonl", '{"claim": "a", "n": 1, "n": 2}', "line 1: an object has 'n' twice"),
        ("jsonl", '{"claim": "\\ud83d", "n": 1}', "half of a character"),
        ("jsonl", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:8],
)
def test_what_cannot_be_read_as_typed_names_its_place(tmp_path, ending, content, message):
    with pytest.raises(BenchError, match=message):
        read(tmp_path, ending, content)


def test_a_32_bit_float_keeps_its_short_form(tmp_path):
    table = pyarrow.table({"claim": ["a", "b"], "n": pyarrow.array([0.1, None], "float32")})
    parquet.write_table(table, file := io.BytesIO())
    assert [row["n"] for row in read(tmp_path, "parquet", file.getvalue())] == ["0.1", ""]


def test_a_sheet_can_be_named(tmp_path):
    assert read(tmp_path, "xlsx", workbook(ROWS[:2], ROWS), sheet="s1") == RECORDS
    assert read(tmp_path, "json", json.dumps({"dev": RECORDS[:1], "test": RECORDS}), sheet="test") == RECORDS


@pytest.mark.parametrize(
    ("rows", "merged", "seen"),
    [
        ([["claim", "n"], ["a", 1], ["b"], ["c", 2]], ["B2:B3"], ["a1", "b1", "c2"]),
        ([["claim", "n"], ["a", 1], [None, 2]], ["A2:A3"], ["a1", "a2"]),
        ([["claim", "x", "n"], ["a", 1], ["b"]], ["B2:C3"], ["a1", "b1"]),
        ([["claim", "n", "note"], ["a", 1, "x"], [None, None, "y"]], ["A2:A3", "B2:B3"], ["a1"]),
        ([["claim", "Ratings"], [None, "m", "n"], ["a", 0, 1]], ["A1:A2", "B1:C1"], ["a1"]),
        ([["Title"], ["claim", "n"], ["a", 1]], ["A1:B1"], ["a1"]),
    ],
)
def test_merged_cells_read_as_a_person_sees_them(tmp_path, rows, merged, seen):
    assert [row["claim"] + row["n"] for row in read(tmp_path, "xlsx", workbook(rows, merged=merged))] == seen


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}],
    ids=["dictionary", "delta"],
)
def test_a_parquet_file_is_measured_with_its_repeats(tmp_path, monkeypatch, options, nested):
    cell = [{"text": "x" * 5000}] if nested else "x" * 5000
    parquet.write_table(
        pyarrow.table({"claim": [cell] * 400, "n": ["1"] * 400}), file := io.BytesIO(), **options
    )
    assert read(tmp_path, "parquet", file.getvalue())[-1]["claim"] == cell
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 10**6)
    with pytest.raises(BenchError, match="over the limit of 1 MB"):
        read(tmp_path, "parquet", file.getvalue())


@pytest.mark.parametrize(("limit", "message"), [("ROWS", "1 rows"), ("DATA_FILE_BYTES", "MB of data")])
@pytest.mark.parametrize("ending", ["json", "parquet", "xlsx"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, ending, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    content = {"json": json.dumps(RECORDS), "parquet": columnar(RECORDS), "xlsx": workbook(ROWS)}[ending]
    with pytest.raises(BenchError, match=f"over the limit of .*{message}"):
        read(tmp_path, ending, content)


def test_a_hub_file_is_fetched_at_its_commit_and_then_kept(make_task, serve):
    commit, content, asked = "a" * 40, columnar([{"claim": "Ice.", "answer": "Yes"}]), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(
                200 if self.path == f"/datasets/lab/set/resolve/{commit}/test.parquet" else 404
            )
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    def validate(revision):
        task = make_task(data={"hub": "lab/set", "revision": revision, "file": "test.parquet"})
        done = subprocess.run([*COMMAND, "validate", task], env=variables, capture_output=True, text=True)
        return done.stdout + done.stderr

    variables = {**os.environ, "HF_ENDPOINT": serve(Hub), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    assert "must be a full commit hash" in validate("main")
    assert "kitchen is valid: 1 items" in validate(commit)
    asked.clear()
    assert "kitchen is valid" in validate(commit)
    assert not [path for path in asked if "lab/set" in path]
