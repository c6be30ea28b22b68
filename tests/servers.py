"""Real OpenAI-compatible servers on 127.0.0.1, and a scripted one for faults."""

import itertools
import json
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

TOOLS = Path(sys.prefix)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, log):
    """Starts a server, waits until it is healthy, and yields its base URL."""
    port = free_port()
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=output, stderr=output
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def error(status, message="", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def chat_reply(text="Yes", top=None, finish="stop", model="served-1", **message):
    listed = top and {
        "content": [{"token": text, "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()]}]
    }
    choice = {"message": {"content": text, **message}, "finish_reason": finish, "logprobs": listed}
    return (
        200,
        {"model": model, "choices": [choice], "usage": {"prompt_tokens": 20, "completion_tokens": 1}},
        {},
    )


def text_of(body):
    return body["messages"][0]["content"] if "messages" in body else body["prompt"]


def well_behaved(body):
    if "messages" not in body:
        return error(404)
    share = 0.1 + 0.8 * zlib.crc32(str(text_of(body)).encode()) / 2**32
    top = {"Yes": -2 * share - 0.7, "No": 2 * share - 2.7}
    return chat_reply(max(top, key=top.get), top if body.get("logprobs") else None)


def after(count, fault):
    """Behaves for `count` requests, which is more than any probe takes, and then does not."""
    calls = itertools.count()
    return lambda body: well_behaved(body) if next(calls) < count else fault


def forwarding_to(base_url):
    def forward(body):
        path = "/chat/completions" if "messages" in body else "/completions"
        request = urllib.request.Request(
            base_url + path, json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        try:
            with urllib.request.urlopen(request) as response:
                return 200, json.load(response), {}
        except urllib.error.HTTPError as failure:
            return failure.code, json.load(failure), {}

    return forward


class Script:
    """`answer(body)` gives a status, a JSON value (or bytes) and headers, or "cut" or "hang"."""

    def __init__(self, answer=well_behaved):
        self.answer, self.seen, self.keys, self.busiest = answer, [], set(), 0
        self.headers, self.paths = [], []
        self._busy, self._lock = 0, threading.Lock()
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                with script._lock:
                    script.seen.append(body)
                    script.keys.add(self.headers["Authorization"])
                    script.headers.append(str(self.headers))
                    script.paths.append(self.path)
                    script._busy += 1
                    script.busiest = max(script.busiest, script._busy)
                outcome = script.answer(body)
                with script._lock:
                    script._busy -= 1
                if outcome == "hang":
                    return time.sleep(3)
                status, value, headers = (200, {}, {}) if outcome == "cut" else outcome
                content = value if isinstance(value, bytes) else json.dumps(value).encode()
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, text in {"Content-Type": "application/json", **headers}.items():
                        self.send_header(name.replace("_", "-"), text)
                    self.send_header("Content-Length", str(len(content) + 99 * (outcome == "cut")))
                    self.end_headers()
                    self.wfile.write(content)
                return None

            def log_message(self, *args):
                pass

        self.handler = Handler
