"""CoDa's objects, each with the mean of its annotators' distributions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grounded_bench import Row, read_table
from grounded_bench.stats import kendall_direction
from grounded_bench_tasks.vicomte import json_lines

COLOURS = ("black", "blue", "brown", "gray", "green", "orange", "pink", "purple", "red", "white", "yellow")


def load(files: Sequence[Path]) -> Iterator[Row]:
    """After the objects and the annotations come the files that list each group, in a folder of its name."""
    objects, annotations, *listings = files
    groups = {row["sub"]: path.parent.name for path in listings for row in read_table(path, ["sub"])}
    ratings: dict[str, list[list[int]]] = {}
    for rating, _ in json_lines(annotations):
        if rating["included"]:
            ratings.setdefault(rating["class_id"], []).append([rating[colour] for colour in COLOURS])
    for thing, origin in json_lines(objects):
        shares = _consensus(np.array(ratings[thing["class_id"]], dtype=np.float64))
        plural, verb, singular = thing["object_pl"], thing["areis_pl"], thing["object_s"]
        values = {
            "id": thing["ngram"],
            "things": plural,
            "are": verb,
            # Nine objects have no singular.
            "this_is": f"This {singular or plural} is" if singular or verb == "is" else f"These {plural} are",
            "shares": shares.tolist(),
            "colour": COLOURS[shares.argmax()],
            "group": groups[thing["ngram"]],
        }
        yield Row(values, origin)


def _consensus(ratings: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean, once each annotator whose ranking runs against it has been dropped, the worst first."""
    shares = ratings / ratings.sum(axis=1, keepdims=True)
    while True:
        mean: NDArray[np.float64] = shares.mean(axis=0).round(12)  # So that equal shares tie.
        taus = (kendall_direction(shares) @ kendall_direction(mean)).round(12)
        if taus.min() >= 0:
            return mean
        shares = np.delete(shares, taus.argmin(), axis=0)
