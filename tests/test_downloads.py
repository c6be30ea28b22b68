"""Data loads by checksum, and offline once fetched."""

import hashlib
import socket
from http.server import BaseHTTPRequestHandler

import pytest

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench.data.pictures.fetching import fetch
from support import run

BODY = b"claim,answer\nIce is cold.,Yes\nIce is hot.,No\n"


def handler(hits, body=BODY, status=200, length=None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hits.append(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    return Handler


def source(address):
    return {
        "path": "set/items.csv",
        "url": f"{address}/items.csv",
        "sha256": hashlib.sha256(BODY).hexdigest(),
    }


def test_a_file_is_downloaded_once_and_kept(serve, make_task, scripted, tmp_path):
    hits = []
    task = make_task(data=source(serve(handler(hits))))
    results = [run(task, "scripted")[0] for _ in range(2)]
    assert hits == ["/items.csv"]
    assert (tmp_path / "cache/data/set/items.csv").read_bytes() == BODY
    assert results[1]["provenance"]["data_sha256"] == {"set/items.csv": hashlib.sha256(BODY).hexdigest()}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"body": BODY + b"Fire.,No\n"}, "wrong checksum"),
        ({"status": 404}, "server answered 404"),
        ({"body": BODY[:20], "length": len(BODY)}, "transfer failed"),
    ],
)
def test_a_failed_download_leaves_no_file(serve, make_task, scripted, tmp_path, fault, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(data=source(serve(handler([], **fault)))), "scripted", data_dir="data")
    assert not list((tmp_path / "data/set").iterdir())


def test_offline_the_error_says_what_to_do_and_doing_it_works(
    make_task, scripted, tmp_path, monkeypatch, capsys
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        data = source(f"http://127.0.0.1:{closed.getsockname()[1]}")
        task, target = make_task(data=data), tmp_path / "offline/set/items.csv"
        monkeypatch.setenv("GROUNDED_BENCH_DATA", str(tmp_path / "offline"))
        with pytest.raises(BenchError) as error:
            run(task, "scripted")
        assert all(
            part in str(error.value) for part in (data["path"], data["url"], str(target), "--tasks starter")
        )
        assert main(["show", "kitchen", "--include_path", str(task)]) == 1
        assert "{{ claim }} True?" in capsys.readouterr().out
        target.write_bytes(BODY)
        assert run(task, "scripted")[0]["n_items"] == 2


def test_a_corrupt_file_is_named_and_not_overwritten(serve, make_task, scripted, tmp_path):
    target = tmp_path / "data/set/items.csv"
    target.parent.mkdir(parents=True)
    target.write_bytes(BODY[:-3])
    with pytest.raises(BenchError, match=f"{target} is damaged or edited"):
        run(make_task(data=source(serve(handler([])))), "scripted", data_dir=tmp_path / "data")
    assert target.read_bytes() == BODY[:-3]


def test_a_password_or_token_in_an_address_is_sent_and_never_shown(serve, make_task, scripted, tmp_path):
    hits = []
    data = source(serve(handler(hits, status=403)).replace("//", "//me:hunter2@"))
    data["url"] += "?token=opensesame"
    with pytest.raises(BenchError, match=r"/items\.csv\?\*\*\*") as refused:
        run(make_task(data=data), "scripted", data_dir="data")
    (tmp_path / "data/set/items.csv").write_text("edited")
    with pytest.raises(BenchError, match="damaged or edited") as damaged:
        run(make_task(data=data), "scripted", data_dir="data")
    missing = fetch({tmp_path / "a.png": data["url"]}, verbose=False)
    no_picture = fetch({tmp_path / "a.png": f"{serve(handler([]))}/a.png?token=opensesame"}, verbose=False)
    assert set(hits) == {"/items.csv?token=opensesame"}
    for message in map(str, (refused.value, damaged.value, missing, no_picture)):
        assert "127.0.0.1" in message
        assert "hunter2" not in message
        assert "opensesame" not in message
