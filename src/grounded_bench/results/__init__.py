"""The stored formats: writing a result, reading it back, and migrating those of earlier releases."""

from grounded_bench.grading.summary import Figure
from grounded_bench.results.reading import FILES, StoredRun, read_run, read_runs, read_samples_of
from grounded_bench.results.schema import PICTURES, Result, hash_prompts

__all__ = [
    "FILES",
    "PICTURES",
    "Figure",
    "Result",
    "StoredRun",
    "hash_prompts",
    "read_run",
    "read_runs",
    "read_samples_of",
]
