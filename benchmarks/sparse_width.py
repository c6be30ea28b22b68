"""How many prompts each item must meet for an interval within 15% of the whole table's.

python benchmarks/sparse_width.py TASK FOLDER

No model runs. A stored sparse run estimates its residual variance, which falls in proportion as each item
meets more prompts, and so tells how wide the interval would be. sparse.py measures the same on a whole table.
"""

import argparse
from pathlib import Path

from grounded_bench.results import read_runs
from grounded_bench.stats.outcomes import Outcomes

MOST_WIDENING = 1.15


def width(outcomes: Outcomes, per_item: int) -> float:
    means, factor = outcomes.analysis().each(), per_item / outcomes.prompts_per_item
    residual = means.from_residual / factor
    low, high = means._replace(
        from_items=means.from_items - means.from_residual + residual,
        from_residual=residual,
        sizes=means.sizes._replace(cells=round(means.sizes.cells * factor)),
    ).bounded_intervals(0, 1)
    return float(high[0] - low[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    print("| model | metric | prompts for each item | width ratio | prompts needed |\n|---|---|--:|--:|--:|")
    for run in (run for run in read_runs([args.folder]) if run.result.task == args.task):
        for metric in (run.result.metric, "calibrated"):
            outcomes = run.outcomes.get(("metrics", metric))
            if outcomes is None or outcomes.scale != "share" or outcomes.is_complete:
                continue
            bank, met = len(outcomes.prompts), outcomes.prompts_per_item
            whole = width(outcomes, bank)
            needed = next(n for n in range(2, bank + 1) if width(outcomes, n) <= MOST_WIDENING * whole)
            print(
                f"| {run.result.model} | {metric} | {met} | {width(outcomes, met) / whole:.2f} | {needed} |"
            )


if __name__ == "__main__":
    main()
