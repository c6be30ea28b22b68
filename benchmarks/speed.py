"""Time a choice task's requests beside lm-eval: the same texts, float32, no caches, weights loaded.

python benchmarks/speed.py [--task implica] [--pretrained NAME] [--limit 30] [--batch_sizes 1,8,32]
"""

import argparse
import time
from collections.abc import Sequence
from unittest.mock import patch

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from grounded_bench.backend import BackendSettings
from grounded_bench.folders import data_folder
from grounded_bench.job import Job, Scope
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.task import Task
from grounded_bench_hf.backend import HFBackend
from grounded_bench_hf.options import Options


def time_ours(pretrained: str, device: str, requests: Sequence[Request]) -> tuple[float, list[Response]]:
    backend = HFBackend(BackendSettings({"pretrained": pretrained}, device))
    list(backend.respond(requests[:2]))
    start = time.perf_counter()
    responses = {request: each for batch in backend.respond(requests) for request, each in batch.items()}
    return time.perf_counter() - start, [responses[request] for request in requests]


def time_lm_eval(
    pretrained: str, device: str, batch_size: int, responses: Sequence[Response]
) -> tuple[float, list[float]]:
    model = HFLM(pretrained, dtype="float32", device=device, batch_size=batch_size)
    texts = [(response.input, choice) for response in responses for choice in response.choices]
    instances = [Instance("loglikelihood", {}, pair, index) for index, pair in enumerate(texts)]
    model.loglikelihood(instances[:4], disable_tqdm=True)
    start = time.perf_counter()
    scores = [score for score, _ in model.loglikelihood(instances, disable_tqdm=True)]
    return time.perf_counter() - start, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="implica")
    parser.add_argument("--pretrained", default=Options().pretrained)
    parser.add_argument("--limit", type=int, default=30)
    parser.add_argument("--batch_sizes", default="1,8,32", help="those that lm-eval is tried at")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--data_dir")
    args = parser.parse_args()

    task = Task(Catalog().resolve([args.task])[0])
    requests = Job(task, list(task.spec.prompts), Scope(data_folder(args.data_dir), args.limit)).requests()
    print(f"{args.task} on {args.pretrained}: {len(requests)} requests, {torch.get_num_threads()} threads")

    ours = {}
    ours["grounded-bench"], responses = time_ours(args.pretrained, args.device, requests)
    with patch("grounded_bench_hf.loading.use_fast_kernels"):
        ours["the same on torch's default kernels"], _ = time_ours(args.pretrained, args.device, requests)
    scores = [score for response in responses for score in response.scores or ()]

    peer = []
    for batch_size in map(int, args.batch_sizes.split(",")):
        seconds, theirs = time_lm_eval(args.pretrained, args.device, batch_size, responses)
        gap = max(abs(a - b) for a, b in zip(scores, theirs, strict=True))
        print(
            f"lm-eval, batch size {batch_size}: {seconds:.1f} s, largest score difference {gap:.1e}",
            flush=True,
        )
        peer.append(seconds)
    for name, seconds in ours.items():
        print(f"{name}: {seconds:.1f} s, {min(peer) / seconds:.1f}x lm-eval at its best")


if __name__ == "__main__":
    main()
