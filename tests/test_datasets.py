"""Datasets by config and split, and pictures that are embedded in them."""

import gzip
import hashlib
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tracemalloc
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit

import datasets
import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from grounded_bench import BenchError, Catalog, Task, known_hashes, load_dataset
from grounded_bench.data.tables import read_table
from grounded_bench.utils import limits
from support import COMMAND, run

COLOURS = ["red", "blue", "blue", "red", "blue"]
CARD = """---
configs:
- config_name: easy
  data_files: [{split: test, path: easy/test-*}, {split: train, path: easy/train-*}]
- config_name: hard
  data_files: [{split: test, path: hard/test-*}]
---
"""
SEEING = {"image": "{{ image }}", "choices": ["blue", "red"], "gold": "{{ label_name }}"}
SEEING |= {"prompts": {"p": "Which colour?"}}


@pytest.fixture(autouse=True)
def _no_download_counts(monkeypatch):
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)


def png(colour, width=4):
    Image.new("RGB", (width, 4), colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


def squares(colours=COLOURS):
    features = datasets.Features(image=datasets.Image(), label=datasets.ClassLabel(names=["blue", "red"]))
    images = [{"bytes": png(colour, 4 + n), "path": "same.png"} for n, colour in enumerate(colours)]
    return datasets.Dataset.from_dict({"image": images, "label": colours}, features)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def repository(folder):
    write(folder, {"README.md": CARD, "easy/train-0.parquet": "unread", "hard/test-0.parquet": "unread"})
    squares().select([0, 1]).to_parquet(folder / "easy/test-0.parquet")
    squares().select([2, 3, 4]).to_parquet(folder / "easy/test-1.parquet")
    return {"config": "easy", "split": "test"}


def saved(folder):
    datasets.DatasetDict(test=squares(), train=squares(["red"])).save_to_disk(folder)
    return {"split": "test"}


def by_class(folder):
    write(folder, {f"test/{colour}/{n}.png": png(colour, 4 + n) for n, colour in enumerate(COLOURS)})
    return {}


def with_metadata(folder):
    write(folder, {f"test/{n}.png": png(colour, 4 + n) for n, colour in enumerate(COLOURS)})
    lines = "".join(f"{n}.png,{colour}\n" for n, colour in reversed(list(enumerate(COLOURS))))
    write(folder, {"test/metadata.csv": f"file_name,label_name\n{lines}"})
    return {"split": "test"}


def loaded(folder):
    return load_dataset(Task(Catalog([folder]).tasks[folder.name]), Path())


@pytest.mark.parametrize("make", [repository, saved, by_class, with_metadata])
def test_each_item_gets_its_own_picture(make_task, scripted, tmp_path, make):
    def score(text, option):
        picture = scripted.current.picture
        seen = picture and ("red" if picture.open().getpixel((0, 0))[0] else "blue")
        return -1.0 if option == (seen or "blue") else -2.0

    scripted.score = score
    task = make_task(data={"dataset": "set", **make(tmp_path / "tasks/kitchen/set")}, **SEEING)
    result, lines = run(task, "scripted")
    assert [result["n_items"], result["mean"], result["conditions"]["blind"]["mean"]] == pytest.approx(
        [5, 1, 0.6]
    )
    assert str(tmp_path) not in json.dumps(lines)
    assert (
        known_hashes(Task(Catalog([task]).tasks["kitchen"])).items()
        < result["provenance"]["data_sha256"].items()
    )


def test_a_picture_is_not_printed_into_a_prompt(make_task, scripted, tmp_path):
    task = make_task(
        data={"dataset": "set", **saved(tmp_path / "tasks/kitchen/set")},
        **SEEING | {"prompts": {"p": "{{ image }} Which colour?"}},
    )
    with pytest.raises(BenchError, match=r"yaml, line \d+: prompt 'p' prints a picture"):
        run(task, "scripted")


def test_the_hash_follows_the_content(make_task, tmp_path):
    def hash_of(name):
        [found] = loaded(make_task(data={"dataset": str(tmp_path / name)}, **SEEING)).hashes.values()
        return found

    by_class(tmp_path / "a")
    for name in "bcd":
        shutil.copytree(tmp_path / "a", tmp_path / name)
    write(tmp_path / "c", {"test/red/0.png": png("pink")})
    (tmp_path / "d/test/blue/4.png").rename(tmp_path / "d/test/red/.4.png")
    (tmp_path / "d/test/red/.4.png").rename(tmp_path / "d/test/red/-4.png")  # The files keep their order.
    first, *others = map(hash_of, "abcd")
    assert [other == first for other in others] == [True, False, False]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.csv", "claim,answer\n007,Yes\nNA,No\n"),
        ("test.json", '{"claim": "007", "answer": "Yes"}\n{"claim": "NA", "answer": "No"}\n'),
        ("test.tsv.gz", gzip.compress(b"claim\tanswer\n007\tYes\nNA\tNo\n", mtime=0)),
    ],
    ids=["csv", "json", "gzip"],
)
def test_text_stays_as_typed(make_task, tmp_path, name, content):
    write(tmp_path / "set", {name: content})
    items = loaded(make_task(data={"dataset": str(tmp_path / "set"), "split": "test"})).items
    assert [item.values["claim"] for item in items] == ["007", "NA"]
    assert name in items[0].origin


