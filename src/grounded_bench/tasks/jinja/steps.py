"""Counting the steps of one rendering, which bounds both its time and its memory.

A step is a piece of syntax that is run, an entry of a list that is handled, or twenty characters of text.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from contextvars import ContextVar
from string import Formatter
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.runtime import LoopContext
from jinja2.visitor import NodeTransformer

from grounded_bench.utils import limits

TOO_LONG = f"its result is over the limit of {limits.TEXT_LENGTH:,} characters."
CHARACTERS = 20
CALL = 10
"""The steps of a filter, a test, a method or an operator, before its arguments."""
_LARGEST = limits.TEMPLATE_STEPS * CHARACTERS
_MULTIPLYING = frozenset(
    {"replace", "join", "translate", "expandtabs", "indent", "wordwrap", "tojson", "batch", "slice"}
    | {"center", "ljust", "rjust", "zfill"}
)
"""What can give a result as large as the product of its arguments."""
_SLOW = frozenset({"wordwrap", "striptags", "pprint", "round", "sum", "strip", "lstrip", "rstrip", "trim"})
"""What can take a time that grows faster than its arguments."""

TAKEN: ContextVar[list[int]] = ContextVar("steps")
"""Unset outside a rendering, which also keeps Jinja from working out constants as it compiles."""


def spend(steps: int) -> bool:
    taken = TAKEN.get()
    taken[0] += steps
    if taken[0] > limits.TEMPLATE_STEPS:
        raise ValueError(f"it is over the limit of {limits.TEMPLATE_STEPS:,} steps.")
    return True


def weigh(value: Any) -> int:
    """Spend what it takes to go through a value, and give its size in characters and entries."""
    if isinstance(value, str):
        if len(value) > limits.TEXT_LENGTH:
            raise ValueError(TOO_LONG)
        spend(len(value) // CHARACTERS)
        return len(value)
    if isinstance(value, int):
        if value.bit_length() > 1024:
            raise ValueError("a number is over the limit of 1,024 bits.")
        return 1
    if isinstance(value, Undefined | LoopContext) or not isinstance(value, Collection):
        return 1
    spend(1 + len(value))
    return len(value) + sum(map(weigh, value.items() if isinstance(value, Mapping) else value))


def weighed(value: Any) -> Any:
    weigh(value)
    return value


def admit(name: str, subject: Any, arguments: Iterable[Any]) -> None:
    """Pay for a call, and refuse it beforehand if its result could be vast."""
    spend(CALL)
    size, given = weigh(subject), list(arguments)
    sizes = [max(weigh(argument), abs(argument) if isinstance(argument, int) else 0) for argument in given]
    largest = max(sizes, default=0)
    if name in _MULTIPLYING and (size * largest > _LARGEST or largest > limits.TEXT_LENGTH):
        raise ValueError(TOO_LONG)
    if name in _SLOW and (given or name in ("wordwrap", "striptags", "pprint")):
        spend(size + largest + size * largest // 1000 + size * size // 20_000 * (name == "sum"))
    if name in ("format", "format_map", "%") and isinstance(subject, str):
        spend(subject.count("%") + subject.count("{"))
        _admit_format(subject, sum(map(weigh, given)), percent=name == "%")


def _admit_format(pattern: str, size: int, percent: bool) -> None:
    if percent:
        given = "*" in pattern and bool(re.search(r"[%)][-+#. \d]*\*", pattern))
    else:
        given = any("{" in (spec or "") for _, _, spec, _ in Formatter().parse(pattern))
    if given:
        raise ValueError("a format must spell out its widths.")
    widest = max((float(digits) for digits in re.findall(r"[^\D0]\d*", pattern)), default=0)
    if (pattern.count("%") + pattern.count("{")) * (widest + size) > _LARGEST:
        raise ValueError(TOO_LONG)


def syntax_in(node: nodes.Node) -> int:
    """The steps that it takes to run a node once."""
    parts = list(node.find_all(nodes.Node))
    texts = (getattr(part, "data", None) or getattr(part, "value", None) for part in parts)
    return 1 + len(parts) + sum(len(text) // CHARACTERS for text in texts if isinstance(text, str))


FILTERS = {"_spend": spend, "_weighed": weighed}


def filtered(node: nodes.Expr, name: str, *arguments: Any) -> nodes.Filter:
    given = [
        argument if isinstance(argument, nodes.Node) else nodes.Const(argument) for argument in arguments
    ]
    return nodes.Filter(node, name, given, [], None, None)


class StepCounter(NodeTransformer):
    """Rewrites a template to pay for what Jinja's sandbox has no hook for."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        repeated = isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block)
        steps = nodes.Const(syntax_in(node) if repeated else 0)
        self.generic_visit(node)
        match node:
            case nodes.For() | nodes.Macro() | nodes.CallBlock() | nodes.Block():
                node.body.insert(0, nodes.ExprStmt(filtered(steps, "_spend")))
                if isinstance(node, nodes.For) and isinstance(node.test, nodes.Expr):
                    node.test = nodes.And(filtered(steps, "_spend"), node.test)
            case nodes.Output():
                node.nodes = [_weighed(child) for child in node.nodes]
            case nodes.Compare() | nodes.Operand():
                node.expr = _weighed(node.expr)
            case nodes.Pair():
                node.key = _weighed(node.key)
            case nodes.Concat():
                return filtered(nodes.List(node.nodes), "_joined")
            case nodes.Getitem(arg=nodes.Slice()) | nodes.Filter(name="clause"):
                return _weighed(node)
        return node


def _weighed(node: nodes.Expr) -> nodes.Expr:
    return node if _is_paid(node) else filtered(node, "_weighed")


def _is_paid(node: nodes.Node | None) -> bool:
    """Constants count as syntax, and a label is weighed as it is read."""
    if isinstance(node, nodes.CondExpr):
        return _is_paid(node.expr1) and _is_paid(node.expr2)
    if isinstance(node, nodes.Filter):
        return node.name in ("_label", "_weighed")
    return isinstance(node, nodes.TemplateData | nodes.Const)
