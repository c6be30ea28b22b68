"""Rerun every reference figure without the cache, and fail if one is missed.

python benchmarks/reproduce.py [--kauf_scores FILE] [--data_dir DIR]

FILE holds Kauf et al.'s PLL-word-l2r scores of the EventsRev sentences for bert-large-cased, a line each:
index, sentence and score, separated by tabs. docs/reproduction.md says where to find it.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bert_as_visualbert
import goldberg
from grounded_bench import evaluate
from grounded_bench.grading.samples import Sample
from grounded_bench.results.reading import read_run, read_samples_of
from grounded_bench.results.schema import Result
from grounded_bench.utils import data_folder

BERT, BERT_LARGE, GPT2 = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-large-cased",
    "openai-community/gpt2",
)
BERT_CASED = "google-bert/bert-base-cased"
MEMORY_COLORS = [39, 35, 43, 15, 17, 19, 41, 40, 34, 20, 19, 18, 17]
MEANS = [0.252, 0.295]
EVENTS = {BERT: [119, 101, 337, 29], GPT2: [123, 91, 335, 25]}


def run(
    tasks: str, model: str, prompts: str | None, data_dir: str | None, backend: str = "hf", **args: str
) -> list[tuple[Result, list[Sample]]]:
    with tempfile.TemporaryDirectory() as output:
        results = evaluate(
            tasks,
            backend,
            model_args={"pretrained": model, **args},
            prompts=prompts,
            data_dir=data_dir,
            output_path=output,
            no_cache=True,
        )
        folders = [Path(output, result["folder"]) for result in results.values()]
        return [(read_run(folder).result, read_samples_of(folder)) for folder in folders]


def memory_colors(name: str, colors: Result) -> tuple[str, bool]:
    counts = [round(share * colors.n_items) for share in colors.by_prompt.values()]
    return f"Memory Colors, {name}: {counts}, expected {MEMORY_COLORS}", counts == MEMORY_COLORS


def inside_visualbert(data_dir: str | None) -> tuple[str, bool]:
    with tempfile.TemporaryDirectory() as folder:
        bert_as_visualbert.save(BERT, Path(folder))
        [(colors, _)] = run("memory_colors", folder, "published", data_dir, "encoder", tokenizer=BERT)
    return memory_colors(f"{BERT} inside VisualBERT", colors)


def checks(kauf_scores: Path | None, data_dir: str | None) -> Iterator[tuple[str, bool]]:
    lines = kauf_scores.read_text(encoding="utf-8").splitlines() if kauf_scores else []
    published = {sentence: float(score) for _, sentence, score, *_ in (line.split("\t") for line in lines)}

    [(colors, _)] = run("memory_colors", BERT, "published", data_dir)
    yield memory_colors(BERT, colors)
    means = [round(colors.metrics[name].mean, 3) for name in ("accuracy", "calibrated")]
    yield f"Memory Colors, {BERT}, raw and calibrated: {means}, expected {MEANS}", means == MEANS
    yield inside_visualbert(data_dir)

    for model, expected in EVENTS.items():
        results = run("events_adapt,dtfit,events_rev", model, "bare", data_dir)
        figures = [
            f for result, _ in results for name, f in result.metrics.items() if name.startswith("bare")
        ]
        counts = [round(figure.mean * figure.n_items) for figure in figures]
        yield f"AI, AAN, DTFit, EventsRev, {model}: {counts}, expected {expected}", counts == expected

    [(_, samples)] = run("english_agreement", BERT, "goldberg", data_dir)
    count, gaps = goldberg.compared(samples, data_folder(data_dir))
    yield (
        f"Goldberg's pairs, {BERT}: {count} of {len(gaps)}, expected 319 of 383",
        (count, len(gaps)) == (319, 383),
    )
    yield f"Goldberg's pairs, {BERT}: largest difference {max(gaps):.1e}", max(gaps) < 1e-3

    for result, _ in run("vicomte_original", BERT_CASED, None, data_dir):
        bounds = [figure for figure in result.metrics.values() if figure.published]
        ours = [round(figure.mean, 3) for figure in bounds]
        theirs = [figure.published["Zhang et al."]["bert-base-cased"] for figure in bounds]
        yield f"{result.task}, {BERT_CASED}: {ours}, expected {theirs}", bool(ours) and ours == theirs

    [(large, samples)] = run("events_rev", BERT_LARGE, "bare", data_dir)
    count = round(large.mean * large.n_items)
    yield f"EventsRev, {BERT_LARGE}: {count}, expected 34", count == 34
    if not kauf_scores:
        print("Per-sentence scores were not compared: that needs --kauf_scores.")
        return
    gaps = [
        abs(score - published[text])
        for s in samples
        for text, score in zip(s.choices, s.scores or (), strict=True)
    ]
    yield f"EventsRev, {BERT_LARGE}: {len(gaps)} scores, largest difference {max(gaps):.1e}", max(gaps) < 1e-3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kauf_scores", type=Path, metavar="FILE")
    parser.add_argument("--data_dir", metavar="DIR")
    args = parser.parse_args()
    missed = 0
    for text, met in checks(args.kauf_scores, args.data_dir):
        print("ok    " if met else "MISSED", text, flush=True)
        missed += not met
    return missed


if __name__ == "__main__":
    raise SystemExit(main())
