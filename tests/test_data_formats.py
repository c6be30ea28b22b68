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

from grounded_bench import BenchError, limits
from grounded_bench.data.tables import read_table
from support import COMMAND

RECORDS = [{"claim": "Café, crème.", "n": "007"}, {"claim": "NA", "n": "1.50"}]
ROWS = [["claim", "n"], *(list(record.values()) for record in RECORDS)]


def workbook(*sheets, shown_as=None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
    if shown_as:
        sheet["B2"].number_format = shown_as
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
