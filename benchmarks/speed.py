"""Time grounded-bench beside its peers, and print a Markdown table. docs/performance.md has the method.

python benchmarks/speed.py [ROW ...] [--scale 1]

A ROW is any part of a row's title. --scale multiplies the number of items.
"""

import argparse
import os
import platform
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import interfaces
from contenders import PEERS, Work, ours, scores_of
from limit import distance_to_limit
from measuring import Timing, apart

SMOL, SMOLVLM = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"
GPT2, BERT, FLAN = "openai-community/gpt2", "google-bert/bert-base-uncased", "google/flan-t5-small"
HEADER = """\
| work | requests | ours | peer | ratio | goal | without oneDNN | largest difference | MB: ours, peer |
|---|--:|--:|---|--:|--:|--:|--:|--:|"""


class Race(NamedTuple):
    work: Work
    peers: Mapping[str, Sequence[int]]
    """The batch sizes at which each is tried."""
    goal: str


RACES = {
    "ImpliCA, SmolLM2": Race(Work("implica", SMOL, 20, prompts=8), {"lm-eval": (4, 16, 64)}, "4x"),
    "ImpliCA, gpt2": Race(Work("implica", GPT2, 20, prompts=8), {"lm-eval": (4, 16, 64)}, "3x"),
    "5-shot ImpliCA, SmolLM2": Race(Work("implica", SMOL, 30, prompts=1, shots=5), {"lm-eval": (1, 4)}, "5x"),
    "EventsAdapt, gpt2": Race(
        Work("events_adapt", GPT2, 60), {"lm-eval": (16, 64), "minicons": (16, 64)}, "2x"
    ),
    "EventsAdapt, BERT": Race(Work("events_adapt", BERT, 12), {"minicons": (1, 4, 16)}, "2x"),
    "Memory Colors, gpt2": Race(Work("memory_colors", GPT2, prompts=13), {"lm-eval": (16, 64, 256)}, "3x"),
    "Memory Colors, flan-t5-small": Race(
        Work("memory_colors", FLAN, 40, prompts=13), {"lm-eval": (64, 256)}, "3x"
    ),
    "VSR, 8 prompts, SmolVLM": Race(
        Work("vsr", SMOLVLM, 6, prompts=8, backend="llava", options={"do_image_splitting": False}),
        {"plain loop": (1,)},
        "7x",
    ),
}


def row(title: str, count: object, own: Timing, peer: str, theirs: Timing, *more: str) -> str:
    times = [
        f"{own.seconds:.1f} s",
        f"{peer}: {theirs.seconds:.1f} s",
        f"{theirs.seconds / own.seconds:.2f}x",
    ]
    cells = [title, str(count), *times, *more, f"{own.megabytes:.0f}, {theirs.megabytes:.0f}"]
    return f"| {' | '.join(cells)} |"


def raced(title: str, race: Race) -> str:
    """Against the fastest peer and batch size. The difference is the largest from any of them."""
    own, tried = apart(ours, race.work), {}
    for name, sizes in race.peers.items():
        for size in sizes:
            tried[f"{name}, batch {size}"] = timing = apart(PEERS[name], race.work, own.found, size)
            print(f"{title}: {name}, batch {size}: {timing.seconds:.1f} s", file=sys.stderr, flush=True)
    best = min(tried, key=lambda name: tried[name].seconds)
    gap = max(
        abs(a - b)
        for timing in tried.values()
        for a, b in zip(scores_of(own.found), timing.found, strict=True)
    )
    stock = (
        f"{tried[best].seconds / apart(ours, race.work, False).seconds:.2f}x"
        if race.work.device == "cpu"
        else ""
    )
    return row(title, len(own.found), own, best, tried[best], race.goal, stock, f"{gap:.0e}")


def cached(title: str) -> str:
    own, peer, gap = interfaces.cached_rerun("memory_colors", GPT2)
    return row(
        title,
        len(Work("memory_colors", GPT2, prompts=13).requests()),
        own,
        "lm-eval --use_cache",
        peer,
        "10x",
        "",
        f"{gap:.0e}",
    )


def by_api(title: str, concurrency: int) -> str:
    work = Work("implica_fresh", "", 6 * concurrency, prompts=8)
    with interfaces.slow_server() as url:
        own, peer = (
            apart(contender, work, url, concurrency)
            for contender in (interfaces.ours_by_api, interfaces.lm_eval_by_api)
        )
    share = len(own.found) * interfaces.LATENCY / concurrency / own.seconds
    same = "same replies" if own.found == peer.found else "OTHER REPLIES"
    return row(
        f"{title} ({share:.0%} of the limit)", len(own.found), own, "lm-eval", peer, "1x, 90%", "", same
    )


def lines(wanted: Sequence[str], scale: float) -> Iterator[str]:
    def asked_for(title: str) -> bool:
        return not wanted or any(part.casefold() in title.casefold() for part in wanted)

    def scaled(work: Work) -> Work:
        return replace(work, limit=work.limit and max(round(work.limit * scale), 1))

    yield f"{platform.platform()}, {os.cpu_count()} cores\n\n{HEADER}"
    for title, race in RACES.items():
        if asked_for(title):
            yield raced(title, race._replace(work=scaled(race.work)))
    if asked_for(title := "cached rerun of Memory Colors, whole command"):
        yield cached(title)
    for concurrency in (8, 32):
        if asked_for(title := f"API, concurrency {concurrency}"):
            yield by_api(title, concurrency)
    if asked_for(title := "Distance to the limit"):
        yield f"\n{title}, ImpliCA on SmolLM2:"
        yield from (
            f"- {line}" for line in apart(distance_to_limit, scaled(Work("implica", SMOL, 60, prompts=8)))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--scale", type=float, default=1)
    args = parser.parse_args()
    for line in lines(args.rows, args.scale):
        print(line, flush=True)


if __name__ == "__main__":
    main()
