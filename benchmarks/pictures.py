"""Time a picture task's sighted condition beside a plain transformers loop with one pass per prompt.

python benchmarks/pictures.py [--task vsr] [--limit 6] [--split] [--minicons]

It uses the pictures at hand, float32 and no cache, and starts each clock with the weights loaded.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from grounded_bench.backend import BackendSettings
from grounded_bench.folders import data_folder
from grounded_bench.job import Job, Scope
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.task import Task
from grounded_bench_llava.backend import LlavaBackend, VisionOptions

Cases = Sequence[tuple[str, Response]]
"""A picture's file, and our response about it, which holds the exact texts."""
Peer = Callable[[Cases], Iterator[float]]


def time_ours(pretrained: str, device: str, split: bool, requests: Sequence[Request]) -> tuple[float, Cases]:
    backend = LlavaBackend(BackendSettings({"pretrained": pretrained, "do_image_splitting": split}, device))
    assert backend.engine.scorer  # Loads the weights.
    start = time.perf_counter()
    responses = {request: each for batch in backend.respond(requests) for request, each in batch.items()}
    return time.perf_counter() - start, [(r.picture.origin, responses[r]) for r in requests if r.picture]


def plain_loop(pretrained: str, device: str, split: bool) -> Peer:
    processor = transformers.AutoProcessor.from_pretrained(pretrained)
    model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
        pretrained, dtype="float32", device_map=device
    )

    @torch.inference_mode()
    def score(cases: Cases) -> Iterator[float]:
        for file, response in cases:
            image = Image.open(file).convert("RGB")
            inputs = processor(
                text=response.input, images=[image], do_image_splitting=split, return_tensors="pt"
            )
            last = model(**inputs.to(device), logits_to_keep=1).logits[0, -1].log_softmax(-1)
            for choice in response.choices:
                [token] = processor.tokenizer.encode(choice, add_special_tokens=False)
                yield last[token].item()

    return score


def minicons_loop(pretrained: str, device: str, split: bool) -> Peer:
    from minicons.scorer import VLMScorer

    scorer = VLMScorer(pretrained, device, dtype=torch.float32)
    scorer.tokenizer.image_processor.do_image_splitting = split

    def score(cases: Cases) -> Iterator[float]:
        for file, response in cases:
            count, image = len(response.choices), Image.open(file).convert("RGB")
            words = [choice.strip() for choice in response.choices]
            yield from scorer.conditional_score(
                [response.input] * count, words, [[image]] * count, reduction=torch.sum
            )

    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--task", default="vsr")
    parser.add_argument(
        "--pretrained", default=VisionOptions().pretrained, help="a SmolVLM or Idefics3 model"
    )
    parser.add_argument("--limit", type=int, default=6)
    parser.add_argument(
        "--split", action="store_true", help="cut pictures into tiles, as SmolVLM does by default"
    )
    parser.add_argument("--minicons", action="store_true", help="also time minicons' VLMScorer")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--data_dir")
    args = parser.parse_args()

    task = Task(Catalog().resolve([args.task])[0])
    scope = Scope(data_folder(args.data_dir), args.limit, controls=(), allow_missing_images=True)
    requests = Job(task, list(task.spec.prompts), scope, sees=True).requests()
    ours, cases = time_ours(args.pretrained, args.device, args.split, requests)
    print(f"{args.task}: {len(requests)} requests, {len({file for file, _ in cases})} pictures")
    print(f"grounded-bench: {ours:.1f} s", flush=True)
    scores = [score for _, response in cases for score in response.scores or ()]
    for name, build in {
        "plain loop": plain_loop,
        **({"minicons": minicons_loop} if args.minicons else {}),
    }.items():
        peer = build(args.pretrained, args.device, args.split)
        start = time.perf_counter()
        gap = max(abs(a - float(b)) for a, b in zip(scores, peer(cases), strict=True))
        seconds = time.perf_counter() - start
        print(
            f"{name}: {seconds:.1f} s ({seconds / ours:.1f}x ours), largest score difference {gap:.1e}",
            flush=True,
        )


if __name__ == "__main__":
    main()
