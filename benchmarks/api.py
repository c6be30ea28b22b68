"""Requests per second through the `api` backend, cache on, against a loopback server with a fixed latency.

python benchmarks/api.py [--latency 0.1] [--concurrency 8,32]

The limit is concurrency / latency.
"""

import argparse
import asyncio
import multiprocessing
import os
import socket
import tempfile
import time

from aiohttp import web

from grounded_bench import evaluate

TOP = [{"token": "Yes", "logprob": -0.5}, {"token": "No", "logprob": -1.5}]
CHOICE = {"message": {"content": "Yes"}, "logprobs": {"content": [{"token": "Yes", "top_logprobs": TOP}]}}


def serve(listener: socket.socket, latency: float) -> None:
    async def reply(request: web.Request) -> web.Response:
        await request.read()
        await asyncio.sleep(latency)
        return web.json_response({"model": "fixed", "choices": [CHOICE]})

    application = web.Application()
    application.router.add_post("/v1/chat/completions", reply)
    web.run_app(application, sock=listener, print=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--latency", type=float, default=0.1)
    parser.add_argument("--concurrency", default="8,32")
    args = parser.parse_args()
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=(listener, args.latency), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    for concurrency in map(int, args.concurrency.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["GROUNDED_BENCH_CACHE"] = folder
            options = {"model": "fixed", "base_url": url, "concurrency": concurrency}
            start = time.perf_counter()
            [result] = evaluate("implica_fresh", "api", model_args=options, output_path=folder).values()
            rate = result["usage"]["requests"] / (time.perf_counter() - start)
        share = rate * args.latency / concurrency
        print(f"concurrency {concurrency}: {rate:.0f} a second, {share:.0%} of the limit")


if __name__ == "__main__":
    main()
