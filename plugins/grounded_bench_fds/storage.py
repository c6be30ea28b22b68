"""A model's folder: its words and its provenance as JSON, and its numbers as NumPy arrays."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounded_bench import BenchError, first_line
from grounded_bench.utils import write_atomically
from grounded_bench_fds.world import Array, Gaussian

FORMAT_VERSION = 1
RECORD, ARRAYS = "fds.json", "fds.npz"


class Parameters(NamedTuple):
    words: Sequence[str]
    counts: NDArray[np.int64]
    """Words by roles: how often each was read in training."""
    vectors: Array
    world: Gaussian


def save(folder: Path, parameters: Parameters, training: Mapping[str, Any]) -> None:
    """The record is written last, so a folder that has it is whole."""
    words, counts, vectors, (mean, covariance) = parameters
    np.savez(arrays := io.BytesIO(), counts=counts, vectors=vectors, mean=mean, covariance=covariance)
    record = {"format_version": FORMAT_VERSION, "training": training, "words": words}
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / ARRAYS, [arrays.getvalue()])
    write_atomically(folder / RECORD, [json.dumps(record, indent=1).encode(), b"\n"])


def load(folder: Path) -> Parameters:
    if not (folder / RECORD).is_file():
        raise BenchError(f"{folder} has no {RECORD}. Give the folder that `grounded-bench train-fds` wrote.")
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise BenchError(f"A newer release of grounded-bench wrote {folder}. Upgrade to read it.")
        with (folder / ARRAYS).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            vectors, mean, covariance = (
                arrays[name].astype(np.float64) for name in ("vectors", "mean", "covariance")
            )
            counts = arrays["counts"].astype(np.int64)
        return _checked(Parameters(record["words"], counts, vectors, Gaussian(mean, covariance)))
    except KeyError as error:
        cause = f"{error.args[0]} is missing"
    except (OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        cause = first_line(error)
    raise BenchError(f"The model {folder} is damaged: {cause}")


def _checked(parameters: Parameters) -> Parameters:
    words, counts, vectors, (mean, covariance) = parameters
    if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise ValueError("its words are not a list of texts.")
    count, size = len({*words}), len(mean) // 3
    shapes = [(len(words), 3), (count, size), (3 * size,), (3 * size, 3 * size)]
    if not (count and size) or [each.shape for each in (counts, vectors, mean, covariance)] != shapes:
        raise ValueError("its words and its arrays differ in size.")
    if not all(np.isfinite(each).all() for each in (vectors, mean, covariance)):
        raise ValueError("some of its numbers are not finite.")
    np.linalg.cholesky(covariance)
    return parameters
