"""Set the sparse design beside the whole table, on a real model.

python benchmarks/sparse.py TASK MODEL [--limit N] [--prompts_per_item N ...] [--designs 100]

The model answers every item under every prompt of the bank. Designs are drawn from those answers, and
each is graded as a sparse run would be, calibration included.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median

from grounded_bench import Plan, RunConfig, Sample, Sampling, evaluate
from grounded_bench.grading.measures import Measure
from grounded_bench.results import read_samples_of
from grounded_bench.run.plan import TaskRun
from grounded_bench.stats import Estimate
from grounded_bench.tasks.design import deal_prompts
from grounded_bench.utils import data_folder


def whole_table(task: str, model: str, limit: int | None) -> list[Sample]:
    with tempfile.TemporaryDirectory() as output:
        [result] = evaluate(
            task, model_args={"pretrained": model}, limit=limit, prompts_per_item="all", output_path=output
        ).values()
        samples = read_samples_of(Path(output, result["folder"]))
    return [replace(s, options=s.answers or ()) for s in samples if s.prompt in result["by_prompt"]]


def designs(
    task_run: TaskRun, samples: Sequence[Sample], per_item: int, count: int
) -> Iterator[list[Sample]]:
    items, bank = task_run.selection.items, sorted({sample.prompt for sample in samples})
    clusters = {item.cluster: Counter[tuple[str, ...]]() for item in items}
    for item in items:
        clusters[item.cluster][item.label] += 1
    for draw in range(count):
        dealt = deal_prompts(
            [f"{draw} {name}" for name in clusters], [*clusters.values()], len(bank), per_item
        )
        met = {(name, bank[place]) for name, places in zip(clusters, dealt, strict=True) for place in places}
        yield [sample for sample in samples if (sample.cluster, sample.prompt) in met]


def estimate(measure: Measure, samples: Sequence[Sample]) -> Estimate:
    outcomes = measure(measure.ranked(samples))
    assert outcomes is not None
    return outcomes.estimate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task")
    parser.add_argument("model")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--prompts_per_item", type=int, nargs="+", help="by default, the task's own number")
    parser.add_argument("--designs", type=int, default=100)
    args = parser.parse_args()
    plan = Plan(RunConfig([args.task], data_folder(None), sampling=Sampling(args.limit)))
    task_run, samples = plan.task_run(plan.tasks[0]), whole_table(args.task, args.model, args.limit)
    own = task_run.task.spec.prompts_per_item
    assert isinstance(own, int), "The task is not sparse."
    print(
        "| task, model | metric | prompts for each item | whole: mean, SD | error of the mean "
        "| sparse SD | width ratio |"
    )
    for per_item, measure in product(args.prompts_per_item or [own], task_run.scheme.measures[:2]):
        whole = estimate(measure, samples)
        drawn = [estimate(measure, design) for design in designs(task_run, samples, per_item, args.designs)]
        error = median(abs(sparse.mean - whole.mean) for sparse in drawn)
        spread = median(sparse.sd or 0 for sparse in drawn)
        ratio = median(high - low for low, high in (sparse.ci95 for sparse in drawn)) / (
            whole.ci95[1] - whole.ci95[0]
        )
        names = f"{args.task}, {args.model.rpartition('/')[2]} | {measure.name} | {per_item}"
        print(f"| {names} | {whole.mean:.3f}, {whole.sd:.3f} | {error:.3f} | {spread:.3f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