@pytest.mark.parametrize(
    ("files", "keys", "message"),
    [
        ({}, {}, "folder .* does not exist"),
        ({"test.csv": "a\n1", "train.csv": "a\n1"}, {}, "name a `split`: train, test"),
        ({"test.csv": "a\n1"}, {"split": "tset"}, "Did you mean 'test'"),
        ({"README.md": CARD, "easy/test-0.csv": "a\n1", "easy/train-0.csv": "a\n1"}, {}, "easy.*hard"),
        ({"test.txt": "a"}, {}, "its format is text"),
        ({"set.py": "open('ran', 'w')", "test.csv": "a\n1"}, {}, "code is never run"),
        (
            {
                "README.md": "---\nconfigs: [{config_name: a, data_files: t.csv, skiprows: 1}]\n---",
                "t.csv": "a",
            },
            {},
            "card sets `skiprows`",
        ),
    ],
)
def test_faults_of_a_folder(make_task, tmp_path, files, keys, message):
    write(tmp_path / "set", files)
    with pytest.raises(BenchError, match=rf"yaml, line 3: .*{message}"):
        loaded(make_task(data={"dataset": str(tmp_path / "set"), **keys}))
    assert not Path("ran").exists()


def test_the_limit_holds_for_all_the_files_of_a_split(make_task, tmp_path, monkeypatch):
    write(tmp_path / "set", {f"test-{n}.csv": f"claim,answer\n{'x' * 600},Yes\n" for n in range(2)})
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 1000)
    with pytest.raises(BenchError, match="set is over the limit"):
        loaded(make_task(data={"dataset": str(tmp_path / "set")}))


def test_pictures_fill_neither_memory_nor_the_limit_on_text(tmp_path, monkeypatch):
    pictures = [png("red") + random.Random(n).randbytes(100_000) for n in range(200)]
    parquet.write_table(pyarrow.table({"image": pictures}), path := tmp_path / "p.parquet", row_group_size=50)
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 10**6)
    tracemalloc.start()
    rows, (_, peak) = read_table(path, ["image"]), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [row["image"] for row in rows] == [f"{hashlib.sha256(p).hexdigest()}.png" for p in pictures]
    assert peak < 8 * 10**6


@pytest.mark.parametrize("as_list", [False, True])
def test_one_picture_cannot_stand_for_endless_bytes(tmp_path, monkeypatch, as_list):
    many = [png("red") + bytes(50_000)] * 200
    parquet.write_table(pyarrow.table({"image": [many] if as_list else many}), path := tmp_path / "p.parquet")
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 10**6)
    with pytest.raises(BenchError, match="over the limit of 1 MB"):
        read_table(path, ["image"])


def test_the_library_is_imported_only_for_a_dataset(make_task):
    script = "import sys; from grounded_bench.cli import main; main(sys.argv[1:]); "
    script += "print('datasets' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "validate", make_task()], capture_output=True, text=True
    )
    assert done.stdout.endswith("2 prompts.\nFalse\n")


def test_a_hub_split_is_fetched_at_its_commit_and_then_kept(make_task, serve, tmp_path):
    commit, asked, keys = "a" * 40, [], repository(root := tmp_path / "repository")

    def entry(path):
        kind = "file" if path.is_file() else "directory"
        return {
            "type": kind,
            "path": str(path.relative_to(root)),
            "oid": "b" * 40,
            "size": path.stat().st_size,
        }

    class Hub(BaseHTTPRequestHandler):
        def content(self):
            asked.append(path := unquote(urlsplit(self.path).path))
            route, _, name = path.partition(commit)
            place = root / name.lstrip("/")
            if route == "/datasets/lab/set/resolve/" and place.is_file():
                return place.read_bytes()
            if route == "/api/datasets/lab/set/tree/" and place.is_dir():
                found = place.rglob("*") if "recursive=true" in self.path.lower() else place.iterdir()
                return json.dumps(list(map(entry, found))).encode()
            if route == "/api/datasets/lab/set/revision/":
                return json.dumps({"id": "lab/set", "sha": commit}).encode()
            return b"[]" if route == "/api/datasets/lab/set/paths-info/" else None

        def do_HEAD(self):
            self.send_response(404 if (content := self.content()) is None else 200)
            if content is None:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.wfile.write(self.do_HEAD())

        do_POST = do_GET

    def validate():
        done = subprocess.run([*COMMAND, "validate", task], env=variables, capture_output=True, text=True)
        return done.stdout + done.stderr

    data = {"hub": "lab/set", "revision": commit, **keys}
    task = make_task(data=data, **SEEING | {"gold": "{{ label }}", "gold_is": "index"})
    variables = {**os.environ, "HF_ENDPOINT": serve(Hub), "HF_HOME": str(tmp_path / "hf")}
    variables |= {
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "HF_HUB_OFFLINE": "0",
    }
    assert "kitchen is valid: 5 items" in validate()
    assert {Path(path).name for path in asked if "/resolve/" in path and "/easy/" in path} == {
        "test-0.parquet",
        "test-1.parquet",
    }
    asked.clear()
    assert "kitchen is valid: 5 items" in validate()
    assert not [path for path in asked if "lab/set" in path]
