"""The metrics of a surprisal task. The kind adds `design` to the options, and the task's own defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, InstanceOf

from grounded_bench.errors import BenchError
from grounded_bench.grading.rank_metrics import Rows, ranked_by_prompt
from grounded_bench.grading.samples import Sample, number_in
from grounded_bench.results.numbers import MISSING
from grounded_bench.stats.grid import Grid, Metric
from grounded_bench.stats.intervals import Array
from grounded_bench.stats.outcomes import Outcomes, Scale
from grounded_bench.stats.pseudovalues import spearman_values
from grounded_bench.surprisal.design import Cell, Design
from grounded_bench.surprisal.formula import TIE, Formula, Reference
from grounded_bench.surprisal.spec import TOTAL

Regions = str | Annotated[list[str], Field(min_length=1)]
Levels = str | Annotated[list[str], Field(min_length=1, max_length=2)]
FEWEST_CORRELATED = 4


@dataclass(frozen=True)
class Reading:
    """How a sample's surprisal in some regions becomes one number."""

    regions: Sequence[str]
    corrected: bool
    per_word: bool
    if_empty: float = np.nan

    def __call__(self, sample: Sample) -> float:
        """NaN where the model gave none."""
        records = [record for record in (sample.extra or {})["regions"] if record["region"] in self.regions]
        if not records:
            return self.if_empty
        bits = [record["surprisal_corrected" if self.corrected else "surprisal"] for record in records]
        if None in bits:
            return np.nan
        return float(sum(bits) / (sum(record["n_words"] for record in records) if self.per_word else 1))


class _Row(NamedTuple):
    item: str
    prompt: str
    cluster: str
    sample: Sample


class PairedCells:
    """Clusters by prompts. A cluster goes by its rows' ids, since its name may be dataset text."""

    def __init__(self, samples: Sequence[Sample], design: Design) -> None:
        if not design.levels:
            raise BenchError("it compares cells, so the task needs `factors`.")
        members: dict[str, dict[str, None]] = {}
        for sample in samples:
            members.setdefault(sample.cluster, {})[sample.item] = None
        names = {cluster: " + ".join(ids) for cluster, ids in members.items()}
        self.grid = Grid([_Row(names[s.cluster], s.prompt, s.cluster, s) for s in samples])
        self._design, self._places = design, dict[Cell, list[tuple[int, int, Sample]]]()
        for row, by_prompt in enumerate(self.grid.rows):
            for column, lines in enumerate(by_prompt):
                cells = {design.cell_of(line.sample.tags): line.sample for line in lines}
                if len(cells) < len(lines):
                    raise BenchError("it needs one line per cell: pick one condition with `where`.")
                for cell, sample in cells.items():
                    self._places.setdefault(cell, []).append((row, column, sample))

    def mean(self, reading: Reading, levels: Mapping[str, str]) -> Array:
        """At these levels, over the other factors' selected ones. NaN where a cluster lacks such a cell."""
        selected = [
            [levels[factor]] if factor in levels else sorted({cell[place] for cell in self._places})
            for place, factor in enumerate(self._design.levels)
        ]
        cells = list(product(*selected))
        tables = np.full((len(cells), *self.grid.filled.shape), np.nan)
        for table, cell in zip(tables, cells, strict=True):
            for row, column, sample in self._places.get(cell, ()):
                table[row, column] = reading(sample)
        means: Array = tables.mean(axis=0)
        return means


def _outcomes(
    grid: Grid[Sample] | Grid[_Row], table: Array, scale: Scale = "real", floor: float | None = None
) -> Outcomes | None:
    if np.isnan(table).all():
        return None
    return replace(grid.outcomes(np.nan_to_num(table), scale, floor), values=table).trimmed()


def _without_rounding(differences: Array) -> Array:
    """Before the sentences part, an effect is exactly 0, and no test should find one in rounding errors."""
    return np.where(np.abs(differences) <= TIE, 0.0, differences)


def mean(
    samples: Sequence[Sample],
    *,
    design: InstanceOf[Design],
    corrected: bool,
    per_word: bool,
    region: Regions = TOTAL,
) -> Outcomes | None:
    grid = Grid(samples)
    return _outcomes(grid, grid.single(Reading(design.regions_in(region), corrected, per_word)))


