"""Finding where a template compares a cell with labels, and having the cell read as one of them."""

from collections.abc import Iterator
from itertools import count, pairwise
from typing import Any, NamedTuple

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from grounded_bench.tasks.jinja.labels import Labels, read_beside
from grounded_bench.tasks.jinja.steps import CHARACTERS, filtered, weigh

TESTS = {"eq": "eq", "equalto": "eq", "==": "eq", "ne": "ne", "!=": "ne", "in": "in"}
"""Each test that compares, and its operator."""
_KNOWN: dict[int, Labels] = {}
"""A compiled template can hold only constants, so it has its labels by number."""
_NUMBERS = count()


def _read(value: Any, number: int, whole: bool) -> Any:
    if not (isinstance(value, str) and len(value) < CHARACTERS):
        weigh(value)
    return _KNOWN[number].read(value, whole)


def _beside(value: Any, other: Any, name: str, other_name: str) -> Any:
    weigh((value, other))
    return read_beside(value, other, name, other_name)


FILTERS = {"_label": _read, "_beside": _beside}


class _Use(NamedTuple):
    subject: nodes.Expr
    labels: list[Any]
    whole: bool = True
    """False where the labels are parts of the subject."""


class LabelReader(NodeTransformer):
    """Rewrites one template. What it compares a column with anywhere counts at each comparison."""

    def __init__(self, tree: nodes.Template) -> None:
        assigned = [(assignment.target, assignment.node) for assignment in tree.find_all(nodes.Assign)]
        self._set = {target.name: node for target, node in assigned if isinstance(target, nodes.Name)}
        self._written: dict[int, list[Any]] = {}
        found = tree.find_all((nodes.Compare, nodes.Test, nodes.Getitem, nodes.Call))
        uses = [use for node in found for use in self._uses(node) if use.labels and not _sliced(use.subject)]
        named: dict[str, dict[int, list[Any]]] = {}
        for use in uses:
            named.setdefault(_column(use.subject), {})[id(use.labels)] = use.labels
        numbers = {column: next(_NUMBERS) for column in named}
        for column, lists in named.items():
            _KNOWN[numbers[column]] = Labels((label for labels in lists.values() for label in labels), column)
        self._reads = {
            id(use.subject): (numbers[_column(use.subject)], use.whole and not _indexed(use.subject))
            for use in uses
        }

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        read = self._reads.get(id(node))
        match node:
            case nodes.Test(args=[other]) if node.name in TESTS:
                node = nodes.Compare(node.node, [nodes.Operand(TESTS[node.name], other)])
        match node:
            case nodes.Compare(
                expr=nodes.Name() as left, ops=[nodes.Operand(op="eq" | "ne", expr=nodes.Name() as right)]
            ) if not (self._labels(left) or self._labels(right)):
                node.expr = filtered(left, "_beside", right, left.name, right.name)
        self.generic_visit(node)
        return filtered(node, "_label", *read) if read and isinstance(node, nodes.Expr) else node

    def _uses(self, node: nodes.Node) -> Iterator[_Use]:
        match node:
            case nodes.Compare():
                sides = pairwise([node.expr, *(operand.expr for operand in node.ops)])
                for operand, (left, right) in zip(node.ops, sides, strict=True):
                    if operand.op in ("eq", "ne", "in", "notin"):
                        yield from self._compared(left, right, within=operand.op.endswith("in"))
            case nodes.Test(args=[other]) if node.name in TESTS:
                yield from self._compared(node.node, other, within=node.name == "in")
            case nodes.Getitem() if isinstance(self._resolved(node.node), nodes.Dict):
                yield from self._compared(node.arg, node.node, within=True)
            case nodes.Call(node=nodes.Getattr(node=owner, attr=method), args=[first, *_]):
                if method in ("get", "index", "count") and not self._is_text(owner):
                    yield from self._compared(first, owner, within=True)
                elif method in ("startswith", "endswith"):
                    yield _Use(owner, self._labels(first), whole=False)

    def _compared(self, left: nodes.Expr, right: nodes.Expr, within: bool) -> Iterator[_Use]:
        ours, theirs = self._labels(left), self._labels(right)
        if theirs and not ours:
            yield _Use(left, theirs, whole=not (within and self._is_text(right)))
        elif ours and not theirs:
            yield _Use(right, ours, whole=not within)

    def _resolved(self, node: nodes.Node) -> nodes.Node:
        return self._set.get(node.name, node) if isinstance(node, nodes.Name) else node

    def _is_text(self, node: nodes.Node) -> bool:
        return isinstance(self._resolved(node), nodes.Const)

    def _labels(self, node: nodes.Node) -> list[Any]:
        """The constants that a node spells out: itself, a list's, or the keys of a mapping."""
        if id(node := self._resolved(node)) not in self._written:
            parts: list[Any] = [node]
            if isinstance(node, nodes.Dict):
                parts = [pair.key for pair in node.items]
            elif isinstance(node, nodes.List | nodes.Tuple):
                parts = list(node.items)
            found = map(self._resolved, parts)
            self._written[id(node)] = [part.value for part in found if isinstance(part, nodes.Const)]
        return self._written[id(node)]


def _column(subject: nodes.Node) -> str:
    """The subject, less its filters and methods, as a message names it."""
    match subject:
        case nodes.Name():
            return repr(subject.name)
        case nodes.Getattr(node=owner, attr=key) | nodes.Getitem(node=owner, arg=nodes.Const(value=key)):
            return f"{_column(owner)}[{key!r}]"
        case nodes.Filter(node=nodes.Node() as owner) | nodes.Call(node=nodes.Getattr(node=owner)):
            return _column(owner)
    return (
        " with ".join(dict.fromkeys(repr(variable.name) for variable in subject.find_all(nodes.Name)))
        or "a value"
    )


def _sliced(subject: nodes.Node) -> bool:
    return subject.find(nodes.Slice) is not None


def _indexed(subject: nodes.Node) -> bool:
    """Whether it may be one letter of a text, whose case matters."""
    if isinstance(subject, nodes.Getitem):
        return not isinstance(getattr(subject.arg, "value", None), str)
    return isinstance(subject, nodes.Filter) and subject.name in ("first", "last")
