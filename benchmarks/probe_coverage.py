"""How often the 95% interval of a cross-validated probe covers the truth, in simulation.

python benchmarks/probe_coverage.py [--runs N]

Each run draws 120 items on 20 nouns, whose states have 40 features, and probes them under four seeds. The
truth is the mean over all runs. It takes about a minute.
"""

import argparse
from dataclasses import replace

import numpy as np

from grounded_bench.stats import Outcomes
from grounded_bench_probing.accuracy import CROSS_VALIDATION
from grounded_bench_probing.fitting import folds_of, held_out_guesses

NOUNS, EACH, FEATURES, SEEDS = 20, 6, 40, 4
SIGNALS = {"no signal": 0.0, "some signal": 0.2}
"""How far the label moves each feature, in standard deviations of the noise."""


def one_run(random: np.random.Generator, signal: float) -> Outcomes:
    """Each noun has states of its own, and its own way of showing the label."""
    nouns, labels = np.arange(NOUNS).repeat(EACH), np.arange(NOUNS * EACH) % 2
    own, shown = random.normal(size=(2, NOUNS, FEATURES))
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
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    for name, signal in SIGNALS.items():
        random = np.random.default_rng(0)
        tables = [one_run(random, signal) for _ in range(runs)]
        truth = float(np.mean([table.values.mean() for table in tables]))
        for factor in (1, CROSS_VALIDATION):
            ends = np.array([replace(table, design_effect=factor).estimate().ci95 for table in tables])
            covered = ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean()
            print(
                f"{name}, accuracy {truth:.3f}, variance times {factor}: covered in {covered:.1%} of {runs}"
            )


if __name__ == "__main__":
    main()
