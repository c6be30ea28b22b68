"""Mean surprisal by region and cell, with within-item intervals, from a result's samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from grounded_bench.results import StoredRun, prompts_beside_the_bank, read_sampled
from grounded_bench.stats.intervals import ALPHA, Array
from grounded_bench.surprisal.design import Cell, Design
from grounded_bench.surprisal.metrics import Reading
from grounded_bench.tasks.spec import DEFAULT_CONDITION


class Profile(NamedTuple):
    design: Design
    cells: Sequence[Cell]
    means: Array
    """Cells by regions, and NaN where a region is empty."""
    half_widths: Array
    corrected: bool
    per_word: bool


def profile_of(run: StoredRun) -> Profile | None:
    """Each item counts with its mean over the prompts. None for another kind, or a compact result."""
    if not (run.folder / "regions.csv").exists():
        return None
    samples, apart = read_sampled(run).samples, prompts_beside_the_bank(run)
    if not {"layout", "regions"} <= (extra := samples[0].extra or {}).keys():
        return None
    layout = extra["layout"]
    samples = [s for s in samples if s.condition == DEFAULT_CONDITION and s.prompt not in apart]
    levels = {factor: list(dict.fromkeys(s.tags[factor] for s in samples)) for factor in layout["factors"]}
    design = Design(layout["regions"], levels)
    cells, clusters = list(design.cells()), list(dict.fromkeys(sample.cluster for sample in samples))
    readings = [Reading([region], layout["corrected"], layout["per_word"]) for region in design.regions]
    lines: dict[tuple[str, Cell], list[list[float]]] = {}
    for sample in samples:
        own = lines.setdefault((sample.cluster, design.cell_of(sample.tags)), [])
        own.append([reading(sample) for reading in readings])
    table = np.ma.stack(
        [np.ma.masked_invalid(lines[cluster, cell]).mean(axis=0) for cluster in clusters for cell in cells]
    ).reshape(len(clusters), len(cells), -1)
    means = table.mean(axis=0).filled(np.nan)
    return Profile(design, cells, means, _half_widths(table), layout["corrected"], layout["per_word"])


def _half_widths(table: np.ma.MaskedArray) -> Array:
    """Cousineau's intervals with Morey's correction. A region that is in one cell gets the ordinary ones."""
    cells, counts = (table.count(axis=0) > 0).sum(axis=0), table.count(axis=0)
    deviations = table - table.mean(axis=0)
    within = deviations - deviations.mean(axis=1, keepdims=True) * (cells > 1)
    variances = (within**2).sum(axis=0) / np.ma.masked_less(counts - 1, 1) * cells / np.maximum(cells - 1, 1)
    errors = np.ma.sqrt(variances / np.maximum(counts, 1)).filled(np.nan)
    half_widths: Array = errors * stdtrit(np.maximum(counts - 1, 1), 1 - ALPHA / 2)
    return half_widths
