"""Word surprisals against minicons': how far they differ, and the processor time that each takes.

    python benchmarks/surprisal.py                   # 2,000 sentences of a 2 x 2 design, on distilgpt2
    python benchmarks/surprisal.py --agreement_only --sentences 100 --model NAME_OR_FOLDER

Both run on one thread, and both clocks include loading the weights. Ours is a whole run, with its
statistics and files. minicons gets its sentences sorted by length, and the batch size that was fastest on
a tenth of them.
"""

import argparse
import csv
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch
from minicons import scorer

from grounded_bench import evaluate

BATCH_SIZES = (8, 16, 32, 64, 128)
TASK = """\
name: garden
kind: surprisal
data: stimuli.csv
cluster: item
factors: [ambiguity, length]
regions: {start: "{{ start }}", critical: "{{ critical }}", end: "{{ end }}"}
prompts: {bare: "{{ sentence }}"}
"""
OPENERS = "While,As,When,After,Before,Because,Although,Since"
PEOPLE = "hunter,nurse,pilot,janitor,sculptor,tenant,violinist,baker,referee,librarian,plumber,diplomat"
TRAITS = "old,young,tired,cheerful,clumsy,famous,nervous,stubborn,wealthy,quiet"
VERBS = "watched,painted,attacked,visited,washed,studied,left,called,followed,sketched"
ANIMALS = "deer,puppy,stallion,parrot,kitten,goat,tortoise,falcon,rabbit,donkey"
CLAUSES = (
    "that was small and brown,that nobody had ever fed,that belonged to a neighbor,that had hurt its leg"
)
MOVES = "wandered,hurried,disappeared,limped,escaped,crept"
PLACES = "into the woods.,behind the old barn.,across the yard.,toward the river.,under a wooden fence."

Words = list[list[float]]
"""For each sentence, the surprisal of each word."""


def stimuli(count: int) -> Iterator[list[str]]:
    """Garden paths in which a comma and a relative clause are crossed."""
    chance = random.Random(0)
    for item in range(count // 4):
        lists = (OPENERS, TRAITS, PEOPLE, VERBS, ANIMALS, CLAUSES, MOVES, PLACES)
        opener, trait, person, verb, animal, clause, move, place = (
            chance.choice(s.split(",")) for s in lists
        )
        for comma, long in product((True, False), (False, True)):
            start = f"{opener} the {trait} {person} {verb}{',' * comma} the {animal}{f' {clause}' * long}"
            yield [str(item), "comma" if comma else "none", "long" if long else "short", start, move, place]


def ours(model: str, rows: Sequence[Sequence[str]]) -> dict[str, Words]:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("task.yaml").write_text(TASK)
        with (folder / "stimuli.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["item", "ambiguity", "length", "start", "critical", "end"], *rows])
        places: dict[str, Any] = {"include_path": folder, "output_path": folder / "results"}
        evaluate("garden", "hf", model_args={"pretrained": model}, device="cpu", no_cache=True, **places)
        with next(folder.rglob("words.csv")).open(newline="") as file:
            words = list(csv.DictReader(file))
    found: dict[str, Words] = {"surprisal": [], "surprisal_corrected": []}
    for word, (column, sentences) in product(words, found.items()):
        sentences += [[]] * (word["word_number"] == "1")
        sentences[-1].append(float(word[column]))
    return found


def theirs(model: str, sentences: Sequence[str], batch_size: int, corrected: bool = True) -> Words:
    peer = scorer.IncrementalLMScorer(model, "cpu")
    needs_start = peer.tokenizer("a").input_ids[0] != peer.tokenizer.bos_token_id
    options = {"surprisal": True, "base_two": True, "bow_correction": corrected, "bos_token": needs_start}
    ordered, found = sorted(sentences, key=len), dict[str, list[float]]()
    for start in range(0, len(ordered), batch_size):
        batch = ordered[start : start + batch_size]
        for sentence, tokens in zip(batch, peer.token_score(batch, decode=False, **options), strict=True):
            words = found[sentence] = []
            for token, bits in tokens[1:]:
                words += [0.0] * (token[0] in "Ġ▁" or not words)
                words[-1] += bits
    return [found[sentence] for sentence in sentences]


def clocked(work: Callable[[], Any]) -> tuple[float, Any]:
    start, found = time.process_time(), work()
    return time.process_time() - start, found


def largest_gap(first: Words, second: Words) -> float:
    return max(abs(a - b) for pair in zip(first, second, strict=True) for a, b in zip(*pair, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--sentences", type=int, default=2000)
    parser.add_argument("--agreement_only", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(1)
    rows = list(stimuli(args.sentences))
    sentences = [" ".join(row[3:]) for row in rows]
    if args.agreement_only:
        for column, words in ours(args.model, rows).items():
            gap = largest_gap(words, theirs(args.model, sentences, 16, corrected=column != "surprisal"))
            print(f"{column}: at most {gap:.1e} bits apart, on {sum(map(len, words)):,} words")
        return
    ours(args.model, rows[:8])  # Both import much on their first use.
    theirs(args.model, sentences[:1], 1)
    tenth = sentences[: len(sentences) // 10]
    trials = {size: clocked(partial(theirs, args.model, tenth, size))[0] for size in BATCH_SIZES}
    print("minicons on a tenth:", ", ".join(f"batch {size}: {took:.1f} s" for size, took in trials.items()))
    best = min(trials, key=trials.__getitem__)
    our_time, found = clocked(partial(ours, args.model, rows))
    their_time, expected = clocked(partial(theirs, args.model, sentences, best))
    print(f"{len(rows):,} sentences: ours {our_time:.1f} s, minicons {their_time:.1f} s at batch {best}")
    gap = largest_gap(found["surprisal_corrected"], expected)
    print(f"{their_time / our_time:.2f} times as fast; corrected surprisals at most {gap:.1e} bits apart")


if __name__ == "__main__":
    main()
