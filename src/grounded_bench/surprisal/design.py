"""A task's regions, factors and levels, and the check that each item has each cell once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from grounded_bench.errors import BenchError, blamed_on, each_checked, unknown
from grounded_bench.surprisal.spec import TOTAL, SurprisalSpec
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.items import Item
from grounded_bench.utils.text import label_key

Cell = tuple[str, ...]
"""A level of each factor."""


@dataclass(frozen=True)
class Design:
    regions: Sequence[str]
    levels: Mapping[str, Sequence[str]]
    """By factor. The first is the reference."""

    def cells(self) -> Iterator[Cell]:
        return product(*self.levels.values())

    def cell_of(self, tags: Mapping[str, str]) -> Cell:
        return tuple(tags[factor] for factor in self.levels)

    def level(self, factor: str, name: str) -> str:
        """As the data spells it."""
        if factor not in self.levels:
            raise unknown("factor", factor, self.levels)
        return _spelled(f"level of {factor}", name, self.levels[factor])

    def regions_in(self, names: str | Iterable[str]) -> list[str]:
        names = [names] if isinstance(names, str) else list(names)
        if absent := {*names} - {*self.regions, TOTAL}:
            raise unknown("region", min(absent), [*self.regions, TOTAL])
        return [region for region in self.regions if region in names or TOTAL in names]

    def described(self, cell: Cell) -> str:
        return ", ".join(f"{factor}={level}" for factor, level in zip(self.levels, cell, strict=True))


def _spelled(what: str, name: str, known: Sequence[str]) -> str:
    if (found := {label_key(level): level for level in known}.get(label_key(name))) is None:
        raise unknown(what, name, known)
    return found


def design_of(spec: SurprisalSpec, items: Sequence[Item], file: TaskFile) -> Design:
    def require_levels(item: Item) -> None:
        for factor in spec.factors:
            if not item.tags[factor]:
                raise BenchError(f"{item.origin}: {factor!r} is empty, and each row needs a level of it.")

    each_checked(require_levels, items)
    with blamed_on(lambda: file.at("levels")):
        design = Design(list(spec.regions), {factor: _levels(spec, factor, items) for factor in spec.factors})
    clusters: dict[str, list[Item]] = {}
    for item in items if spec.factors else ():
        clusters.setdefault(item.cluster, []).append(item)
    for factor in spec.factors:
        if all(len({item.tags[factor] for item in rows}) == 1 for rows in clusters.values()):
            raise BenchError(
                f"{file.at('factors')}: the factor {factor!r} has one level within each {spec.cluster!r}, "
                "so it cannot be paired. Name it in `slices`, or select by it with a metric's `where`."
            )
    each_checked(lambda rows: _require_each_cell_once(spec, design, rows), clusters.values())
    return design


def _levels(spec: SurprisalSpec, factor: str, items: Sequence[Item]) -> list[str]:
    """Those of `levels` first, and the others as they come in the data."""
    found = list(dict.fromkeys(item.tags[factor] for item in items))
    stated = [_spelled(f"level of {factor}", name, found) for name in spec.levels.get(factor, ())]
    return list(dict.fromkeys([*stated, *found]))


def _require_each_cell_once(spec: SurprisalSpec, design: Design, rows: Sequence[Item]) -> None:
    name, seen = f"{spec.cluster} {rows[0].cluster!r}", dict[Cell, Item]()
    for row in rows:
        if (first := seen.setdefault(cell := design.cell_of(row.tags), row)) is not row:
            raise BenchError(
                f"{row.origin}: {name} has a second row for {design.described(cell)}. "
                f"The first is {first.origin}."
            )
    if missing := list(islice((cell for cell in design.cells() if cell not in seen), 3)):
        raise BenchError(
            f"{rows[0].origin}: {name} has no row for {'; nor for '.join(map(design.described, missing))}. "
            "Each item needs every combination of the factors' levels."
        )
