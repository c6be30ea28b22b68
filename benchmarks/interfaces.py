"""The rows in which no model computes: a cached rerun, and an API with a fixed latency."""

import asyncio
import json
import multiprocessing
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from contenders import Work, answered
from grounded_bench import registry
from grounded_bench.backend import BackendSettings
from measuring import COMMAND, Timing, afresh, timed, timed_command
from races import Outcome, Rows
from rows_scoring import GPT2

LATENCY = 0.1


def cached_rerun(task: str, pretrained: str) -> tuple[Timing, Timing, float]:
    """Ours and lm-eval's second run of one task, and the difference between their means."""
    with tempfile.TemporaryDirectory() as name:
        folder, model = (
            Path(name),
            ["--model_args", f"pretrained={pretrained},dtype=float32", "--device", "cpu"],
        )
        timed_command([*COMMAND, "export", "--tasks", task, "--prompts", "published"], folder)
        own = [*COMMAND, "--tasks", task, "--prompts", "published", *model]
        peer = [sys.executable, "-m", "lm_eval", "--tasks", f"gb_{task}", *model, "--batch_size", "32"]
        peer += ["--include_path", "lm_eval_tasks", "--use_cache", "peer", "--output_path", "theirs"]
        _, _, first, second = (timed_command(command, folder) for command in (own, peer, own, peer))
        imports = timed_command([sys.executable, "-X", "importtime", *own[1:]], folder).found
        if {"torch", "transformers"} & {line.rpartition("|")[2].strip() for line in imports.splitlines()}:
            raise SystemExit("The cached run imported a model library.")
        mean = json.loads(next(folder.glob("results/*/*/results.json")).read_bytes())["mean"]
        theirs = json.loads(max(folder.glob("theirs/*/results_*.json")).read_bytes())["results"]
        return first, second, abs(mean - theirs[f"gb_{task}"]["acc,none"])


def _serve(listener: socket.socket) -> None:
    from aiohttp import web

    async def reply(request: web.Request) -> web.Response:
        await request.read()
        await asyncio.sleep(LATENCY)
        choice = {"index": 0, "message": {"content": "Yes"}, "finish_reason": "stop"}
        return web.json_response({"model": "fixed", "choices": [choice]})

    application = web.Application()
    application.router.add_post("/v1/chat/completions", reply)
    web.run_app(application, sock=listener, print=None)


@contextmanager
def slow_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=[listener])
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.kill()


def ours_by_api(work: Work, url: str, concurrency: int) -> Timing:
    options = {"model": "fixed", "base_url": url, "concurrency": concurrency, "method": "generate"}
    requests = work.requests()
    backend = registry.backend("api")(BackendSettings(options)).for_task(requests)
    return timed(lambda: [response.reply for _, response in answered(backend, requests)])


def lm_eval_by_api(work: Work, url: str, concurrency: int) -> Timing:
    from lm_eval.api.instance import Instance
    from lm_eval.models.openai_completions import LocalChatCompletion

    model = LocalChatCompletion(f"{url}/chat/completions", model="fixed", num_concurrent=concurrency)
    chats = (
        model.apply_chat_template([{"role": "user", "content": request.text}]) for request in work.requests()
    )
    instances = [
        Instance("generate_until", {}, (chat, {"max_gen_toks": 32}), n) for n, chat in enumerate(chats)
    ]
    return timed(lambda: model.generate_until(instances))


def _cached(title: str, scale: float) -> str:
    own, peer, gap = cached_rerun("memory_colors", GPT2)
    count = len(Work("memory_colors", GPT2, prompts=13).requests())
    return Outcome(own, "lm-eval --use_cache", peer, peer, f"{gap:.0e}").line(title, count)


def _by_api(concurrency: int, title: str, scale: float) -> str:
    work = Work("implica_fresh", "", 6 * concurrency, prompts=8).scaled(scale)
    with slow_server() as url:
        own, peer = (afresh(contender, work, url, concurrency) for contender in (ours_by_api, lm_eval_by_api))
    share = len(own.found) * LATENCY / concurrency / own.seconds
    same = "same replies" if own.found == peer.found else "OTHER REPLIES"
    return Outcome(own, "lm-eval", peer, peer, same).line(f"{title} ({share:.0%} of the limit)")


ROWS: Rows = {
    "cached rerun of Memory Colors, whole command": _cached,
    **{f"API, concurrency {concurrency}": partial(_by_api, concurrency) for concurrency in (8, 32)},
}
