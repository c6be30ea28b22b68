"""How often the 95% interval of a cross-validated probe covers the truth, in simulation.

python benchmarks/probe_coverage.py [--runs N]

Each run draws 120 items on some nouns, whose states have 40 features, and probes them under four seeds. The
truth is the mean over all runs. It takes about a minute.
"""

import argparse
from dataclasses import replace

import numpy as np

from grounded_bench.stats import Outcomes
from grounded_bench_probing.accuracy import CROSS_VALIDATION
from grounded_bench_probing.fitting import folds_of, held_out_guesses

ITEMS, FEATURES, SEEDS = 120, 40, 4
CASES = [(60, 0.0), (20, 0.0), (20, 0.2)]
"""The number of nouns, and how far the label moves each feature, in standard deviations of the noise."""


def one_run(random: np.random.Generator, count: int, signal: float) -> Outcomes:
    """Each noun has states of its own, and its own way of showing the label."""
    nouns, labels = np.arange(count).repeat(ITEMS // count), np.arange(ITEMS) % 2
    own, shown = random.normal(size=(2, count, FEATURES))
    states = random.normal(size=(len(nouns), FEATURES)) + 0.5 * own[nouns]
    states += signal * (2 * labels[:, None] - 1) * (1 + shown[nouns])
    columns = []
    for seed in range(SEEDS):
        folds = folds_of(nouns.astype(str), 5, seed)
        guesses = held_out_guesses(states.astype(np.float32), labels.astype(str), folds, [0.05])
        columns.append(guesses[np.arange(len(labels)), labels])
    items, seeds = (list(map(str, range(count))) for count in (len(labels), SEEDS))
    return Outcomes(items, seeds, np.column_stack(columns), nouns, labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    for count, signal in CASES:
        random = np.random.default_rng(0)
        tables = [one_run(random, count, signal) for _ in range(runs)]
        truth = float(np.mean([table.values.mean() for table in tables]))
        for factor in (1, CROSS_VALIDATION):
            ends = np.array([replace(table, design_effect=factor).estimate().ci95 for table in tables])
            covered = ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean()
            print(f"{count} nouns, accuracy {truth:.3f}, factor {factor}: {covered:.1%} of {runs} cover it")


if __name__ == "__main__":
    main()
