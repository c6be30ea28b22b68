"""From annotated pictures to examples: the split by picture, the rare triples left out, and the pixies."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounded_bench import BenchError
from grounded_bench.utils import hash_json
from grounded_bench_fds.training.features import Seen
from grounded_bench_fds.training.genome import Boxed
from grounded_bench_fds.world import Array, fit_gaussian

DEVIATION = 1.13
"""The published standard deviation of each dimension."""
ROWS_AT_ONCE = 4096
See = Callable[[Boxed], Seen]


class Examples(NamedTuple):
    pixies: NDArray[np.float32]
    """A row for each distinct box."""
    rows: NDArray[np.int64]
    """Triples by roles, as are the `words`."""
    words: NDArray[np.int64]
    groups: NDArray[np.int64]
    """A number for each triple's picture or scene."""

    def situations(self) -> Iterator[NDArray[np.float32]]:
        for start in range(0, len(self.rows), ROWS_AT_ONCE):
            yield self.pixies[self.rows[start : start + ROWS_AT_ONCE]]


def split(pictures: Sequence[Boxed], share: float, seed: int) -> tuple[list[Boxed], list[Boxed]]:
    """Those to train on, and those held out."""
    groups = sorted({boxed.group for boxed in pictures}, key=lambda group: hash_json([seed, group]))
    apart = {*groups[: min(round(share * len(groups)), len(groups) - 1)]}
    return [b for b in pictures if b.group not in apart], [b for b in pictures if b.group in apart]


def common_triples(pictures: Sequence[Boxed], training: Sequence[Boxed], least: int) -> list[Boxed]:
    """Those whose relation occurs `least` times in `training` with the same subject, or the same object."""
    before, after = (
        Counter(tuple(pair) for boxed in training for pair in boxed.words[:, roles].tolist())
        for roles in ([0, 1], [1, 2])
    )
    return [
        boxed._replace(words=boxed.words[kept], boxes=boxed.boxes[kept])
        for boxed in pictures
        if any(kept := [max(before[x, y], after[y, z]) >= least for x, y, z in boxed.words.tolist()])
    ]


def fit_projection(pictures: Sequence[Boxed], see: See, dimensions: int) -> Array:
    """The principal components of all three roles, each scaled to one deviation. The mean stays in."""
    _, covariance = fit_gaussian(seen.features[seen.rows.ravel()] for seen in map(see, pictures))
    variances, directions = np.linalg.eigh(covariance)
    if (rank := int((variances > max(1e-6 * variances[-1], 1e-12)).sum())) < dimensions:
        advice = f"Use --dimensions {rank} or fewer." if rank else "The boxes all look the same."
        raise BenchError(f"The features vary in only {rank} directions, and not in {dimensions}. {advice}")
    return np.asarray(directions[:, ::-1][:, :dimensions] * DEVIATION / np.sqrt(variances[::-1][:dimensions]))


def examples_of(pictures: Sequence[Boxed], see: See, projection: Array) -> Examples:
    pixies, rows, words, groups = [], [], [], []
    start, numbers = 0, dict[str, int]()
    for boxed in pictures:
        seen = see(boxed)
        pixies.append((seen.features @ projection).astype(np.float32))
        rows.append(seen.rows.astype(np.int64) + start)
        words.append(boxed.words[seen.kept].astype(np.int64))
        groups.append(np.full(len(seen.rows), numbers.setdefault(boxed.group, len(numbers))))
        start += len(seen.features)
    return Examples(
        np.concatenate(pixies), np.concatenate(rows), np.concatenate(words), np.concatenate(groups)
    )
