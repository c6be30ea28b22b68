"""The stored formats: writing a result, reading it back, and migrating those of earlier releases."""

from grounded_bench.grading.diagnostics import prompt_agreement
from grounded_bench.grading.floors import all_right
from grounded_bench.grading.summary import Figure
from grounded_bench.results.item_file import StoredItem
from grounded_bench.results.pictures import PREVIEW_PIXELS, PictureSearch, StoredPicture, preview
from grounded_bench.results.reading import FILES, StoredRun, read_run, read_runs, read_samples_of
from grounded_bench.results.sampled import (
    gold_place,
    prompts_beside_the_bank,
    read_sampled,
    runs_with_samples,
)
from grounded_bench.results.schema import PICTURES, Result, hash_prompts
from grounded_bench.tasks.spec import CONTROLS, DEFAULT_CONDITION, GAIN_FROM_SEEING

__all__ = [
    "CONTROLS",
    "DEFAULT_CONDITION",
    "FILES",
    "GAIN_FROM_SEEING",
    "PICTURES",
    "PREVIEW_PIXELS",
    "Figure",
    "PictureSearch",
    "Result",
    "StoredItem",
    "StoredPicture",
    "StoredRun",
    "all_right",
    "gold_place",
    "hash_prompts",
    "preview",
    "prompt_agreement",
    "prompts_beside_the_bank",
    "read_run",
    "read_runs",
    "read_sampled",
    "read_samples_of",
    "runs_with_samples",
]
