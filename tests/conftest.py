import os
import random
import shutil
import signal
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from grounded_bench import registry
from grounded_bench.requests import Response
from servers import Script, well_behaved
from support import Scripted, run

if "PYTEST_XDIST_WORKER" in os.environ:  # The workers already fill the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, which the commands that tests interrupt would inherit.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

PUBLISHED = os.environ.get("GROUNDED_BENCH_DATA") and Path(os.environ["GROUNDED_BENCH_DATA"]).resolve()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDED_BENCH_CACHE", str(tmp_path / "cache"))
    for name in ("GROUNDED_BENCH_DATA", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("grounded_bench_local.dtypes.GPU_DRIVERS", ())  # Scores are compared in float32.


@pytest.fixture
def on_cpu(monkeypatch):
    """Local backends find no GPU, even where there is one."""
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    monkeypatch.setattr("torch.mps.is_available", lambda: False)


@pytest.fixture(scope="session")
def published():
    """Returns the data folder, having made sure that the task's files need no download."""
    from grounded_bench.tasks.catalog import Catalog

    def require(*tasks):
        for task in Catalog().resolve(tasks):
            for source in task.keys["data"]:
                if isinstance(source, dict) and not (PUBLISHED and (PUBLISHED / source["path"]).exists()):
                    pytest.skip(f"needs the published {source['path']} under GROUNDED_BENCH_DATA")
        return PUBLISHED

    return require


@pytest.fixture
def make_task(tmp_path):
    """Writes a small choice task, changed by the given keys, and returns its folder."""

    def make(
        rows="claim,answer\nIce is cold.,Yes\nIce is hot.,No\nFire is hot.,Yes\nFire is wet.,No\n", **keys
    ):
        task = {
            "name": "kitchen",
            "kind": "choice",
            "data": "items.csv",
            "choices": ["Yes", "No"],
            "gold": "{{ answer }}",
            "prompts": {"plain": "{{ claim }} True?", "quoted": 'Is "{{ claim }}" correct?'},
        } | keys
        folder = tmp_path / "tasks" / task["name"]
        folder.mkdir(parents=True, exist_ok=True)
        kept = {key: value for key, value in task.items() if value is not None}
        (folder / "task.yaml").write_text(yaml.safe_dump(kept, sort_keys=False))
        if isinstance(task["data"], str):
            (folder / task["data"]).write_bytes(rows if isinstance(rows, bytes) else rows.encode())
        return folder

    return make


@pytest.fixture
def scripted():
    """A backend called `scripted`, registered as any plugin's would be."""
    plugin = Scripted()
    registry.plugin_manager().register(plugin)
    yield plugin
    registry.plugin_manager().unregister(plugin)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)
        if not program:
            pytest.skip("needs Chromium: make browser")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def serve():
    """Starts loopback servers for request handlers, and returns their addresses."""
    servers = []

    def start(handler):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def api(serve, make_task, monkeypatch):
    """A scripted server. Its `run` gives the kitchen task, or another, to the `api` backend."""
    monkeypatch.setattr("grounded_bench_api.client.FIRST_WAIT", 0.001)
    script = Script()
    script.url = f"{serve(script.handler)}/v1"

    def ask(answer=well_behaved, task=None, options=None, **args):
        script.answer = answer
        args = {"model": "asked-for", "base_url": script.url, **args}
        return run(task or make_task(), "api", model_args=args, **options or {})

    script.run = ask
    return script


@pytest.fixture(scope="session")
def tiny_gpt2(tmp_path_factory):
    import tiny

    return tiny.save(tmp_path_factory.mktemp("gpt2"), "gpt2", max_position_embeddings=256)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    import tiny

    return tiny.save(
        tmp_path_factory.mktemp("bert"), "bert", "AutoModelForMaskedLM", max_position_embeddings=256
    )


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    import tiny

    return tiny.save(tmp_path_factory.mktemp("t5"), "t5", "AutoModelForSeq2SeqLM", **tiny.T5)


@pytest.fixture(scope="session")
def tiny_llava(tmp_path_factory):
    import tiny_vision

    tiny_vision.save(folder := tmp_path_factory.mktemp("llava"), "llava")
    return folder


@pytest.fixture
def contender(make_task, scripted):
    """Runs a model that is right with a given probability on a made-up task. Gives its folder."""

    def enter(name, skill, task="quiz", rows=120, keys=None, replies=False, **options):
        def respond(requests):
            for request in requests:
                right = random.Random(f"{name} {task} {request.text}").random() < skill
                yes = right == ("odd" in request.text.split("\n")[-1])
                scores, reply = (
                    (None, "Yes" if yes else "No") if replies else ((-2.0 + 1.5 * yes, -1.0), None)
                )
                method = "generation" if replies else "script"
                yield {request: Response(request.text, request.answers, scores, None, method, reply=reply)}

        lines = "".join(f"Secret {n} {'odd,Yes' if n % 2 else 'even,No'}\n" for n in range(rows))
        prompts = {f"p{n}": f"{{{{ claim }}}} ({n})" for n in range(4)}
        folder = make_task(f"claim,answer\n{lines}", **{"name": task, "prompts": prompts} | (keys or {}))
        scripted.name, scripted.respond = name, respond
        return Path("results", run(folder, "scripted", no_cache=True, **options)[0]["folder"])

    return enter
