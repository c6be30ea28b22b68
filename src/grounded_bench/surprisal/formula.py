"""Formulas over an item's cells, such as `critical[ambiguous] > critical[unambiguous]`.

Python's parser reads the arithmetic. Nothing is ever executed: only the nodes below are given a meaning.
"""

import ast
import csv
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from grounded_bench.errors import BenchError, unknown
from grounded_bench.stats.intervals import Array
from grounded_bench.surprisal.design import Design
from grounded_bench.surprisal.spec import TOTAL
from grounded_bench.utils.text import label_key

TIE = 1e-3
"""In bits. The same words, scored in two batches, can differ by rounding, though by less than this."""
LONGEST = 2000
_OURS = r'(?!(?:and|or|not)\[)(?P<region>\w+)\[(?P<levels>(?:"[^"]*"|[^\]"])*)\]'
_SYNTAXGYM = r"\(\s*(?P<number>\d{1,3}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
_REFERENCE = re.compile(rf"{_SYNTAXGYM}|\b{_OURS}")
_SIGNS = str.maketrans({"[": "(", "]": ")", "&": " and ", "|": " or ", "\n": " ", "\N{MINUS SIGN}": "-"})
_ARITHMETIC: dict[type, Callable[[Array, Array], Array]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISONS: dict[type, Callable[[Array], Any]] = {
    ast.Gt: lambda gap: gap > TIE,
    ast.Lt: lambda gap: gap < -TIE,
    ast.GtE: lambda gap: gap >= -TIE,
    ast.LtE: lambda gap: gap <= TIE,
}
_HELP = (
    "A formula has terms such as region[level], numbers, + - * / and abs(). A prediction compares them with "
    "< > <= or >=, and may join comparisons with and, or and not."
)


class Reference(NamedTuple):
    """A region, in the cells that have these levels. It is averaged over the other factors."""

    region: str
    levels: Mapping[str, str]


class Formula:
    def __init__(self, text: str, design: Design) -> None:
        self._design, self.references = design, list[Reference]()
        if len(text) > LONGEST or "#" in (bare := _REFERENCE.sub(self._name_for, text)):
            raise BenchError(f"the formula is over {LONGEST:,} characters long, or has a comment.")
        try:
            self._tree = ast.parse(bare.translate(_SIGNS).strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise BenchError(f"the formula cannot be read. {_HELP}") from None
        names = [node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name) and node.id != "abs"]
        if not names or sorted(names) != sorted(f"_{place}" for place in range(len(self.references))):
            raise BenchError(f"the formula has a name without [levels], or has no region. {_HELP}")

    @property
    def is_one_comparison(self) -> bool:
        """Whether it is an inequality that noise alone would meet half of the time."""
        tree = self._tree
        if not (isinstance(tree, ast.Compare) and len(tree.ops) == 1):
            return False
        gaps = []
        for levels in ({region: 1.0 + n for n, region in enumerate(self._design.regions)}, {}):
            levels[TOTAL] = sum(levels.values())
            alike = [np.array(levels.get(reference.region, 0.0)) for reference in self.references]
            gaps.append(self._number(tree.left, alike) - self._number(tree.comparators[0], alike))
        has_abs = any(isinstance(node, ast.Call) for node in ast.walk(tree))
        return not has_abs and bool(np.allclose(gaps, 0))

    def value(self, terms: list[Array]) -> Array:
        """`terms` has a table for each of the `references`. The result is NaN where one of them is."""
        return self._evaluated(self._number, terms)

    def truth(self, terms: list[Array]) -> Array:
        return self._evaluated(self._truth, terms)

    def _evaluated(self, read: Callable[[ast.expr, list[Array]], Any], terms: list[Array]) -> Array:
        try:
            return np.where(np.isnan(terms).any(axis=0), np.nan, read(self._tree, terms))
        except (RecursionError, OverflowError):
            raise BenchError("the formula is nested too deeply, or has too large a number.") from None

    def _number(self, node: ast.expr, terms: list[Array]) -> Array:
        match node:
            case ast.Name(name) if name != "abs":
                return terms[int(name[1:])]
            case ast.Constant(int(number) | float(number)):
                return np.array(float(number))
            case ast.UnaryOp(ast.USub(), operand):
                return -self._number(operand, terms)
            case ast.Call(ast.Name("abs"), [operand], []):
                return np.abs(self._number(operand, terms))
            case ast.BinOp(_, ast.Div(), right) if not (isinstance(right, ast.Constant) and right.value):
                raise BenchError("a formula can divide only by a number other than 0.")
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _ARITHMETIC[type(sign)](self._number(left, terms), self._number(right, terms))
        raise BenchError(f"the formula has something else where a number is needed. {_HELP}")

    def _truth(self, node: ast.expr, terms: list[Array]) -> Any:
        match node:
            case ast.BoolOp(sign, parts):
                join = operator.and_ if isinstance(sign, ast.And) else operator.or_
                return reduce(join, (self._truth(part, terms) for part in parts))
            case ast.UnaryOp(ast.Not(), operand):
                return ~self._truth(operand, terms)
            case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                sides = pairwise(self._number(side, terms) for side in (first, *others))
                met = (_COMPARISONS[type(sign)](a - b) for sign, (a, b) in zip(signs, sides, strict=True))
                return reduce(operator.and_, met)
        raise BenchError(f"the formula has something else where a comparison is needed. {_HELP}")

    def _name_for(self, found: re.Match[str]) -> str:
        regions = self._design.regions
        if number := found["number"]:
            if number != "*" and not 1 <= int(number) <= len(regions):
                raise BenchError(f"there is no region {number}. They are numbered from 1 to {len(regions)}.")
            region, names = TOTAL if number == "*" else regions[int(number) - 1], [found["condition"]]
        else:
            region, listed = found["region"], " ".join(found["levels"].split())
            names = next(csv.reader([listed], skipinitialspace=True), [])
            self._design.regions_in(region)
        levels = dict(self._level(name.strip()) for name in names)
        if len(levels) < len(names):
            raise BenchError(f"{found[0]} names two levels of one factor.")
        self.references.append(Reference(region, levels))
        return f" _{len(self.references) - 1} "

    def _level(self, name: str) -> tuple[str, str]:
        known = self._design.levels
        having = [factor for factor in known if label_key(name) in map(label_key, known[factor])]
        if len(having) > 1:
            raise BenchError(f"several factors have the level {name!r}. Write it as {having[0]}={name}.")
        if having:
            return having[0], self._design.level(having[0], name)
        factor, equals, level = map(str.strip, name.partition("="))
        if not equals:
            raise unknown("level", name, (level for levels in known.values() for level in levels))
        return factor, self._design.level(factor, level)