def effect(
    samples: Sequence[Sample],
    *,
    design: InstanceOf[Design],
    corrected: bool,
    per_word: bool,
    of: Annotated[dict[str, Levels], Field(min_length=1)],
    region: Regions = TOTAL,
) -> Outcomes | None:
    """For each factor in `of`, its first level less its second, or one level alone.

    Two pairs thus give a difference of differences. The other factors are averaged over.
    """
    reading, cells = Reading(design.regions_in(region), corrected, per_word), PairedCells(samples, design)
    terms: list[tuple[int, dict[str, str]]] = [(1, {})]
    for factor, names in of.items():
        levels = [design.level(factor, name) for name in ([names] if isinstance(names, str) else names)]
        if len({*levels}) < len(levels):
            raise BenchError(f"it sets a level of {factor!r} against itself.")
        signed = list(zip((1, -1), levels, strict=False))
        terms = [(sign * own, fixed | {factor: level}) for sign, fixed in terms for own, level in signed]
    table = np.sum([sign * cells.mean(reading, fixed) for sign, fixed in terms], axis=0)
    return _outcomes(cells.grid, _without_rounding(table) if len(terms) > 1 else table)


def _terms(
    cells: PairedCells, references: Sequence[Reference], design: Design, corrected: bool, per_word: bool
) -> list[Array]:
    """In a formula, the sum over an empty region is 0, so that regions can be added up."""
    empty = np.nan if per_word else 0.0
    return [
        cells.mean(Reading(design.regions_in(region), corrected, per_word, empty), levels)
        for region, levels in references
    ]


def contrast(
    samples: Sequence[Sample], *, design: InstanceOf[Design], corrected: bool, per_word: bool, formula: str
) -> Outcomes | None:
    cells, parsed = PairedCells(samples, design), Formula(formula, design)
    table = parsed.value(_terms(cells, parsed.references, design, corrected, per_word))
    return _outcomes(cells.grid, _without_rounding(table))


def prediction(
    samples: Sequence[Sample], *, design: InstanceOf[Design], corrected: bool, per_word: bool, formula: str
) -> Outcomes | None:
    """The share of items whose cells meet the formula."""
    cells, parsed = PairedCells(samples, design), Formula(formula, design)
    table = parsed.truth(_terms(cells, parsed.references, design, corrected, per_word))
    return _outcomes(cells.grid, table, "share", floor=0.5 if parsed.is_one_comparison else None)


def correlation(
    samples: Sequence[Sample],
    *,
    design: InstanceOf[Design],
    corrected: bool,
    per_word: bool,
    column: str,
    region: Regions = TOTAL,
    method: Literal["spearman", "pearson"] = "spearman",
) -> Outcomes | None:
    """Over the rows that have both a number in `column` and words in the region."""
    reading = Reading(design.regions_in(region), corrected, per_word)
    samples = [s for s in samples if s.tags[column] not in MISSING and not np.isnan(reading(s))]
    if not samples:
        return None
    grid = Grid(samples)
    human = np.array([number_in(row.tags[column], column) for row in grid.items])

    def pseudo_values(bits: Array, rows: Rows) -> Array | None:
        if len(bits) < FEWEST_CORRELATED or np.ptp(bits) <= TIE or not np.ptp(human[rows]):
            return None
        if method == "spearman":
            return spearman_values(_tied(bits), human[rows])
        u, v = ((values - values.mean()) / values.std() for values in (bits, human[rows]))
        values: Array = (r := (u * v).mean()) + u * v - r * (u**2 + v**2) / 2
        return values

    return ranked_by_prompt(grid, reading, pseudo_values, "correlation", floor=0)


def _tied(bits: Array) -> Array:
    """Values that differ from their neighbours by rounding alone must share a rank."""
    order = np.argsort(bits)
    ranks = np.empty_like(bits)
    ranks[order] = np.cumsum(np.diff(bits[order], prepend=-np.inf) > TIE / 10)
    return ranks


MEAN = Metric(mean, higher_is_better=False)
EFFECT = Metric(effect, higher_is_better=None)
CONTRAST = Metric(contrast, higher_is_better=None)
PREDICTION = Metric(prediction)
CORRELATION = Metric(correlation, higher_is_better=None)
