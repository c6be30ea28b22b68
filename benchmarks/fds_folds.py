"""Cross-validate `train-fds` on a few hundred triples, where one held-out part is too small to tell much.

    python benchmarks/fds_folds.py relationships.json val2017

Each quarter of the pictures is held out in turn, and the settings are the command's defaults.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from grounded_bench.utils import cache_folder
from grounded_bench_fds.storage import Parameters
from grounded_bench_fds.training.classifier import ClassifierFeatures
from grounded_bench_fds.training.examples import Examples, examples_of, fit_projection, split
from grounded_bench_fds.training.features import FeatureStore
from grounded_bench_fds.training.genome import Corpus, read_relationships
from grounded_bench_fds.training.held_out import described, held_out_figures
from grounded_bench_fds.training.job import RESNET, TRIPLES_PER_DIMENSION, fit_model
from grounded_bench_fds.training.lexicon import default_epochs

FOLDS = 4


def folds(corpus: Corpus) -> Iterator[tuple[Parameters, Examples]]:
    store = FeatureStore(ClassifierFeatures(RESNET, None), "union", cache_folder() / "fds-features")
    untested = corpus.pictures
    for left in range(FOLDS, 0, -1):
        untested, apart = split(untested, 1 / left, seed=0) if left > 1 else ([], untested)
        held_out = {boxed.group for boxed in apart}
        training = [boxed for boxed in corpus.pictures if boxed.group not in held_out]
        dimensions = sum(len(boxed.words) for boxed in training) // TRIPLES_PER_DIMENSION
        projection = fit_projection(training, store, dimensions)
        examples, tests = (examples_of(side, store, projection) for side in (training, apart))
        pairs, cpu = examples.words.size, torch.device("cpu")
        model, places = fit_model(examples, list(corpus.words), default_epochs(pairs), 1 / pairs, 0, cpu)
        yield model, tests._replace(words=places[tests.words])


if __name__ == "__main__":
    file, pictures = map(Path, sys.argv[1:])
    print(*described(held_out_figures(*folds(read_relationships(file, [pictures], False)))), sep="\n")
