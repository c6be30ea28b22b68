"""The figures that every factorial task gets: main effects, interactions and cell means, by region."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from grounded_bench.errors import blamed_on
from grounded_bench.surprisal.design import Cell, Design
from grounded_bench.surprisal.spec import EFFECT, TOTAL, SurprisalSpec
from grounded_bench.surprisal.words import region_texts
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.spec import MetricSpec

Terms = dict[str, list[str]]
"""By factor, a level and its reference, or one level alone."""


def unit_of(spec: SurprisalSpec) -> str:
    return "corrected " * spec.corrected + "bits" + " per word" * spec.per_word


def factorial_metrics(spec: SurprisalSpec, design: Design, items: Sequence[Item]) -> dict[str, MetricSpec]:
    """Without those that no item can give, since a region is empty in a cell that they need."""
    filled: dict[str, dict[str, set[Cell]]] = {region: {} for region in design.regions}
    for item in items:
        with blamed_on(item.origin):
            regions = [
                *region_texts(spec.regions, item.values, spec.word_marker),
                *[TOTAL] * (len(design.regions) > 1),
            ]
        for region in regions:
            filled.setdefault(region, {}).setdefault(item.cluster, set()).add(design.cell_of(item.tags))
    found = {}
    cells, unit = list(design.cells()), unit_of(spec)

    def add(name: str, region: str, terms: Terms, description: str) -> None:
        places = {list(design.levels).index(factor): levels for factor, levels in terms.items()}
        needed = {cell for cell in cells if all(cell[place] in levels for place, levels in places.items())}
        if any(needed <= own for own in filled[region].values()):
            options = {"region": region, "of": terms}
            found[name] = MetricSpec(use=EFFECT, description=description, options=options)

    for region, (name, terms) in product(filled, _effects(design)):
        differences = [f"{level} - {reference}" for level, reference in terms.values()]
        written = " x ".join(f"({text})" for text in differences) if len(terms) > 1 else differences[0]
        add(f"{region}.{name}", region, terms, f"{written}, in {unit}")
    for region, cell in product(filled, cells):
        terms = {factor: [level] for factor, level in zip(design.levels, cell, strict=True)}
        add(".".join(["mean", region, *cell]), region, terms, f"the cell's surprisal, in {unit}")
    return found


def _effects(design: Design) -> Iterator[tuple[str, Terms]]:
    """Each level against its factor's first, and the products of those. Two levels need no naming."""
    levels = design.levels
    for order in range(1, len(levels) + 1):
        for factors in combinations(levels, order):
            for chosen in product(*(levels[factor][1:] for factor in factors)):
                pairs = list(zip(factors, chosen, strict=True))
                name = ":".join(factor + f"={level}" * (len(levels[factor]) > 2) for factor, level in pairs)
                yield name, {factor: [level, levels[factor][0]] for factor, level in pairs}
